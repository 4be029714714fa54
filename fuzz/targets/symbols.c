// What gives addresses their names: kallsyms, JIT maps, jitdumps and packed sections.
#include "fuzz.h"
#include "symbols/jit.h"
#include "symbols/jit_image.h"
#include "symbols/jitdump.h"
#include "symbols/kallsyms.h"
#include "symbols/packed.h"
#include "symbols/packed_format.h"

static struct cy_error *search_kallsyms(struct cy_text text, const char *module, size_t *found)
{
	CY_SCOPED(cy_symbol_table) table = { 0 };
	CY_TRY(cy_kallsyms_add_symbols(text, cy_text_of(module), &table));
	CY_SCOPED(cy_u64_vec) starts = { 0 };
	for (size_t i = 0; i < table.count; i++)
		CY_TRY_ALLOC(cy_u64_vec_push(&starts, table.items[i].start));
	CY_TRY_ALLOC(cy_symbol_table_index(&table));
	CY_SCOPED(cy_out) name;
	cy_out_init_memory(&name);
	CY_FOR_EACH(start, &starts)
		for (uint64_t address = *start - 1; address != *start + 2; address++) {
			const struct cy_symbol *symbol = cy_symbol_table_find(&table, address);
			if (symbol)
				cy_symbol_table_name(&table, symbol, &name);
			*found += !!symbol;
		}
	return NULL;
}

struct cy_error *fuzz_kallsyms(struct cy_text input, size_t *found)
{
	cy_kallsyms_is_hidden(input);
	CY_TRY(search_kallsyms(input, "", found));
	return search_kallsyms(input, "ext4", found);
}

CY_DEFINE_AUTO(cy_jit);

static struct cy_error *find_code(struct cy_jit **jit, const char *path, uint64_t offset,
				  size_t *found)
{
	struct cy_objects_options options = { .symfs = ".", .warnings = &fuzz_warnings };
	struct cy_object_description object = { CY_OBJECT_JIT, path, path };
	struct cy_jit_symbol symbol;
	CY_TRY(cy_jit_find(jit, &options, &object, offset, &symbol));
	fuzz_read(symbol.name);
	*found += !!symbol.function_number;
	return NULL;
}

struct cy_error *fuzz_jit_map(struct cy_text input, size_t *found)
{
	fuzz_write("perf-1.map", input);
	CY_AUTO(cy_jit) *jit = NULL;
	uint64_t address;
	for (struct cy_text word; cy_text_take_word(&input, &word);)
		if (cy_text_take_hex(&word, &address))
			CY_TRY(find_code(&jit, "/perf-1.map", address, found));
	return NULL;
}

struct cy_error *fuzz_jitdump(struct cy_text input, size_t *found)
{
	struct cy_jitdump dump;
	if (!cy_jitdump_init(&dump, input))
		return NULL;
	fuzz_write("jit-1.dump", input);
	CY_AUTO(cy_jit) *jit = NULL;
	for (struct cy_jitdump_code code; cy_jitdump_next(&dump, &code);)
		CY_TRY(find_code(&jit, "/jit-1.dump", code.offset, found));
	CY_SCOPED(cy_out) image;
	cy_out_init_memory(&image);
	return cy_jit_image_encode(input, &image, &(struct cy_build_id){ 0 });
}

static void read_place(const struct cy_packed *packed, const struct cy_object *object,
		       const struct cy_packed_place *place)
{
	CY_SCOPED(cy_out) name;
	cy_out_init_memory(&name);
	if (place->has_function)
		cy_packed_name(object, &place->function, CY_NAME_PLAIN, &name);
	for (uint32_t i = 0; i < place->frame_count; i++) {
		struct cy_packed_frame frame = cy_packed_frame(packed, place->first_frame + i);
		fuzz_read_string(frame.file);
		if (frame.has_function)
			cy_packed_name(object, &frame.function, CY_NAME_PLAIN, &name);
	}
}

// The input is what follows the preamble, since no mutation would keep the checksum right.
struct cy_error *fuzz_packed(struct cy_text input, size_t *found)
{
	struct cy_packed_preamble preamble = { CY_PACKED_MAGIC, CY_PACKED_VERSION,
					       cy_packed_checksum(input.start, input.length) };
	size_t size = sizeof(preamble) + input.length;
	CY_AUTO_FREE char *section = malloc(size);
	CY_TRY_ALLOC(section);
	memcpy(mempcpy(section, &preamble, sizeof(preamble)), input.start, input.length);
	CY_AUTO(cy_packed) *packed = NULL;
	CY_TRY(cy_packed_create(cy_cursor_of(section, size, false), &fuzz_warnings, &packed));
	struct cy_object object = { .is = { CY_OBJECT_FILE, "/app", "app" } };
	for (uint64_t offset = 0; offset < 8; offset++) {
		struct cy_packed_place place;
		if (!cy_packed_find(packed, &object, offset, &place))
			continue;
		read_place(packed, &object, &place);
		++*found;
	}
	return NULL;
}
