#include "code.h"

#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "disguise.h"
#include "packet.h"
#include "util/vector.h"

enum {
	LISTED_BYTES = 96
};

struct code {
	char *original, *copy;
	u64 delta;
	struct code_layout layout;
};

static FEMUR_VECTOR(struct code) codes;

static void forget(struct code *code)
{
	free(code->original);
	free(code->copy);
	*code = codes.items[--codes.count];
}

void code_forget_all(void)
{
	for (size_t i = codes.count; i--;)
		forget(&codes.items[i]);
}

static bool overlaps(const struct code *code, u64 start, u64 end)
{
	return start < code->delta + code->layout.text_end &&
	       code->delta + code->layout.text_start < end;
}

const char *code_add(const char *folder, const char *path, u64 delta)
{
	static unsigned int count;
	struct code code = { .delta = delta };
	char copy[PATH_MAX];
	const char *problem;

	snprintf(copy, sizeof(copy), "%s/code-%u", folder, ++count);
	problem = disguise_code(path, copy, &code.layout);
	if (problem)
		return problem;
	for (size_t i = codes.count; i--;) {
		if (overlaps(&codes.items[i], delta + code.layout.first_segment,
			     delta + code.layout.text_end))
			forget(&codes.items[i]);
	}
	code.original = strdup(path);
	code.copy = strdup(copy);
	if (code.original && code.copy && FEMUR_PUSH(codes, code))
		return NULL;
	free(code.original);
	free(code.copy);
	return "out of memory";
}

static const struct code *find(u64 address)
{
	for (size_t i = 0; i < codes.count; i++) {
		if (overlaps(&codes.items[i], address, address + 1))
			return &codes.items[i];
	}
	return NULL;
}

bool code_has_instruction(u64 address)
{
	return find(address);
}

void code_list(FILE *out)
{
	fputs("<library-list>", out);
	for (const struct code *code = codes.items; code < codes.items + codes.count; code++) {
		fputs("<library name='", out);
		for (const char *letter = code->copy; *letter; letter++)
			fprintf(out, strchr("<&'", *letter) ? "&#%d;" : "%c", *letter);
		fprintf(out, "'><segment address='%#" PRIx64 "'/></library>",
			code->delta + code->layout.first_segment);
	}
	fputs("</library-list>", out);
}

/* Debian has a command of the plain name only for its default LLVM, which may not know the GPU. */
static void choose_disassembler(void)
{
	glob_t found;

	glob("/usr/lib/llvm-*/bin/llvm-objdump", 0, NULL, &found);
	glob("/opt/rocm/llvm/bin/llvm-objdump", GLOB_APPEND, NULL, &found);
	setenv("FEMUR_OBJDUMP",
	       found.gl_pathc ? found.gl_pathv[found.gl_pathc - 1] : "llvm-objdump", 1);
	globfree(&found);
}

void code_disassemble(u64 address)
{
	const struct code *code = find(address);
	char text[512];
	FILE *listing;

	if (!code) {
		packet_print("This thread is not in a kernel.\n");
		return;
	}
	address -= code->delta;
	choose_disassembler();
	setenv("FEMUR_CODE", code->original, 1);
	snprintf(text, sizeof(text),
		 "\"$FEMUR_OBJDUMP\" -d --start-address=%" PRIu64 " --stop-address=%" PRIu64
		 " \"$FEMUR_CODE\" 2>&1",
		 address, address + LISTED_BYTES);
	listing = popen(text, "re");
	unsetenv("FEMUR_OBJDUMP");
	unsetenv("FEMUR_CODE");
	if (!listing)
		return;
	while (fgets(text, sizeof(text), listing)) {
		if (*text != '\n' && !strstr(text, "file format") && !strstr(text, "of section"))
			packet_print(text);
	}
	pclose(listing);
}
