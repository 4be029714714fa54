// The graph grows a depth at a time, and a stack is followed only while its frame is wide enough.
// So the work is bounded by what can be seen, however many stacks there are.
#include "render/svg_flames.h"

#include "render/frame_looks.h"

// A cell on its way up from the root.
struct climber {
	const struct cy_tally *cell;
	uint32_t flame;
};

CY_DEFINE_VEC(climber_vec, struct climber);

struct growth {
	const struct cy_profile *profile;
	size_t command_at; // among a cell's words; 0 if the profile has no commands
	bool by_samples;
	struct cy_u32_vec namesakes; // for each frame, the first that is drawn as the same
	struct climber_vec climbers;
	struct cy_flame_vec *flames;
	struct cy_flame_vec candidates; // for the next depth; `start` is the order of first sight
	struct cy_number_map candidate_numbers; // plus 1
	struct cy_u32_vec chosen;		// for each candidate, its flame or 0
};

static void growth_deinit(struct growth *growth)
{
	cy_u32_vec_deinit(&growth->namesakes);
	climber_vec_deinit(&growth->climbers);
	cy_flame_vec_deinit(&growth->candidates);
	cy_number_map_deinit(&growth->candidate_numbers);
	cy_u32_vec_deinit(&growth->chosen);
}

struct cy_text cy_flame_name(const struct cy_flame *flame)
{
	const struct cy_frame *frame = flame->frame;
	if (!frame)
		return flame->command;
	if (frame->function)
		return (struct cy_text){ frame->function, frame->function_length };
	return cy_text_of(frame->object ?: "[unknown]");
}

static size_t find_commands(const struct cy_profile *profile)
{
	int key = cy_profile_key_index(&profile->options, "comm");
	return key < 0 ? 0 : profile->label_at[key];
}

static struct cy_error *find_namesakes(struct growth *growth)
{
	CY_SCOPED(cy_frame_map) firsts = { 0 };
	CY_FOR_EACH(frame, &growth->profile->frames.all) {
		struct cy_frame look = { .object = frame->object,
					 .function = frame->function,
					 .mode = frame->mode,
					 .inlined = frame->inlined };
		uint32_t *first = cy_frame_map_at(&firsts, look);
		CY_TRY_ALLOC(first);
		*first = *first ?: (uint32_t)growth->namesakes.count + 1;
		CY_TRY_ALLOC(cy_u32_vec_push(&growth->namesakes, *first - 1));
	}
	return NULL;
}

static uint64_t weight_of(const struct growth *growth, const struct cy_tally *cell)
{
	return growth->by_samples ? cell->samples : cell->weight;
}

static struct cy_error *plant(struct growth *growth, uint32_t event)
{
	struct cy_flame root = { .command = cy_text_of("all") };
	CY_FOR_EACH(cell, &growth->profile->cells.all) {
		if ((*cell)->words[CY_CELL_EVENT] != event)
			continue;
		root.samples += (*cell)->samples;
		root.weight += (*cell)->weight;
		CY_TRY_ALLOC(climber_vec_push(&growth->climbers, (struct climber){ *cell }));
	}
	growth->by_samples = !root.weight;
	root.weight = root.weight ?: root.samples;
	CY_TRY_ALLOC(cy_flame_vec_push(growth->flames, root));
	return NULL;
}

// The number of the cell's command or frame at a depth, or false above the top of its stack.
static bool step_at(const struct growth *growth, const struct cy_tally *cell, uint32_t depth,
		    uint32_t *ret)
{
	if (growth->command_at && depth-- == 1) {
		*ret = cell->words[growth->command_at];
		return true;
	}
	struct cy_words stack = cy_cell_stack(growth->profile, cell);
	if (depth <= stack.count) {
		*ret = growth->namesakes.items[stack.items[stack.count - depth]];
		return true;
	}
	*ret = growth->namesakes.items[cell->words[CY_CELL_LEAF]];
	return depth == stack.count + 1 && cy_stack_lacks_leaf(growth->profile, cell);
}

static struct cy_flame *candidate_at(struct growth *growth, uint32_t parent, uint32_t depth,
				     uint32_t step)
{
	struct cy_flame_vec *candidates = &growth->candidates;
	uint32_t *number =
		cy_number_map_at(&growth->candidate_numbers, (uint64_t)parent << 32 | step);
	if (!number || *number)
		return number ? &candidates->items[*number - 1] : NULL;
	struct cy_flame flame = { .start = candidates->count, .depth = depth, .parent = parent };
	if (growth->command_at && depth == 1)
		flame.command = cy_text_trim(growth->profile->labels.items[step].text);
	else
		flame.frame = &growth->profile->frames.all.items[step];
	*number = (uint32_t)candidates->count + 1;
	return cy_flame_vec_push(candidates, flame) ? &candidates->items[*number - 1] : NULL;
}

// Leaves the climbers that go this high, each with the number of its candidate.
static struct cy_error *climb(struct growth *growth, uint32_t depth)
{
	cy_number_map_deinit(&growth->candidate_numbers);
	growth->candidates.count = 0;
	size_t kept = 0;
	CY_FOR_EACH(climber, &growth->climbers) {
		uint32_t step;
		if (!step_at(growth, climber->cell, depth, &step))
			continue;
		struct cy_flame *flame = candidate_at(growth, climber->flame, depth, step);
		CY_TRY_ALLOC(flame);
		flame->samples += climber->cell->samples;
		flame->weight += weight_of(growth, climber->cell);
		growth->climbers.items[kept++] =
			(struct climber){ climber->cell, (uint32_t)flame->start };
	}
	growth->climbers.count = kept;
	return NULL;
}

static int by_parent_and_name(const void *left, const void *right)
{
	const struct cy_flame *a = left, *b = right;
	struct cy_text x = cy_flame_name(a), y = cy_flame_name(b);
	return CY_COMPARE(a->parent, b->parent) ?: memcmp(x.start, y.start, CY_MIN(x.length, y.length))
	       ?: CY_COMPARE(x.length, y.length) ?: CY_COMPARE(b->weight, a->weight);
}

// Makes flames of the candidates that weigh enough, and drops the climbers of the others.
static struct cy_error *settle(struct growth *growth, uint64_t least)
{
	growth->chosen.count = 0;
	CY_TRY_ALLOC(cy_u32_vec_reach(&growth->chosen, growth->candidates.count));
	cy_flame_vec_sort(&growth->candidates, by_parent_and_name);
	uint64_t start = 0;
	CY_FOR_EACH(candidate, &growth->candidates) {
		if (candidate == growth->candidates.items ||
		    candidate[-1].parent != candidate->parent)
			start = growth->flames->items[candidate->parent].start;
		struct cy_flame flame = *candidate;
		flame.start = start;
		start += flame.weight;
		if (flame.weight < least)
			continue;
		growth->chosen.items[candidate->start] = (uint32_t)growth->flames->count;
		CY_TRY_ALLOC(cy_flame_vec_push(growth->flames, flame));
	}
	size_t kept = 0;
	CY_FOR_EACH(climber, &growth->climbers) {
		climber->flame = growth->chosen.items[climber->flame];
		if (climber->flame)
			growth->climbers.items[kept++] = *climber;
	}
	growth->climbers.count = kept;
	return NULL;
}

static int wider_first(const void *left, const void *right)
{
	const struct cy_flame *a = left, *b = right;
	return CY_COMPARE(b->weight, a->weight) ?: CY_COMPARE(a->depth, b->depth)
	       ?: CY_COMPARE(a->start, b->start);
}

struct cy_error *cy_flames_of(const struct cy_profile *profile, uint32_t event,
			      const struct cy_flame_limits *limits, struct cy_flame_vec *ret)
{
	CY_SCOPED(growth) growth = { profile, find_commands(profile), .flames = ret };
	CY_TRY(find_namesakes(&growth));
	CY_TRY(plant(&growth, event));
	uint64_t least = ret->items[0].weight / limits->narrowest ?: 1;
	for (uint32_t depth = 1; growth.climbers.count && depth <= limits->deepest; depth++) {
		CY_TRY(climb(&growth, depth));
		CY_TRY(settle(&growth, least));
	}
	// In this order a caller comes before its callees, so no flame loses its footing.
	cy_flame_vec_sort(ret, wider_first);
	ret->count = CY_MIN(ret->count, limits->most_flames);
	return NULL;
}
