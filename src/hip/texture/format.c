#include "hip/texture/format.h"

#define CHANNEL_COUNTS 3

/* The rows are in the order of hipResourceViewFormat, which lists each with 1, 2 and 4 channels. */
static const struct channel {
	hipArray_Format name;
	uint8_t type, bytes;
} table[] = {
	{ HIP_AD_FORMAT_UNSIGNED_INT8, FEMUR_UNSIGNED, 1 },
	{ HIP_AD_FORMAT_SIGNED_INT8, FEMUR_SIGNED, 1 },
	{ HIP_AD_FORMAT_UNSIGNED_INT16, FEMUR_UNSIGNED, 2 },
	{ HIP_AD_FORMAT_SIGNED_INT16, FEMUR_SIGNED, 2 },
	{ HIP_AD_FORMAT_UNSIGNED_INT32, FEMUR_UNSIGNED, 4 },
	{ HIP_AD_FORMAT_SIGNED_INT32, FEMUR_SIGNED, 4 },
	{ HIP_AD_FORMAT_HALF, FEMUR_FLOAT, 2 },
	{ HIP_AD_FORMAT_FLOAT, FEMUR_FLOAT, 4 },
};

static const hipChannelFormatKind kinds[] = {
	[FEMUR_SIGNED] = hipChannelFormatKindSigned,
	[FEMUR_UNSIGNED] = hipChannelFormatKindUnsigned,
	[FEMUR_FLOAT] = hipChannelFormatKindFloat,
};

static struct femur_format format_at(size_t row, unsigned channels)
{
	if (row >= COUNT_OF(table) || (channels != 1 && channels != 2 && channels != 4))
		return (struct femur_format){ 0 };
	return (struct femur_format){ table[row].type, table[row].bytes, channels };
}

struct femur_format hip_format_of_channels(hipChannelFormatDesc desc)
{
	bool two = desc.y == desc.x, none_after = !desc.z && !desc.w;
	size_t row = 0;

	while (row < COUNT_OF(table) &&
	       (kinds[table[row].type] != desc.f || table[row].bytes * 8 != desc.x))
		row++;
	if (none_after)
		return format_at(row, two ? 2 : !desc.y);
	return format_at(row, two && desc.z == desc.x && desc.w == desc.x ? 4 : 0);
}

struct femur_format hip_format_of_driver(hipArray_Format format, unsigned channels)
{
	size_t row = 0;

	while (row < COUNT_OF(table) && table[row].name != format)
		row++;
	return format_at(row, channels);
}

struct femur_format hip_format_of_view(hipResourceViewFormat format)
{
	unsigned index = (unsigned)format - hipResViewFormatUnsignedChar1;

	return format_at(index / CHANNEL_COUNTS, 1u << index % CHANNEL_COUNTS);
}

hipChannelFormatDesc hip_channels_of(struct femur_format format)
{
	int bits = format.channel_bytes * 8, more = format.channels > 2 ? bits : 0;

	return (hipChannelFormatDesc){ bits, format.channels > 1 ? bits : 0, more, more,
				       kinds[format.type] };
}

hipArray_Format hip_driver_format_of(struct femur_format format)
{
	for (size_t row = 0; row < COUNT_OF(table); row++) {
		if (table[row].type == format.type && table[row].bytes == format.channel_bytes)
			return table[row].name;
	}
	return 0;
}
