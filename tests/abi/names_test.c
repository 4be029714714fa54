// The names of data sources and of branch flags.
#include <setjmp.h>
#include <stdarg.h>

#include "abi/branch.h"
#include "abi/data_src.h"
#include "base/hash.h"

#include <cmocka.h>

#define AT(value, bit) ((uint64_t)(value) << (bit))
#define HIT AT(2, 5)
#define MISS AT(4, 5)
#define LEVEL(number) AT(number, 33)
#define REMOTE AT(1, 37)

typedef void writer(struct cy_out *out, uint64_t word);

static void expect(writer *write, uint64_t word, const char *name)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	write(&out, word);
	assert_string_equal(cy_out_contents(&out).start, name);
}

static void a_level_number_wins_over_the_mask(void **state)
{
	expect(cy_data_src_write_level, LEVEL(5) | HIT | AT(1, 8), "L2 MHB hit");
	expect(cy_data_src_write_level, LEVEL(6) | MISS, "Memory-side Cache miss");
	expect(cy_data_src_write_level, LEVEL(7), "L0");
	expect(cy_data_src_write_level, LEVEL(13) | REMOTE | AT(3, 43) | HIT | MISS,
	       "Remote socket, same board RAM hit");
	expect(cy_data_src_write_level, LEVEL(3) | AT(6, 43), "unknown hops 6 L3");
}

static void without_a_number_the_mask_names_the_level(void **state)
{
	expect(cy_data_src_write_level, LEVEL(15) | REMOTE | AT(5, 8) | MISS, "L1 or L2 miss");
	expect(cy_data_src_write_level, AT(1, 18) | HIT, "Uncached hit");
	expect(cy_data_src_write_level, HIT, "N/A");
}

static void the_other_fields_have_names(void **state)
{
	expect(cy_data_src_write_op, 0, "No");
	expect(cy_data_src_write_op, 6, "LOAD");
	expect(cy_data_src_write_snoop, 0, "N/A");
	expect(cy_data_src_write_snoop, AT(1, 23) | AT(2, 38), "HitM or Peer");
	expect(cy_data_src_write_lock, AT(2, 24), "Yes");
	expect(cy_data_src_write_lock, AT(3, 24), "N/A");
	expect(cy_data_src_write_tlb, AT(0x1a, 26), "L1 or L2 hit");
	expect(cy_data_src_write_tlb, AT(0x09, 26), "N/A or L1");
	expect(cy_data_src_write_blocked, AT(6, 40), " Data Addr");
	expect(cy_data_src_write_blocked, AT(7, 40), " N/A");
}

// Reports group rows by these bits.
static void a_name_depends_on_its_own_bits_alone(void **state)
{
	static const struct {
		writer *write;
		uint64_t bits;
	} fields[] = {
		{ cy_data_src_write_op, CY_DATA_SRC_OP_BITS },
		{ cy_data_src_write_level, CY_DATA_SRC_LEVEL_BITS },
		{ cy_data_src_write_snoop, CY_DATA_SRC_SNOOP_BITS },
		{ cy_data_src_write_lock, CY_DATA_SRC_LOCK_BITS },
		{ cy_data_src_write_tlb, CY_DATA_SRC_TLB_BITS },
		{ cy_data_src_write_blocked, CY_DATA_SRC_BLOCKED_BITS },
	};
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	for (uint64_t seed = 0; seed < 6000; seed++) {
		uint64_t word = cy_hash_integer(seed);
		size_t field = seed % CY_COUNT(fields);
		cy_out_clear(&out);
		fields[field].write(&out, word);
		expect(fields[field].write, word & fields[field].bits, cy_out_contents(&out).start);
	}
}

static void predictions_say_only_what_is_known(void **state)
{
	expect(cy_branch_write_prediction, 0, "-");
	expect(cy_branch_write_prediction, CY_BRANCH_PREDICTED, "P");
	expect(cy_branch_write_prediction, CY_BRANCH_MISPREDICTED | CY_BRANCH_NOT_TAKEN, "MN");
	expect(cy_branch_write_prediction, CY_BRANCH_NOT_TAKEN, "N");
	expect(cy_branch_write_speculation, AT(1, 24), "SPEC_WRONG_PATH");
}

static void write_x86_type(struct cy_out *out, uint64_t flags)
{
	cy_branch_write_type(out, flags, cy_text_of("x86_64"));
}

static void write_arm64_type(struct cy_out *out, uint64_t flags)
{
	cy_branch_write_type(out, flags, cy_text_of("aarch64"));
}

static void branch_types_follow_the_recordings_architecture(void **state)
{
	expect(write_x86_type, 0, "");
	expect(write_x86_type, AT(14, 20), "NO_TX");
	expect(write_x86_type, AT(15, 20) | AT(3, 26), "ARCH_1");
	expect(write_arm64_type, AT(15, 20) | AT(3, 26), "ARM64_FIQ");
	expect(write_arm64_type, AT(15, 20), "FAULT_ALGN");
	expect(write_arm64_type, AT(15, 20) | AT(9, 26), "UNKNOWN_9");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_level_number_wins_over_the_mask),
		cmocka_unit_test(without_a_number_the_mask_names_the_level),
		cmocka_unit_test(the_other_fields_have_names),
		cmocka_unit_test(a_name_depends_on_its_own_bits_alone),
		cmocka_unit_test(predictions_say_only_what_is_known),
		cmocka_unit_test(branch_types_follow_the_recordings_architecture),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
