/*
 * The libc calls that open or examine a file by name. Every process under the preload passes
 * through here, so a path that is not ours costs a comparison or two and no set-up.
 */

/* These macros would rename or wrap the functions that this file defines. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "interpose.h"
#include "kfd.h"
#include "pci.h"
#include "render.h"
#include "sysfs.h"

/* Programs do pass null pointers, though libc's headers let the compiler assume otherwise. */
static bool is_ours(const char *volatile path)
{
	return path && sysfs_owns(path);
}

static int fail_with(int error)
{
	errno = error;
	return -1;
}

/* To the kernel, the descriptor of one of our folders is no folder. So that error is the cue. */
static const struct tree_entry *our_folder(int result, int fd)
{
	return result < 0 && errno == ENOTDIR ? tree_marked(fd) : NULL;
}

static int open_entry(const struct tree_entry *entry, int flags)
{
	if (!entry)
		return -1;
	if (flags & O_DIRECTORY && entry->type != S_IFDIR)
		return fail_with(ENOTDIR);
	if (entry->type == S_IFCHR)
		return major(entry->number) == DRM_DEVICE_MAJOR ? render_open(entry)
								: kfd_open(KFD_PATH);
	return (flags & O_ACCMODE) == O_RDONLY ? tree_open(entry) : fail_with(EACCES);
}

#define MODE_AFTER(flags) \
	({ \
		va_list arguments; \
		va_start(arguments, flags); \
		mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE \
				      ? va_arg(arguments, mode_t) \
				      : 0; \
		va_end(arguments); \
		mode; \
	})

EXPORT int open(const char *path, int flags, ...)
{
	return is_ours(path) ? open_entry(tree_find(NULL, path, true), flags)
			     : NEXT(open)(path, flags, MODE_AFTER(flags));
}
ALSO_AS(open64, open);

EXPORT int openat(int fd, const char *path, int flags, ...)
{
	if (is_ours(path))
		return open(path, flags, 0);

	const int result = NEXT(openat)(fd, path, flags, MODE_AFTER(flags));
	const struct tree_entry *folder = our_folder(result, fd);

	return folder ? open_entry(tree_find(folder, path, true), flags) : result;
}
ALSO_AS(openat64, openat);

/* Fortified programs call these where the flags are not constant, and there is no mode. */
ALSO_AS(__open_2, open);
ALSO_AS(__open64_2, open);
ALSO_AS(__openat_2, openat);
ALSO_AS(__openat64_2, openat);

EXPORT FILE *fopen(const char *path, const char *mode)
{
	if (!is_ours(path))
		return NEXT(fopen)(path, mode);

	const int fd = open(path, *mode == 'r' && !strchr(mode, '+') ? O_RDONLY : O_RDWR);

	return fd < 0 ? NULL : fdopen(fd, mode);
}
ALSO_AS(fopen64, fopen);

static int stat_entry(const struct tree_entry *entry, struct stat *out)
{
	if (entry)
		tree_stat(entry, out);
	return entry ? 0 : -1;
}

EXPORT int stat(const char *path, struct stat *out)
{
	return is_ours(path) ? stat_entry(tree_find(NULL, path, true), out) : NEXT(stat)(path, out);
}
ALSO_AS(stat64, stat);

EXPORT int lstat(const char *path, struct stat *out)
{
	return is_ours(path) ? stat_entry(tree_find(NULL, path, false), out)
			     : NEXT(lstat)(path, out);
}
ALSO_AS(lstat64, lstat);

/* Our descriptors are files in memory, which have no link. */
EXPORT int fstat(int fd, struct stat *out)
{
	const int result = NEXT(fstat)(fd, out);
	const struct tree_entry *entry = !result && !out->st_nlink ? tree_marked(fd) : NULL;

	return entry ? stat_entry(entry, out) : result;
}
ALSO_AS(fstat64, fstat);

EXPORT int fstatat(int fd, const char *path, struct stat *out, int flags)
{
	const bool ours = is_ours(path);
	const int result = ours ? 0 : NEXT(fstatat)(fd, path, out, flags);
	const struct tree_entry *folder = our_folder(result, fd);

	return ours || folder
		       ? stat_entry(tree_find(folder, path, !(flags & AT_SYMLINK_NOFOLLOW)), out)
		       : result;
}
ALSO_AS(fstatat64, fstatat);

/* Programs that were built before glibc 2.33, as wheels are, call these instead. */
#define OLD_STAT(name, parameters, call) \
	EXPORT int __##name parameters; \
	int __##name parameters \
	{ \
		(void)version; \
		return call; \
	} \
	ALSO_AS(__##name##64, __##name)
OLD_STAT(xstat, (int version, const char *path, struct stat *out), stat(path, out));
OLD_STAT(lxstat, (int version, const char *path, struct stat *out), lstat(path, out));
OLD_STAT(fxstat, (int version, int fd, struct stat *out), fstat(fd, out));
OLD_STAT(fxstatat, (int version, int fd, const char *path, struct stat *out, int flags),
	 fstatat(fd, path, out, flags));

EXPORT int statx(int fd, const char *path, int flags, unsigned int mask, struct statx *out)
{
	const bool ours = is_ours(path);
	const int result = ours ? 0 : NEXT(statx)(fd, path, flags, mask, out);
	struct stat facts;

	if (!ours && !our_folder(result, fd))
		return result;
	if (fstatat(fd, path, &facts, flags & AT_SYMLINK_NOFOLLOW))
		return -1;
	*out = (struct statx){ .stx_mask = STATX_BASIC_STATS,
			       .stx_blksize = facts.st_blksize,
			       .stx_nlink = facts.st_nlink,
			       .stx_mode = facts.st_mode,
			       .stx_ino = facts.st_ino,
			       .stx_size = facts.st_size,
			       .stx_rdev_major = major(facts.st_rdev),
			       .stx_rdev_minor = minor(facts.st_rdev) };
	return 0;
}

/* R_OK, W_OK and X_OK are the bits of a mode for other users. */
static int allow(const char *path, int wanted)
{
	struct stat facts;

	return stat(path, &facts) ? -1 : wanted & ~facts.st_mode ? fail_with(EACCES) : 0;
}

EXPORT int access(const char *path, int wanted)
{
	return is_ours(path) ? allow(path, wanted) : NEXT(access)(path, wanted);
}

EXPORT int eaccess(const char *path, int wanted)
{
	return is_ours(path) ? allow(path, wanted) : NEXT(eaccess)(path, wanted);
}
ALSO_AS(euidaccess, eaccess);

EXPORT int faccessat(int fd, const char *path, int wanted, int flags)
{
	return is_ours(path) ? allow(path, wanted) : NEXT(faccessat)(fd, path, wanted, flags);
}

static ssize_t read_link(const struct tree_entry *entry, char *out, size_t size)
{
	if (!entry || entry->type != S_IFLNK)
		return entry ? fail_with(EINVAL) : -1;
	size = MIN(size, strlen(entry->text));
	memcpy(out, entry->text, size);
	return size;
}

EXPORT ssize_t readlink(const char *path, char *out, size_t size)
{
	return is_ours(path) ? read_link(tree_find(NULL, path, false), out, size)
			     : NEXT(readlink)(path, out, size);
}

EXPORT ssize_t readlinkat(int fd, const char *path, char *out, size_t size)
{
	if (is_ours(path))
		return readlink(path, out, size);

	const ssize_t result = NEXT(readlinkat)(fd, path, out, size);
	const struct tree_entry *folder = our_folder(result, fd);

	return folder ? read_link(tree_find(folder, path, false), out, size) : result;
}

/* Without a version, dlsym may give the first realpath, which cannot allocate its result. */
EXPORT char *realpath(const char *path, char *out)
{
	static char *(*_Atomic next)(const char *, char *);

	if (!is_ours(path)) {
		if (!next)
			next = dlvsym(RTLD_NEXT, "realpath", "GLIBC_2.3");
		return next(path, out);
	}

	const struct tree_entry *entry = tree_find(NULL, path, true);

	return entry && (out || (out = malloc(PATH_MAX))) ? tree_path(entry, out) : NULL;
}

/* Fortified programs call these, with the size of the buffer as a further argument. */
ALSO_AS(__realpath_chk, realpath);
ALSO_AS(__readlink_chk, readlink);

/* `ls -l` complains of any other error. */
EXPORT ssize_t getxattr(const char *path, const char *name, void *out, size_t size)
{
	return is_ours(path) ? fail_with(ENOTSUP) : NEXT(getxattr)(path, name, out, size);
}

EXPORT ssize_t lgetxattr(const char *path, const char *name, void *out, size_t size)
{
	return is_ours(path) ? fail_with(ENOTSUP) : NEXT(lgetxattr)(path, name, out, size);
}

EXPORT ssize_t llistxattr(const char *path, char *out, size_t size)
{
	return is_ours(path) ? 0 : NEXT(llistxattr)(path, out, size);
}
