#include "util/env.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *femur_trim(const char *text, size_t *length)
{
	while (*length && isspace((unsigned char)text[*length - 1]))
		--*length;
	for (; *length && isspace((unsigned char)*text); --*length)
		text++;
	return text;
}

static const char *trimmed_value(const char *name, size_t *length)
{
	const char *text = getenv(name);

	*length = text ? strlen(text) : 0;
	return femur_trim(text, length);
}

bool femur_env_flag(const char *name, bool otherwise)
{
	static const char *const words[] = { "0", "1", "off", "on", "no", "yes", "false", "true" };
	size_t length;
	const char *text = trimmed_value(name, &length);

	if (!length)
		return otherwise;
	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (strlen(words[i]) == length && !strncasecmp(text, words[i], length))
			return i % 2;
	}
	/* AMD's runtime takes any number. */
	if (strspn(text, "0123456789") == length)
		return strspn(text, "0") < length;
	fprintf(stderr, "femur: %s is \"%s\", which is neither 0 nor 1; it is ignored\n", name,
		text);
	return otherwise;
}

long femur_env_number(const char *name, long least, long most, long otherwise)
{
	size_t length;
	const char *text = trimmed_value(name, &length);
	char *end;

	if (!length)
		return otherwise;
	long value = strtol(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);

	if (end == text + length && value >= least && value <= most)
		return value;
	fprintf(stderr, "femur: %s is \"%s\", which is no number from %ld to %ld; it is ignored\n",
		name, text, least, most);
	return otherwise;
}
