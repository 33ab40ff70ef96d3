#include "hip/thread.h"
#include "runtime/execution_context.h"

#include "runtime/submit.h"

HIP_THREAD_LOCAL struct hip_thread hip_thread;

static pthread_key_t key;
static bool have_key;

static void on_thread_end(void *data)
{
	struct hip_thread_extras *extras = data;

	for (int i = 0; i < FEMUR_MAX_DEVICES && !femur_shutting_down(); i++) {
		if (extras->streams[i])
			femur_destroy_stream(extras->streams[i]);
	}
	free(extras->arguments);
	free(extras);
}

static void create_key(void)
{
	have_key = !pthread_key_create(&key, on_thread_end);
}

struct hip_thread_extras *hip_thread_extras(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, create_key);
	if (!have_key)
		return NULL;

	struct hip_thread_extras *extras = pthread_getspecific(key);

	if (!extras) {
		extras = calloc(1, sizeof(*extras));
		if (pthread_setspecific(key, extras)) {
			free(extras);
			return NULL;
		}
	}
	return extras;
}

struct femur_stream *hip_per_thread_stream(void)
{
	struct hip_thread_extras *extras = hip_thread_extras();

	if (!extras)
		return NULL;

	struct femur_stream **stream = &extras->streams[hip_thread.device];

	if (!*stream)
		femur_stream_create_private(hip_device(), FEMUR_STREAM_BLOCKING, stream);
	return *stream;
}
