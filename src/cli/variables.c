#include "cli/variables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool variable_mentions(const char *variable, const char *text)
{
	const char *list = getenv(variable);

	return list && strstr(list, text);
}

static bool add_entry(const char *variable, const char *entry)
{
	const char *list = getenv(variable);
	char *longer;

	if (asprintf(&longer, "%s%s%s", list ? list : "", list && *list ? ":" : "", entry) < 0)
		return false;

	bool done = !setenv(variable, longer, 1);

	free(longer);
	return done;
}

bool variable_append(const char *variable, const char *entry)
{
	return variable_mentions(variable, entry) || add_entry(variable, entry);
}

bool variable_remove_library(const char *variable, const char *separators, const char *name)
{
	if (!variable_mentions(variable, name))
		return true;

	char *list = strdup(getenv(variable) ?: ""), *rest = list;
	bool done = list && !unsetenv(variable);

	for (const char *entry; done && (entry = strsep(&rest, separators));) {
		if (*entry && strcmp(basename(entry), name) != 0)
			done = add_entry(variable, entry);
	}
	free(list);
	return done;
}
