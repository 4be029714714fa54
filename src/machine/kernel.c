#include "machine/kernel.h"

#include <stdio.h>

#include "base/file.h"
#include "base/shortage.h"

enum {
	// Only per-CPU variables come before the start of the code.
	MOST_SYMBOLS_BEFORE_TEXT = 8192,
	// For users who may see where the code starts but not its size.
	ROOM_FOR_ANY_KERNEL = 128 << 20,
};

// The kernel takes 50 ms to format all of kallsyms, so this reads no further than it must.
static bool find_first_symbol(FILE *symbols, struct cy_kernel_part *ret)
{
	char line[1024];
	for (int i = 0; i < MOST_SYMBOLS_BEFORE_TEXT && fgets(line, sizeof(line), symbols); i++) {
		struct cy_text rest = cy_text_of(line), type, name;
		if (!cy_text_take_hex(&rest, &ret->start) || !cy_text_take_word(&rest, &type) ||
		    !cy_text_take_word(&rest, &name))
			continue;
		if (cy_text_is(name, "_text") || cy_text_is(name, "_stext")) {
			ret->name = cy_text_is(name, "_text") ? "_text" : "_stext";
			return ret->start;
		}
	}
	return false;
}

// From a line such as "01000000-023fbb1f : Kernel code", which has zeros for all but root.
static uint64_t size_of_code(void)
{
	CY_SCOPED(cy_file) file;
	cy_error_destroy(cy_file_init(&file, "/proc/iomem"));
	for (struct cy_text rest = cy_file_text(&file), line; cy_text_take_line(&rest, &line);) {
		uint64_t first, last;
		if (cy_text_take_hex(&line, &first) && cy_text_take_prefix(&line, "-") &&
		    cy_text_take_hex(&line, &last) && cy_text_is(line, " : Kernel code") &&
		    last > first)
			return last - first + 1;
	}
	return ROOM_FOR_ANY_KERNEL;
}

struct cy_error *cy_kernel_find_text(struct cy_kernel_part *ret, bool *found)
{
	*found = false;
	FILE *symbols = fopen("/proc/kallsyms", "re");
	if (!symbols)
		return errno == ENOMEM ? &cy_error_no_memory : NULL;
	*found = find_first_symbol(symbols, ret);
	fclose(symbols);
	if (*found)
		ret->size = size_of_code();
	return NULL;
}

struct cy_error *cy_kernel_list_modules(struct cy_arena *arena, struct cy_kernel_part_vec *modules)
{
	CY_SCOPED(cy_file) file;
	CY_TRY(cy_only_shortage(cy_file_init(&file, "/proc/modules"))); // it may have none
	for (struct cy_text rest = cy_file_text(&file), line; cy_text_take_line(&rest, &line);) {
		enum {
			NAME,
			SIZE,
			ADDRESS = 5,
			COLUMNS
		};
		struct cy_text words[COLUMNS] = { 0 };
		for (size_t i = 0; i < COLUMNS; i++)
			cy_text_take_word(&line, &words[i]);
		struct cy_kernel_part module;
		if (!cy_text_to_number(words[SIZE], &module.size) ||
		    !cy_text_to_number(words[ADDRESS], &module.start) || !module.start)
			continue;
		module.name = cy_arena_copy(arena, words[NAME].start, words[NAME].length);
		CY_TRY_ALLOC(module.name && cy_kernel_part_vec_push(modules, module));
	}
	return NULL;
}
