/* Runs the user's program as a child, for the commands that have work to do after it ends. */
#ifndef FEMUR_CLI_CHILD_H
#define FEMUR_CLI_CHILD_H

#include <stdbool.h>

/*
 * Runs the program and waits for its end. Signals that another process sends to us are passed on to
 * it. Those from the terminal are not, since they reach it anyway. Returns 0, or an errno value if
 * the program could not be started.
 *
 * Unless it is NULL, `meanwhile` is called several times a second, and again at once for as long as
 * it returns true.
 */
int child_run(char **argv, bool (*meanwhile)(void), int *out_status);
/*
 * Returns the exit status that a status from waitpid stands for. If a signal ended the child, this
 * ends our own process with the same signal.
 */
int child_exit_like(int status);

#endif
