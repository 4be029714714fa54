// Rows for a database: one for each time bucket, host, process, event and stack. docs/fleet.md has
// their members, and profile/import_row.c reads them back.
#include <ctype.h>
#include <inttypes.h>

#include "base/json.h"
#include "profile/import_line.h"
#include "render/export_cells.h"

#define NS_PER_SECOND UINT64_C(1000000000)

// A frame as rows show it. Those that look the same are one, so no two rows differ in figures
// alone.
struct name {
	const char *function, *object;
	char kind;
};

static uint64_t hash_name(struct name name)
{
	return cy_hash_mix(cy_hash_string(name.function), cy_hash_string(name.object));
}

static bool equal_name(struct name a, struct name b)
{
	return a.kind == b.kind && !strcmp(a.function, b.function) && !strcmp(a.object, b.object);
}

CY_DEFINE_VEC(name_vec, struct name);
CY_DEFINE_MAP(name_map, struct name, uint32_t, hash_name, equal_name);

// A row's words. Host and command are labels; the leaf, and then the stack from its root, names.
enum {
	ROW_EVENT,
	ROW_TIME,
	ROW_HOST,
	ROW_PID,
	ROW_COMM,
	ROW_LEAF,
	ROW_STACK
};

struct table {
	const struct cy_profile *profile;
	const struct cy_export_options *options;
	struct cy_export_keys keys;
	struct cy_arena arena;
	struct name_vec names; // by the number of a frame
	struct cy_u32_vec first_alike;
	struct cy_u32_vec stack, words; // of the cell in hand
	struct cy_tallies rows;
};

static void table_deinit(struct table *table)
{
	cy_arena_deinit(&table->arena);
	name_vec_deinit(&table->names);
	cy_u32_vec_deinit(&table->first_alike);
	cy_u32_vec_deinit(&table->stack);
	cy_u32_vec_deinit(&table->words);
	cy_tallies_deinit(&table->rows);
}

static char kind_of(const struct cy_frame *frame)
{
	static const char letters[] = CY_ROW_KINDS;
	char letter = letters[frame->mode < sizeof(letters) - 1 ? frame->mode : CY_MODE_UNKNOWN];
	return (char)(frame->inlined ? toupper(letter) : letter);
}

static struct cy_error *name_frames(struct table *table)
{
	CY_SCOPED(name_map) firsts = { 0 };
	CY_FOR_EACH(frame, &table->profile->frames.all) {
		struct name name = {
			frame->function
				?: cy_arena_printf(&table->arena, "0x%" PRIx64, frame->offset),
			frame->object ?: CY_UNKNOWN_NAME,
			kind_of(frame),
		};
		CY_TRY_ALLOC(name.function && name_vec_push(&table->names, name));
		uint32_t *first_plus_one = name_map_at(&firsts, name);
		CY_TRY_ALLOC(first_plus_one);
		*first_plus_one = *first_plus_one ?: (uint32_t)table->names.count;
		CY_TRY_ALLOC(cy_u32_vec_push(&table->first_alike, *first_plus_one - 1));
	}
	return NULL;
}

static uint32_t label_number(const struct table *table, const struct cy_tally *cell, int key)
{
	return (uint32_t)(cy_export_label(table->profile, cell, key) -
			  table->profile->labels.items);
}

static struct cy_error *add_cell(struct table *table, const struct cy_tally *cell)
{
	const struct cy_profile *profile = table->profile;
	CY_TRY(cy_export_stack(profile, cell, &table->stack));
	struct cy_words stack = { table->stack.items, table->stack.count };
	CY_TRY_ALLOC(cy_u32_vec_reserve(&table->words, ROW_STACK + stack.count));
	uint32_t *words = table->words.items;
	words[ROW_EVENT] = cell->words[CY_CELL_EVENT];
	words[ROW_TIME] = label_number(table, cell, table->keys.time);
	words[ROW_HOST] = table->options->host ? 0 : label_number(table, cell, table->keys.host);
	words[ROW_PID] = (uint32_t)cy_export_label(profile, cell, table->keys.process)->value;
	words[ROW_COMM] = label_number(table, cell, table->keys.comm);
	words[ROW_LEAF] = table->first_alike.items[cell->words[CY_CELL_LEAF]];
	for (size_t i = 0; i < stack.count; i++)
		words[ROW_STACK + i] = table->first_alike.items[stack.items[stack.count - 1 - i]];
	struct cy_tally *row =
		cy_tallies_at(&table->rows, (struct cy_words){ words, ROW_STACK + stack.count });
	CY_TRY_ALLOC(row);
	row->samples += cell->samples;
	row->weight += cell->weight;
	return NULL;
}

static void write_stack(struct cy_json *json, const struct name *names, struct cy_words stack)
{
	cy_json_begin_array(json, "stack");
	CY_FOR_EACH(frame, &stack)
		cy_json_string(json, NULL, names[*frame].function);
	cy_json_end_array(json);
	cy_json_begin_array(json, "objects");
	CY_FOR_EACH(frame, &stack)
		cy_json_string(json, NULL, names[*frame].object);
	cy_json_end_array(json);
	cy_out_string(json->out, ",\"kinds\":\"");
	CY_FOR_EACH(frame, &stack)
		cy_out_char(json->out, names[*frame].kind);
	cy_out_char(json->out, '"');
}

static void write_row(struct cy_json *json, const struct table *table, const struct cy_tally *row)
{
	const struct cy_label *labels = table->profile->labels.items;
	const struct name *names = table->names.items;
	const uint32_t *words = row->words;
	const char *host = table->options->host;
	cy_json_begin_object(json, NULL);
	cy_json_unsigned(json, "version", CY_ROW_VERSION);
	cy_json_unsigned(json, "time", labels[words[ROW_TIME]].value / NS_PER_SECOND);
	cy_json_text(json, "host", host ? cy_text_of(host) : labels[words[ROW_HOST]].text);
	cy_json_signed(json, "pid", (int32_t)words[ROW_PID]);
	cy_json_text(json, "comm", labels[words[ROW_COMM]].text);
	cy_json_string(json, "event", table->profile->events.items[words[ROW_EVENT]].name);
	cy_json_unsigned(json, "samples", row->samples);
	cy_json_unsigned(json, "weight", row->weight);
	cy_json_string(json, "function", names[words[ROW_LEAF]].function);
	cy_json_string(json, "object", names[words[ROW_LEAF]].object);
	write_stack(json, names, (struct cy_words){ words + ROW_STACK, row->length - ROW_STACK });
	cy_json_end_object(json);
}

static struct cy_error *write_ndjson(struct cy_out *out, const struct cy_profile *profile,
				     const struct cy_export_options *options)
{
	if (profile->options.time_quantum % NS_PER_SECOND)
		return cy_error_usage("the time buckets of ndjson are whole seconds");
	CY_SCOPED(table) table = {
		.profile = profile,
		.options = options,
		.keys = cy_export_keys_of(profile),
	};
	CY_TRY(name_frames(&table));
	CY_FOR_EACH(cell, &profile->cells.all)
		if (cy_export_wants(options, cy_export_event(profile, *cell)))
			CY_TRY(add_cell(&table, *cell));
	struct cy_json json = { .out = out };
	CY_FOR_EACH(row, &table.rows.all)
		write_row(&json, &table, *row);
	return NULL;
}

const struct cy_export_format cy_ndjson_format = {
	.name = "ndjson",
	.summary = "a row for each time, host, process, event and stack, for a database",
	.keys = "time,host,tgid,comm",
	.bucket = 60 * NS_PER_SECOND,
	.write = write_ndjson,
};
