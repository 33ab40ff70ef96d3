#include "hostcall/printf.h"

#include <stdlib.h>
#include <string.h>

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

/* This stands for a width or precision that is given as `*`. */
#define FROM_ARGUMENT INT32_MIN

struct conversion {
	const char *flags;
	int flag_count, width, precision, shorts, longs;
	char letter;
};

static int read_amount(const char **format)
{
	size_t digits = strspn(*format, "0123456789");
	long value = digits ? strtol(*format, NULL, 10) : 0;

	if (**format == '*') {
		++*format;
		return FROM_ARGUMENT;
	}
	*format += digits;
	return MIN(value, INT32_MAX);
}

/* Parses the conversion that follows a `%`. Returns false if it is unknown. */
static bool read_conversion(const char **format, struct conversion *out)
{
	out->flags = *format;
	out->flag_count = strspn(*format, "-+ #0");
	*format += out->flag_count;
	out->width = read_amount(format);
	out->precision = -1;
	if (**format == '.') {
		++*format;
		out->precision = read_amount(format);
	}
	out->shorts = strspn(*format, "h");
	out->longs = strspn(*format + out->shorts, "ljztL");
	*format += out->shorts + out->longs;
	out->letter = **format;
	if (!out->letter || !strchr("diouxXfFeEgGaAcspn", out->letter))
		return false;
	++*format;
	return true;
}

void femur_printf_list_arguments(const char *format, char *out_kinds)
{
	struct conversion next;

	while ((format = strchr(format, '%'))) {
		if (*++format == '%') {
			format++;
			continue;
		}
		if (!read_conversion(&format, &next))
			break;
		if (next.width == FROM_ARGUMENT)
			*out_kinds++ = '4';
		if (next.precision == FROM_ARGUMENT)
			*out_kinds++ = '4';
		*out_kinds++ = next.letter == 's'			       ? 's'
			       : strchr("diouxXc", next.letter) && !next.longs ? '4'
									       : '8';
	}
	*out_kinds = '\0';
}

/*
 * Takes a width or precision of `*` from the arguments. Returns false if that argument is missing.
 */
static bool take_amount(struct words *words, int *amount)
{
	uint64_t word = *amount;
	bool there = *amount != FROM_ARGUMENT || take_word(words, &word);

	*amount = (int)word;
	return there;
}

/*
 * Prints the conversion at *format, just after its `%`. The specification is rebuilt from the
 * parsed parts, so that no format from a kernel can make printf read an argument of the wrong type.
 */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static int convert(FILE *stream, const char **format, struct words *words)
{
	struct conversion next;
	char specification[32];
	uint64_t word;
	double real;

	if (!read_conversion(format, &next) || !take_amount(words, &next.width) ||
	    !take_amount(words, &next.precision))
		return -1;

	const int width = next.width, precision = next.precision, longs = next.longs;
	const char conversion = next.letter;
	const bool integer = strchr("diouxX", conversion);

	snprintf(specification, sizeof(specification), "%%%.*s*.*%.*s%c", MIN(next.flag_count, 8),
		 next.flags,
		 !integer ? 0
		 : longs  ? 1
			  : MIN(next.shorts, 2),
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
