#include "measure/census.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#include "perfdata/writer_encode.h"

static void note(struct cy_census *census, struct cy_out *out)
{
	struct cy_record record = cy_record_at(cy_out_contents(out).start, false);
	assert_null(cy_census_note(census, &record));
}

static void note_map(struct cy_census *census, int32_t pid, uint64_t start, const char *path)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	struct cy_mmap_record map = { pid, pid, start, 0x1000, .path = cy_text_of(path) };
	cy_encode_mmap((struct cy_encoder){ &out }, CY_MODE_USER, &map);
	note(census, &out);
}

static void note_words(struct cy_census *census, uint32_t type, const uint64_t *words, size_t size)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	cy_encode_record_header(&out, type, PERF_RECORD_MISC_USER, size);
	cy_out_bytes(&out, words, size);
	note(census, &out);
}

static void note_sample(struct cy_census *census, uint64_t pid, uint64_t ip, uint64_t caller)
{
	uint64_t words[] = { ip, pid | pid << 32, 3, PERF_CONTEXT_USER, ip, caller };
	note_words(census, PERF_RECORD_SAMPLE, words, sizeof(words));
}

static void only_binaries_with_a_sample_or_a_frame_are_named(void **state)
{
	CY_SCOPED(cy_header) header = { 0 };
	CY_AUTO(cy_census) *census = NULL;
	struct cy_attr attr = { .sample_type =
					PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN };
	struct cy_event *event;
	assert_null(cy_header_add_event(&header, &attr, &event));
	assert_null(cy_census_create(&header, &census));

	// The sample's ring is read a round before its maps', with enough else to start a matching.
	note_sample(census, 8, 0x1010, 0x2010);
	for (uint64_t page = 0; page < 1 << 16; page++)
		note_sample(census, 5, page << 12, 0);
	cy_census_end_round(census);
	note_map(census, 8, 0x1000, "/sampled");
	note_map(census, 7, 0x2000, "/sampled-as-a-caller-and-mapped-by-the-parent");
	note_map(census, 8, 0x3000, "/idle");
	note_map(census, 9, 0x1000, "/of-another-process");
	uint64_t fork[] = { 8 | UINT64_C(7) << 32, 8 | UINT64_C(7) << 32, 0 };
	note_words(census, PERF_RECORD_FORK, fork, sizeof(fork));

	CY_SCOPED(cy_binary_vec) binaries = { 0 };
	assert_null(cy_census_sampled(census, &binaries));
	assert_int_equal(binaries.count, 2);
	CY_FOR_EACH(binary, &binaries)
		assert_true(cy_starts_with(binary->path, "/sampled"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_binaries_with_a_sample_or_a_frame_are_named),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
