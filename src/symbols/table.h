// A table of symbols by address. Most are never hit, so filling it does as little as possible:
// names stay where their file has them, and which of several names for one address is the best is
// decided when that address is first asked about. Add, then index, then find. Zeroed, it is empty.
#pragma once

#include "symbols/demangle.h"

// Of two symbols at one address, the one with the greater rank is the better.
enum cy_symbol_rank {
	CY_SYMBOL_GLOBAL = 1,
	CY_SYMBOL_STRONG = 2, // not weak
	CY_SYMBOL_TYPED = 4,
	CY_SYMBOL_SIZED = 8, // the table's own business
};

struct cy_symbol {
	uint64_t start;
	const char *name;
	uint32_t size;	 // 0: up to the next symbol. Never 0 in a symbol that was found
	uint16_t length; // of the name; 0 if that ends in a NUL, and only then is it demangled
	uint8_t rank;
	bool settled : 1; // it has beaten its aliases
	bool nested : 1;  // it starts inside an earlier symbol
};

struct cy_symbol_table {
	struct cy_symbol *items;
	size_t count;
	size_t capacity;
	enum cy_name_style style;
	bool latest_wins; // of symbols at one address, take the last added, whatever its rank

	// Addresses from `base` on fall into buckets of 2^shift bytes; each knows its first symbol.
	uint32_t *buckets;
	size_t bucket_count;
	uint64_t base;
	unsigned shift;
};

// These three answer false when memory runs out.
CY_MUST_USE bool cy_symbol_table_reserve(struct cy_symbol_table *table, size_t more);

CY_MUST_USE CY_INLINE bool cy_symbol_table_add(struct cy_symbol_table *table,
					       struct cy_symbol symbol)
{
	if (CY_UNLIKELY(table->count == table->capacity) && !cy_symbol_table_reserve(table, 1))
		return false;
	table->items[table->count++] = symbol;
	return true;
}

CY_MUST_USE bool cy_symbol_table_index(struct cy_symbol_table *table);

// The innermost symbol that holds the address, or null. A symbol that was found never moves.
const struct cy_symbol *cy_symbol_table_find(struct cy_symbol_table *table, uint64_t address);
// A slow search by raw name, good until the first call of the above.
const struct cy_symbol *cy_symbol_table_named(const struct cy_symbol_table *table,
					      const char *name);
// Replaces the contents of `out` with the name in the table's style.
void cy_symbol_table_name(const struct cy_symbol_table *table, const struct cy_symbol *symbol,
			  struct cy_out *out);

void cy_symbol_table_deinit(struct cy_symbol_table *table);

static inline uint32_t cy_symbol_size(uint64_t size)
{
	return (uint32_t)CY_MIN(size, UINT32_MAX);
}

static inline uint16_t cy_symbol_name_length(struct cy_text name)
{
	return (uint16_t)CY_MIN(name.length, UINT16_MAX);
}
