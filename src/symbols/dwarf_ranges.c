#include "symbols/dwarf_ranges.h"

bool cy_dwarf_ranges_add(struct cy_dwarf_ranges *ranges, Dwarf_Die *entry, uint32_t owner,
			 uint64_t floor)
{
	Dwarf_Addr base, start, end;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
		struct cy_dwarf_range range = { .start = start, .end = end, .owner = owner };
		if (start >= floor && start < end && !cy_dwarf_ranges_push(ranges, range))
			return false;
	}
	return true;
}

static int compare_starts(const void *left, const void *right)
{
	const struct cy_dwarf_range *a = left, *b = right;
	return (a->start > b->start) - (a->start < b->start);
}

void cy_dwarf_ranges_index(struct cy_dwarf_ranges *ranges)
{
	cy_dwarf_ranges_sort(ranges, compare_starts);
	uint64_t reach = 0;
	CY_FOR_EACH(range, ranges)
		range->reach = reach = CY_MAX(reach, range->end);
}

static size_t count_up_to(const struct cy_dwarf_ranges *ranges, uint64_t address)
{
	size_t low = 0, high = ranges->count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (ranges->items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct cy_dwarf_owners cy_dwarf_ranges_find(const struct cy_dwarf_ranges *ranges, uint64_t address)
{
	struct cy_dwarf_owners owners = { .first = UINT32_MAX };
	for (size_t i = count_up_to(ranges, address); i && ranges->items[i - 1].reach > address;
	     i--) {
		const struct cy_dwarf_range *range = &ranges->items[i - 1];
		if (address < range->end) {
			owners.found = true;
			owners.first = CY_MIN(owners.first, range->owner);
			owners.last = CY_MAX(owners.last, range->owner);
		}
	}
	return owners;
}
