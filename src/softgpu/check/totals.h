/* Keeps the totals from which the command makes its verdict: see struct wire_totals. */
#ifndef SOFTGPU_CHECK_TOTALS_H
#define SOFTGPU_CHECK_TOTALS_H

#include "wire.h"

/* Maps the totals. The functions below do so too, if this has not been called. */
void totals_open(void);
void totals_count_kernel(void);
void totals_switch_off(enum wire_check check);
void totals_lose_report(int error);

#endif
