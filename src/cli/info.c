/* `femur info`. A program of its own, because it needs the core and the launcher does not. */
#include <stdlib.h>
#include <string.h>

#include "cli/machine.h"
#include "cli/program.h"
#include "runtime/start.h"

int main(int argc, char **argv)
{
	if (femur_try_to_start()) {
		femur_warn("no device can be used; femur doctor says why");
		return EXIT_FAILURE;
	}

	json_t *machine = describe_machine();

	if (argc > 1 && !strcmp(argv[1], "json"))
		return print_json(machine);
	print_machine(machine);
	json_decref(machine);
	return finish_output();
}
