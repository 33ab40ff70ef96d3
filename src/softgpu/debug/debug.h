/* The software GPU's side of `femur debug` and of `femur check --trap`. */
#ifndef SOFTGPU_DEBUG_DEBUG_H
#define SOFTGPU_DEBUG_DEBUG_H

/* Sets the hooks for whichever of the two is in use. The checker's hooks must be set by then. */
void debug_start(void);

#endif
