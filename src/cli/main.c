/* The femur command. It links no runtime itself, so that `femur run` adds little to a start. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/environment.h"
#include "softgpu/config.h"

/* As in env(1), apart from the program's own. */
enum {
	EXIT_USAGE = 125,
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127
};

static const char usage[] =
	"Usage: femur run [OPTION...] PROGRAM [ARG...]\n"
	"       femur info [--soft[=LIST]]\n"
	"\n"
	"run   runs an unchanged program on Femur, and passes on its exit status and signals.\n"
	"info  lists the devices.\n"
	"Without a usable AMD GPU, both use the software GPU.\n"
	"\n"
	"  --soft[=LIST]    use the software GPU; LIST has an architecture for each GPU,\n"
	"                   such as gfx90a,gfx90a, perhaps with features: gfx1100:small-bar\n"
	"  --strict[=SEED]  use a software GPU that forgives nothing that hardware need not,\n"
	"                   and ends the program at the first rule that it breaks\n"
	"  --runtime=NAME   femur (the default), or system: whichever the program loads anyway\n"
	"  --no-exec        on the software GPU, complete kernels without executing them\n"
	"  -h, --help       show this\n"
	"  --version        show the version\n";

static int refuse(const char *problem, const char *word)
{
	fprintf(stderr, "femur: %s \"%s\"; see femur --help\n", problem, word);
	return EXIT_USAGE;
}

static int show(const char *text)
{
	fputs(text, stdout);
	return EXIT_SUCCESS;
}

/* Returns -1 to go on, or else the exit status. */
static int read_options(int count, char **words, struct run_options *out_options)
{
	static const struct option known[] = {
		{ "soft", optional_argument, NULL, 's' },
		{ "runtime", required_argument, NULL, 'r' },
		{ "no-exec", no_argument, NULL, 'n' },
		{ "strict", optional_argument, NULL, 'S' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'v' },
		{ 0 },
	};

	opterr = 0;
	for (;;) {
		const char *word = words[optind];

		switch (getopt_long(count, words, "+:h", known, NULL)) {
		case -1:
			return -1;
		case 's':
			out_options->soft = true;
			out_options->soft_gpus = optarg;
			break;
		case 'n':
			out_options->soft = out_options->no_exec = true;
			break;
		case 'S':
			out_options->soft = out_options->strict = true;
			out_options->seed = optarg;
			break;
		case 'r':
			out_options->system_runtime = !strcasecmp(optarg, "system");
			if (!out_options->system_runtime && strcasecmp(optarg, "femur") != 0)
				return refuse("the runtime is femur or system, not", optarg);
			break;
		case 'h':
			return show(usage);
		case 'v':
			return show("femur " PACKAGE_VERSION "\n");
		case ':':
			return refuse("a value is missing after", word);
		default:
			return refuse("there is no option", word);
		}
	}
}

static bool is_gpu_list(const char *word)
{
	struct softgpu_config config;
	char error[1];

	return softgpu_config_parse(word, &config, error, sizeof(error));
}

/* The program takes over the process, so its exit status and its signals are the process's. */
static int become(char **words)
{
	execvp(words[0], words);

	int error = errno;

	fprintf(stderr, "femur: cannot run \"%s\": %s\n", words[0], strerror(error));
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int main(int count, char **words)
{
	struct run_options options = { 0 };
	int status = read_options(count, words, &options);

	if (status >= 0)
		return status;
	if (optind == count) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}

	const char *command = words[optind++];
	bool info = !strcmp(command, "info");

	if (!info && strcmp(command, "run") != 0)
		return refuse("there is no command", command);
	status = read_options(count, words, &options);
	if (status >= 0)
		return status;
	if (options.soft && !options.soft_gpus && optind < count && is_gpu_list(words[optind]))
		return refuse("--soft needs \"=\" before its list", words[optind]);
	if (options.strict && !options.seed && optind < count &&
	    softgpu_config_number(words[optind], &(uint32_t){ 0 }))
		return refuse("--strict needs \"=\" before its seed", words[optind]);
	if (info && options.system_runtime)
		return refuse("info shows what Femur finds, and takes no", "--runtime=system");
	if (info && optind < count)
		return refuse("info takes no argument, but got", words[optind]);
	if (!info && optind == count)
		return refuse("a program is missing after", command);
	if (!prepare_environment(&options))
		return EXIT_USAGE;
	return become(info ? (char *[]){ own_file("femur-info"), NULL } : words + optind);
}
