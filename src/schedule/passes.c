#include "schedule/passes.h"

#include "base/map.h"
#include "schedule/assign.h"

#define UNPLACED SIZE_MAX

struct piece {
	struct cy_group *group;
	size_t hardness;
	uint64_t shape; // equal for groups that can stand in for each other
	size_t pass;
	struct piece *below; // the one that joined its pass before it
};

// From the shapes of the groups that were left, to a number of passes that did not hold them.
CY_DEFINE_MAP(dead_ends, uint64_t, size_t, cy_hash_integer, cy_equal_integer);

struct search {
	const struct cy_stage *stage;
	struct piece *pieces; // hardest first, equal shapes together
	size_t count;
	const struct cy_demand **scratch; // room for all demands
	bool order_matters;
	size_t goal; // in passes
	int64_t allowance;
	struct dead_ends dead_ends;
};

static void search_deinit(struct search *search)
{
	dead_ends_deinit(&search->dead_ends);
}

// What a pass holds: the pinned demands, then the others in the list's order.
struct load {
	const struct cy_demand *items[CY_MAX_COUNTERS];
	struct cy_demands all, flexible;
};

static bool gather(struct search *search, const struct piece *top, struct load *load)
{
	size_t count = 0;
	CY_FOR_EACH(demand, &search->stage->pinned)
		load->items[count++] = *demand;
	size_t pinned = count;
	for (; top; top = top->below)
		CY_FOR_EACH(demand, &top->group->demands) {
			if (count == CY_MAX_COUNTERS)
				return false;
			size_t at = count++;
			for (; at > pinned && load->items[at - 1]->event > (*demand)->event; at--)
				load->items[at] = load->items[at - 1];
			load->items[at] = *demand;
		}
	load->all = (struct cy_demands){ load->items, count };
	load->flexible = (struct cy_demands){ load->items + pinned, count - pinned };
	search->allowance -= 4 * (int64_t)count;
	return true;
}

// Whether the kernel would count this piece and those below it at once.
static bool runs(struct search *search, const struct piece *top)
{
	struct load load;
	return gather(search, top, &load) && cy_assign(load.all, NULL);
}

// Whether it might once more have joined: an event that arrives early can steer a later one to the
// right offcore register.
static bool may_join(struct search *search, struct piece *piece, struct piece *top)
{
	piece->below = top;
	if (!search->order_matters)
		return runs(search, piece);
	struct load load;
	return gather(search, piece, &load) && cy_assign_counters(load.all, NULL) &&
	       cy_passes_for_registers(search->stage, load.flexible) <= 1;
}

static struct cy_demands unplaced_demands(const struct search *search)
{
	struct cy_demands left = { search->scratch, 0 };
	for (size_t i = 0; i < search->count; i++)
		if (search->pieces[i].pass == UNPLACED)
			CY_FOR_EACH(demand, &search->pieces[i].group->demands)
				left.items[left.count++] = *demand;
	return left;
}

// If a pass has room for another group, some best plan has that group in it.
static bool is_worth_closing(struct search *search, struct piece *top)
{
	if (search->order_matters)
		return runs(search, top);
	const struct piece *tried = NULL;
	for (struct piece *piece = search->pieces; piece < top; piece++) {
		if (piece->pass != UNPLACED || (tried && tried->shape == piece->shape))
			continue;
		if (may_join(search, piece, top))
			return false;
		tried = piece;
	}
	return true;
}

static bool open_pass(struct search *search, size_t pass);

// Tries each way to add easier groups to the pass that `top` joined last, and to go on from there.
// NOLINTNEXTLINE(misc-no-recursion): one level for each group
static bool fill_pass(struct search *search, struct piece *top)
{
	const struct piece *tried = NULL;
	bool has_room = false;
	search->allowance -= search->pieces + search->count - top;
	for (struct piece *piece = top + 1; piece < search->pieces + search->count; piece++) {
		if (piece->pass != UNPLACED || (tried && tried->shape == piece->shape))
			continue;
		if (search->allowance < 0)
			return false;
		tried = piece;
		if (!may_join(search, piece, top))
			continue;
		has_room = !search->order_matters;
		piece->pass = top->pass;
		if (fill_pass(search, piece))
			return true;
		piece->pass = UNPLACED;
	}
	return !has_room && is_worth_closing(search, top) && open_pass(search, top->pass + 1);
}

static uint64_t unplaced_shapes(const struct search *search)
{
	uint64_t shapes = 0;
	for (size_t i = 0; i < search->count; i++)
		if (search->pieces[i].pass == UNPLACED)
			shapes = cy_hash_mix(shapes, search->pieces[i].shape);
	return shapes;
}

// The hardest group that is left has to go somewhere, so it may as well start the next pass.
// NOLINTNEXTLINE(misc-no-recursion)
static bool open_pass(struct search *search, size_t pass)
{
	struct cy_demands left = unplaced_demands(search);
	if (!left.count)
		return true;
	size_t passes_left = search->goal - pass;
	uint64_t shapes = unplaced_shapes(search);
	const size_t *too_few = dead_ends_find(&search->dead_ends, shapes);
	search->allowance -= (int64_t)search->count;
	if (too_few && *too_few >= passes_left)
		return false;
	search->allowance -= (int64_t)(left.count * (search->stage->set_count + left.count / 8));
	if (search->allowance < 0 || cy_least_passes(search->stage, left) > passes_left)
		return false;

	struct piece *first = search->pieces;
	while (first->pass != UNPLACED)
		first++;
	first->pass = pass;
	first->below = NULL;
	if (fill_pass(search, first))
		return true;
	first->pass = UNPLACED;
	if (!dead_ends_set(&search->dead_ends, shapes, passes_left))
		search->allowance = -1;
	return false;
}

static void fit_first(struct search *search)
{
	struct piece *end = search->pieces + search->count;
	size_t pass = 0;
	for (struct piece *first = search->pieces; first < end; first++) {
		if (first->pass != UNPLACED)
			continue;
		first->pass = pass++;
		first->below = NULL;
		const struct piece *refused = NULL;
		for (struct piece *top = first, *piece = first + 1; piece < end; piece++) {
			if (piece->pass != UNPLACED || (refused && refused->shape == piece->shape))
				continue;
			piece->below = top;
			if (runs(search, piece)) {
				piece->pass = first->pass;
				top = piece;
			} else {
				refused = piece;
			}
		}
	}
}

// Hands the plan to the groups, clears the pieces for another, and returns the number of passes.
static size_t keep_plan(struct search *search)
{
	size_t passes = 0;
	for (struct piece *piece = search->pieces; piece < search->pieces + search->count;
	     piece++) {
		piece->group->pass = piece->pass;
		passes = CY_MAX(passes, piece->pass + 1);
		piece->pass = UNPLACED;
	}
	return passes;
}

// How many of the demands want this one's value, and whether one does so by another register.
struct sharing {
	size_t count;
	bool crossed;
};

static struct sharing find_sharing(struct cy_demands demands, const struct cy_demand *demand)
{
	struct sharing sharing = { 0 };
	CY_FOR_EACH(other, &demands)
		if ((*other)->value == demand->value &&
		    cy_register_kind((*other)->named) == cy_register_kind(demand->named)) {
			sharing.count++;
			sharing.crossed |= (*other)->named != demand->named;
		}
	return sharing;
}

static bool is_offcore(const struct cy_demand *demand)
{
	return cy_register_kind(demand->named) == CY_REGISTER_OFFCORE_0;
}

// Any two values fit two offcore registers in any order, unless one value can come to fill both or
// is barred from one.
static bool does_order_matter(const struct cy_bank *bank, struct cy_demands all)
{
	if (cy_bank_registers(bank, CY_REGISTER_OFFCORE_0) < 2)
		return false;
	CY_FOR_EACH(demand, &all)
		if (is_offcore(*demand) &&
		    (!(*demand)->spare || find_sharing(all, *demand).crossed))
			return true;
	return false;
}

static void measure_piece(const struct search *search, struct cy_demands all, struct piece *piece)
{
	enum {
		WHOLE_PASS = 840 // divides by any count up to 8
	};
	CY_FOR_EACH(each, &piece->group->demands) {
		const struct cy_demand *demand = *each;
		enum cy_register kind = cy_register_kind(demand->named);
		unsigned rivals = cy_counters_count(demand->allowed);
		if (demand->leaks)
			rivals = CY_MIN(rivals, (unsigned)CY_ERRATUM_LIMIT);
		if (kind)
			rivals = CY_MIN(rivals, cy_bank_registers(search->stage->bank, kind));
		piece->hardness += WHOLE_PASS / CY_MAX(rivals, 1U);

		uint64_t shape = cy_hash_mix(cy_hash_integer(demand->allowed),
					     kind << 2 | demand->leaks << 1 | demand->paired);
		// Values that nobody shares are all alike.
		if (search->order_matters && is_offcore(demand))
			shape = cy_hash_mix(shape, demand->event);
		else if (kind && find_sharing(all, demand).count > 1)
			shape = cy_hash_mix(shape, demand->value);
		piece->shape += shape;
	}
}

static int compare_pieces(const void *a, const void *b)
{
	const struct piece *left = a, *right = b;
	if (left->hardness != right->hardness)
		return CY_COMPARE(right->hardness, left->hardness);
	if (left->shape != right->shape)
		return CY_COMPARE(left->shape, right->shape);
	return CY_COMPARE(left->group, right->group);
}

static struct cy_error *search_init(struct search *search, struct cy_arena *arena,
				    struct cy_stage *stage, struct cy_group_vec *groups)
{
	size_t total = stage->pinned.count;
	CY_FOR_EACH(group, groups)
		total += group->demands.count;
	*search = (struct search){ .stage = stage, .count = groups->count };
	CY_TRY_ALLOC(search->pieces = CY_ARENA_NEW(arena, struct piece, groups->count));
	CY_TRY_ALLOC(search->scratch = CY_ARENA_NEW(arena, const struct cy_demand *, total));
	for (size_t i = 0; i < groups->count; i++)
		search->pieces[i] = (struct piece){ .group = &groups->items[i], .pass = UNPLACED };

	struct cy_demands all = unplaced_demands(search);
	cy_stage_survey(stage, all);
	CY_FOR_EACH(demand, &stage->pinned)
		all.items[all.count++] = *demand;
	search->order_matters = does_order_matter(stage->bank, all);
	for (size_t i = 0; i < search->count; i++)
		measure_piece(search, all, &search->pieces[i]);
	qsort(search->pieces, search->count, sizeof(*search->pieces), compare_pieces);
	return NULL;
}

static struct cy_error *renumber(struct cy_arena *arena, struct cy_group_vec *groups, size_t passes)
{
	size_t *numbers = CY_ARENA_NEW(arena, size_t, passes), seen = 0; // from 1
	CY_TRY_ALLOC(numbers);
	CY_FOR_EACH(group, groups) {
		if (!numbers[group->pass])
			numbers[group->pass] = ++seen;
		group->pass = numbers[group->pass] - 1;
	}
	return NULL;
}

struct cy_error *cy_pack(struct cy_stage *stage, struct cy_group_vec *groups, int64_t allowance,
			 struct cy_packing *ret)
{
	*ret = (struct cy_packing){ 0 };
	if (!groups->count)
		return NULL;
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(search) search = { 0 };
	CY_TRY(search_init(&search, &arena, stage, groups));
	ret->least = cy_least_passes(stage, unplaced_demands(&search));
	fit_first(&search);
	ret->passes = keep_plan(&search);

	search.allowance = allowance;
	while (ret->least < ret->passes && search.allowance >= 0) {
		search.goal = ret->passes - 1;
		if (open_pass(&search, 0))
			ret->passes = keep_plan(&search);
		else if (search.allowance >= 0)
			ret->least = ret->passes;
	}
	return renumber(&arena, groups, ret->passes);
}
