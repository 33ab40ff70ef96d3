/* Running the user's program under a helper that has work to do after it. */
#ifndef FEMUR_CLI_CHILD_H
#define FEMUR_CLI_CHILD_H

/*
 * Outlives the program, whatever ends that. A signal from a terminal has reached the program too;
 * one from a process is passed on. Returns 0, or why the program could not be started.
 */
int child_run(char **words, int *out_status);
/* The exit status that goes with a status from wait. For a signal, it ends this process by it. */
int child_end_like(int status);

#endif
