/* Stands between Femur and both ROCr and malloc. It refuses one call, and counts what is held. */
#ifndef TESTS_LIFE_REFUSER_H
#define TESTS_LIFE_REFUSER_H

enum {
	HOLDINGS = 13
};

extern const struct holding {
	const char *takes, *gives_back;
} holdings[HOLDINGS];

/* Refuses this thread's call with that number, from 1. Calls that free something never fail. */
void refuse_call(long number);

/* Shared with the process's children. */
extern struct ledger {
	/* The function that was refused, or NULL. */
	const char *refused;
	_Atomic long held[HOLDINGS];
} * ledger;

#endif
