/*
 * The libc calls that list a folder. The stream of one of ours is a real one for another folder,
 * and only serves as a unique handle. So a call that is not interposed does no harm.
 */

/* This macro would rename the functions that this file defines. */
#undef _FILE_OFFSET_BITS

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "interpose.h"
#include "sysfs.h"

struct listing {
	DIR *stream;
	int fd;
	const struct tree_entry *folder, *next_child;
	struct dirent entry;
	struct listing *_Atomic next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct listing *_Atomic listings;

/* Returns NULL if the stream is not ours. With `remove`, the caller frees the result. */
static struct listing *find(DIR *stream, bool remove)
{
	struct listing *_Atomic *link = &listings, *found;

	if (!listings)
		return NULL;
	pthread_mutex_lock(&lock);
	while ((found = *link) && found->stream != stream)
		link = &found->next;
	if (found && remove)
		*link = found->next;
	pthread_mutex_unlock(&lock);
	return found;
}

EXPORT DIR *fdopendir(int fd)
{
	const struct tree_entry *folder = tree_marked(fd);

	if (!folder)
		return NEXT(fdopendir)(fd);

	struct listing *listing = malloc(sizeof(*listing));
	DIR *stream = listing ? NEXT(opendir)("/") : NULL;

	if (!stream) {
		free(listing);
		return NULL;
	}
	pthread_mutex_lock(&lock);
	*listing = (struct listing){ stream, fd, folder, folder->first_child, .next = listings };
	listings = listing;
	pthread_mutex_unlock(&lock);
	return stream;
}

EXPORT DIR *opendir(const char *path)
{
	if (!sysfs_owns(path))
		return NEXT(opendir)(path);

	const int fd = open(path, O_RDONLY | O_DIRECTORY);
	DIR *stream = fd < 0 ? NULL : fdopendir(fd);

	if (fd >= 0 && !stream)
		close(fd);
	return stream;
}

EXPORT struct dirent *readdir(DIR *stream)
{
	struct listing *listing = find(stream, false);

	if (!listing)
		return NEXT(readdir)(stream);

	const struct tree_entry *child = listing->next_child;
	struct stat facts;

	if (!child)
		return NULL;
	listing->next_child = child->next;
	tree_stat(child, &facts);
	listing->entry = (struct dirent){ .d_ino = facts.st_ino,
					  .d_reclen = sizeof(struct dirent),
					  .d_type = IFTODT(child->type) };
	memccpy(listing->entry.d_name, child->name, '\0', sizeof(listing->entry.d_name) - 1);
	return &listing->entry;
}
ALSO_AS(readdir64, readdir);

EXPORT void rewinddir(DIR *stream)
{
	struct listing *listing = find(stream, false);

	if (listing)
		listing->next_child = listing->folder->first_child;
	NEXT(rewinddir)(stream);
}

EXPORT int dirfd(DIR *stream)
{
	const struct listing *listing = find(stream, false);

	return listing ? listing->fd : NEXT(dirfd)(stream);
}

EXPORT int closedir(DIR *stream)
{
	struct listing *listing = find(stream, true);

	if (listing)
		close(listing->fd);
	free(listing);
	return NEXT(closedir)(stream);
}
