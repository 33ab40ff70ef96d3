#include "graph/object.h"

FEMUR_DEFINE_HANDLES(femur_objects, struct femur_object);

static void end(struct femur_chore *chore)
{
	struct femur_object *object = (void *)((char *)chore - offsetof(struct femur_object, end));

	object->destroy(object->data);
	femur_handles_give(&femur_objects, object);
}

enum femur_status femur_object_create(void (*destroy)(void *data), void *data, uint64_t references,
				      struct femur_object **out_object)
{
	struct femur_object *object = femur_handles_take(&femur_objects);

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

void femur_object_release(struct femur_object *object, uint64_t references)
{
	if (references > object->references)
		return;
	object->references -= references;
	if (!object->references && femur_handle_revoke(&object->handle))
		femur_graphs_defer(&object->end);
}

static bool lives(const struct femur_share *share)
{
	return share->object->handle.live && share->object->serial == share->serial;
}

enum femur_status femur_shares_add(femur_shares *shares, struct femur_object *object,
				   uint64_t references, bool moved)
{
	if (!FEMUR_PUSH(*shares, (struct femur_share){ object, object->serial, references }))
		return FEMUR_NO_MEMORY;
	if (!moved)
		object->references += references;
	return FEMUR_OK;
}

void femur_shares_drop(femur_shares *shares, struct femur_object *object, uint64_t references)
{
	const uint64_t serial = object->serial;
	uint64_t dropped = 0;

	if (references > object->references)
		return;
	for (size_t i = shares->count; i-- && dropped < references;) {
		struct femur_share *share = &shares->items[i];
		uint64_t part = MIN(share->references, references - dropped);

		if (share->serial != serial)
			continue;
		dropped += part;
		share->references -= part;
		if (!share->references)
			*share = shares->items[--shares->count];
	}
	femur_object_release(object, dropped);
}

enum femur_status femur_shares_copy(femur_shares *shares, const femur_shares *model)
{
	enum femur_status status = FEMUR_OK;

	for (size_t i = 0; i < model->count && !status; i++) {
		const struct femur_share *share = &model->items[i];

		if (lives(share))
			status = femur_shares_add(shares, share->object, share->references, false);
	}
	return status;
}

void femur_shares_clear(femur_shares *shares)
{
	for (size_t i = 0; i < shares->count; i++) {
		const struct femur_share *share = &shares->items[i];

		if (lives(share))
			femur_object_release(share->object,
					     MIN(share->references, share->object->references));
	}
	free(shares->items);
	*shares = (femur_shares){ 0 };
}
