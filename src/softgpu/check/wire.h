/*
 * The format in which checked processes pass their reports to the command. They append to the file
 * WIRE_REPORTS in the checker's folder, with one write for each report. A report is a series of
 * fields, and a field is one of these letters followed by a string that ends in a zero.
 */
#ifndef SOFTGPU_CHECK_WIRE_H
#define SOFTGPU_CHECK_WIRE_H

#define WIRE_REPORTS "reports"

/*
 * The command keeps this in the file WIRE_PROGRESS, so that a debugger stops only once a report has
 * been shown, and not at all for one that is left out.
 */
#define WIRE_PROGRESS "progress"
struct wire_progress {
	unsigned long long bytes_read, faults;
};

enum wire_field {
	/*
	 * The first field names the kind of fault. Reports of one kind at the same place count as
	 * one.
	 */
	WIRE_KIND = 'K',
	/*
	 * This replaces WIRE_KIND for a race, which may be found at either of its first two places.
	 */
	WIRE_RACE = 'R',
	WIRE_TEXT = 'T',
	/* These three hold an address in hexadecimal, a space, and the ELF file that it is in. */
	WIRE_SYMBOL = 'S',
	/*
	 * A place in the code, which may be followed by its callers. The command prints the
	 * innermost of those frames that lies in the user's code.
	 */
	WIRE_PLACE = 'P',
	WIRE_CALLER = 'C',
	WIRE_END = 'E',
};

#endif
