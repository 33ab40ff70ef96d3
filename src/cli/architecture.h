/* Which GPU to imitate, when the user has not said. */
#ifndef FEMUR_CLI_ARCHITECTURE_H
#define FEMUR_CLI_ARCHITECTURE_H

/*
 * The first of the software GPU's architectures for which the program, and each library that it is
 * linked with, has code. Files with no code for any do not count. NULL if no file has any.
 */
const char *architecture_for(const char *program);

#endif
