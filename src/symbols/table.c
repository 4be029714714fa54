#include "symbols/table.h"

#include "base/arena.h"

enum {
	RADIX_BITS = 11,
	PAGE = 4096,
	LONGEST_WALK_BACK = 256,
};

static void replace_items(struct cy_symbol_table *table, struct cy_symbol *items, size_t capacity)
{
	cy_pages_free(table->items, table->capacity * sizeof(*items));
	table->items = items;
	table->capacity = capacity;
}

bool cy_symbol_table_reserve(struct cy_symbol_table *table, size_t more)
{
	if (more <= table->capacity - table->count)
		return true;
	if (more > UINT32_MAX - table->count)
		return false;
	size_t capacity = table->count + CY_MAX(more, table->count / 2);
	struct cy_symbol *items = cy_pages_alloc(capacity * sizeof(*items));
	if (!items)
		return false;
	if (table->count)
		memcpy(items, table->items, table->count * sizeof(*items));
	replace_items(table, items, capacity);
	return true;
}

static void sort_by_digit(const struct cy_symbol *from, struct cy_symbol *to, size_t count,
			  unsigned shift)
{
	uint32_t places[1 << RADIX_BITS] = { 0 };
	for (size_t i = 0; i < count; i++)
		places[cy_bits(from[i].start, shift, RADIX_BITS)]++;
	for (uint32_t digit = 0, place = 0; digit < CY_COUNT(places); digit++) {
		uint32_t size = places[digit];
		places[digit] = place;
		place += size;
	}
	for (size_t i = 0; i < count; i++)
		to[places[cy_bits(from[i].start, shift, RADIX_BITS)]++] = from[i];
}

// A stable radix sort, over only those bits in which addresses differ.
static bool sort(struct cy_symbol_table *table)
{
	struct cy_symbol *from = table->items;
	uint64_t differing = 0;
	bool sorted = true;
	for (size_t i = 1; i < table->count; i++) {
		differing |= from[i].start ^ from[0].start;
		sorted &= from[i - 1].start <= from[i].start;
	}
	if (sorted)
		return true;

	struct cy_symbol *spare = cy_pages_alloc(table->count * sizeof(*spare)), *to = spare;
	if (!spare)
		return false;
	while (differing) {
		unsigned shift = (unsigned)__builtin_ctzll(differing);
		sort_by_digit(from, to, table->count, shift);
		differing &= ~((CY_BIT(RADIX_BITS) - 1) << shift);
		struct cy_symbol *done = to;
		to = from;
		from = done;
	}
	if (from == spare)
		replace_items(table, spare, table->count);
	else
		cy_pages_free(spare, table->count * sizeof(*spare));
	return true;
}

static size_t bucket_of(const struct cy_symbol_table *table, uint64_t address)
{
	uint64_t bucket = address < table->base ? 0 : (address - table->base) >> table->shift;
	return CY_MIN(bucket, table->bucket_count - 1);
}

// Outliers, such as the kernel's per-CPU variables at address 0, would stretch the buckets until
// one held everything. So both ends are left out of the span, and crowd the first and last bucket.
static void size_buckets(struct cy_symbol_table *table)
{
	size_t outliers = table->count / 64;
	table->base = table->items[outliers].start;
	uint64_t span = table->items[table->count - 1 - outliers].start - table->base;
	while (span >> table->shift > table->count / 2 + 1)
		table->shift++;
	table->bucket_count = (span >> table->shift) + 1;
}

bool cy_symbol_table_index(struct cy_symbol_table *table)
{
	if (!table->count)
		return true;
	if (!sort(table))
		return false;
	size_buckets(table);
	table->buckets = calloc(table->bucket_count + 1, sizeof(*table->buckets));
	if (!table->buckets)
		return false;

	uint64_t reach = 0, reach_from_below = 0;
	for (size_t i = 0; i < table->count; i++) {
		struct cy_symbol *symbol = &table->items[i];
		if (i && symbol[-1].start != symbol->start)
			reach_from_below = reach;
		symbol->nested = symbol->start < reach_from_below;
		reach = CY_MAX(reach, symbol->start + symbol->size);
		table->buckets[bucket_of(table, symbol->start) + 1]++;
	}
	for (size_t i = 0; i < table->bucket_count; i++)
		table->buckets[i + 1] += table->buckets[i];
	return true;
}

void cy_symbol_table_name(const struct cy_symbol_table *table, const struct cy_symbol *symbol,
			  struct cy_out *out)
{
	if (symbol->length) {
		cy_out_clear(out);
		cy_out_bytes(out, symbol->name, symbol->length);
	} else {
		cy_demangle(out, symbol->name, table->style);
	}
}

// Greater for the name that a programmer is likelier to know: fewer underscores, then more letters.
static uint64_t name_merit(const struct cy_symbol_table *table, const struct cy_symbol *symbol)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	cy_symbol_table_name(table, symbol, &out);
	struct cy_text name = cy_out_contents(&out);
	bool wrapper =
		cy_starts_with(name.start, "SyS") || cy_starts_with(name.start, "compat_SyS");
	return (UINT32_MAX - strspn(name.start, "_")) << 32 | name.length << 1 | !wrapper;
}

static bool is_better(const struct cy_symbol_table *table, const struct cy_symbol *a,
		      const struct cy_symbol *b)
{
	unsigned rank_a = a->rank | (a->size ? CY_SYMBOL_SIZED : 0);
	unsigned rank_b = b->rank | (b->size ? CY_SYMBOL_SIZED : 0);
	if (rank_a != rank_b)
		return rank_a > rank_b;
	return name_merit(table, a) > name_merit(table, b);
}

// Gives the last symbol at an address a size, and then puts the best of its aliases in its place.
static void settle(struct cy_symbol_table *table, struct cy_symbol *last)
{
	if (!last->size) {
		bool has_next = last + 1 < table->items + table->count;
		uint64_t end = has_next ? last[1].start : CY_ALIGN_UP(last->start, PAGE) + PAGE;
		last->size = cy_symbol_size(end - last->start);
	}
	struct cy_symbol *best = last;
	while (!table->latest_wins && best > table->items && best[-1].start == last->start)
		best--;
	for (struct cy_symbol *alias = best + 1; alias <= last; alias++)
		if (is_better(table, alias, best))
			best = alias;
	*last = *best;
	last->settled = true;
}

static size_t count_up_to(const struct cy_symbol_table *table, uint64_t address)
{
	size_t bucket = bucket_of(table, address);
	size_t low = table->buckets[bucket];
	// Without a branch, which would go either way as often.
	for (size_t span = table->buckets[bucket + 1] - low; span; span /= 2)
		low += table->items[low + span / 2].start <= address ? span - span / 2 : 0;
	return low;
}

const struct cy_symbol *cy_symbol_table_find(struct cy_symbol_table *table, uint64_t address)
{
	size_t below = table->buckets ? count_up_to(table, address) : 0;
	for (unsigned steps = 0; below && steps < LONGEST_WALK_BACK; steps++) {
		struct cy_symbol *symbol = &table->items[below - 1];
		if (!symbol->settled)
			settle(table, symbol);
		if (address - symbol->start < symbol->size)
			return symbol;
		if (!symbol->nested)
			break;
		below = count_up_to(table, symbol->start - 1);
	}
	return NULL;
}

const struct cy_symbol *cy_symbol_table_named(const struct cy_symbol_table *table, const char *name)
{
	struct cy_text wanted = cy_text_of(name);
	CY_FOR_EACH(symbol, table) {
		struct cy_text text = { symbol->name, symbol->length };
		if (text.length ? cy_text_equal(text, wanted) : strcmp(symbol->name, name) == 0)
			return symbol;
	}
	return NULL;
}

void cy_symbol_table_deinit(struct cy_symbol_table *table)
{
	replace_items(table, NULL, 0);
	free(table->buckets);
	*table = (struct cy_symbol_table){ 0 };
}
