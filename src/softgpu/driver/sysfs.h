/* The driver's files under /sys and /dev. They are made when a process first asks for one. */
#ifndef SOFTGPU_DRIVER_SYSFS_H
#define SOFTGPU_DRIVER_SYSFS_H

#include "tree.h"

/*
 * Tells whether an absolute path is the software GPU's, even if it has no such file. That hides the
 * files of real GPUs. If so, tree_find can look it up.
 */
bool sysfs_owns(const char *path);

#endif
