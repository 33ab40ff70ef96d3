#include "stream/printf.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/compiler.h"

/* The first word of a piece (ockl, services.cl). */
#define PIECE_BEGINS 1u
#define PIECE_ENDS 2u
#define PIECE_WORDS(descriptor) ((descriptor) >> 5 & 7)
#define PIECE_ID_SHIFT 8
/* The first word of a message. */
#define TO_STDERR 1u

struct words {
	const uint64_t *next, *end;
};

static bool take_word(struct words *words, uint64_t *out_word)
{
	if (words->next == words->end)
		return false;
	*out_word = *words->next++;
	return true;
}

static const char *take_string(struct words *words)
{
	const char *text = (const char *)words->next;
	const char *end = memchr(text, 0, (words->end - words->next) * sizeof(uint64_t));

	if (!end)
		return NULL;
	words->next += (end - text) / sizeof(uint64_t) + 1;
	return text;
}

/* Reads a width or precision, written out or given as `*`. False if its argument is missing. */
static bool take_amount(const char **format, struct words *words, int *amount)
{
	uint64_t word;
	char *end;

	if (**format == '*') {
		++*format;
		if (!take_word(words, &word))
			return false;
		*amount = (int)word;
	} else if (strspn(*format, "0123456789")) {
		long value = strtol(*format, &end, 10);

		*amount = MIN(value, INT32_MAX);
		*format = end;
	}
	return true;
}

/*
 * Prints the conversion at *format, just behind its `%`. The specification is rebuilt from the
 * parts that we know, so that no text of the kernel's can make printf take an argument of another
 * type.
 */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static int convert(FILE *stream, const char **format, struct words *words)
{
	const char *flags = *format;
	int flag_count = strspn(flags, "-+ #0"), width = 0, precision = -1;
	char specification[32];
	uint64_t word;
	double real;

	*format += flag_count;
	if (!take_amount(format, words, &width))
		return -1;
	if (**format == '.') {
		++*format;
		precision = 0;
		if (!take_amount(format, words, &precision))
			return -1;
	}

	int shorts = strspn(*format, "h"), longs = strspn(*format + shorts, "ljztL");
	char conversion = (*format)[shorts + longs];
	bool integer = conversion && strchr("diouxX", conversion);

	if (!conversion || !strchr("diouxXfFeEgGaAcspn", conversion))
		return -1;
	*format += shorts + longs + 1;
	snprintf(specification, sizeof(specification), "%%%.*s*.*%.*s%c", MIN(flag_count, 8), flags,
		 !integer ? 0
		 : longs  ? 1
			  : MIN(shorts, 2),
		 longs ? "l" : "hh", conversion);

	if (conversion == 's') {
		const char *text = take_string(words);

		return text ? fprintf(stream, specification, width, precision, text) : -1;
	}
	if (!take_word(words, &word))
		return -1;
	if (conversion == 'n')
		return 0;
	if (conversion == 'p')
		return fprintf(stream, specification, width, precision, (void *)word);
	if (integer && longs)
		return fprintf(stream, specification, width, precision, (long)word);
	if (integer || conversion == 'c')
		return fprintf(stream, specification, width, precision, (int)word);
	memcpy(&real, &word, sizeof(real));
	return fprintf(stream, specification, width, precision, real);
}
#pragma GCC diagnostic pop

int femur_printf_format(FILE *stream, const uint64_t *words, size_t count)
{
	struct words rest = { words, words + count };
	const char *format = take_string(&rest);
	size_t total = 0;

	if (!format)
		return -1;
	flockfile(stream);
	while (*format) {
		size_t plain = strcspn(format, "%");
		bool percent = format[plain] && format[plain + 1] == '%';

		total += fwrite(format, 1, plain + percent, stream);
		format += plain + 2 * percent;
		if (percent || !*format)
			continue;
		format++;

		int length = convert(stream, &format, &rest);

		if (length < 0)
			break;
		total += length;
	}
	funlockfile(stream);
	return MIN(total, INT32_MAX);
}

/* Messages under way, by id. A free one links to the next free id; ids start at 1. */
static struct message {
	uint64_t *words;
	size_t count, capacity;
	size_t next_free;
	bool open;
} * messages;
static size_t message_count, first_free;

/* Returns 0 if memory ran out. */
static size_t open_message(void)
{
	size_t id = first_free;

	if (id) {
		first_free = messages[id - 1].next_free;
	} else {
		struct message *more = reallocarray(messages, message_count + 1, sizeof(*more));

		if (!more)
			return 0;
		messages = more;
		id = ++message_count;
		messages[id - 1] = (struct message){ 0 };
	}
	messages[id - 1].open = true;
	messages[id - 1].count = 0;
	return id;
}

/* Words that find no room are dropped; printing then stops where the arguments run out. */
static void append(struct message *message, const uint64_t *words, size_t count)
{
	if (message->count + count > message->capacity) {
		size_t capacity = 2 * (message->count + count);
		uint64_t *more = reallocarray(message->words, capacity, sizeof(*more));

		if (!more)
			return;
		message->words = more;
		message->capacity = capacity;
	}
	for (size_t i = 0; i < count; i++)
		message->words[message->count++] = words[i];
}

void femur_printf_receive(uint64_t slot[8])
{
	uint64_t descriptor = slot[0];
	size_t id = descriptor & PIECE_BEGINS ? open_message() : descriptor >> PIECE_ID_SHIFT;

	slot[0] = id << PIECE_ID_SHIFT | (descriptor & 0xff & ~PIECE_BEGINS);
	if (!id || id > message_count || !messages[id - 1].open)
		return;

	struct message *message = &messages[id - 1];

	append(message, slot + 1, PIECE_WORDS(descriptor));
	if (!(descriptor & PIECE_ENDS))
		return;
	slot[0] = !message->count
			  ? -1
			  : femur_printf_format(message->words[0] & TO_STDERR ? stderr : stdout,
						message->words + 1, message->count - 1);
	message->open = false;
	message->next_free = first_free;
	first_free = id;
}
