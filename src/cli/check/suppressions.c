#include "suppressions.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "finding.h"
#include "softgpu/check/wire.h"
#include "util/compiler.h"

static struct suppression {
	char *kind, *pattern;
	struct suppression *next;
} * suppressions;

static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	return text + strspn(text, " \t");
}

static bool is_kind(const char *pattern)
{
	static const char *const kinds[] = { WIRE_KINDS };

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (!fnmatch(pattern, kinds[i], FNM_CASEFOLD))
			return true;
	}
	return false;
}

/* Returns NULL, or what is wrong with the line. A pattern may match any part of a name. */
static const char *add(char *line)
{
	char *colon = strchr(line, ':');
	struct suppression *suppression;

	if (!*line || *line == '#')
		return NULL;
	if (!colon || !*trim(colon + 1))
		return "a line must have the form KIND: PATTERN";
	*colon = '\0';
	if (!is_kind(trim(line)))
		return "there is no such kind of report";
	suppression = malloc(sizeof(*suppression));
	if (!suppression)
		return strerror(ENOMEM);
	*suppression = (struct suppression){ strdup(line), .next = suppressions };
	suppressions = suppression;
	return !suppression->kind || asprintf(&suppression->pattern, "*%s*", trim(colon + 1)) < 0
		       ? strerror(ENOMEM)
		       : NULL;
}

bool suppressions_read(const char *path)
{
	FILE *file = fopen(path, "re");
	const char *problem = NULL;
	char *line = NULL;
	size_t room = 0;
	int number = 0;
	bool read;

	while (file && !problem && getline(&line, &room, file) >= 0) {
		number++;
		problem = add(trim(line));
	}
	read = file && !ferror(file);
	if (!read)
		fprintf(stderr, "femur: cannot read \"%s\": %s\n", path, strerror(errno));
	else if (problem)
		fprintf(stderr, "femur: %s:%d: %s\n", path, number, problem);
	free(line);
	if (file)
		fclose(file);
	return read && !problem;
}

bool suppressions_match(const char *report)
{
	for (const struct suppression *each = suppressions; each; each = each->next) {
		if (!fnmatch(each->kind, finding_kind(report), FNM_CASEFOLD) &&
		    finding_matches(report, each->pattern))
			return true;
	}
	return false;
}
