#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
static const bool separate_allocations = true;
#else
static const bool separate_allocations = false;
#endif

static const size_t huge_page = 2 << 20;
static const size_t smallest_block = 4 << 10;

struct cy_arena_block {
	struct cy_arena_block *next;
	size_t size;
};

static bool wants_huge_pages(size_t size)
{
	return size >= huge_page / 2 && !separate_allocations;
}

void *cy_pages_alloc(size_t size)
{
	if (!wants_huge_pages(size))
		return calloc(1, size ?: 1);
	if (size > SIZE_MAX / 2)
		return NULL;
	size = CY_ALIGN_UP(size, huge_page);
	// Only an aligned range can have huge pages, so map one more and trim both ends.
	char *wide = mmap(NULL, size + huge_page, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (wide == MAP_FAILED)
		return NULL;
	size_t before = -(uintptr_t)wide & (huge_page - 1);
	if (before)
		munmap(wide, before);
	munmap(wide + before + size, huge_page - before);
	madvise(wide + before, size, MADV_HUGEPAGE);
	return wide + before;
}

void cy_pages_free(void *pages, size_t size)
{
	if (pages && wants_huge_pages(size))
		munmap(pages, CY_ALIGN_UP(size, huge_page));
	else
		free(pages);
}

// Blocks grow with the arena, so a small one stays small and a large one gets huge pages.
static bool add_block(struct cy_arena *arena, size_t needed)
{
	size_t usual = CY_MIN(CY_MAX(arena->total, smallest_block), 2 * huge_page);
	size_t size = needed + sizeof(struct cy_arena_block);
	if (!separate_allocations)
		size = CY_MAX(size, usual);
	struct cy_arena_block *block = cy_pages_alloc(size);
	if (!block)
		return false;
	*block = (struct cy_arena_block){ .next = arena->blocks, .size = size };
	arena->blocks = block;
	arena->next = (char *)(block + 1);
	arena->left = size - sizeof(*block);
	arena->total += size;
	return true;
}

void *cy_arena_alloc(struct cy_arena *arena, size_t count, size_t size)
{
	size_t bytes;
	if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
		return NULL;
	if (!separate_allocations)
		bytes = CY_ALIGN_UP(bytes, 8);
	if (bytes >= arena->left && !add_block(arena, bytes))
		return NULL;
	void *memory = arena->next;
	arena->next += bytes;
	arena->left -= bytes;
	return memory;
}

void *cy_arena_copy(struct cy_arena *arena, const void *bytes, size_t size)
{
	void *copy = cy_arena_alloc(arena, 1, size + 1);
	return copy && size ? memcpy(copy, bytes, size) : copy;
}

char *cy_arena_strdup(struct cy_arena *arena, const char *text)
{
	return cy_arena_copy(arena, text, strlen(text));
}

char *cy_arena_printf(struct cy_arena *arena, const char *format, ...)
{
	char *text;
	va_list args;
	va_start(args, format);
	int length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		return NULL;
	char *copy = cy_arena_copy(arena, text, (size_t)length);
	free(text);
	return copy;
}

void cy_arena_deinit(struct cy_arena *arena)
{
	for (struct cy_arena_block *block = arena->blocks, *next; block; block = next) {
		next = block->next;
		cy_pages_free(block, block->size);
	}
	*arena = (struct cy_arena){ 0 };
}
