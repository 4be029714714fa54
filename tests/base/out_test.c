#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/out.h"
#include "support/unit.h"

// Makes the same random write to both.
static void write_something(uint64_t *seed, struct cy_out *out, FILE *model)
{
	uint64_t value = random_magnitude(seed);
	int64_t either_sign = (int64_t)(value % 2 ? value : -value);
	int width = (int)random_below(seed, 33), length = (int)random_below(seed, 1500);
	char bytes[1500];
	switch (random_below(seed, 5)) {
	case 0:
		cy_out_hex(out, value, (unsigned)width);
		fprintf(model, "%*" PRIx64, width, value);
		break;
	case 1:
		cy_out_signed(out, either_sign, (unsigned)width);
		fprintf(model, "%*" PRId64, width, either_sign);
		break;
	case 2:
		cy_out_repeat(out, ' ', length);
		fprintf(model, "%*s", length, "");
		break;
	case 3:
		cy_out_printf(out, "%*d", length, width);
		fprintf(model, "%*d", length, width);
		break;
	default:
		random_bytes(seed, bytes, (size_t)length);
		cy_out_bytes(out, bytes, (size_t)length);
		fwrite(bytes, 1, (size_t)length, model);
	}
}

// Writes some megabytes, and returns what stdio made of the same calls.
static char *write_much(struct cy_out *out, size_t *size)
{
	char *expected;
	FILE *model = open_memstream(&expected, size);
	uint64_t seed = 1;
	for (unsigned i = 0; i < 8000; i++) {
		write_something(&seed, out, model);
		if (i == 4000)
			assert_null(cy_out_flush(out));
	}
	fclose(model);
	assert_null(cy_out_flush(out));
	return expected;
}

static void memory_holds_what_stdio_would(void **state)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	size_t size;
	CY_AUTO_FREE char *expected = write_much(&out, &size);
	assert_int_equal(cy_out_contents(&out).length, size);
	assert_memory_equal(cy_out_contents(&out).start, expected, size + 1);
}

static void a_file_holds_the_same_whichever_thread_writes(void **state)
{
	for (int behind = 0; behind < 2; behind++) {
		CY_AUTO_CLOSE int fd = memfd_create("out", 0);
		CY_SCOPED(cy_out) out;
		cy_out_init(&out, fd);
		out.write_behind = behind;
		size_t size;
		CY_AUTO_FREE char *expected = write_much(&out, &size);
		CY_AUTO_FREE char *written = malloc(size + 1);
		assert_int_equal(pread(fd, written, size + 1, 0), size);
		assert_memory_equal(written, expected, size);
	}
}

static void a_full_disk_is_reported_at_the_flush(void **state)
{
	CY_AUTO_CLOSE int fd = open("/dev/full", O_WRONLY);
	if (fd < 0)
		skip();
	for (int behind = 0; behind < 2; behind++) {
		CY_SCOPED(cy_out) out;
		cy_out_init(&out, fd);
		out.write_behind = behind;
		cy_out_repeat(&out, 'x', 3 << 20);
		CY_AUTO(cy_error) *err = cy_out_flush(&out);
		assert_true(err && err->errnum == ENOSPC);
	}
}

static void only_printable_characters_pass(void **state)
{
	static const char *const cases[][2] = {
		{ "größe 日本 😀", "größe 日本 😀" },
		{ "\033[2J\n\177", "\\x1b[2J\\x0a\\x7f" },
		{ "\xc2\x9b", "\\xc2\\x9b" },			// a control character
		{ "\xc0\xaf", "\\xc0\\xaf" },			// longer than need be
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },		// a surrogate
		{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80" }, // past the last code point
		{ "a\xff\xe6\x97", "a\\xff\\xe6\\x97" },	// cut short
	};
	for (size_t i = 0; i < CY_COUNT(cases); i++) {
		CY_SCOPED(cy_out) out;
		cy_out_init_memory(&out);
		cy_out_printable(&out, cy_text_of(cases[i][0]));
		assert_string_equal(cy_out_contents(&out).start, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(memory_holds_what_stdio_would),
		cmocka_unit_test(a_file_holds_the_same_whichever_thread_writes),
		cmocka_unit_test(a_full_disk_is_reported_at_the_flush),
		cmocka_unit_test(only_printable_characters_pass),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
