/* The driver's files under /sys, whose contents are generated when they are opened. */
#ifndef SOFTGPU_DRIVER_SYSFS_H
#define SOFTGPU_DRIVER_SYSFS_H

#include <stdbool.h>

#define SYSFS_TOPOLOGY "/sys/devices/virtual/kfd/kfd/topology/"
#define SYSFS_NODES SYSFS_TOPOLOGY "nodes"

bool sysfs_owns(const char *path);
/* Returns a file descriptor, or -1 with errno set. */
int sysfs_open(const char *path);
unsigned int sysfs_node_count(void);

#endif
