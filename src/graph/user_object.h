/* Counted objects that graphs and their launches keep alive. The caller holds the graphs' lock. */
#ifndef FEMUR_GRAPH_USER_OBJECT_H
#define FEMUR_GRAPH_USER_OBJECT_H

#include "graph/lock.h"
#include "util/handles.h"
#include "util/vector.h"

struct femur_user_object {
	struct femur_handle handle;
	uint64_t serial, references;
	void (*destroy)(void *data); /* Runs outside the lock. */
	void *data;
	struct femur_deferred_call end;
};

/* A program can release references that it gave away, so the serial says if the object lives. */
struct femur_object_ref {
	struct femur_user_object *object;
	uint64_t serial, references;
};

typedef FEMUR_VECTOR(struct femur_object_ref) femur_object_refs;

extern FEMUR_API struct femur_handles femur_user_objects;

FEMUR_API enum femur_status femur_user_object_create(void (*destroy)(void *data), void *data,
						     uint64_t references,
						     struct femur_user_object **out_object);
/* Releasing more references than there are does nothing, as in AMD's runtime. */
FEMUR_API void femur_user_object_release(struct femur_user_object *object, uint64_t references);

/* Takes new references, or if they are `moved`, those of the caller. */
FEMUR_API enum femur_status femur_object_refs_add(femur_object_refs *refs,
						  struct femur_user_object *object,
						  uint64_t references, bool moved);
/* Gives up that many references to the object, or as many as there are. */
FEMUR_API void femur_object_refs_drop(femur_object_refs *refs, struct femur_user_object *object,
				      uint64_t references);
/* Takes as many references as `model` has. */
enum femur_status femur_object_refs_copy(femur_object_refs *refs, const femur_object_refs *model);
void femur_object_refs_clear(femur_object_refs *refs);

#endif
