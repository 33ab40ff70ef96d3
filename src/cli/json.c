#include "cli/json.h"

#include <stdlib.h>
#include <string.h>

json_t *json_text(const char *text)
{
	if (!text)
		return json_null();

	json_t *string = json_string(text);
	char *spelt = string ? NULL : malloc(strlen("\\xNN") * strlen(text) + 1), *end = spelt;

	if (!spelt)
		return string;
	for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
		end += sprintf(end, *byte < 0x80 ? "%c" : "\\x%02x", *byte);
	string = json_stringn(spelt, end - spelt);
	free(spelt);
	return string;
}

int print_json(json_t *document)
{
	int failed = json_dumpf(document, stdout, JSON_INDENT(2)) || puts("") < 0 || fflush(stdout);

	json_decref(document);
	if (failed)
		perror("femur: cannot write JSON");
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
