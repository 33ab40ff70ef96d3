/*
 * An audit library (rtld-audit(7)) that hands the dynamic loader Femur's libamdhip64 or
 * libomptarget whenever it looks for one. Unlike a search path, this also covers an RPATH and a
 * dlopen with a full path. Unlike a preload, it needs no guess at the ABI, and loads no runtime
 * into processes that use no GPU.
 */
#include <ctype.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define HIP "libamdhip64.so"
#define OPENMP "libomptarget.so"
#define CORE "libfemur.so.0"
#define NEWEST_ABI '7'

static char loaded_abi;

/* Returns N if the text starts with libamdhip64.so.N, and otherwise 0. */
static char abi_in_name(const char *name)
{
	const char *version = name + strlen(HIP ".");

	if (strncmp(name, HIP ".", strlen(HIP ".")) != 0 || !isdigit((unsigned char)version[0]) ||
	    isdigit((unsigned char)version[1]))
		return 0;
	return *version;
}

/*
 * Returns the ABI of the library at `path`, from the soname among its strings, or 0 if there is no
 * such file.
 */
static char abi_in_file(const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);
	char *bytes = MAP_FAILED, abi = NEWEST_ABI;
	struct stat file_info;

	if (file < 0)
		return 0;
	if (!fstat(file, &file_info))
		bytes = mmap(NULL, file_info.st_size, PROT_READ, MAP_PRIVATE, file, 0);
	close(file);
	if (bytes == MAP_FAILED)
		return 0;

	const char *soname = memmem(bytes, file_info.st_size, HIP ".", strlen(HIP "."));

	if (soname && soname + sizeof(HIP ".0") <= bytes + file_info.st_size && abi_in_name(soname))
		abi = abi_in_name(soname);
	munmap(bytes, file_info.st_size);
	return abi;
}

/*
 * Chooses the ABI for a request that names no version. That is the ABI already in use, or else that
 * of the file which the loader would have taken. Failing both, it is the newest, once the search
 * has come to the system's own folders. Until then this returns 0, and the search goes on.
 */
static char abi_of_plain_name(const char *path, unsigned int step)
{
	char abi = loaded_abi;

	if (!abi && strchr(path, '/'))
		abi = abi_in_file(path);
	if (!abi && (step == LA_SER_DEFAULT || (step == LA_SER_ORIG && strchr(path, '/'))))
		abi = NEWEST_ABI;
	return abi;
}

/* Returns the path of Femur's library of that name, or NULL if there is none. */
static char *own_library(const char *name)
{
	static char path[PATH_MAX];
	Dl_info self;

	if (!dladdr(path, &self))
		return NULL;
	snprintf(path, sizeof(path), "%.*s%s", (int)(basename(self.dli_fname) - self.dli_fname),
		 self.dli_fname, name);
	return access(path, R_OK) ? NULL : path;
}

EXPORT unsigned int la_version(unsigned int version)
{
	return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/*
 * Returns the path of Femur's library of that name. If there is none, it warns and returns `path`.
 */
static char *swap(const char *path, const char *name, unsigned int step)
{
	char *own = own_library(name);

	if (!own && step == LA_SER_ORIG)
		fprintf(stderr, "femur: Femur has no %s; the system's is used\n", name);
	return own ? own : (char *)path;
}

EXPORT char *la_objsearch(const char *path, uintptr_t *cookie, unsigned int step)
{
	const char *name = basename(path);
	char abi = strcmp(name, HIP) ? abi_in_name(name) : abi_of_plain_name(path, step);
	char versioned[] = HIP ".0";

	(void)cookie;
	/*
	 * A library that is substituted during a search keeps the $ORIGIN of the original, and so
	 * would not find Femur's core beside itself. The core is therefore redirected too.
	 */
	if (!strcmp(path, CORE) || !strncmp(name, OPENMP ".", strlen(OPENMP ".")))
		return swap(path, name, step);
	if (!abi)
		return (char *)path;
	versioned[strlen(HIP ".")] = loaded_abi = abi;
	return swap(path, versioned, step);
}
