/* Reassembles the message of a printf, which arrives in pieces through hostcalls. */
#include <string.h>

#include "hostcall/printf.h"
#include "util/vector.h"

/* These decode the first word of a piece (the device library's ockl/services.cl). */
#define PIECE_BEGINS 1u
#define PIECE_ENDS 2u
#define PIECE_WORDS(descriptor) ((descriptor) >> 5 & 7)
#define PIECE_ID_SHIFT 8
/* This is a flag in the first word of a message. */
#define TO_STDERR 1u
/* This text is in the format string of HIP's __assert_fail. */
#define ASSERTION "Device-side assertion"

/* A message that is being received. Its id is its index plus one. */
struct message {
	FEMUR_VECTOR(uint64_t) words;
	size_t next_free;
	bool open;
};

static FEMUR_VECTOR(struct message) messages;
static size_t first_free;

/* Returns the id of a new message, or 0 if memory ran out. */
static size_t open_message(void)
{
	if (!first_free && FEMUR_PUSH(messages, (struct message){ 0 }))
		first_free = messages.count;

	size_t id = first_free;

	if (id) {
		first_free = messages.items[id - 1].next_free;
		messages.items[id - 1].open = true;
		messages.items[id - 1].words.count = 0;
	}
	return id;
}

static bool print(const uint64_t *words, size_t count, uint64_t *out_answer)
{
	const bool to_stderr = count && words[0] & TO_STDERR;

	*out_answer =
		count ? femur_printf_format(to_stderr ? stderr : stdout, words + 1, count - 1) : -1;
	if (!to_stderr)
		return false;

	const char *format = (const char *)(words + 1);

	return memchr(format, 0, (count - 1) * sizeof(*words)) && strstr(format, ASSERTION);
}

bool femur_printf_receive(uint64_t slot[8])
{
	uint64_t descriptor = slot[0];
	size_t id = descriptor & PIECE_BEGINS ? open_message() : descriptor >> PIECE_ID_SHIFT;

	slot[0] = id << PIECE_ID_SHIFT | (descriptor & 0xff & ~PIECE_BEGINS);
	if (!id || id > messages.count || !messages.items[id - 1].open)
		return false;

	struct message *message = &messages.items[id - 1];

	/* If memory runs out, words are dropped, and printing stops where the arguments end. */
	for (size_t i = 1; i <= PIECE_WORDS(descriptor) && FEMUR_PUSH(message->words, slot[i]); i++)
		continue;
	if (!(descriptor & PIECE_ENDS))
		return false;
	message->open = false;
	message->next_free = first_free;
	first_free = id;
	return print(message->words.items, message->words.count, slot);
}
