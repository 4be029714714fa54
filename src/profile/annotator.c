#include "profile/annotator.h"

CY_DEFINE_MAP(cost_map, uint64_t, struct cy_cost, cy_hash_integer, cy_equal_integer);
CY_DEFINE_VEC(cost_vec, struct cy_cost);

struct pending_sample {
	uint64_t offset, weight;
};

CY_DEFINE_VEC(pending_vec, struct pending_sample);

enum {
	MOST_PENDING = 512
};

// A large program's maps do not fit in the processor's caches, so samples wait, and go into one
// function's map many at a time.
struct histogram {
	struct cy_sampled_function whole;
	struct pending_vec pending;
	struct cost_map by_offset;
};

CY_DEFINE_MAP(histogram_map, uint64_t, struct histogram, cy_hash_integer, cy_equal_integer);

enum wish {
	NOT_ASKED,
	WANTED,
	UNWANTED
};

CY_DEFINE_VEC(wish_vec, uint8_t);

struct cy_annotator {
	struct cy_visitor visitor;
	struct cy_replay *replay;
	const struct cy_filter *filter;
	struct histogram_map histograms;
	struct cost_vec events;
	struct cy_nameless_object_vec nameless;
	struct cy_function_choice *choice; // null for all
	struct wish_vec wishes;		   // by the functions' numbers
};

static uint64_t key_of(uint32_t function_id, size_t event)
{
	return (uint64_t)event << 32 | function_id;
}

static struct cy_error *settle(struct histogram *histogram)
{
	CY_FOR_EACH(sample, &histogram->pending) {
		struct cy_cost *cost = cost_map_at(&histogram->by_offset, sample->offset);
		CY_TRY_ALLOC(cost);
		cy_cost_add(cost, (struct cy_cost){ 1, sample->weight });
	}
	histogram->pending.count = 0;
	return NULL;
}

static struct cy_error *count_nameless(struct cy_annotator *annotator, struct cy_object *object)
{
	struct cy_nameless_object *nameless =
		cy_nameless_object_vec_reach(&annotator->nameless, object->id);
	CY_TRY_ALLOC(nameless);
	nameless->object = object;
	nameless->samples++;
	return NULL;
}

// The choice is asked once about each function.
CY_INLINE struct cy_error *ask_choice(struct cy_annotator *annotator, const struct cy_place *leaf,
				      bool *ret)
{
	struct cy_function_choice *choice = annotator->choice;
	uint8_t *wish = wish_vec_reach(&annotator->wishes, leaf->function_number);
	CY_TRY_ALLOC(wish);
	if (*wish == NOT_ASKED)
		*wish = choice->wants(choice, leaf->function) ? WANTED : UNWANTED;
	*ret = *wish == WANTED;
	return NULL;
}

static struct cy_error *count_hit(struct cy_visitor *visitor, struct cy_replay *replay,
				  const struct cy_hit *hit)
{
	struct cy_annotator *annotator = CY_CONTAINER_OF(visitor, struct cy_annotator, visitor);
	struct cy_place leaf;
	cy_replay_find_leaf(replay, hit, &leaf);
	enum cy_verdict verdict = cy_filter_judge(annotator->filter, hit, &leaf);
	if (verdict == CY_DROP)
		return NULL;
	struct cy_cost cost = { 1, hit->sample.period };
	struct cy_cost *total = cost_vec_reach(&annotator->events, hit->event->index);
	CY_TRY_ALLOC(total);
	cy_cost_add(total, cost);
	if (verdict != CY_KEEP || !leaf.map)
		return NULL;
	if (!leaf.function)
		return count_nameless(annotator, leaf.map->object);
	bool wanted = true;
	if (annotator->choice)
		CY_TRY(ask_choice(annotator, &leaf, &wanted));
	if (!wanted)
		return NULL;

	struct histogram *histogram = histogram_map_at(
		&annotator->histograms, key_of(leaf.function_number - 1, hit->event->index));
	CY_TRY_ALLOC(histogram);
	histogram->whole.function = leaf.function;
	histogram->whole.event = hit->event->index;
	cy_cost_add(&histogram->whole.cost, cost);
	CY_TRY_ALLOC(
		pending_vec_push(&histogram->pending,
				 (struct pending_sample){ cy_place_offset(&leaf), cost.weight }));
	return histogram->pending.count < MOST_PENDING ? NULL : settle(histogram);
}

struct cy_error *cy_annotator_create(struct cy_replay *replay, const struct cy_filter *filter,
				     struct cy_annotator **ret)
{
	CY_TRY_ALLOC(*ret = malloc(sizeof(**ret)));
	**ret = (struct cy_annotator){ { .sample = count_hit }, replay, filter };
	return NULL;
}

void cy_annotator_destroy(struct cy_annotator *annotator)
{
	if (!annotator)
		return;
	CY_MAP_FOR_EACH(slot, &annotator->histograms) {
		pending_vec_deinit(&slot->value.pending);
		cost_map_deinit(&slot->value.by_offset);
	}
	histogram_map_deinit(&annotator->histograms);
	cost_vec_deinit(&annotator->events);
	cy_nameless_object_vec_deinit(&annotator->nameless);
	wish_vec_deinit(&annotator->wishes);
	free(annotator);
}

void cy_annotator_narrow(struct cy_annotator *annotator, struct cy_function_choice *choice)
{
	annotator->choice = choice;
}

struct cy_visitor *cy_annotator_visitor(struct cy_annotator *annotator)
{
	return &annotator->visitor;
}

const struct cy_nameless_object_vec *cy_annotator_nameless(const struct cy_annotator *annotator)
{
	return &annotator->nameless;
}

struct cy_cost cy_annotator_total(const struct cy_annotator *annotator, size_t event)
{
	return event < annotator->events.count ? annotator->events.items[event]
					       : (struct cy_cost){ 0 };
}

static int compare_functions(const void *first, const void *second)
{
	const struct cy_sampled_function *a = first, *b = second;
	if (a->event != b->event)
		return CY_COMPARE(a->event, b->event);
	if (a->cost.weight != b->cost.weight)
		return CY_COMPARE(b->cost.weight, a->cost.weight);
	return CY_COMPARE(a->function->id, b->function->id);
}

struct cy_error *cy_annotator_list(const struct cy_annotator *annotator,
				   struct cy_sampled_function_vec *functions)
{
	CY_MAP_FOR_EACH(slot, &annotator->histograms)
		CY_TRY_ALLOC(cy_sampled_function_vec_push(functions, slot->value.whole));
	cy_sampled_function_vec_sort(functions, compare_functions);
	return NULL;
}

static bool is_better(const struct cy_sampled_function *a, const struct cy_sampled_function *b,
		      uint64_t offset)
{
	if ((a->function->start == offset) != (b->function->start == offset))
		return a->function->start == offset;
	return compare_functions(a, b) < 0;
}

const struct cy_function *cy_annotator_find(const struct cy_annotator *annotator,
					    const char *object, const char *name, uint64_t offset)
{
	const struct cy_sampled_function *best = NULL;
	if (!object || !name)
		return NULL;
	CY_MAP_FOR_EACH(slot, &annotator->histograms) {
		const struct cy_sampled_function *sampled = &slot->value.whole;
		if (cy_text_is(sampled->function->name, name) &&
		    cy_text_is(sampled->function->object->name, object) &&
		    (!best || is_better(sampled, best, offset)))
			best = sampled;
	}
	return best ? best->function : NULL;
}

static int compare_offsets(const void *first, const void *second)
{
	const struct cy_address_cost *a = first, *b = second;
	return CY_COMPARE(a->offset, b->offset);
}

static struct cy_error *list_addresses(struct histogram *histogram,
				       struct cy_address_cost_vec *addresses)
{
	CY_TRY(settle(histogram));
	CY_MAP_FOR_EACH(slot, &histogram->by_offset)
		CY_TRY_ALLOC(cy_address_cost_vec_push(
			addresses, (struct cy_address_cost){ slot->key, slot->value }));
	cy_address_cost_vec_sort(addresses, compare_offsets);
	return NULL;
}

struct cy_error *cy_annotator_annotate(struct cy_annotator *annotator,
				       const struct cy_function *function, size_t event,
				       const struct cy_annotation_options *options,
				       struct cy_annotation **ret)
{
	struct histogram *histogram =
		histogram_map_find(&annotator->histograms, key_of(function->id, event));
	CY_SCOPED(cy_address_cost_vec) addresses = { 0 };
	if (histogram)
		CY_TRY(list_addresses(histogram, &addresses));
	const struct cy_event_vec *events = &cy_replay_header(annotator->replay)->events;
	struct cy_function_costs costs = { function,
					   event < events->count ? events->items[event]->name : "",
					   cy_annotator_total(annotator, event), addresses };
	return cy_annotation_create(cy_replay_objects(annotator->replay), &costs, options, ret);
}
