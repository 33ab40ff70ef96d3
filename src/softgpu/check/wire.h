/*
 * What checked processes append to the file REPORTS in their folder, a report with each write. A
 * report is a series of fields, each a letter and a string with its terminator.
 */
#ifndef SOFTGPU_CHECK_WIRE_H
#define SOFTGPU_CHECK_WIRE_H

#define WIRE_REPORTS "reports"

enum wire_field {
	/* The first field. Reports of one kind whose first places are the same count as one. */
	WIRE_KIND = 'K',
	/* The same, for a race, which may be found from either of its first two places. */
	WIRE_RACE = 'R',
	WIRE_TEXT = 'T',
	/* These three hold an address in hexadecimal, a space, and the ELF file that it is in. */
	WIRE_SYMBOL = 'S',
	/* A place is the innermost of some frames that lies in the user's code. */
	WIRE_PLACE = 'P',
	WIRE_CALLER = 'C',
	WIRE_END = 'E',
};

#endif
