/* The packets of gdb's remote protocol (the GDB manual, "Remote Serial Protocol"). */
#ifndef FEMUR_CLI_DEBUG_PACKET_H
#define FEMUR_CLI_DEBUG_PACKET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum {
	PACKET_BYTES = 0x4000
};

/* Takes over the connection to gdb. */
void packet_open(int connection);

/* Waits for a packet, and returns false if gdb has gone. */
bool packet_receive(char packet[static PACKET_BYTES + 1]);
void packet_send(const char *text, size_t length);
/* Has gdb print the text. This is allowed while the program runs, and in a monitor command. */
void packet_print(const char *text);

/* While the program runs, gdb only ever sends a request to interrupt it. */
int packet_descriptor(void);
/* Reads such a request, and returns false if gdb has gone instead. */
bool packet_take_interrupt(void);

void packet_put_hex(FILE *out, const void *bytes, size_t size);
/* Reads up to `size` bytes in hexadecimal, moves *text past them, and returns their number. */
size_t packet_get_hex(const char **text, void *bytes, size_t size);
/* Reads a number in hexadecimal, and moves *text past it and past one separator. */
unsigned long long packet_get_number(const char **text);

#endif
