/* The commands of `femur`, and what their help says. */
#ifndef FEMUR_CLI_COMMANDS_H
#define FEMUR_CLI_COMMANDS_H

#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>

enum operands {
	NO_OPERANDS,
	OPTIONAL_PROGRAM,
	PROGRAM_AND_ARGUMENTS,
	ANY_OPERANDS,
};

struct command {
	const char *name;
	const char *helper;  /* The program in Femur's folder that does the work, if any. */
	const char *options; /* The letters of those that it takes. */
	enum operands operands;
	bool judges_machine; /* So it takes the software GPU only when asked to. */
	bool needs_soft;
	const char *synopsis, *summary, *details;
};

/* For getopt_long. */
extern const struct option long_options[];

/* NULL if there is none of that name. */
const struct command *find_command(const char *name);
/* The help of one command or, with none, of all. */
void print_help(FILE *out, const struct command *command);

#endif
