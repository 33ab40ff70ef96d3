/* Answers gdb's packets. Each wave is a thread, and one more thread stands for all else. */
#ifndef FEMUR_CLI_DEBUG_SERVER_H
#define FEMUR_CLI_DEBUG_SERVER_H

#include <stddef.h>

/*
 * Serves gdb until it disconnects. `argv` starts the program, and arguments that gdb is given for
 * it replace all but the first `fixed` words.
 */
void server_run(int connection, const char *folder, char **argv, size_t fixed);

#endif
