/* Chooses the software GPU's architecture when the user has not named one. */
#ifndef FEMUR_CLI_ARCHITECTURE_H
#define FEMUR_CLI_ARCHITECTURE_H

/*
 * Returns the first of the software GPU's architectures for which the program and each of its
 * linked libraries have code. A file with code for none of them is ignored. Returns NULL if that is
 * true of every file.
 */
const char *architecture_for(const char *program);

#endif
