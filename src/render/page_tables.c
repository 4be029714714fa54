#include "render/page_tables.h"

#include "render/page.h"

enum {
	KEY_COMMAND,
	KEY_THREAD,
	KEY_HOST,
	KEY_TIME,
	KEYS
};

enum {
	MOST_BUCKETS = 2000,
	MILLISECOND = 1000000
};

struct cy_profile_options cy_page_profile_options(const struct cy_profile_options *wishes)
{
	static const char *const names[KEYS] = { "comm", "pid", "host", "time" };
	struct cy_profile_options options = {
		.kind = wishes->kind == CY_PROFILE_MEMORY ? CY_PROFILE_MEMORY : CY_PROFILE_SAMPLES,
		.key_count = KEYS,
		.with_stacks = true,
		.with_inlined = wishes->with_inlined,
		.hidden_in_total = true,
		.time_quantum = MILLISECOND,
	};
	for (size_t key = 0; key < KEYS; key++)
		options.keys[key] = cy_key_find(cy_text_of(names[key]));
	return options;
}

static uint64_t widen_step(uint64_t step, uint64_t duration)
{
	for (unsigned round = 0; duration / step > MOST_BUCKETS; round++)
		step = round % 3 == 1 ? step / 2 * 5 : step * 2;
	return step;
}

uint64_t cy_page_time_quantum(uint64_t duration)
{
	return widen_step(MILLISECOND, duration);
}

struct builder {
	struct cy_page_tables *tables;
	const struct cy_profile *profile;
	struct cy_u32_vec function_of_frame;
	struct cy_number_map function_of_command, threads, nodes;
};

static void builder_deinit(struct builder *builder)
{
	cy_u32_vec_deinit(&builder->function_of_frame);
	cy_number_map_deinit(&builder->function_of_command);
	cy_number_map_deinit(&builder->threads);
	cy_number_map_deinit(&builder->nodes);
}

// All copies of an inlined function are one, and so are an object's places without a symbol.
static struct cy_frame identity_of(const struct cy_frame *frame)
{
	return (struct cy_frame){ .object = frame->object,
				  .function = frame->function,
				  .offset = frame->function && !frame->inlined ? frame->offset : 0,
				  .mode = frame->mode,
				  .inlined = frame->inlined };
}

static struct cy_error *list_functions(struct builder *builder)
{
	struct cy_page_function_vec *functions = &builder->tables->functions;
	CY_SCOPED(cy_frame_map) numbers = { 0 };
	CY_TRY_ALLOC(
		cy_page_function_vec_push(functions, (struct cy_page_function){ NULL, "all" }));
	CY_FOR_EACH(frame, &builder->profile->frames.all) {
		uint32_t *number = cy_frame_map_at(&numbers, identity_of(frame));
		CY_TRY_ALLOC(number);
		if (!*number) {
			*number = (uint32_t)functions->count;
			CY_TRY_ALLOC(cy_page_function_vec_push(functions,
							       (struct cy_page_function){ frame }));
		}
		CY_TRY_ALLOC(cy_u32_vec_push(&builder->function_of_frame, *number));
	}
	return NULL;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;
		a = b;
		b = rest;
	}
	return a;
}

static uint64_t time_of(const struct cy_profile *profile, const struct cy_tally *cell)
{
	return cy_cell_label(profile, cell, KEY_TIME)->value;
}

// Imported rows are coarser than the quantum, so buckets are a round multiple of the step that the
// times really have. A time of 0 is none, and counts as the start.
static void plan_buckets(struct cy_page_tables *tables, const struct cy_profile *profile)
{
	uint64_t first = 0, last = 0, step = 0, previous = 0;
	CY_FOR_EACH(cell, &profile->cells.all) {
		uint64_t time = time_of(profile, *cell);
		if (!time || time == previous)
			continue;
		if (previous)
			step = common_divisor(CY_MAX(time, previous) - CY_MIN(time, previous),
					      step);
		first = CY_MIN(first ?: time, time);
		last = CY_MAX(last, time);
		previous = time;
	}
	step = step ?: profile->options.time_quantum;
	tables->start = first;
	tables->duration = last - first + CY_MIN(step, UINT64_MAX - (last - first));
	tables->bucket_length = widen_step(step, tables->duration);
}

static bool add_node(struct cy_page_tables *tables, uint32_t parent, uint32_t function)
{
	return cy_u32_vec_push(&tables->parent_of_node, parent) &&
	       cy_u32_vec_push(&tables->function_of_node, function);
}

// Moves *node to its child for the function. A new stack's nodes are made in a row, so most are
// found just after their parent, and only the others need the map.
CY_INLINE bool descend(struct builder *builder, uint32_t function, uint32_t *node)
{
	struct cy_page_tables *tables = builder->tables;
	uint32_t parent = (*node)++, count = (uint32_t)tables->parent_of_node.count;
	if (*node == count)
		return add_node(tables, parent, function);
	if (tables->function_of_node.items[*node] == function &&
	    tables->parent_of_node.items[*node] == parent)
		return true;
	uint32_t *child = cy_number_map_at(&builder->nodes, (uint64_t)parent << 32 | function);
	if (!child)
		return false;
	*node = *child = *child ?: count;
	return *node < count || add_node(tables, parent, function);
}

static bool enter_command(struct builder *builder, const struct cy_label *label, uint32_t *node)
{
	if (!label->text.length)
		return true;
	struct cy_page_function_vec *functions = &builder->tables->functions;
	uint32_t *function = cy_number_map_at(&builder->function_of_command, (uintptr_t)label);
	if (function && !*function) {
		*function = (uint32_t)functions->count;
		if (!cy_page_function_vec_push(
			    functions, (struct cy_page_function){ NULL, label->text.start }))
			return false;
	}
	return function && descend(builder, *function, node);
}

// A stack may be missing, or start elsewhere than where a precise event places its sample.
static bool starts_at(const struct builder *builder, struct cy_words stack, uint32_t function)
{
	CY_FOR_EACH(frame, &stack) {
		if (builder->function_of_frame.items[*frame] == function)
			return true;
		if (!builder->profile->frames.all.items[*frame].inlined)
			break;
	}
	return false;
}

static bool find_node(struct builder *builder, const struct cy_tally *cell, uint32_t *node)
{
	const uint32_t *function_of = builder->function_of_frame.items;
	struct cy_words stack = cy_cell_stack(builder->profile, cell);
	builder->tables->has_stacks |= stack.count > 0;
	*node = 0;
	if (!enter_command(builder, cy_cell_label(builder->profile, cell, KEY_COMMAND), node))
		return false;
	for (size_t i = stack.count; i--;)
		if (!descend(builder, function_of[stack.items[i]], node))
			return false;
	uint32_t leaf = function_of[cell->words[CY_CELL_LEAF]];
	return starts_at(builder, stack, leaf) || descend(builder, leaf, node);
}

static bool find_thread(struct builder *builder, const struct cy_tally *cell, uint32_t *ret)
{
	const struct cy_profile *profile = builder->profile;
	struct cy_page_thread thread = { cy_cell_label(profile, cell, KEY_THREAD),
					 cy_cell_label(profile, cell, KEY_HOST) };
	uint64_t key = (uint64_t)(thread.task - profile->labels.items) << 32 |
		       (uint64_t)(thread.host - profile->labels.items);
	const uint32_t *known = cy_number_map_find(&builder->threads, key);
	*ret = known ? *known : (uint32_t)builder->tables->threads.count;
	return known || (cy_number_map_set(&builder->threads, key, *ret) &&
			 cy_page_thread_vec_push(&builder->tables->threads, thread));
}

static struct cy_error *add_cell(struct builder *builder, const struct cy_tally *cell)
{
	struct cy_page_tables *tables = builder->tables;
	uint64_t time = time_of(builder->profile, cell) ?: tables->start;
	uint32_t words[CY_PAGE_CELL_WORDS] = {
		[CY_PAGE_EVENT] = cell->words[CY_CELL_EVENT],
		[CY_PAGE_BUCKET] = (uint32_t)((time - tables->start) / tables->bucket_length),
	};
	CY_TRY_ALLOC(find_thread(builder, cell, &words[CY_PAGE_THREAD]) &&
		     find_node(builder, cell, &words[CY_PAGE_NODE]));
	struct cy_tally *sum =
		cy_tallies_at(&tables->cells, (struct cy_words){ words, CY_COUNT(words) });
	CY_TRY_ALLOC(sum);
	sum->samples += cell->samples;
	sum->weight += cell->weight;
	return NULL;
}

struct cy_error *cy_page_tables_init(struct cy_page_tables *tables,
				     const struct cy_profile *profile)
{
	*tables = (struct cy_page_tables){ 0 };
	CY_SCOPED(builder) builder = { tables, profile };
	plan_buckets(tables, profile);
	CY_TRY(list_functions(&builder));
	CY_TRY_ALLOC(add_node(tables, 0, 0));
	CY_FOR_EACH(cell, &profile->cells.all)
		CY_TRY(add_cell(&builder, *cell));
	return NULL;
}

void cy_page_tables_deinit(struct cy_page_tables *tables)
{
	cy_page_function_vec_deinit(&tables->functions);
	cy_page_thread_vec_deinit(&tables->threads);
	cy_u32_vec_deinit(&tables->parent_of_node);
	cy_u32_vec_deinit(&tables->function_of_node);
	cy_tallies_deinit(&tables->cells);
}
