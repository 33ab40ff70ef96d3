/* Counted objects that graphs and their launches keep alive. The caller holds the graphs' lock. */
#ifndef FEMUR_GRAPH_OBJECT_H
#define FEMUR_GRAPH_OBJECT_H

#include "graph/lock.h"
#include "util/handles.h"
#include "util/vector.h"

struct femur_object {
	struct femur_handle handle;
	uint64_t serial, references;
	void (*destroy)(void *data); /* Runs outside the lock. */
	void *data;
	struct femur_chore end;
};

/* A program can release references that it gave away, so the serial says if the object lives. */
struct femur_share {
	struct femur_object *object;
	uint64_t serial, references;
};

typedef FEMUR_VECTOR(struct femur_share) femur_shares;

extern FEMUR_API struct femur_handles femur_objects;

FEMUR_API enum femur_status femur_object_create(void (*destroy)(void *data), void *data,
						uint64_t references,
						struct femur_object **out_object);
/* Releasing more references than there are does nothing, as in AMD's runtime. */
FEMUR_API void femur_object_release(struct femur_object *object, uint64_t references);

/* Takes new references, or if they are `moved`, those of the caller. */
FEMUR_API enum femur_status femur_shares_add(femur_shares *shares, struct femur_object *object,
					     uint64_t references, bool moved);
/* Gives up that many references to the object, or as many as there are. */
FEMUR_API void femur_shares_drop(femur_shares *shares, struct femur_object *object,
				 uint64_t references);
/* Takes as many references as `model` has. */
enum femur_status femur_shares_copy(femur_shares *shares, const femur_shares *model);
void femur_shares_clear(femur_shares *shares);

#endif
