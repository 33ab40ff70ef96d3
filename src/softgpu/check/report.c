#include "report.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "softgpu/host.h"
#include "softgpu/machine.h"
#include "softgpu/queue/diagnose.h"
#include "totals.h"

struct code {
	u64 executable;
	struct loaded_code loaded;
	/*
	 * The path of a copy of the image, which is written for the command once a report needs it.
	 */
	char *copy;
	struct code *next;
};

/* Guards the variables below. It is held from report_begin to report_end. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct code *codes;
static void *reported;
static FILE *out;
static char *text;
static size_t length;
static hsa_ven_amd_loader_1_01_pfn_t loader;

void stack_trace_take(struct stack_trace *trace)
{
	void *returns[TRACE_FRAMES + 2];
	int count = backtrace(returns, ARRAY_SIZE(returns));

	for (int i = 0; i < TRACE_FRAMES; i++)
		trace->frames[i] = i + 2 < count ? (u64)returns[i + 2] - 1 : 0;
}

static hsa_status_t add_code(hsa_executable_t executable, hsa_loaded_code_object_t object,
			     void *visit)
{
	struct code *code = host_allocate_small(sizeof(*code));

#define GET(what, to) \
	loader.hsa_ven_amd_loader_loaded_code_object_get_info( \
		object, HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_##what, &code->loaded.to)
	GET(LOAD_BASE, base);
	GET(LOAD_SIZE, size);
	GET(LOAD_DELTA, delta);
	GET(CODE_OBJECT_STORAGE_MEMORY_BASE, image);
	GET(CODE_OBJECT_STORAGE_MEMORY_SIZE, image_size);
	code->executable = executable.handle;
	((code_visitor *)visit)(&code->loaded);
	pthread_mutex_lock(&lock);
	code->next = codes;
	codes = code;
	pthread_mutex_unlock(&lock);
	return HSA_STATUS_SUCCESS;
}

static void find_loader(void)
{
	if (ROCR(hsa_system_get_major_extension_table)(HSA_EXTENSION_AMD_LOADER, 1, sizeof(loader),
						       &loader) != HSA_STATUS_SUCCESS)
		host_abort("ROCr has no loader extension");
}

void report_load_code(u64 executable, code_visitor *visit)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_loader);
	loader.hsa_ven_amd_loader_executable_iterate_loaded_code_objects(
		(hsa_executable_t){ executable }, add_code, visit);
}

static struct code *take_code(u64 executable)
{
	struct code **link = &codes, *code;

	pthread_mutex_lock(&lock);
	while ((code = *link) && code->executable != executable)
		link = &code->next;
	if (code)
		*link = code->next;
	pthread_mutex_unlock(&lock);
	return code;
}

void report_unload_code(u64 executable, code_visitor *visit)
{
	for (struct code *code; (code = take_code(executable)); free(code)) {
		visit(&code->loaded);
		free(code->copy);
	}
}

static int compare(const void *a, const void *b)
{
	return (a > b) - (a < b);
}

static bool is_new(const char *kind, const struct location *location)
{
	u64 key = (u64)kind * 0x9e3779b97f4a7c15 + location->pc + ((u64)location->access << 24);

	for (int i = 0; i < TRACE_FRAMES && location->trace; i++)
		key = key * 0x100000001b3 + location->trace->frames[i];
	return !tfind((void *)key, &reported, compare) && tsearch((void *)key, &reported, compare);
}

bool report_begin(const char *kind, const struct location *location)
{
	totals_open();
	pthread_mutex_lock(&lock);
	if (!is_new(kind, location)) {
		pthread_mutex_unlock(&lock);
		return false;
	}
	out = open_memstream(&text, &length);
	if (!out)
		host_abort("out of host memory");
	fprintf(out, "%c%s%c", strstr(kind, "race") ? WIRE_RACE : WIRE_KIND, kind, 0);
	if (location->access)
		fprintf(out, "%c%s%c", WIRE_ACCESS, location->access, 0);
	return true;
}

void report_text(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fputc(WIRE_TEXT, out);
	vfprintf(out, format, arguments);
	fputc(0, out);
	va_end(arguments);
}

void report_access_size(const char *name, u64 bytes)
{
	report_text("%s of %" PRIu64 " byte%s", name, bytes, bytes == 1 ? "" : "s");
}

/* A write that is cut short sets no error number, and then the disk is full. */
static void append_to(const char *path, const void *data, size_t size)
{
	const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
	const ssize_t written = file < 0 ? -1 : write(file, data, size);

	if (written != (ssize_t)size)
		totals_lose_report(written < 0 ? errno : ENOSPC);
	if (file >= 0)
		close(file);
}

/* Caller holds the lock. */
static const struct code *find_code(u64 address)
{
	struct code *code = codes;

	while (code && address - code->loaded.base >= code->loaded.size)
		code = code->next;
	if (code && !code->copy) {
		if (asprintf(&code->copy, "%s/code-%d-%" PRIu64, machine.check, getpid(),
			     host_now_ns()) < 0)
			host_abort("out of host memory");
		append_to(code->copy, code->loaded.image, code->loaded.image_size);
	}
	return code;
}

char *report_find_code(u64 address, u64 *out_delta)
{
	const struct code *code;
	char *path;

	pthread_mutex_lock(&lock);
	code = find_code(address);
	path = code ? strdup(code->copy) : NULL;
	*out_delta = code ? code->loaded.delta : 0;
	pthread_mutex_unlock(&lock);
	return path;
}

static void add_gpu_address(enum wire_field field, u64 address)
{
	const struct code *code = find_code(address);

	fprintf(out, "%c%" PRIx64 " %s%c", field, address - (code ? code->loaded.delta : 0),
		code ? code->copy : "", 0);
}

void report_kernel(u64 descriptor)
{
	add_gpu_address(WIRE_SYMBOL, descriptor);
}

void report_pc(u64 pc)
{
	add_gpu_address(WIRE_PLACE, pc);
}

/*
 * _dl_find_object takes no lock, unlike dladdr. A thread that waits for the GPU might hold that
 * lock.
 */
static void add_host_address(enum wire_field field, u64 address)
{
	struct dl_find_object found;
	char program[PATH_MAX];
	const char *path = NULL;

	if (!_dl_find_object((void *)address, &found)) {
		address -= found.dlfo_link_map->l_addr;
		path = found.dlfo_link_map->l_name;
		path = realpath(*path ? path : "/proc/self/exe", program);
	}
	fprintf(out, "%c%" PRIx64 " %s%c", field, address, path ? path : "", 0);
}

void report_stack_trace(const struct stack_trace *trace)
{
	for (int i = 0; i < TRACE_FRAMES && trace->frames[i]; i++)
		add_host_address(i ? WIRE_CALLER : WIRE_PLACE, trace->frames[i]);
}

void report_location(const struct location *location)
{
	const u32 *block = location->block, *thread = location->thread;

	report_text("\n  at ");
	if (location->trace) {
		report_stack_trace(location->trace);
		report_text(", in %s", location->name);
		return;
	}
	if (hooks.report_thread)
		hooks.report_thread(location->pc, block, thread);
	report_pc(location->pc);
	report_text(", in ");
	report_kernel(location->kernel);
	report_text(WIRE_BLOCK "%u, %u, %u), thread (%u, %u, %u)", block[0], block[1], block[2],
		    thread[0], thread[1], thread[2]);
}

static void send(void)
{
	char path[PATH_MAX];

	fprintf(out, "%c%c", WIRE_END, 0);
	if (fclose(out))
		host_abort("out of host memory");
	snprintf(path, sizeof(path), "%s/" WIRE_REPORTS, machine.check);
	append_to(path, text, length);
	free(text);
}

void report_end(void)
{
	send();
	pthread_mutex_unlock(&lock);
	if (hooks.report_sent)
		hooks.report_sent();
}

void report_end_program(void)
{
	report_text("\n  the program cannot go on");
	send();
	if (hooks.report_sent)
		hooks.report_sent();
	if (!ftrylockfile(stdout))
		fflush(stdout);
	_exit(EXIT_FAILURE);
}
