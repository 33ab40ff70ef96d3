/* The commands of `femur`, and what their help says. */
#ifndef FEMUR_CLI_COMMANDS_H
#define FEMUR_CLI_COMMANDS_H

#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>

enum operands {
	NO_OPERANDS,
	OPTIONAL_LIBRARY,
	OPTIONAL_PROGRAM,
	PROGRAM_AND_ARGUMENTS,
	ANY_OPERANDS,
};

struct command {
	const char *name;
	/* The program in Femur's library folder that does the work, or NULL. */
	const char *helper;
	/* The letters in long_options of the options that the command takes. */
	const char *options;
	enum operands operands;
	/* True if the command uses the software GPU only when it is asked to. */
	bool no_fallback;
	bool needs_soft;
	const char *synopsis, *summary, *details;
};

/* The options of all commands, as getopt_long takes them. */
extern const struct option long_options[];

/* Returns NULL if there is no command of that name. */
const struct command *find_command(const char *name);
/* Prints the help of one command, or an overview of all if `command` is NULL. */
void print_help(FILE *out, const struct command *command);

#endif
