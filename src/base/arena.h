// An arena holds data that dies together: allocation moves a pointer, and one call frees it all.
// A zeroed arena is empty. Under AddressSanitizer each allocation stands alone, so that overruns
// still show. Every call returns null when memory runs out.
#pragma once

#include "base/macros.h"

struct cy_arena {
	struct cy_arena_block *blocks;
	char *next;
	size_t left;
	size_t total;
};

// Zeroed, and aligned to 8 bytes.
void *cy_arena_alloc(struct cy_arena *arena, size_t count, size_t size);
#define CY_ARENA_NEW(arena, type, count) ((type *)cy_arena_alloc(arena, count, sizeof(type)))

// The copy is followed by a NUL, so this also copies a part of a string.
void *cy_arena_copy(struct cy_arena *arena, const void *bytes, size_t size);
char *cy_arena_strdup(struct cy_arena *arena, const char *text);
CY_PRINTF(2, 3) char *cy_arena_printf(struct cy_arena *arena, const char *format, ...);

void cy_arena_deinit(struct cy_arena *arena);

// Zeroed memory for a table that may be large, on huge pages if so: touching fresh small pages
// costs more than most of the work done in them. It is released by the size that was asked for.
void *cy_pages_alloc(size_t size);
void cy_pages_free(void *pages, size_t size);
