/*
 * Translates the code that waves run often into x86 code, and runs that. Each worker has its own
 * translator. docs/internals/translator.md explains how it works.
 */
#ifndef SOFTGPU_WAVE_TRANSLATE_TRANSLATOR_H
#define SOFTGPU_WAVE_TRANSLATE_TRANSLATOR_H

#include "site.h"
#include "softgpu/wave/decoded.h"

/* A block is translated once the interpreter has come to it so often. */
enum {
	HOT = 256
};

struct translator *translator_create(void);

/* Returns whether the translator must be cleared before it can go on, and the decoded code with it.
 */
bool translator_is_full(const struct translator *translator);
void translator_clear(struct translator *translator);

/* It is valid until the translator next runs. Its function is NULL if no code may be run. */
struct gate translator_gate(const struct translator *translator);

/*
 * Runs translated code from a hot entry on, or after a guard of the entry's block has failed.
 * Returns the entry that the interpreter must run next. If it returns NULL instead, the wave has
 * left WAVE_RUNNING, has used up its budget, or has jumped.
 */
struct entry *translator_run(struct translator *translator, struct decoded_cache *decoded,
			     struct wave *wave, struct entry *entry, bool has_failed, i64 *budget);

#endif
