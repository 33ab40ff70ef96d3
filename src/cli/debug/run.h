/* Starts the program under `femur check`, lets it run, and says why it has stopped. */
#ifndef FEMUR_CLI_DEBUG_RUN_H
#define FEMUR_CLI_DEBUG_RUN_H

#include <stdio.h>

#include "softgpu/types.h"

/* Returns false if the program could not be started. */
bool run_start(char **argv);
bool run_is_alive(void);
void run_kill(void);

/*
 * Runs the program as the control block says, and writes gdb's stop reply. Returns the id of the
 * wave that has stopped, or DEBUG_NO_WAVE. New code objects go into the folder.
 */
u32 run_until_stop(const char *folder, FILE *reply);

#endif
