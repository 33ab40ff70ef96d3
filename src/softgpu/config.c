#include "config.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* In the order of enum softgpu_feature. The first six are pairs of opposites. */
static const char *const features[] = { "small-bar", "large-bar", "pcie",      "xgmi",
					"few-cus",   "all-cus",	  "no-atomics" };

/* A list of names to choose from. */
struct choices {
	const char *kind;
	size_t count;
	const char *(*name)(size_t index);
};

struct parser {
	const char *next;
	char *error;
	size_t error_size;
	bool xnack_on, xnack_off;
};

static const char *profile_name(size_t index)
{
	return softgpu_profiles[index].name;
}

static const char *feature_name(size_t index)
{
	return features[index];
}

static const char *skip_spaces(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

/* Takes the name up to the next comma or colon, and returns its index, or -1. */
static int choose(struct parser *parser, const struct choices *choices)
{
	const char *name = skip_spaces(parser->next);
	size_t length = strcspn(name, ",:"), used;

	parser->next = name + length;
	while (length && isspace((unsigned char)name[length - 1]))
		length--;
	for (size_t i = 0; i < choices->count; i++) {
		if (strlen(choices->name(i)) == length &&
		    strncasecmp(choices->name(i), name, length) == 0)
			return (int)i;
	}
	used = snprintf(parser->error, parser->error_size,
			"unknown %s '%.*s'; the choices are:", choices->kind, (int)length, name);
	for (size_t i = 0; i < choices->count && used < parser->error_size; i++)
		used += snprintf(parser->error + used, parser->error_size - used, " %s",
				 choices->name(i));
	return -1;
}

/* Takes a word, in any letter case, if the text goes on with it. */
static bool take(struct parser *parser, const char *word)
{
	const char *next = skip_spaces(parser->next);
	const bool found = strncasecmp(next, word, strlen(word)) == 0;

	if (found)
		parser->next = skip_spaces(next + strlen(word));
	return found;
}

/* Takes the name of a generic target, and returns the first GPU that runs its code, or -1. */
static int take_generic_target(struct parser *parser)
{
	for (size_t i = 0; i < softgpu_profile_count; i++) {
		if (softgpu_profiles[i].generic && take(parser, softgpu_profiles[i].generic))
			return (int)i;
	}
	return -1;
}

/*
 * Takes one of the settings of a target ID, as rocminfo prints it. Returns 1 if the GPU can have
 * it, -1 if it cannot, and 0 if there is none.
 */
static int take_target_setting(struct parser *parser, const struct softgpu_profile *profile)
{
	const bool cdna = softgpu_is_cdna(profile);
	const char *untrue[] = { cdna ? "sramecc-" : "sramecc+", cdna ? NULL : "xnack+" };

	for (size_t i = 0; i < sizeof(untrue) / sizeof(*untrue) && untrue[i]; i++) {
		if (take(parser, untrue[i])) {
			snprintf(parser->error, parser->error_size,
				 "the software %s cannot be %s; leave that out", profile->name,
				 untrue[i]);
			return -1;
		}
	}
	if (take(parser, "xnack+"))
		return parser->xnack_on = true;
	if (take(parser, "xnack-"))
		return parser->xnack_off = true;
	return take(parser, cdna ? "sramecc+" : "sramecc-");
}

static bool parse_features(struct parser *parser, const struct softgpu_profile *profile,
			   unsigned int *out)
{
	static const struct choices choices = { "feature", sizeof(features) / sizeof(*features),
						feature_name };

	while (*parser->next == ':') {
		int index;

		parser->next++;
		index = take_target_setting(parser, profile);
		if (index < 0)
			return false;
		if (index)
			continue;
		index = choose(parser, &choices);
		if (index < 0)
			return false;
		if (*out >> (index ^ 1) & 1) {
			snprintf(parser->error, parser->error_size, "%s contradicts %s",
				 features[index], features[index ^ 1]);
			return false;
		}
		*out |= 1u << index;
	}
	if (!(*out & SOFTGPU_XGMI) || softgpu_is_cdna(profile))
		return true;
	snprintf(parser->error, parser->error_size, "%s has no xgmi", profile->name);
	return false;
}

bool softgpu_config_parse(const char *list, struct softgpu_config *out, char *error,
			  size_t error_size)
{
	const struct choices architectures = { "architecture", softgpu_profile_count,
					       profile_name };
	struct parser parser = { skip_spaces(list && *list ? list : profile_name(0)), error,
				 error_size, false, false };

	*out = (struct softgpu_config){ 0 };
	do {
		unsigned int gpu = out->gpu_count++;
		int index;

		if (!strcspn(parser.next, ",:")) {
			snprintf(error, error_size, "the name of GPU %u is empty", gpu + 1);
			return false;
		}
		if (gpu == SOFTGPU_MAX_GPUS) {
			snprintf(error, error_size, "too many GPUs; the limit is %d",
				 SOFTGPU_MAX_GPUS);
			return false;
		}
		take(&parser, "hipv4-");
		take(&parser, "amdgcn-amd-amdhsa--");
		index = take_generic_target(&parser);
		if (index < 0)
			index = choose(&parser, &architectures);
		if (index < 0)
			return false;
		out->gpus[gpu] = &softgpu_profiles[index];
		if (!parse_features(&parser, out->gpus[gpu], &out->features[gpu]))
			return false;
		parser.xnack_off |= !softgpu_is_cdna(out->gpus[gpu]);
		out->xnack = parser.xnack_on;
		if (parser.xnack_on && parser.xnack_off) {
			snprintf(error, error_size, "xnack+ must hold for all GPUs or for none");
			return false;
		}
		if (*parser.next && !take(&parser, ",")) {
			snprintf(error, error_size, "a comma or a colon is missing before '%s'",
				 parser.next);
			return false;
		}
	} while (*parser.next);
	return true;
}

static const char *translation_name(size_t index)
{
	return (const char *[]){ "hot", "always", "never" }[index];
}

int softgpu_config_translation(const char *text, char *error, size_t error_size)
{
	static const struct choices choices = { "value", 3, translation_name };
	struct parser parser = { text ? skip_spaces(text) : "", error, error_size, false, false };

	return *parser.next ? choose(&parser, &choices) : 0;
}

bool softgpu_config_number(const char *text, uint32_t *out)
{
	unsigned long long number;
	char *end;

	text = skip_spaces(text);
	number = strtoull(text, &end, 10);
	*out = number;
	return isdigit((unsigned char)*text) && !*skip_spaces(end) && number <= UINT32_MAX;
}
