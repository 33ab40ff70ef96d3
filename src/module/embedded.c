#include "module/embedded.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "module/target.h"

/* Adding this to the window's size makes zlib read gzip's format. */
#define GZIP_FORMAT 16

const struct femur_embedded *femur_embedded_choose(const struct femur_embedded *images,
						   size_t count, const char *target)
{
	const struct femur_embedded *best = NULL;
	int best_fit = 0;

	for (const struct femur_embedded *image = images; image < images + count; image++) {
		int fit = femur_target_fit(image->target, target);

		if (fit > best_fit) {
			best = image;
			best_fit = fit;
		}
	}
	return best;
}

struct femur_bytes femur_embedded_expand(const struct femur_embedded *image)
{
	z_stream stream = { .next_in = (Bytef *)image->start,
			    .avail_in = image->end - image->start,
			    .avail_out = image->offset + image->size };
	char *code = malloc(stream.avail_out);

	stream.next_out = (Bytef *)code;
	if (code && inflateInit2(&stream, MAX_WBITS + GZIP_FORMAT) == Z_OK)
		inflate(&stream, Z_SYNC_FLUSH);
	inflateEnd(&stream);
	if (!code || stream.avail_out) {
		free(code);
		return (struct femur_bytes){ 0 };
	}
	memmove(code, code + image->offset, image->size);
	return (struct femur_bytes){ realloc(code, image->size) ?: code, image->size };
}
