#include "cli/commands.h"

#include <string.h>

#include "util/compiler.h"

static const struct command commands[] = {
	{
		.name = "run",
		.options = "HsSnr",
		.operands = PROGRAM_AND_ARGUMENTS,
		.synopsis = " PROGRAM [ARG...]",
		.summary = "Runs an unchanged program on Femur.",
		.details =
			"It passes on the program's exit status and signals. On a machine with no sign of\n"
			"an AMD GPU, it uses the software GPU. If there is one that cannot be opened, the\n"
			"program stops with the cause and the status 125.\n",
	},
	{
		.name = "check",
		.helper = "femur-check",
		.options = "lujots",
		.operands = PROGRAM_AND_ARGUMENTS,
		.needs_soft = true,
		.synopsis = " PROGRAM [ARG...]",
		.summary = "Runs a program on the software GPU, and reports its faults.",
		.details =
			"It finds accesses out of bounds or after a free, reads of what nothing wrote, races,\n"
			"bad barriers, missing fences and waits, and failing calls. Build with -g to get\n"
			"source lines. The status is 66 after a fault, 125 if a part of the program could\n"
			"not be checked, and otherwise the program's.\n",
	},
	{
		.name = "debug",
		.helper = "femur-debug",
		.options = "gus",
		.operands = PROGRAM_AND_ARGUMENTS,
		.needs_soft = true,
		.synopsis = " PROGRAM [ARG...]",
		.summary = "Steps through a program's kernels in gdb, on the software GPU.",
		.details =
			"Build with -O0 -g. In gdb, set a breakpoint at a kernel or a line, and say run.\n"
			"Each wave is a thread, and lane N puts a lane in focus. The GPU also stops at each\n"
			"fault, and at each finding of femur check.\n",
	},
	{
		.name = "trace",
		.helper = "femur-trace",
		.options = "oHsSn",
		.operands = PROGRAM_AND_ARGUMENTS,
		.synopsis = " PROGRAM [ARG...]",
		.summary = "Runs a program, and writes a timeline that Perfetto opens.",
		.details =
			"The timeline has the HIP calls, target regions, roctx ranges, kernels, copies and\n"
			"fills of the program and its children. A summary goes to stderr, with the lines\n"
			"that waste time.\n",
	},
	{
		.name = "info",
		.helper = "femur-info",
		.options = "jHsS",
		.operands = NO_OPERANDS,
		.synopsis = "",
		.summary = "Lists the versions and the devices.",
		.details = "On a machine with no sign of an AMD GPU, it lists the software GPU.\n",
	},
	{
		.name = "doctor",
		.helper = "femur-doctor",
		.options = "jHs",
		.operands = OPTIONAL_PROGRAM,
		.no_fallback = true,
		.synopsis = " [PROGRAM]",
		.summary = "Finds what would keep a program from running, and says what to do.",
		.details =
			"It checks the driver, permissions, ROCr, variables and devices. Given a program\n"
			"or a library, which it does not run, it also checks its ABI, the functions that\n"
			"it imports and the GPUs that it was built for. The status is 1 after an error.\n",
	},
	{
		.name = "selftest",
		.helper = "femur-selftest",
		.options = "HsSn",
		.operands = ANY_OPERANDS,
		.no_fallback = true,
		.synopsis = " [CHECK...]",
		.summary = "Runs the checks that only hardware can settle.",
		.details =
			"It takes under a minute, and prints a report for a bug tracker. It runs all checks\n"
			"or those named, on each visible GPU. The status is 1 if one fails, or if there is\n"
			"no AMD GPU and --soft is not given.\n",
	},
	{
		.name = "bench",
		.helper = "femur-bench",
		.options = "Hsn",
		.operands = OPTIONAL_LIBRARY,
		.no_fallback = true,
		.synopsis = " [LIBRARY]",
		.summary = "Compares Femur's costs with those of the system's HIP runtime.",
		.details =
			"It prints one table for the first visible GPU, ready to paste into a report. To\n"
			"compare with another runtime, such as a wheel's, give the path of its libamdhip64.\n"
			"Without an AMD GPU, it needs --soft.\n",
	},
};

const struct option long_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "json", no_argument, NULL, 'j' },
	{ "leaks", no_argument, NULL, 'l' },
	{ "suppressions", required_argument, NULL, 'u' },
	{ "trap", no_argument, NULL, 't' },
	{ "gdb", required_argument, NULL, 'g' },
	{ "soft", optional_argument, NULL, 's' },
	{ "strict", optional_argument, NULL, 'S' },
	{ "no-exec", no_argument, NULL, 'n' },
	{ "runtime", required_argument, NULL, 'r' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'v' },
	{ "hardware", no_argument, NULL, 'H' },
	{ 0 },
};

static const char *const option_help[] = {
	['o'] = ("  -o, --output=FILE  where the timeline or the report goes; - is stdout; by default,\n"
		 "                     a timeline goes to trace.json and a report to stderr\n"),
	['j'] = "  --json             print JSON instead of text\n",
	['l'] = "  --leaks            also report what is still allocated at exit\n",
	['u'] = ("  --suppressions=FILE\n"
		 "                     leave out the faults that match a line KIND: PATTERN of the file\n"),
	['t'] = "  --trap             raise SIGTRAP at each finding: femur check --trap gdb PROGRAM\n",
	['g'] = "  --gdb=COMMAND      the gdb to start, with any options; by default, gdb-multiarch\n",
	['H'] = "  --hardware         never use the software GPU; without an AMD GPU, stop\n",
	['s'] = ("  --soft[=LIST]      use the software GPU; LIST has an architecture for each GPU,\n"
		 "                     such as gfx90a,gfx90a, perhaps with features: gfx1100:small-bar;\n"
		 "                     without it, one GPU that the program has code for\n"),
	['S'] = ("  --strict[=SEED]    use a software GPU that forgives nothing that hardware need not,\n"
		 "                     and ends the program at the first rule that it breaks\n"),
	['n'] = "  --no-exec          on the software GPU, complete kernels without executing them\n",
	['r'] = "  --runtime=NAME     femur (the default), or system: whichever the program loads anyway\n",
};

const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		if (!strcmp(name, commands[i].name))
			return &commands[i];
	}
	return NULL;
}

static void print_overview(FILE *out)
{
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		fprintf(out, "%s femur %s [OPTION...]%s\n",
			i ? "      " : "Usage:", commands[i].name, commands[i].synopsis);
	fputs("       femur --version\n\n", out);
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		fprintf(out, "%-9s %s\n", commands[i].name, commands[i].summary);
	fputs("\nSee femur COMMAND --help, or man femur.\n", out);
}

void print_help(FILE *out, const struct command *command)
{
	if (!command) {
		print_overview(out);
		return;
	}
	fprintf(out, "Usage: femur %s [OPTION...]%s\n\n%s\n%s\n", command->name, command->synopsis,
		command->summary, command->details);
	for (const char *letter = command->options; *letter; letter++)
		fputs(option_help[(int)*letter], out);
	fputs("  -h, --help         show this\n", out);
}
