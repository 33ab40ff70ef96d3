#include "cli/trace/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/source.h"
#include "cli/trace/map.h"
#include "util/compiler.h"

#define HEADER_BYTES offsetof(struct femur_record, text)
/* This many chunks are begun at a time, so that the caller can attend to signals. */
#define CHUNKS_AT_A_TIME 4

struct open_chunk {
	struct key key; /* The minor part is its index. */
	uint32_t read;
};

struct name {
	struct key key;
	char *text;
};

static int records;
static uint64_t chunks_begun;
static struct map open_chunks, names;

bool reader_start(int file)
{
	records = file;
	return !(errno = posix_fallocate(file, 0, sizeof(struct femur_record_file)));
}

const char *reader_name(uint64_t name)
{
	const struct name *found = map_find(&names, (struct key){ 0, name });

	return found ? found->text : "";
}

static void pass_on(int process, const char *start, size_t bytes,
		    void (*consume)(const struct event *event))
{
	struct femur_record record = { 0 };

	memcpy(&record, start, MIN(bytes, sizeof(record)));

	const bool has_text = record.kind == FEMUR_RECORD_PROCESS ||
			      record.kind == FEMUR_RECORD_NAME ||
			      record.kind == FEMUR_RECORD_ANNOTATION;
	char *text = has_text ? or_exit(strndup(start + HEADER_BYTES, bytes - HEADER_BYTES)) : NULL;

	if (record.kind == FEMUR_RECORD_NAME) {
		struct name *name = map_get(&names, (struct key){ 0, record.name }, sizeof(*name));

		name->text = name->text ?: or_exit(source_readable_name(text));
	} else if (record.kind < FEMUR_RECORD_KINDS) {
		consume(&(struct event){ process, &record, text ?: reader_name(record.name) });
	}
	free(text);
}

/* Returns true if the chunk has been read to its end, and will get no more. */
static bool read_chunk(struct open_chunk *chunk, void (*consume)(const struct event *event))
{
	static char buffer[FEMUR_CHUNK_BYTES];
	const off_t start = (off_t)chunk->key.minor * FEMUR_CHUNK_BYTES;
	struct femur_record_chunk before = { 0 }, header = { 0 };
	struct femur_record record;

	/* A read is not atomic. The count is right if it does not change from one to the next. */
	if (pread(records, &before, sizeof(before), start) <= 0)
		return false;
	for (; pread(records, &header, sizeof(header), start) > 0 && header.used != before.used;
	     before.used = header.used)
		continue;

	const ssize_t bytes = pread(records, buffer, MIN(header.used - chunk->read, sizeof(buffer)),
				    start + (off_t)sizeof(header) + chunk->read);

	for (ssize_t at = 0; at + (ssize_t)HEADER_BYTES <= bytes;
	     at += (ssize_t)ROUND_UP(record.bytes, sizeof(uint64_t))) {
		memcpy(&record, buffer + at, HEADER_BYTES);
		if (record.bytes < HEADER_BYTES || at + record.bytes > bytes)
			break;
		pass_on(header.process, buffer + at, record.bytes, consume);
	}
	chunk->read = header.used;
	if (before.closed)
		fallocate(records, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start,
			  FEMUR_CHUNK_BYTES);
	return before.closed;
}

/* A process closes a chunk before it counts its next, so reading them in order keeps its order. */
bool reader_read(void (*consume)(const struct event *event))
{
	struct femur_record_file file = { 0 };

	if (pread(records, &file, sizeof(file), 0) < 0)
		return false;
	for (int i = 0; i < CHUNKS_AT_A_TIME && chunks_begun < file.chunks; i++)
		map_get(&open_chunks, (struct key){ 0, ++chunks_begun }, sizeof(struct open_chunk));

	void **chunks = map_sorted(&open_chunks, NULL);

	for (void **chunk = chunks; *chunk; chunk++) {
		if (read_chunk(*chunk, consume))
			map_remove(&open_chunks, *chunk);
	}
	free(chunks);
	return chunks_begun < file.chunks;
}
