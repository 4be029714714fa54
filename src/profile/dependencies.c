#include "profile/dependencies.h"

CY_DEFINE_VEC(flag_vec, bool);

struct finder {
	struct cy_visitor visitor;
	struct flag_vec seen; // by an object's id
	struct cy_dependency_vec *binaries;
};

static int compare_binaries(const void *a, const void *b)
{
	const struct cy_dependency *left = a, *right = b;
	return strcmp(left->path, right->path)
		       ?: memcmp(left->id.bytes, right->id.bytes, CY_BUILD_ID_MAX);
}

static void sort_without_repeats(struct cy_dependency_vec *binaries)
{
	cy_dependency_vec_sort(binaries, compare_binaries);
	size_t kept = 0;
	CY_FOR_EACH(binary, binaries)
		if (!kept || compare_binaries(binary, &binaries->items[kept - 1]))
			binaries->items[kept++] = *binary;
	binaries->count = kept;
}

struct cy_error *cy_dependencies_listed(const struct cy_header *header,
					struct cy_dependency_vec *binaries)
{
	CY_FOR_EACH(entry, &header->build_ids)
		CY_TRY_ALLOC(cy_dependency_vec_push(
			binaries, (struct cy_dependency){ entry->id, entry->path.start }));
	sort_without_repeats(binaries);
	return NULL;
}

static struct cy_error *note_place(struct finder *finder, const struct cy_place *place)
{
	if (!place->map)
		return NULL;
	const struct cy_object *object = place->map->object;
	bool *seen = flag_vec_reach(&finder->seen, object->id);
	CY_TRY_ALLOC(seen);
	if (*seen)
		return NULL;
	*seen = true;
	CY_TRY_ALLOC(cy_dependency_vec_push(
		finder->binaries, (struct cy_dependency){ object->is.build_id, object->is.path }));
	return NULL;
}

static struct cy_error *visit_sample(struct cy_visitor *visitor, struct cy_replay *replay,
				     const struct cy_hit *hit)
{
	struct finder *finder = CY_CONTAINER_OF(visitor, struct finder, visitor);
	struct cy_place leaf = cy_replay_leaf(replay, hit);
	CY_TRY(note_place(finder, &leaf));
	struct cy_stack stack = cy_replay_stack(replay, hit);
	CY_FOR_EACH(frame, &stack)
		CY_TRY(note_place(finder, frame));
	return NULL;
}

struct cy_error *cy_dependencies_hit(struct cy_replay *replay, struct cy_dependency_vec *binaries)
{
	struct finder finder = { .visitor.sample = visit_sample, .binaries = binaries };
	struct cy_error *err = cy_replay_run(replay, &finder.visitor);
	flag_vec_deinit(&finder.seen);
	sort_without_repeats(binaries);
	return err;
}
