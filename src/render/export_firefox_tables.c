#include "render/export_firefox_tables.h"

#include "render/export_cells.h"

enum category {
	OTHER, // the profiler wants a grey one
	USER,
	KERNEL
};

enum {
	RESOURCE_LIBRARY = 1
};

void cy_firefox_write_categories(struct cy_json *json)
{
	static const struct {
		const char *name, *colour;
	} categories[] = {
		[OTHER] = { "Other", "grey" },
		[USER] = { "User", "yellow" },
		[KERNEL] = { "Kernel", "orange" },
	};
	cy_json_begin_array(json, "categories");
	for (size_t n = 0; n < CY_COUNT(categories); n++) {
		cy_json_begin_object(json, NULL);
		cy_json_string(json, "name", categories[n].name);
		cy_json_string(json, "color", categories[n].colour);
		CY_FIREFOX_COLUMN(json, "subcategories", 1, cy_json_string(json, NULL, "Other"));
		cy_json_end_object(json);
	}
	cy_json_end_array(json);
}

static enum category category_of(const struct cy_frame *frame)
{
	if (frame->mode == CY_MODE_KERNEL || frame->mode == CY_MODE_GUEST_KERNEL)
		return KERNEL;
	return frame->mode == CY_MODE_USER || frame->mode == CY_MODE_GUEST_USER ? USER : OTHER;
}

static void table_deinit(struct cy_firefox_table *table)
{
	cy_u64_map_deinit(&table->numbers);
	cy_u64_vec_deinit(&table->rows);
}

void cy_firefox_tables_deinit(struct cy_firefox_tables *tables)
{
	cy_stack_tree_deinit(&tables->stacks);
	table_deinit(&tables->lines);
	table_deinit(&tables->functions);
	table_deinit(&tables->resources);
	cy_strings_deinit(&tables->names);
	cy_string_table_deinit(&tables->strings);
}

static uint32_t number_in(struct cy_firefox_tables *tables, struct cy_firefox_table *table,
			  uint64_t key, uint64_t row)
{
	uint64_t *number = cy_u64_map_at(&table->numbers, key);
	if (number && !*number && cy_u64_vec_push(&table->rows, row))
		*number = table->rows.count;
	tables->failed |= !number || !*number;
	return tables->failed ? 0 : (uint32_t)*number - 1;
}

uint32_t cy_firefox_add_stack(struct cy_firefox_tables *tables, const struct cy_u32_vec *frames)
{
	struct cy_stack_tree *stacks = &tables->stacks;
	uint32_t node = 0;
	tables->failed |= !stacks->nodes.count && !cy_stack_tree_add_root(stacks);
	for (size_t i = frames->count; i-- && !tables->failed;)
		tables->failed = !cy_stack_tree_descend(stacks, frames->items[i], &node);
	return node - 1;
}

// Rows of all but resources have a frame in their lower half.
static const struct cy_frame *frame_in(const struct cy_firefox_tables *tables, uint64_t row)
{
	return &tables->frames->all.items[(uint32_t)row];
}

static void write_index(struct cy_json *json, uint64_t index_plus_one)
{
	if (index_plus_one)
		cy_json_unsigned(json, NULL, index_plus_one - 1);
	else
		cy_json_null(json, NULL);
}

static void write_string(struct cy_json *json, struct cy_firefox_tables *tables, const char *text)
{
	write_index(json,
		    text ? cy_string_table_number(&tables->strings, cy_text_of(text)) + 1 : 0);
}

static void write_same(struct cy_json *json, const char *key, size_t count, int value)
{
	CY_FIREFOX_COLUMN(json, key, count, cy_json_signed(json, NULL, value));
}

static void write_nulls(struct cy_json *json, const char *key, size_t count)
{
	CY_FIREFOX_COLUMN(json, key, count, cy_json_null(json, NULL));
}

static void begin_table(struct cy_json *json, const char *key, size_t count)
{
	cy_json_begin_object(json, key);
	cy_json_unsigned(json, "length", count);
}

static void write_category(struct cy_json *json, const struct cy_firefox_tables *tables,
			   uint64_t row)
{
	cy_json_unsigned(json, NULL, category_of(frame_in(tables, row)));
}

// A row of lines is how deeply it is inlined, and its frame. `depths` has that for earlier stacks.
static uint32_t line_of_stack(struct cy_firefox_tables *tables, uint32_t *depths, size_t stack)
{
	struct cy_stack_node node = tables->stacks.nodes.items[stack + 1];
	bool is_inlined = node.parent && frame_in(tables, node.frame)->inlined;
	depths[stack] = is_inlined ? depths[node.parent - 1] + 1 : 0;
	uint64_t line = (uint64_t)depths[stack] << 32 | node.frame;
	return number_in(tables, &tables->lines, line, line);
}

static struct cy_error *write_stacks(struct cy_json *json, struct cy_firefox_tables *tables)
{
	const struct cy_stack_node *rows = tables->stacks.nodes.items + 1;
	size_t count = tables->stacks.nodes.count - 1;
	CY_AUTO_FREE uint32_t *depths = calloc(count, sizeof(*depths));
	CY_TRY_ALLOC(depths);
	begin_table(json, "stackTable", count);
	CY_FIREFOX_COLUMN(json, "prefix", count, write_index(json, rows[i].parent));
	CY_FIREFOX_COLUMN(json, "frame", count,
			  cy_json_unsigned(json, NULL, line_of_stack(tables, depths, i)));
	CY_FIREFOX_COLUMN(json, "category", count, write_category(json, tables, rows[i].frame));
	write_same(json, "subcategory", count, 0);
	cy_json_end_object(json);
	return NULL;
}

// A row of functions is the number of its name, and its first frame.
static uint32_t function_of(struct cy_firefox_tables *tables, uint64_t line)
{
	const struct cy_frame *frame = frame_in(tables, line);
	const char *text = cy_export_frame_name(&tables->names, frame);
	tables->failed |= !text;
	uint64_t name = cy_string_table_number(&tables->strings, cy_text_of(text ?: ""));
	return number_in(tables, &tables->functions, name << 32 | frame->binary,
			 name << 32 | (uint32_t)line);
}

static struct cy_line source_of(const struct cy_firefox_tables *tables, uint64_t row)
{
	return cy_frame_line(tables->frames, frame_in(tables, row));
}

static void write_line_number(struct cy_json *json, struct cy_line line)
{
	write_index(json, line.number ? (uint64_t)line.number + 1 : 0);
}

static void write_lines(struct cy_json *json, struct cy_firefox_tables *tables)
{
	const uint64_t *rows = tables->lines.rows.items;
	size_t count = tables->lines.rows.count;
	begin_table(json, "frameTable", count);
	CY_FIREFOX_COLUMN(json, "func", count,
			  cy_json_unsigned(json, NULL, function_of(tables, rows[i])));
	CY_FIREFOX_COLUMN(json, "inlineDepth", count, cy_json_unsigned(json, NULL, rows[i] >> 32));
	CY_FIREFOX_COLUMN(json, "line", count, write_line_number(json, source_of(tables, rows[i])));
	CY_FIREFOX_COLUMN(json, "category", count, write_category(json, tables, rows[i]));
	write_same(json, "subcategory", count, 0);
	write_same(json, "address", count, -1);
	write_nulls(json, "nativeSymbol", count);
	write_nulls(json, "innerWindowID", count);
	write_nulls(json, "implementation", count);
	write_nulls(json, "column", count);
	cy_json_end_object(json);
}

// A row of resources is a binary's number.
static int64_t resource_of(struct cy_firefox_tables *tables, uint64_t function)
{
	uint32_t binary = frame_in(tables, function)->binary;
	return binary ? (int64_t)number_in(tables, &tables->resources, binary, binary) : -1;
}

static void write_functions(struct cy_json *json, struct cy_firefox_tables *tables)
{
	const uint64_t *rows = tables->functions.rows.items;
	size_t count = tables->functions.rows.count;
	begin_table(json, "funcTable", count);
	CY_FIREFOX_COLUMN(json, "name", count, cy_json_unsigned(json, NULL, rows[i] >> 32));
	CY_FIREFOX_COLUMN(json, "resource", count,
			  cy_json_signed(json, NULL, resource_of(tables, rows[i])));
	CY_FIREFOX_COLUMN(json, "fileName", count,
			  write_string(json, tables, source_of(tables, rows[i]).file));
	CY_FIREFOX_COLUMN(json, "isJS", count, cy_json_bool(json, NULL, false));
	CY_FIREFOX_COLUMN(json, "relevantForJS", count, cy_json_bool(json, NULL, false));
	write_nulls(json, "lineNumber", count);
	write_nulls(json, "columnNumber", count);
	cy_json_end_object(json);
}

static void write_resources(struct cy_json *json, struct cy_firefox_tables *tables)
{
	const uint64_t *rows = tables->resources.rows.items;
	size_t count = tables->resources.rows.count;
	begin_table(json, "resourceTable", count);
	CY_FIREFOX_COLUMN(json, "lib", count, write_index(json, rows[i]));
	CY_FIREFOX_COLUMN(json, "name", count,
			  write_string(json, tables, tables->frames->binaries.items[rows[i]].name));
	write_nulls(json, "host", count);
	write_same(json, "type", count, RESOURCE_LIBRARY);
	cy_json_end_object(json);
}

static void write_empty(struct cy_json *json, const char *key, const char *const *columns)
{
	begin_table(json, key, 0);
	for (; *columns; columns++)
		write_nulls(json, *columns, 0);
	cy_json_end_object(json);
}

// Writing each table fills the next.
struct cy_error *cy_firefox_write_tables(struct cy_json *json, struct cy_firefox_tables *tables)
{
	CY_TRY(write_stacks(json, tables));
	write_lines(json, tables);
	write_functions(json, tables);
	write_resources(json, tables);
	write_empty(json, "nativeSymbols",
		    (const char *[]){ "libIndex", "address", "name", "functionSize", NULL });
	write_empty(json, "markers",
		    (const char *[]){ "data", "name", "startTime", "endTime", "phase", "category",
				      NULL });
	CY_FIREFOX_COLUMN(json, "stringArray", tables->strings.all.count,
			  cy_json_string(json, NULL, tables->strings.all.items[i]));
	CY_TRY_ALLOC(!tables->failed && !tables->strings.failed);
	return NULL;
}
