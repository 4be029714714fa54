// The addresses that DWARF entries cover, each range marked with its entry's number. Ranges may
// nest and overlap. Add, then index, then find. Zeroed, it is empty.
#pragma once

#include <elfutils/libdw.h>

#include "base/vec.h"

struct cy_dwarf_range {
	uint64_t start, end;
	uint64_t reach; // the furthest end of this range and all before it
	uint32_t owner;
};

CY_DEFINE_VEC(cy_dwarf_ranges, struct cy_dwarf_range);

// Leaves out ranges that start below `floor`, where linkers put the code that they discard.
// False if memory runs out.
CY_MUST_USE bool cy_dwarf_ranges_add(struct cy_dwarf_ranges *ranges, Dwarf_Die *entry,
				     uint32_t owner, uint64_t floor);
void cy_dwarf_ranges_index(struct cy_dwarf_ranges *ranges);

// The lowest and the highest number among the entries that cover an address.
struct cy_dwarf_owners {
	bool found;
	uint32_t first, last;
};

struct cy_dwarf_owners cy_dwarf_ranges_find(const struct cy_dwarf_ranges *ranges, uint64_t address);
