#include "launch/host_value.h"

#include "memory/memory.h"
#include "queue/dma.h"
#include "queue/fault.h"
#include "stream/condition.h"

struct task {
	struct femur_condition condition;
	struct femur_watch word; /* Its address is the CPU's, of the word or of its stand-in. */
	/* A word in device memory has a stand-in in host memory, and DMA copies between the two. */
	void *stand_in;
	struct femur_dma_copy copy;
	struct femur_fence *copied;
};

static bool test_or_store(const struct femur_watch *word)
{
	_Atomic uint64_t *const wide = (void *)word->address;
	_Atomic uint32_t *const narrow = (void *)word->address;

	if (word->action != FEMUR_BUILTIN_STORE)
		return femur_builtin_condition_met(word->is_64 ? *wide : *narrow, word->value,
						   word->mask, word->action);
	if (word->is_64)
		*wide = word->value;
	else
		*narrow = word->value;
	return true;
}

static bool is_done(struct femur_condition *condition)
{
	struct task *task = (struct task *)condition;

	if (!task->stand_in)
		return test_or_store(&task->word);
	if (femur_fence_poll(task->copied))
		return false;
	if (task->copied && test_or_store(&task->word))
		return true;
	femur_fence_release(task->copied);
	task->copied = NULL;
	if (femur_dma_start(&task->copy, &task->copied))
		femur_device_fail(condition->done->device, "a stream's word could not be copied");
	return false;
}

static void clean_up(struct femur_condition *condition)
{
	struct task *task = (struct task *)condition;

	femur_fence_release(task->copied);
	if (task->stand_in)
		femur_memory_discard(task->stand_in, FEMUR_OWNER_RUNTIME);
}

static enum femur_status add_stand_in(struct task *task, void *word, struct femur_device *device)
{
	struct femur_allocation *memory;
	const size_t size = task->word.is_64 ? sizeof(uint64_t) : sizeof(uint32_t);
	const enum femur_status status = femur_memory_allocate(device, FEMUR_MEMORY_HOST,
							       FEMUR_OWNER_RUNTIME, size, &memory);

	if (status)
		return status;

	const struct femur_dma_end on_gpu = { word, device, false },
				   on_host = { memory->base, device, true };

	task->stand_in = memcpy(memory->base, &task->word.value, size);
	task->word.address = (uintptr_t)task->stand_in;
	task->copy = task->word.action == FEMUR_BUILTIN_STORE
			     ? (struct femur_dma_copy){ on_gpu, on_host, size }
			     : (struct femur_dma_copy){ on_host, on_gpu, size };
	return FEMUR_OK;
}

enum femur_status femur_stream_value_by_host(struct femur_stream *stream, struct femur_watch word,
					     const struct femur_allocation *allocation)
{
	struct task *task = malloc(sizeof(*task));
	enum femur_status status = FEMUR_OK;

	if (!task)
		return FEMUR_NO_MEMORY;
	*task = (struct task){ { .is_met = is_done, .cleanup = clean_up }, .word = word };
	if (femur_allocation_on_host(allocation))
		task->word.address += allocation->cpu_shift;
	else
		status = add_stand_in(task, (char *)word.address + allocation->gpu_shift,
				      stream->device);
	if (!status)
		return femur_stream_await_condition(stream, &task->condition);
	free(task);
	return status;
}
