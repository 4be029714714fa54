#include "render/page_tables.h"

#include "render/frame_looks.h"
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
	MILLISECOND = 1000000,
	RECENT_CELLS = 1 << 15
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
	struct cy_frame_map function_numbers;
	struct cy_number_map function_of_command, threads;
	struct cy_u64_vec recent_cells; // by the lower half of a hash: its upper half, and a number
};

static void builder_deinit(struct builder *builder)
{
	cy_u32_vec_deinit(&builder->function_of_frame);
	cy_number_map_deinit(&builder->function_of_command);
	cy_frame_map_deinit(&builder->function_numbers);
	cy_number_map_deinit(&builder->threads);
	cy_u64_vec_deinit(&builder->recent_cells);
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

// With `names`, those alone tell functions apart.
static struct cy_error *enter_profile(struct builder *builder, const struct cy_profile *profile,
				      const struct cy_common_name *names)
{
	struct cy_page_function_vec *functions = &builder->tables->functions;
	builder->profile = profile;
	builder->function_of_frame.count = 0;
	CY_FOR_EACH(frame, &profile->frames.all) {
		struct cy_frame identity = identity_of(frame);
		if (names) {
			identity.object = names[builder->function_of_frame.count].object;
			identity.function = names[builder->function_of_frame.count].function;
			identity.offset = 0;
		}
		uint32_t *number = cy_frame_map_at(&builder->function_numbers, identity);
		CY_TRY_ALLOC(number);
		if (!*number) {
			*number = (uint32_t)functions->count;
			struct cy_page_function function = { identity.function, identity.object,
							     frame };
			CY_TRY_ALLOC(cy_page_function_vec_push(functions, function));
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

static bool start_building(struct builder *builder)
{
	struct cy_page_tables *tables = builder->tables;
	return cy_page_function_vec_push(&tables->functions, (struct cy_page_function){ "all" }) &&
	       cy_stack_tree_add_root(&tables->tree) &&
	       cy_u64_vec_extend(&builder->recent_cells, RECENT_CELLS);
}

static bool enter_command(struct builder *builder, const struct cy_label *label, uint32_t *node)
{
	if (!label->text.length)
		return true;
	struct cy_page_function_vec *functions = &builder->tables->functions;
	uint32_t *function = cy_number_map_at(&builder->function_of_command, (uintptr_t)label);
	if (function && !*function) {
		*function = (uint32_t)functions->count;
		if (!cy_page_function_vec_push(functions,
					       (struct cy_page_function){ label->text.start }))
			return false;
	}
	return function && cy_stack_tree_descend(&builder->tables->tree, *function, node);
}

static bool enter_stack(struct builder *builder, const struct cy_tally *cell, uint32_t *node)
{
	struct cy_stack_tree *tree = &builder->tables->tree;
	const uint32_t *function_of = builder->function_of_frame.items;
	struct cy_words stack = cy_cell_stack(builder->profile, cell);
	builder->tables->has_stacks |= stack.count > 0;
	for (size_t i = stack.count; i--;)
		if (!cy_stack_tree_descend(tree, function_of[stack.items[i]], node))
			return false;
	return !cy_stack_lacks_leaf(builder->profile, cell) ||
	       cy_stack_tree_descend(tree, function_of[cell->words[CY_CELL_LEAF]], node);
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

// A profile's cells come roughly in order of time, so those that are one here are near each other.
// A table of all of them would find few more, and would take most of the memory.
static bool add_to_cells(struct builder *builder, struct cy_page_cell cell)
{
	struct cy_page_cell_vec *cells = &builder->tables->cells;
	uint64_t hash = cy_hash_mix(cy_hash_integer((uint64_t)cell.event << 32 | cell.node),
				    (uint64_t)cell.thread << 32 | cell.bucket);
	uint64_t *recent = &builder->recent_cells.items[hash % RECENT_CELLS];
	if (*recent && *recent >> 32 == hash >> 32) {
		struct cy_page_cell *same = &cells->items[(uint32_t)*recent];
		if (memcmp(same, &cell, offsetof(struct cy_page_cell, samples)) == 0) {
			same->samples += cell.samples;
			same->weight += cell.weight;
			return true;
		}
	}
	*recent = hash >> 32 << 32 | (uint32_t)cells->count;
	return cy_page_cell_vec_push(cells, cell);
}

static bool add_cell(struct builder *builder, const struct cy_tally *cell)
{
	const struct cy_page_tables *tables = builder->tables;
	uint64_t time = time_of(builder->profile, cell) ?: tables->start;
	struct cy_page_cell its = {
		.event = cell->words[CY_CELL_EVENT],
		.bucket = (uint32_t)((time - tables->start) / tables->bucket_length),
		.samples = cell->samples,
		.weight = cell->weight,
	};
	return find_thread(builder, cell, &its.thread) &&
	       enter_command(builder, cy_cell_label(builder->profile, cell, KEY_COMMAND),
			     &its.node) &&
	       enter_stack(builder, cell, &its.node) && add_to_cells(builder, its);
}

struct cy_error *cy_page_tables_init(struct cy_page_tables *tables,
				     const struct cy_profile *profile)
{
	*tables = (struct cy_page_tables){ .profiles = { profile } };
	CY_SCOPED(builder) builder = { tables };
	plan_buckets(tables, profile);
	CY_TRY_ALLOC(start_building(&builder));
	CY_TRY(enter_profile(&builder, profile, NULL));
	CY_FOR_EACH(cell, &profile->cells.all)
		CY_TRY_ALLOC(add_cell(&builder, *cell));
	return NULL;
}

static struct cy_error *add_side(struct builder *builder, enum cy_side side, uint32_t first_event)
{
	CY_FOR_EACH(cell, &builder->profile->cells.all) {
		struct cy_page_cell its = {
			.event = first_event + (*cell)->words[CY_CELL_EVENT],
			.samples = (*cell)->samples,
			.weight = (*cell)->weight,
		};
		CY_TRY_ALLOC(enter_stack(builder, *cell, &its.node) && add_to_cells(builder, its) &&
			     cy_u32_vec_push(&builder->tables->node_of_cell[side], its.node));
	}
	return NULL;
}

struct cy_error *cy_page_tables_init_difference(struct cy_page_tables *tables,
						const struct cy_difference *difference)
{
	*tables = (struct cy_page_tables){ .duration = 1, .bucket_length = 1 };
	CY_SCOPED(builder) builder = { tables };
	CY_TRY_ALLOC(start_building(&builder));
	uint32_t first_event = 0;
	for (size_t side = 0; side < CY_SIDES; side++) {
		tables->profiles[side] = difference->profiles[side];
		CY_TRY(enter_profile(&builder, tables->profiles[side], difference->names[side]));
		CY_TRY(add_side(&builder, side, first_event));
		first_event += (uint32_t)builder.profile->events.count;
	}
	return NULL;
}

void cy_page_tables_deinit(struct cy_page_tables *tables)
{
	cy_page_function_vec_deinit(&tables->functions);
	cy_page_thread_vec_deinit(&tables->threads);
	cy_stack_tree_deinit(&tables->tree);
	cy_page_cell_vec_deinit(&tables->cells);
	for (size_t side = 0; side < CY_SIDES; side++)
		cy_u32_vec_deinit(&tables->node_of_cell[side]);
}
