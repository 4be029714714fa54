#include "symbols/jit.h"

#include "base/map.h"
#include "symbols/jit_file.h"
#include "symbols/jitdump.h"
#include "symbols/table.h"

CY_DEFINE_MAP(number_map, uint64_t, uint32_t, cy_hash_integer, cy_equal_integer);

struct cy_jit {
	struct cy_jit_file file;
	struct cy_symbol_table table;
	// By a hash of each symbol, so that it is the same function after the file is read again.
	struct number_map function_numbers;
};

static bool add(struct cy_symbol_table *table, uint64_t start, uint64_t size, struct cy_text name)
{
	struct cy_symbol symbol = {
		.start = start,
		.name = name.start,
		.size = cy_symbol_size(CY_MAX(size, 1)),
		.length = cy_symbol_name_length(name),
	};
	return !name.length || cy_symbol_table_add(table, symbol);
}

static bool take_hex_word(struct cy_text *line, uint64_t *ret)
{
	struct cy_text word;
	return cy_text_take_word(line, &word) && cy_text_take_hex(&word, ret) && !word.length;
}

// "START SIZE NAME", in hex. Any other line is skipped.
static bool add_line(struct cy_symbol_table *table, struct cy_text line)
{
	uint64_t start, size;
	return !take_hex_word(&line, &start) || !take_hex_word(&line, &size) ||
	       add(table, start, size, cy_text_trim(line));
}

// A carriage return alone ends a line too.
static struct cy_error *add_map(struct cy_symbol_table *table, struct cy_text rest)
{
	for (struct cy_text lines; cy_text_take_line(&rest, &lines);)
		for (struct cy_text line; cy_text_take_item(&lines, '\r', &line);)
			CY_TRY_ALLOC(add_line(table, line));
	return NULL;
}

static struct cy_error *add_dump(struct cy_symbol_table *table, struct cy_text bytes)
{
	struct cy_jitdump dump;
	if (!cy_jitdump_init(&dump, bytes))
		return NULL;
	for (struct cy_jitdump_code code; cy_jitdump_next(&dump, &code);)
		CY_TRY_ALLOC(code.moved || add(table, code.offset, code.size, code.name));
	return NULL;
}

static struct cy_error *list_symbols(struct cy_jit *jit, bool is_dump)
{
	cy_symbol_table_deinit(&jit->table);
	// Code is thrown away and its memory used again.
	jit->table = (struct cy_symbol_table){ .latest_wins = true };
	CY_TRY((is_dump ? add_dump : add_map)(&jit->table, cy_file_text(&jit->file.contents)));
	CY_TRY_ALLOC(cy_symbol_table_index(&jit->table));
	return NULL;
}

struct cy_error *cy_jit_find(struct cy_jit **jit, const struct cy_objects_options *options,
			     const struct cy_object_description *object, uint64_t offset,
			     struct cy_jit_symbol *ret)
{
	*ret = (struct cy_jit_symbol){ 0 };
	if (options->nameless)
		return NULL;
	struct cy_jit *self = *jit = *jit ?: calloc(1, sizeof(**jit));
	CY_TRY_ALLOC(self);
	bool is_dump = cy_is_jitdump(object->path);
	// Replay has seen code there, so the file is worth reading again at once.
	if (is_dump && offset >= self->file.contents.size && self->file.contents.size)
		self->file.next_look_ms = 0;
	if (cy_jit_file_update(&self->file, options, object))
		CY_TRY(list_symbols(self, is_dump));
	const struct cy_symbol *symbol = cy_symbol_table_find(&self->table, offset);
	if (!symbol)
		return NULL;
	uint64_t key = cy_hash_mix(cy_hash_bytes(symbol->name, symbol->length), symbol->start);
	*ret = (struct cy_jit_symbol){ symbol->start,
				       symbol->start + symbol->size,
				       { symbol->name, symbol->length },
				       number_map_at(&self->function_numbers, key) };
	CY_TRY_ALLOC(ret->function_number);
	return NULL;
}

void cy_jit_destroy(struct cy_jit *jit)
{
	if (!jit)
		return;
	number_map_deinit(&jit->function_numbers);
	cy_symbol_table_deinit(&jit->table);
	cy_file_deinit(&jit->file.contents);
	free(jit);
}
