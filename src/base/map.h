// A typed hash map: open addressing and linear probing, with hash and comparison inlined.
//
//	CY_DEFINE_MAP(name, key_type, value_type, hash_function, equal_function);
//
// A zeroed map is empty. Adding or removing a key moves the values, so keep no pointer to one.
#pragma once

#include "base/arena.h"
#include "base/hash.h"

// Points `slot` at each entry, which has `key` and `value`, in no useful order.
#define CY_MAP_FOR_EACH(slot, map)                                                            \
	for (__auto_type slot = (map)->slots; (slot) && (slot) <= (map)->slots + (map)->mask; \
	     (slot)++)                                                                        \
		if ((slot)->tag)

#define CY_MAP_FUNCTION CY_MAYBE_UNUSED static inline

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CY_DEFINE_MAP(name, key_type, value_type, hash, equal)                                   \
	typedef key_type name##_key;                                                             \
	typedef value_type name##_value;                                                         \
	struct name##_slot {                                                                     \
		name##_key key;                                                                  \
		name##_value value;                                                              \
		uint32_t tag; /* the key's hash with its top bit set; 0 in a free slot */        \
	};                                                                                       \
	struct name {                                                                            \
		struct name##_slot *slots;                                                       \
		size_t count;                                                                    \
		size_t mask;                                                                     \
	};                                                                                       \
                                                                                                 \
	CY_MAP_FUNCTION uint32_t name##_tag(name##_key key)                                      \
	{                                                                                        \
		return (uint32_t)hash(key) | UINT32_C(1) << 31;                                  \
	}                                                                                        \
                                                                                                 \
	/* The key's slot, or the free one where it belongs. */                                  \
	CY_MAP_FUNCTION struct name##_slot *name##_probe(const struct name *map, name##_key key, \
							 uint32_t tag)                           \
	{                                                                                        \
		for (size_t at = tag;; at++) {                                                   \
			struct name##_slot *slot = &map->slots[at & map->mask];                  \
			if ((slot->tag == tag && equal(slot->key, key)) || !slot->tag)           \
				return slot;                                                     \
		}                                                                                \
	}                                                                                        \
                                                                                                 \
	CY_MAP_FUNCTION name##_value *name##_find(const struct name *map, name##_key key)        \
	{                                                                                        \
		if (!map->slots)                                                                 \
			return NULL;                                                             \
		struct name##_slot *slot = name##_probe(map, key, name##_tag(key));              \
		return slot->tag ? &slot->value : NULL;                                          \
	}                                                                                        \
                                                                                                 \
	CY_MAP_FUNCTION void name##_deinit(struct name *map)                                     \
	{                                                                                        \
		cy_pages_free(map->slots, (map->mask + 1) * sizeof(*map->slots));                \
		*map = (struct name){ 0 };                                                       \
	}                                                                                        \
                                                                                                 \
	CY_MAYBE_UNUSED __attribute__((noinline)) static bool name##_grow(struct name *map)      \
	{                                                                                        \
		struct name larger = { .count = map->count, .mask = map->mask * 2 + 1 };         \
		larger.mask |= 63;                                                               \
		larger.slots = cy_pages_alloc((larger.mask + 1) * sizeof(*map->slots));          \
		if (!larger.slots)                                                               \
			return false;                                                            \
		CY_MAP_FOR_EACH(slot, map)                                                       \
			*name##_probe(&larger, slot->key, slot->tag) = *slot;                    \
		name##_deinit(map);                                                              \
		*map = larger;                                                                   \
		return true;                                                                     \
	}                                                                                        \
                                                                                                 \
	/* The key's slot, whose value is zeroed if the key is new. Null if memory runs out. */  \
	CY_MAP_FUNCTION struct name##_slot *name##_claim(struct name *map, name##_key key)       \
	{                                                                                        \
		if (CY_UNLIKELY(!map->slots || map->count * 2 > map->mask) && !name##_grow(map)) \
			return NULL;                                                             \
		uint32_t tag = name##_tag(key);                                                  \
		struct name##_slot *slot = name##_probe(map, key, tag);                          \
		if (CY_UNLIKELY(!slot->tag)) {                                                   \
			*slot = (struct name##_slot){ .key = key, .tag = tag };                  \
			map->count++;                                                            \
		}                                                                                \
		return slot;                                                                     \
	}                                                                                        \
                                                                                                 \
	/* The same, for callers that want only the value. */                                    \
	CY_MAP_FUNCTION name##_value *name##_at(struct name *map, name##_key key)                \
	{                                                                                        \
		struct name##_slot *slot = name##_claim(map, key);                               \
		return slot ? &slot->value : NULL;                                               \
	}                                                                                        \
                                                                                                 \
	CY_MUST_USE CY_MAP_FUNCTION bool name##_set(struct name *map, name##_key key,            \
						    name##_value value)                          \
	{                                                                                        \
		name##_value *place = name##_at(map, key);                                       \
		if (place)                                                                       \
			*place = value;                                                          \
		return place;                                                                    \
	}                                                                                        \
                                                                                                 \
	/* Later entries move up into the hole, so that no probe ends early. */                  \
	CY_MAP_FUNCTION void name##_remove(struct name *map, name##_key key)                     \
	{                                                                                        \
		if (!name##_find(map, key))                                                      \
			return;                                                                  \
		size_t hole = (size_t)(name##_probe(map, key, name##_tag(key)) - map->slots);    \
		for (size_t at = hole; map->slots[at = (at + 1) & map->mask].tag;) {             \
			if (((at - map->slots[at].tag) & map->mask) >=                           \
			    ((at - hole) & map->mask)) {                                         \
				map->slots[hole] = map->slots[at];                               \
				hole = at;                                                       \
			}                                                                        \
		}                                                                                \
		map->slots[hole].tag = 0;                                                        \
		map->count--;                                                                    \
	}                                                                                        \
	struct name
// NOLINTEND(bugprone-macro-parentheses)

CY_DEFINE_MAP(cy_u64_map, uint64_t, uint64_t, cy_hash_integer, cy_equal_integer);
