/* Looks values up in a parsed MessagePack map. A missing value, or one of another type, is zero. */
#ifndef FEMUR_MODULE_MESSAGEPACK_H
#define FEMUR_MODULE_MESSAGEPACK_H

#include <msgpack.h>
#include <stdbool.h>
#include <string.h>

static inline bool femur_msgpack_equals(msgpack_object_str text, const char *word)
{
	return text.size == strlen(word) && !memcmp(text.ptr, word, text.size);
}

/* Returns NULL if `map` is NULL, is no map, or lacks the key. */
static inline const msgpack_object *femur_msgpack_member(const msgpack_object *map, const char *key)
{
	for (uint32_t i = 0; map && map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
		const msgpack_object_kv *pair = &map->via.map.ptr[i];

		if (pair->key.type == MSGPACK_OBJECT_STR &&
		    femur_msgpack_equals(pair->key.via.str, key))
			return &pair->val;
	}
	return NULL;
}

static inline msgpack_object_union femur_msgpack_field(const msgpack_object *map, const char *key,
						       msgpack_object_type type)
{
	const msgpack_object *value = femur_msgpack_member(map, key);

	return value && value->type == type ? value->via : (msgpack_object_union){ .ext = { 0 } };
}

static inline uint64_t femur_msgpack_number(const msgpack_object *map, const char *key)
{
	return femur_msgpack_field(map, key, MSGPACK_OBJECT_POSITIVE_INTEGER).u64;
}

static inline msgpack_object_array femur_msgpack_array(const msgpack_object *map, const char *key)
{
	return femur_msgpack_field(map, key, MSGPACK_OBJECT_ARRAY).array;
}

static inline msgpack_object_str femur_msgpack_text(const msgpack_object *map, const char *key)
{
	msgpack_object_str value = femur_msgpack_field(map, key, MSGPACK_OBJECT_STR).str;

	return value.size ? value : (msgpack_object_str){ 0, "" };
}

#endif
