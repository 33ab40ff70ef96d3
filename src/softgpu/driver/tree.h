/*
 * A small file system in memory, for the driver's files under /sys and /dev. It is filled once, and
 * then only read. It knows nothing of GPUs.
 */
#ifndef SOFTGPU_DRIVER_TREE_H
#define SOFTGPU_DRIVER_TREE_H

#include <stdbool.h>
#include <sys/stat.h>

#include "softgpu/types.h"

struct tree_entry {
	const char *name;
	mode_t type; /* S_IFDIR, S_IFREG, S_IFLNK or S_IFCHR. */
	struct tree_entry *parent, *first_child, *next;
	const char *text; /* The content of a file, or the target of a link. */
	/* If set, a file's content is this function's result for `number`, each time it is opened.
	 */
	u64 (*read_number)(unsigned int number);
	unsigned int number; /* For a device, this is its dev_t. */
};

/* Each makes the folders on the way, and returns the entry at `path` below `folder` or the root. */
struct tree_entry *tree_folder(struct tree_entry *folder, const char *path, ...)
	__attribute__((format(printf, 2, 3)));
struct tree_entry *tree_file(struct tree_entry *folder, const char *path, const char *text, ...)
	__attribute__((format(printf, 3, 4)));
/* As in sysfs, the link is relative. */
void tree_link(struct tree_entry *folder, const char *path, const struct tree_entry *target);

/* Returns NULL with errno set if there is none. A relative path starts at `folder`. */
const struct tree_entry *tree_find(const struct tree_entry *folder, const char *path, bool follow);
/* The buffer has PATH_MAX bytes. */
char *tree_path(const struct tree_entry *entry, char *out_path);
void tree_stat(const struct tree_entry *entry, struct stat *out);

/* Opens a file or a folder. Returns a descriptor, or -1 with errno set. */
int tree_open(const struct tree_entry *entry);
/* Makes a descriptor stand for the entry. That uses its position, so it must not be read from. */
int tree_mark(int fd, const struct tree_entry *entry);
/* Returns the entry that the descriptor has been marked with, or NULL. It keeps errno. */
const struct tree_entry *tree_marked(int fd);

#endif
