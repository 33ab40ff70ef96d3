/* User objects. As in AMD's runtime, retaining or releasing a destroyed one does nothing. */
#include <limits.h>

#include "hip/graph/node.h"

static bool is_count(unsigned int count)
{
	return count && count <= INT_MAX;
}

static hipError_t create(hipUserObject_t *handle, void *data, hipHostFn_t destroy,
			 unsigned int count, unsigned int flags)
{
	struct femur_user_object *object;

	if (!handle || !destroy || !is_count(count) || flags != hipUserObjectNoDestructorSync)
		return hipErrorInvalidValue;

	enum femur_status status = femur_user_object_create(destroy, data, count, &object);

	return status ? hip_translate(status) : STORE_OUT(handle, (hipUserObject_t)object);
}

hipError_t hipUserObjectCreate(hipUserObject_t *object, void *ptr, hipHostFn_t destroy,
			       unsigned int count, unsigned int flags)
{
	return WITH_GPU(LOCKED(create(object, ptr, destroy, count, flags)));
}

static hipError_t change_references(hipUserObject_t handle, unsigned int count, bool retains)
{
	struct femur_user_object *object = femur_handles_find(&femur_user_objects, handle);

	if (!handle || !is_count(count))
		return hipErrorInvalidValue;
	if (object && retains)
		object->references += count;
	else if (object)
		femur_user_object_release(object, count);
	return hipSuccess;
}

hipError_t hipUserObjectRetain(hipUserObject_t object, unsigned int count)
{
	return WITH_GPU(LOCKED(change_references(object, count, true)));
}

hipError_t hipUserObjectRelease(hipUserObject_t object, unsigned int count)
{
	return WITH_GPU(LOCKED(change_references(object, count, false)));
}

static hipError_t change_graph_references(struct femur_graph *graph, hipUserObject_t handle,
					  unsigned int count, bool retains, unsigned int flags)
{
	struct femur_user_object *object = femur_handles_find(&femur_user_objects, handle);

	if (!graph || !handle || !is_count(count) || flags > hipGraphUserObjectMove)
		return hipErrorInvalidValue;
	if (object && retains)
		return hip_translate(
			femur_object_refs_add(&graph->object_refs, object, count, flags));
	if (object)
		femur_object_refs_drop(&graph->object_refs, object, count);
	return hipSuccess;
}

hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t object, unsigned int count,
				    unsigned int flags)
{
	return WITH_GPU(
		LOCKED(change_graph_references(hip_graph(graph), object, count, true, flags)));
}

hipError_t hipGraphReleaseUserObject(hipGraph_t graph, hipUserObject_t object, unsigned int count)
{
	return WITH_GPU(LOCKED(change_graph_references(hip_graph(graph), object, count, false, 0)));
}
