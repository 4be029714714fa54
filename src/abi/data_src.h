// The data source word says what a memory access was and what served it. Every name for its fields
// comes from the tables behind this header; a value that they lack is called unknown, by number.
#pragma once

#include "base/out.h"

// The bits of the word that each field's name depends on.
#define CY_DATA_SRC_OP_BITS UINT64_C(0x1f)
#define CY_DATA_SRC_LEVEL_BITS (UINT64_C(0x3fff) << 5 | UINT64_C(0x1f) << 33 | UINT64_C(7) << 43)
#define CY_DATA_SRC_SNOOP_BITS (UINT64_C(0x1f) << 19 | UINT64_C(3) << 38)
#define CY_DATA_SRC_LOCK_BITS (UINT64_C(3) << 24)
#define CY_DATA_SRC_TLB_BITS (UINT64_C(0x7f) << 26)
#define CY_DATA_SRC_BLOCKED_BITS (UINT64_C(7) << 40)
#define CY_DATA_SRC_REGION_BITS (UINT64_C(0x1f) << 46)

void cy_data_src_write_op(struct cy_out *out, uint64_t data_src);
void cy_data_src_write_level(struct cy_out *out, uint64_t data_src);
void cy_data_src_write_snoop(struct cy_out *out, uint64_t data_src);
void cy_data_src_write_lock(struct cy_out *out, uint64_t data_src);
void cy_data_src_write_tlb(struct cy_out *out, uint64_t data_src);
// As in perf, each word comes after a space: " Data Addr".
void cy_data_src_write_blocked(struct cy_out *out, uint64_t data_src);
void cy_data_src_write_region(struct cy_out *out, uint64_t data_src);

enum {
	CY_MEMORY_LEVELS = 16
};

// The level by another table of names for the level numbers, which may have gaps.
void cy_data_src_write_level_by(struct cy_out *out, uint64_t data_src,
				const char *const names[CY_MEMORY_LEVELS]);

// A breakdown puts each access in one of a few parts, to be shown side by side.
enum {
	CY_BREAKDOWNS = 5,
	CY_MAX_PARTS = 8
};

struct cy_breakdown {
	const char *name;
	const char *heading;
	// The first part whose bits have its value takes the access. The last, "Other", takes any.
	struct cy_part {
		const char *heading;
		uint64_t bits, value;
	} parts[CY_MAX_PARTS];
};

extern const struct cy_breakdown cy_breakdowns[CY_BREAKDOWNS];

static inline size_t cy_breakdown_part(const struct cy_breakdown *breakdown, uint64_t data_src)
{
	size_t part = 0;
	while ((data_src & breakdown->parts[part].bits) != breakdown->parts[part].value)
		part++;
	return part;
}
