// Interned strings: each distinct text is kept once, so two are equal if their pointers are. They
// end in a NUL and live as long as the table, which is empty when zeroed.
#pragma once

#include "base/map.h"
#include "base/text.h"

static inline uint64_t cy_hash_text(struct cy_text text)
{
	return cy_hash_bytes(text.start, text.length);
}

CY_DEFINE_MAP(cy_text_map, struct cy_text, uint32_t, cy_hash_text, cy_text_equal);

struct cy_strings {
	struct cy_arena arena;
	struct cy_text_map known;
};

// Both return null when memory runs out.
const char *cy_strings_intern(struct cy_strings *strings, struct cy_text text);
// For names out of a recording or a binary: the same text as cy_out_printable() writes.
const char *cy_strings_intern_printable(struct cy_strings *strings, struct cy_text text);

void cy_strings_deinit(struct cy_strings *strings);
