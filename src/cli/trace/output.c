#include "cli/trace/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_standard_output(const struct stat *file)
{
	struct stat standard;

	return !S_ISCHR(file->st_mode) && !fstat(STDOUT_FILENO, &standard) &&
	       standard.st_dev == file->st_dev && standard.st_ino == file->st_ino;
}

static FILE *take_standard_output(void)
{
	const int copy = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	return copy < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0 ? NULL : fdopen(copy, "w");
}

static FILE *open_draft(struct output *output, mode_t mode)
{
	static const char suffix[] = ".part";

	snprintf(output->draft, sizeof(output->draft), "%s.XXXXXX%s", output->path, suffix);

	const int file = mkostemps(output->draft, strlen(suffix), O_CLOEXEC);

	if (file < 0)
		return NULL;
	/* Some file systems have no modes. */
	fchmod(file, mode);
	return fdopen(file, "w");
}

bool output_open(struct output *output, const char *name)
{
	struct stat older;
	const bool exists = !stat(name, &older);

	*output = (struct output){ 0 };
	if (!strcmp(name, "-") || (exists && is_standard_output(&older))) {
		output->file = take_standard_output();
	} else if (exists ? !S_ISREG(older.st_mode) : errno != ENOENT || !*name) {
		output->file = fopen(name, "we");
	} else if (!exists) {
		/* There is nothing to lose, and a run that is killed leaves its trace in place. */
		snprintf(output->path, sizeof(output->path), "%s", name);
		snprintf(output->draft, sizeof(output->draft), "%s", name);
		output->file = fopen(name, "we");
	} else if (!access(name, W_OK) && realpath(name, output->path)) {
		output->file = open_draft(output, older.st_mode & ACCESSPERMS);
	}
	return output->file;
}

void output_discard(struct output *output)
{
	const int error = errno;

	if (*output->draft)
		unlink(output->draft);
	errno = error;
}

/* A network file system may report a full disk only when the file is synchronized or closed. */
bool output_commit(struct output *output)
{
	FILE *file = output->file;

	if (fflush(file) || ferror(file) || (*output->draft && fsync(fileno(file))) ||
	    fclose(file)) {
		output_discard(output);
		return false;
	}
	if (!*output->draft || !rename(output->draft, output->path))
		return true;

	const int error = errno;

	fprintf(stderr, "femur: the trace stays in \"%s\"\n", output->draft);
	errno = error;
	return false;
}
