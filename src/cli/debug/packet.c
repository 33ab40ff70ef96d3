#include "packet.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static int gdb = -1;

void packet_open(int connection)
{
	gdb = connection;
}

int packet_descriptor(void)
{
	return gdb;
}

static void put(const void *bytes, size_t size)
{
	for (ssize_t sent; size; size -= sent, bytes = (const char *)bytes + sent) {
		sent = TEMP_FAILURE_RETRY(send(gdb, bytes, size, MSG_NOSIGNAL));
		if (sent < 0)
			return;
	}
}

/* Nothing is read ahead, so that an interrupt stays in the socket, where poll finds it. */
static int get(void)
{
	unsigned char byte;

	return TEMP_FAILURE_RETRY(recv(gdb, &byte, 1, 0)) == 1 ? byte : EOF;
}

/* A local socket loses nothing, so checksums go unchecked, and gdb need only acknowledge once. */
bool packet_receive(char packet[static PACKET_BYTES + 1])
{
	static bool acknowledges = true;
	size_t length = 0;
	int byte;

	while ((byte = get()) != EOF && byte != '$')
		;
	while ((byte = get()) != EOF && byte != '#') {
		if (length < PACKET_BYTES)
			packet[length++] = (char)byte;
	}
	packet[length] = '\0';
	get();
	if (get() == EOF)
		return false;
	if (acknowledges)
		put("+", 1);
	acknowledges &= strcmp(packet, "QStartNoAckMode") != 0;
	return true;
}

bool packet_take_interrupt(void)
{
	return get() != EOF;
}

void packet_send(const char *text, size_t length)
{
	unsigned char sum = 0;
	char end[4];

	for (size_t i = 0; i < length; i++)
		sum += text[i];
	snprintf(end, sizeof(end), "#%02x", sum);
	put("$", 1);
	put(text, length);
	put(end, 3);
}

void packet_print(const char *text)
{
	char packet[1024] = "O";

	while (*text) {
		size_t length = 1;

		while (*text && length + 3 <= sizeof(packet))
			length += snprintf(packet + length, 3, "%02x", (unsigned char)*text++);
		packet_send(packet, length);
	}
}

void packet_put_hex(FILE *out, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		fprintf(out, "%02x", ((const unsigned char *)bytes)[i]);
}

size_t packet_get_hex(const char **text, void *bytes, size_t size)
{
	size_t count = 0;

	for (; count < size && isxdigit((unsigned char)(*text)[0]) &&
	       isxdigit((unsigned char)(*text)[1]);
	     *text += 2)
		((unsigned char *)bytes)[count++] =
			strtoul((const char[]){ (*text)[0], (*text)[1], 0 }, NULL, 16);
	return count;
}

unsigned long long packet_get_number(const char **text)
{
	char *end;
	const unsigned long long number = strtoull(*text, &end, 16);

	*text = end + (*end != '\0');
	return number;
}
