/*
 * Helpers for JSON output. JSON must be UTF-8, though the names of files and kernels need not be.
 */
#ifndef FEMUR_CLI_JSON_H
#define FEMUR_CLI_JSON_H

#include <jansson.h>

/*
 * Makes a JSON string, or null for NULL. If the text is not UTF-8, each byte above ASCII is spelt
 * \xNN.
 */
json_t *json_text(const char *text);

/* Prints and frees the document. Returns the exit status. */
int print_json(json_t *document);

#endif
