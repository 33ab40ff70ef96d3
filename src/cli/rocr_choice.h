/*
 * Chooses the ROCr of a process under the audit library. AMD's libamdhip64 is never mapped, so the
 * loader does not follow its RPATH to the ROCr that a wheel or a tarball has beside it.
 */
#ifndef FEMUR_CLI_ROCR_CHOICE_H
#define FEMUR_CLI_ROCR_CHOICE_H

#include "cli/library_search.h"

#define ROCR "libhsa-runtime64.so"

/* Remembers the ROCr that this library of AMD's would have loaded. The first such library counts.
 */
void note_replaced_library(const char *path, const struct library_facts *facts);

/*
 * Answers a request for ROCr by name. Returns a path, or NULL to let the loader search.
 * `own_folder` is Femur's library folder, with a slash at its end.
 */
char *choose_rocr(struct link_map *requester, const char *name, const char *own_folder);

#endif
