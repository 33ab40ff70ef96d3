/* The femur command. It links no runtime itself, so that `femur run` adds little to a start. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/check/options.h"
#include "cli/commands.h"
#include "cli/environment.h"
#include "cli/program.h"
#include "softgpu/config.h"
#include "softgpu/debug/wire.h"

/* The steps below return this, or else the status to exit with. */
#define GO_ON (-1)

struct request {
	const struct command *command;
	struct run_options options;
	/* Each option as it was typed, indexed by its letter. */
	const char *given[128];
	const char *output, *gdb, *suppressions;
	/*
	 * The command line to execute. The first two entries are for a helper's path and its one
	 * setting, and the operands follow.
	 */
	char **argv;
	int operand_count;
};

static int refuse(const struct request *request, const char *problem, const char *argument)
{
	fprintf(stderr, "femur: %s \"%s\"; see femur %s%s--help\n", problem, argument,
		request->command ? request->command->name : "", request->command ? " " : "");
	return EXIT_USAGE;
}

static char **operands(const struct request *request)
{
	return request->argv + 2;
}

static int take_option(struct request *request, int letter, const char *argument)
{
	struct run_options *options = &request->options;

	switch (letter) {
	case 's':
		if (optarg && !*optarg)
			return refuse(request, "a value is missing after", argument);
		options->soft_gpus = optarg;
		break;
	case 'n':
		options->no_exec = true;
		break;
	case 'S':
		options->strict = true;
		options->seed = optarg;
		break;
	case 'r':
		options->system_runtime = !strcasecmp(optarg, "system");
		if (!options->system_runtime && strcasecmp(optarg, "femur") != 0)
			return refuse(request, "the runtime is femur or system, not", optarg);
		break;
	case 'o':
		request->output = optarg;
		break;
	case 'u':
		request->suppressions = optarg;
		break;
	case 'g':
		if (!*optarg)
			return refuse(request, "a value is missing after", argument);
		request->gdb = optarg;
		break;
	case 't':
	case 'H':
	case 'j':
	case 'l':
		break;
	case 'h':
		print_help(stdout, request->command);
		return finish_output();
	case 'v':
		puts("femur " PACKAGE_VERSION);
		return finish_output();
	case ':':
		return refuse(request, "a value is missing after", argument);
	default:
		return refuse(request, "there is no option", argument);
	}
	request->given[letter] = argument;
	return GO_ON;
}

/* Options may stand anywhere, up to "--" or a program that takes arguments of its own. */
static int parse_arguments(struct request *request, int argc, char **argv)
{
	bool options_ended = false;
	int status = GO_ON;

	opterr = 0;
	while (optind < argc && status == GO_ON) {
		char *argument = argv[optind];

		if (!options_ended && argument[0] == '-' && argument[1]) {
			int letter = getopt_long(argc, argv, "+:ho:", long_options, NULL);

			if (letter < 0)
				options_ended = true;
			else
				status = take_option(request, letter, argument);
			continue;
		}
		optind++;
		if (request->command) {
			operands(request)[request->operand_count++] = argument;
			options_ended |= request->command->operands == PROGRAM_AND_ARGUMENTS;
		} else if (!(request->command = find_command(argument))) {
			status = refuse(request, "there is no command", argument);
		}
	}
	return status;
}

static bool is_gpu_list(const char *argument)
{
	struct softgpu_config config;
	char error[1];

	return *argument && softgpu_config_parse(argument, &config, error, sizeof(error));
}

/* Returns an option that asks for the software GPU, or NULL. */
static const char *soft_option(const struct request *request)
{
	return request->given['s'] ?: request->given['S'] ?: request->given['n'];
}

static int check(const struct request *request)
{
	const struct command *command = request->command;
	const struct run_options *options = &request->options;
	const char *first = operands(request)[0];

	if (!command) {
		print_help(stderr, NULL);
		return EXIT_USAGE;
	}
	for (const struct option *option = long_options; option->name; option++) {
		if (request->given[option->val] && !strchr(command->options, option->val))
			return refuse(request, "this command takes no",
				      request->given[option->val]);
	}
	if (request->given['H'] && soft_option(request))
		return refuse(request, "--hardware contradicts", soft_option(request));
	if (first && request->given['s'] && !options->soft_gpus && is_gpu_list(first))
		return refuse(request, "--soft needs \"=\" before its list", first);
	if (first && options->strict && !options->seed &&
	    softgpu_config_number(first, &(uint32_t){ 0 }))
		return refuse(request, "--strict needs \"=\" before its seed", first);
	if (command->operands == NO_OPERANDS && first)
		return refuse(request, "this command takes no argument, but got", first);
	if (command->operands == OPTIONAL_PROGRAM && request->operand_count > 1)
		return refuse(request, "this command takes one program, but also got",
			      operands(request)[1]);
	if (command->operands == OPTIONAL_LIBRARY && request->operand_count > 1)
		return refuse(request, "this command takes one library, but also got",
			      operands(request)[1]);
	if (command->operands == PROGRAM_AND_ARGUMENTS && !first)
		return refuse(request, "a program is missing after", command->name);
	return GO_ON;
}

/* The debugger's helper takes gdb's command, and then a `femur check` that runs the program. */
static int start_debugger(const struct request *request)
{
	char self[PATH_MAX];
	const char *first[] = { own_file(request->command->helper),
				request->gdb,
				realpath("/proc/self/exe", self),
				"check",
				"--suppressions",
				request->suppressions ?: "/dev/null",
				"--" };

	memmove(request->argv + ARRAY_SIZE(first), operands(request),
		(request->operand_count + 1) * sizeof(char *));
	memcpy(request->argv, first, sizeof(first));
	return exec_program(request->argv);
}

static bool set_or_unset(const char *name, const char *value)
{
	return !(value ? setenv(name, value, 1) : unsetenv(name));
}

static int start_checker(const struct request *request)
{
	if (!set_or_unset(CHECK_JSON_VARIABLE, request->given['j']) ||
	    !set_or_unset(CHECK_OUTPUT_VARIABLE, request->given['o'] ? request->output : NULL) ||
	    !set_or_unset(CHECK_SUPPRESSIONS_VARIABLE, request->suppressions))
		return EXIT_USAGE;
	request->argv[1] = (char *)(request->given['l'] ? "leaks" : "faults");
	return exec_program(request->argv);
}

static int start(struct request *request)
{
	const struct command *command = request->command;

	request->options.gpu = command->needs_soft || soft_option(request) ? GPU_SOFT
			       : request->given['H']			   ? GPU_HARDWARE
									   : GPU_AUTO;
	request->options.no_fallback = command->no_fallback;
	if (command->operands != OPTIONAL_LIBRARY)
		request->options.program = operands(request)[0];
	if (!prepare_environment(&request->options))
		return EXIT_USAGE;
	if (request->given['t'] && setenv(DEBUG_TRAP_VARIABLE, "1", 1))
		return EXIT_USAGE;
	if (strchr(command->options, 'g'))
		return start_debugger(request);
	if (!command->helper)
		return exec_program(operands(request));
	request->argv[0] = own_file(command->helper);
	if (strchr(command->options, 'l'))
		return start_checker(request);
	request->argv[1] = (char *)(strchr(command->options, 'o') ? request->output
				    : request->given['j']	  ? "json"
								  : "text");
	return exec_program(request->argv);
}

int main(int argc, char **argv)
{
	struct request request = { .output = "trace.json",
				   .gdb = "gdb-multiarch",
				   .argv = calloc(argc + 8, sizeof(*argv)) };
	int status = request.argv ? parse_arguments(&request, argc, argv) : EXIT_USAGE;

	if (status == GO_ON)
		status = check(&request);
	if (status == GO_ON)
		status = start(&request);
	free(request.argv);
	return status;
}
