#include "replay/memo.h"

#include "base/arena.h"
#include "base/out.h"

static const size_t lines_size = sizeof(struct cy_memo_line) << CY_MEMO_LINE_BITS;
static const size_t pool_size = CY_BIT(CY_MEMO_POOL_BITS);

bool cy_memo_init(struct cy_memo *memo)
{
	*memo = (struct cy_memo){ cy_pages_alloc(lines_size), cy_pages_alloc(pool_size) };
	return memo->lines && memo->pool;
}

void cy_memo_deinit(struct cy_memo *memo)
{
	cy_pages_free(memo->lines, lines_size);
	cy_pages_free(memo->pool, pool_size);
	*memo = (struct cy_memo){ 0 };
}

void cy_memo_keep_number(struct cy_memo *memo, struct cy_pin pin, uint32_t number)
{
	struct cy_memo_entry *ways = cy_memo_ways_of(memo, pin);
	// Behind an entry with the same address, the older one could never be found.
	if (ways[0].address != pin.address)
		ways[1] = ways[0];
	ways[0] = (struct cy_memo_entry){ pin.address, pin.view, number };
}

// What is hit often soon comes back.
static void forget(struct cy_memo *memo)
{
	memset(memo->lines, 0, lines_size);
	memo->used = 0;
}

void cy_memo_keep_bytes(struct cy_memo *memo, struct cy_pin pin, const void *bytes, size_t size)
{
	uint32_t length = (uint32_t)size;
	if (size > pool_size / 16)
		return;
	if (memo->used + sizeof(length) + size + CY_OUT_STRIDE > pool_size)
		forget(memo);
	memcpy(mempcpy(memo->pool + memo->used, &length, sizeof(length)), bytes, size);
	cy_memo_keep_number(memo, pin, (uint32_t)memo->used | CY_NOTE_BYTES);
	memo->used += sizeof(length) + CY_ALIGN_UP(size, sizeof(length));
}
