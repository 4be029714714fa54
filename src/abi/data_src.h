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

void cy_data_src_write_op(struct cy_out *out, uint64_t data_src);
void cy_data_src_write_level(struct cy_out *out, uint64_t data_src);
void cy_data_src_write_snoop(struct cy_out *out, uint64_t data_src);
void cy_data_src_write_lock(struct cy_out *out, uint64_t data_src);
void cy_data_src_write_tlb(struct cy_out *out, uint64_t data_src);
// As in perf, each word comes after a space: " Data Addr".
void cy_data_src_write_blocked(struct cy_out *out, uint64_t data_src);
