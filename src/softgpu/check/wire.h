/*
 * The format in which checked processes pass their reports to the command. They append to the file
 * WIRE_REPORTS in the checker's folder, with one write for each report. A report is a series of
 * fields, and a field is one of these letters followed by a string that ends in a zero.
 */
#ifndef SOFTGPU_CHECK_WIRE_H
#define SOFTGPU_CHECK_WIRE_H

#define WIRE_REPORTS "reports"
/* A report of this kind is no fault. It says why a part of the program has not been checked. */
#define WIRE_NOT_CHECKED "not checked"

#define WIRE_KINDS \
	"out of bounds", "invalid access", "use after free", "LDS overrun", "stack overrun", \
		"unwritten memory", "unwritten LDS", "LDS race", "global race", "lost update", \
		"missing fence", "missing wait", "barrier", "deadlock", "missing synchronization", \
		"host access", "failed call", "leak", WIRE_NOT_CHECKED
/* A text that starts like this has the three numbers of a block, and then those of a thread. */
#define WIRE_BLOCK ", block ("

/* The checks that a program can switch off, in the words of the command's last line. */
#define WIRE_CHECKS(X) \
	X(CHECK_ORDER, "the order of all streams") \
	X(CHECK_ORDER_OF_KERNEL, "the order of some kernels") \
	X(CHECK_RACES_IN_BLOCK, "races within some blocks") \
	X(CHECK_RACES_IN_KERNEL, "races within a very long kernel") \
	X(CHECK_NEW_ALLOCATIONS, "later allocations") \
	X(CHECK_UNWRITTEN, "some unwritten memory") \
	X(CHECK_HOST_READS, "early reads by the host")

enum wire_check {
#define X(name, words) name,
	WIRE_CHECKS(X)
#undef X
};

/*
 * The command allocates the file WIRE_TOTALS before the program starts, and all processes map it.
 * So these totals are right even if the disk fills up.
 */
#define WIRE_TOTALS "totals"
struct wire_totals {
	_Atomic unsigned long long kernels;
	/* A bit for each wire_check. */
	_Atomic unsigned int switched_off;
	/* The error number with which a report could not be written, or 0. */
	_Atomic int lost_report;
};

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
	/* Tells a read from a write at the same place. It is not printed. */
	WIRE_ACCESS = 'A',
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
