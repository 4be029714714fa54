#include "support/unit.h"
#include "symbols/kallsyms.h"

static void add(struct cy_symbol_table *table, uint64_t start, uint32_t size, const char *name,
		uint8_t rank)
{
	struct cy_symbol symbol = { .start = start, .name = name, .size = size, .rank = rank };
	assert_true(cy_symbol_table_add(table, symbol));
}

static void assert_found(struct cy_symbol_table *table, uint64_t address, const char *expected)
{
	CY_SCOPED(cy_out) name;
	cy_out_init_memory(&name);
	const struct cy_symbol *symbol = cy_symbol_table_find(table, address);
	if (symbol)
		cy_symbol_table_name(table, symbol, &name);
	assert_string_equal(cy_out_contents(&name).start, expected);
}

static void finds_what_a_plain_search_finds(void **state)
{
	uint64_t seed = 1;
	for (unsigned round = 0; round < 200; round++) {
		CY_SCOPED(cy_symbol_table) table = { .latest_wins = true };
		struct cy_symbol added[200];
		size_t count = 1 + random_below(&seed, CY_COUNT(added));
		for (size_t i = 0; i < count; i++) {
			added[i] = (struct cy_symbol){
				.start = round % 2 ? random_magnitude(&seed) / 2 : i * 7919 % 2003,
				.size = 1 + (uint32_t)random_below(&seed, 60),
			};
			assert_true(cy_symbol_table_add(&table, added[i]));
		}
		assert_true(cy_symbol_table_index(&table));

		// Of those that start at one address, only the last counts.
		for (size_t i = 0; i < count; i++)
			for (size_t earlier = 0; earlier < i; earlier++)
				if (added[earlier].start == added[i].start)
					added[earlier].size = 0;
		for (size_t probe = 0; probe < count; probe++) {
			uint64_t address = added[probe].start + random_below(&seed, 80) - 10;
			const struct cy_symbol *expected = NULL;
			for (const struct cy_symbol *symbol = added; symbol < added + count;
			     symbol++)
				if (address - symbol->start < symbol->size &&
				    (!expected || symbol->start > expected->start))
					expected = symbol;
			const struct cy_symbol *found = cy_symbol_table_find(&table, address);
			assert_true(expected ? found && found->start == expected->start : !found);
		}
	}
}

static void a_symbol_without_a_size_reaches_the_next(void **state)
{
	CY_SCOPED(cy_symbol_table) table = { 0 };
	add(&table, 0x1100, 0, "last", 0);
	add(&table, 0x100, 0, "first", 0);
	assert_true(cy_symbol_table_index(&table));
	assert_found(&table, 0xff, "");
	assert_found(&table, 0x10ff, "first");
	assert_found(&table, 0x2fff, "last");
	assert_found(&table, 0x3000, "");
}

static void the_best_alias_wins(void **state)
{
	static const struct {
		const char *better, *worse;
		uint8_t better_rank, worse_rank;
	} pairs[] = {
		{ "_typed", "a_label", CY_SYMBOL_TYPED, CY_SYMBOL_STRONG | CY_SYMBOL_GLOBAL },
		{ "_local", "weak_one", CY_SYMBOL_STRONG, 0 },
		{ "_global", "local_one", CY_SYMBOL_STRONG | CY_SYMBOL_GLOBAL, CY_SYMBOL_STRONG },
		{ "_read", "__libc_read" },
		{ "longer", "short" },
		{ "sys_read", "SyS_read" },
	};
	for (size_t i = 0; i < CY_COUNT(pairs); i++) {
		CY_SCOPED(cy_symbol_table) table = { 0 };
		add(&table, 0, 8, pairs[i].better, pairs[i].better_rank);
		add(&table, 0, 8, pairs[i].worse, pairs[i].worse_rank);
		add(&table, 8, 8, pairs[i].worse, pairs[i].worse_rank);
		add(&table, 8, 8, pairs[i].better, pairs[i].better_rank);
		assert_true(cy_symbol_table_index(&table));
		assert_found(&table, 0, pairs[i].better);
		assert_found(&table, 8, pairs[i].better);
	}
}

static void assert_demangled(const char *name, enum cy_name_style style, const char *expected)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	cy_demangle(&out, name, style);
	assert_string_equal(cy_out_contents(&out).start, expected);
}

static void names_are_demangled(void **state)
{
	assert_demangled("_ZNK3geo4Ring4areaEi", CY_NAME_PLAIN, "geo::Ring::area");
	assert_demangled("_ZNK3geo4Ring4areaEi", CY_NAME_WITH_PARAMETERS,
			 "geo::Ring::area(int) const");
	assert_demangled("_ZNK3geo4Ring4areaEi", CY_NAME_MANGLED, "_ZNK3geo4Ring4areaEi");
	assert_demangled("_ZN4core3fmt5write17h0a1b2c3d4e5f6789E", CY_NAME_PLAIN,
			 "core::fmt::write");
	assert_demangled("_RNvNtCs1234_7mycrate3foo3bar", CY_NAME_PLAIN, "mycrate::foo::bar");
	assert_demangled("_ZN3geo99", CY_NAME_PLAIN, "_ZN3geo99");
}

static void a_name_that_would_fill_memory_stays_mangled(void **state)
{
	// Each parameter is a template of the one before it, twice.
	CY_SCOPED(cy_out) name;
	cy_out_init_memory(&name);
	cy_out_string(&name, "_Z1f1AIiiE");
	for (const char *level = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *level; level++)
		cy_out_printf(&name, "S_IS%c_S%c_E", *level, *level);
	const char *text = cy_out_contents(&name).start;
	assert_demangled(text, CY_NAME_PLAIN, "f");
	assert_demangled(text, CY_NAME_WITH_PARAMETERS, text);
}

static void kallsyms_keeps_the_kernel_and_its_modules_apart(void **state)
{
	struct cy_text list = cy_text_of("ffffffff81000000 T _stext\n"
					 "ffffffff81000000 T _text\n"
					 "ffffffff81000100 r constant\n"
					 "ffffffff8100020g T not_an_address\n"
					 "ffffffffc0000100 t second\t[snd]\n"
					 "ffffffffc0000000 t first\t[snd]\n"
					 "ffffffffc0000080 t snd\t[snd_hda]\n"
					 "FFFFFFFF81000A00 b variable");
	CY_SCOPED(cy_symbol_table) kernel = { 0 };
	CY_SCOPED(cy_symbol_table) module = { 0 };
	assert_null(cy_kallsyms_add_symbols(list, cy_text_of(""), &kernel));
	assert_null(cy_kallsyms_add_symbols(list, cy_text_of("snd"), &module));
	assert_true(cy_symbol_table_index(&kernel) && cy_symbol_table_index(&module));
	assert_found(&kernel, 0xffffffff81000900, "_text");
	assert_found(&kernel, 0xffffffff81000a00, "variable");
	assert_found(&kernel, 0xffffffffc0000000, "");
	assert_found(&module, 0xffffffffc0000090, "first");
	assert_found(&module, 0xffffffffc0000100, "second");
	assert_false(cy_kallsyms_is_hidden(list));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_what_a_plain_search_finds),
		cmocka_unit_test(a_symbol_without_a_size_reaches_the_next),
		cmocka_unit_test(the_best_alias_wins),
		cmocka_unit_test(names_are_demangled),
		cmocka_unit_test(a_name_that_would_fill_memory_stays_mangled),
		cmocka_unit_test(kallsyms_keeps_the_kernel_and_its_modules_apart),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
