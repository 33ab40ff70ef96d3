#include "tree.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* No real file is ever at this position. */
#define FIRST_MARK INT64_C(0x7e30000000000000)

/* These hold eight GPUs twice over. What does not fit goes to `lost`, which is in no folder. */
static struct tree_entry entries[2048] = { { "", S_IFDIR, .parent = entries } }, lost;
static char texts[128 << 10];
static atomic_size_t entry_count = 1;
static size_t text_bytes;

static const char *keep(const char *text, size_t length)
{
	char *kept = texts + text_bytes;

	if (length >= sizeof(texts) - text_bytes)
		return "";
	text_bytes += length + 1;
	return memcpy(kept, text, length);
}

/* Returns the link to the child of that name, or the one at the end of the list. */
static struct tree_entry *const *child_link(const struct tree_entry *folder, const char *name,
					    size_t length)
{
	struct tree_entry *const *link = &folder->first_child;

	while (*link && (strncmp((*link)->name, name, length) != 0 || (*link)->name[length]))
		link = &(*link)->next;
	return link;
}

static struct tree_entry *add(struct tree_entry *folder, const char *path)
{
	struct tree_entry *entry = folder ?: entries;

	for (size_t length; *(path += strspn(path, "/")); path += length) {
		length = strcspn(path, "/");

		struct tree_entry **link = (struct tree_entry **)child_link(entry, path, length);

		if (!*link && entry_count == ARRAY_SIZE(entries))
			return &lost;
		if (!*link) {
			*link = &entries[entry_count++];
			**link =
				(struct tree_entry){ keep(path, length), S_IFDIR, .parent = entry };
		}
		entry = *link;
	}
	return entry;
}

struct tree_entry *tree_folder(struct tree_entry *folder, const char *path, ...)
{
	char text[256];
	va_list arguments;

	va_start(arguments, path);
	vsnprintf(text, sizeof(text), path, arguments);
	va_end(arguments);
	return add(folder, text);
}

struct tree_entry *tree_file(struct tree_entry *folder, const char *path, const char *text, ...)
{
	struct tree_entry *file = add(folder, path);
	char content[2048];
	va_list arguments;

	va_start(arguments, text);
	vsnprintf(content, sizeof(content), text, arguments);
	va_end(arguments);
	file->type = S_IFREG;
	file->text = keep(content, strlen(content));
	return file;
}

static bool is_inside(const struct tree_entry *entry, const struct tree_entry *folder)
{
	while (entry != entries && entry->parent != folder)
		entry = entry->parent;
	return entry != entries;
}

void tree_link(struct tree_entry *folder, const char *path, const struct tree_entry *target)
{
	struct tree_entry *link = add(folder, path);
	const struct tree_entry *common = link->parent;
	char text[PATH_MAX], below[PATH_MAX], *end = text;

	if (link == &lost || target == &lost)
		return;
	for (; !is_inside(target, common); common = common->parent)
		end = stpcpy(end, "../");

	const size_t skipped = common == entries ? 0 : strlen(tree_path(common, below));

	end = stpcpy(end, tree_path(target, below) + skipped + 1);
	link->type = S_IFLNK;
	link->text = keep(text, end - text);
}

const struct tree_entry *tree_find(const struct tree_entry *folder, const char *path, bool follow)
{
	const struct tree_entry *entry = *path == '/' ? entries : folder;

	for (size_t length; entry && *(path += strspn(path, "/")); path += length) {
		length = strcspn(path, "/");
		if (entry->type != S_IFDIR) {
			errno = ENOTDIR;
			return NULL;
		}
		if (length > 2 || strncmp(path, "..", length) != 0)
			entry = *child_link(entry, path, length);
		else if (length == 2)
			entry = entry->parent;
		if (entry && entry->type == S_IFLNK && (follow || path[length]))
			entry = tree_find(entry->parent, entry->text, true);
	}
	if (!entry)
		errno = ENOENT;
	return entry;
}

char *tree_path(const struct tree_entry *entry, char *out_path)
{
	char *end = out_path;

	if (entry->parent != entries)
		end += strlen(tree_path(entry->parent, out_path));
	stpcpy(stpcpy(end, "/"), entry->name);
	return out_path;
}

void tree_stat(const struct tree_entry *entry, struct stat *out)
{
	*out = (struct stat){
		.st_ino = 1 + (entry - entries),
		.st_mode = entry->type | (entry->type == S_IFREG   ? 0444
					  : entry->type == S_IFCHR ? 0666
								   : 0555),
		.st_nlink = 1,
		.st_rdev = entry->type == S_IFCHR ? entry->number : 0,
		.st_size = entry->type == S_IFREG ? getpagesize() : 0,
		.st_blksize = getpagesize(),
	};
}

/* C++ streams read through the descriptor, so a stream in memory would not do. */
int tree_open(const struct tree_entry *entry)
{
	const int fd = memfd_create("femur-sysfs", MFD_CLOEXEC);
	const char *text = entry->text;
	char number[32];

	if (fd < 0 || entry->type == S_IFDIR)
		return tree_mark(fd, entry);
	if (entry->read_number) {
		snprintf(number, sizeof(number), "%" PRIu64 "\n",
			 entry->read_number(entry->number));
		text = number;
	}
	if (pwrite(fd, text, strlen(text), 0) < 0) {
		close(fd);
		return -1;
	}
	return fd;
}

int tree_mark(int fd, const struct tree_entry *entry)
{
	if (fd >= 0)
		lseek(fd, FIRST_MARK + (entry - entries), SEEK_SET);
	return fd;
}

const struct tree_entry *tree_marked(int fd)
{
	const int error = errno;
	const u64 index = entry_count > 1 ? (u64)lseek(fd, 0, SEEK_CUR) - FIRST_MARK : UINT64_MAX;

	errno = error;
	return index < entry_count ? &entries[index] : NULL;
}
