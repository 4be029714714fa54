#include <math.h>

#include "render/power_watch_picture.h"
#include "support/unit.h"

static struct cy_watch_picture picture;
static char figures[] = "IRQ 1234\tPkgTmp 70\t";

static void imagine(int cores, double busy)
{
	cy_watch_core_vec_deinit(&picture.cores);
	picture = (struct cy_watch_picture){ .intervals = 3, .seconds = 1, .figures = figures };
	picture.trends[CY_WATCH_FREQUENCY] = (struct cy_watch_trend){ "Bzy_MHz", { 3000, NAN, 0 } };
	picture.trends[CY_WATCH_POWER] = (struct cy_watch_trend){ "PkgWatt", { NAN, NAN, NAN } };
	for (int i = 0; i < cores; i++) {
		struct cy_watch_core core = { i / 128, i % 128, busy, busy * 30, busy };
		assert_true(cy_watch_core_vec_push(&picture.cores, core));
	}
}

static char *paint(int width, int height)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	cy_watch_paint(&picture, &out, width, height);
	return strdup(cy_out_contents(&out).start);
}

static int occurrences(const char *text, const char *part)
{
	int count = 0;
	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

static void assert_fits(int width, int height)
{
	CY_AUTO_FREE char *text = paint(width, height);
	assert_in_range(occurrences(text, "\n"), 1, height);
	for (int column = 0, i = 0; text[i]; i++) {
		column = text[i] == '\n' ? 0 : column + ((text[i] & 0xc0) != 0x80);
		assert_in_range(column, 0, width);
	}
}

static void fits_any_window(void **state)
{
	for (int cores = 1; cores <= 4096; cores *= 16) {
		imagine(cores, 55);
		picture.utf8 = true;
		for (int width = 1; width < 2000; width += 1 + width / 4)
			for (int height = 1; height < 200; height += 1 + height / 8)
				assert_fits(width, height);
	}
}

static void shows_each_of_256_cores(void **state)
{
	imagine(256, 100);
	CY_AUTO_FREE char *large = paint(240, 60);
	assert_int_equal(occurrences(large, "# 100% 3000 100C"), 256);
	CY_AUTO_FREE char *small = paint(80, 24);
	assert_int_equal(occurrences(strstr(small, "256 cores"), "#"), 256);
}

static void does_not_draw_the_unknown_as_zero(void **state)
{
	imagine(1, NAN);
	CY_AUTO_FREE char *text = paint(80, 24);
	assert_non_null(strstr(text, "_?#  0 to 3000\n"));
	assert_non_null(strstr(text, "PkgWatt        - "));
	assert_non_null(strstr(text, "\n0 ? "));
	assert_null(strstr(text, "0%"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fits_any_window),
		cmocka_unit_test(shows_each_of_256_cores),
		cmocka_unit_test(does_not_draw_the_unknown_as_zero),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
