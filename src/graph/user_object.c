#include "graph/user_object.h"

FEMUR_DEFINE_HANDLES(femur_user_objects, struct femur_user_object);

static void end(struct femur_deferred_call *call)
{
	struct femur_user_object *object =
		(void *)((char *)call - offsetof(struct femur_user_object, end));

	object->destroy(object->data);
	femur_handles_free(&femur_user_objects, object);
}

enum femur_status femur_user_object_create(void (*destroy)(void *data), void *data,
					   uint64_t references,
					   struct femur_user_object **out_object)
{
	struct femur_user_object *object = femur_handles_allocate(&femur_user_objects);

	if (!object)
		return femur_fail(FEMUR_NO_MEMORY, "no room for another user object");
	object->serial = femur_graphs_serial();
	object->references = references;
	object->destroy = destroy;
	object->data = data;
	object->end.run = end;
	femur_handle_publish(&object->handle);
	*out_object = object;
	return FEMUR_OK;
}

void femur_user_object_release(struct femur_user_object *object, uint64_t references)
{
	if (references > object->references)
		return;
	object->references -= references;
	if (!object->references && femur_handle_revoke(&object->handle))
		femur_graphs_defer(&object->end);
}

static bool lives(const struct femur_object_ref *ref)
{
	return ref->object->handle.live && ref->object->serial == ref->serial;
}

enum femur_status femur_object_refs_add(femur_object_refs *refs, struct femur_user_object *object,
					uint64_t references, bool moved)
{
	if (!FEMUR_PUSH(*refs, (struct femur_object_ref){ object, object->serial, references }))
		return FEMUR_NO_MEMORY;
	if (!moved)
		object->references += references;
	return FEMUR_OK;
}

void femur_object_refs_drop(femur_object_refs *refs, struct femur_user_object *object,
			    uint64_t references)
{
	const uint64_t serial = object->serial;
	uint64_t dropped = 0;

	if (references > object->references)
		return;
	for (size_t i = refs->count; i-- && dropped < references;) {
		struct femur_object_ref *ref = &refs->items[i];
		uint64_t part = MIN(ref->references, references - dropped);

		if (ref->serial != serial)
			continue;
		dropped += part;
		ref->references -= part;
		if (!ref->references)
			*ref = refs->items[--refs->count];
	}
	femur_user_object_release(object, dropped);
}

enum femur_status femur_object_refs_copy(femur_object_refs *refs, const femur_object_refs *model)
{
	enum femur_status status = FEMUR_OK;

	for (size_t i = 0; i < model->count && !status; i++) {
		const struct femur_object_ref *ref = &model->items[i];

		if (lives(ref))
			status = femur_object_refs_add(refs, ref->object, ref->references, false);
	}
	return status;
}

void femur_object_refs_clear(femur_object_refs *refs)
{
	for (size_t i = 0; i < refs->count; i++) {
		const struct femur_object_ref *ref = &refs->items[i];

		if (lives(ref))
			femur_user_object_release(ref->object,
						  MIN(ref->references, ref->object->references));
	}
	free(refs->items);
	*refs = (femur_object_refs){ 0 };
}
