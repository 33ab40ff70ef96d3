/* Gives a region to each variable of a code object. */
#ifndef SOFTGPU_CHECK_VARIABLES_H
#define SOFTGPU_CHECK_VARIABLES_H

#include "report.h"

code_visitor variables_add, variables_remove;

#endif
