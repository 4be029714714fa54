// Keeps a replay that never ends from growing. Tasks and objects lie in arenas and point to each
// other, which makes a recording quick to read; so what still lives is copied, and the rest goes.
#include "replay/jit.h"
#include "replay/state.h"
#include "replay/unwinding.h"
#include "symbols/object_heirs.h"

// So many objects that nothing maps are kept, since the same programs tend to run again.
enum {
	SPARE_OBJECTS = 512,
	SPARE_LOADED_OBJECTS = 64,
};

static struct cy_error *sweep_readings(struct cy_replay *replay)
{
	CY_SCOPED(cy_counter_map) old = replay->last_readings;
	replay->last_readings = (struct cy_counter_map){ 0 };
	CY_MAP_FOR_EACH(slot, &old)
		if (!slot->key.tid || cy_replay_thread(replay, (int32_t)slot->key.tid))
			CY_TRY_ALLOC(
				cy_counter_map_set(&replay->last_readings, slot->key, slot->value));
	return NULL;
}

static struct cy_error *sweep_tasks(struct cy_replay *replay, bool (*is_running)(int32_t tid))
{
	CY_SCOPED(cy_tasks) old = replay->tasks;
	replay->tasks = (struct cy_tasks){ .generations = old.generations };
	CY_TRY(cy_tasks_inherit(&replay->tasks, &old, is_running));
	cy_replay_rehome_jit(replay);
	return sweep_readings(replay);
}

typedef bool map_visitor(void *context, struct cy_object **object);

static bool visit_space(struct cy_space *space, map_visitor *visit, void *context)
{
	bool ok = true;
	CY_FOR_EACH(map, &space->maps)
		ok &= visit(context, &map->object);
	CY_FOR_EACH(map, &space->overlay)
		ok &= visit(context, &map->object);
	return ok;
}

static bool visit_mapped(struct cy_replay *replay, map_visitor *visit, void *context)
{
	bool ok = !replay->kernel_image.object || visit(context, &replay->kernel_image.object);
	ok &= visit_space(&replay->kernel, visit, context);
	CY_FOR_EACH(space, &replay->tasks.spaces)
		ok &= visit_space(*space, visit, context);
	return ok && cy_replay_visit_jitdumps(replay, visit, context);
}

struct mapped {
	bool *seen; // by id
	struct cy_object_counts counts;
};

static bool count_mapped(void *context, struct cy_object **object)
{
	struct mapped *mapped = context;
	bool *seen = &mapped->seen[(*object)->id];
	mapped->counts.all += !*seen;
	mapped->counts.loaded += !*seen && (*object)->symbols;
	return *seen = true;
}

static bool pass_on(void *heirs, struct cy_object **object)
{
	struct cy_object *heir = cy_objects_inherit(heirs, *object);
	*object = heir ?: *object;
	return heir;
}

static void forget_places(struct cy_replay *replay)
{
	memset(replay->known_places, 0, sizeof(*replay->known_places) << CY_KNOWN_PAIR_BITS);
	cy_unwinding_destroy(CY_STEAL(replay->unwinding));
}

static struct cy_error *sweep_objects(struct cy_replay *replay, bool *swept)
{
	struct cy_object_counts known = cy_objects_count(replay->objects);
	CY_AUTO_FREE bool *seen = calloc(known.all + 1, sizeof(*seen));
	struct mapped mapped = { seen };
	CY_TRY_ALLOC(seen && visit_mapped(replay, count_mapped, &mapped));
	if (known.all - mapped.counts.all <= SPARE_OBJECTS &&
	    known.loaded - mapped.counts.loaded <= SPARE_LOADED_OBJECTS)
		return NULL;
	CY_AUTO(cy_objects) *other = NULL;
	CY_TRY(cy_objects_create_heirs(replay->objects, &other));
	CY_TRY_ALLOC(visit_mapped(replay, pass_on, other));
	forget_places(replay);
	struct cy_objects *heirs = other;
	other = replay->objects;
	replay->objects = heirs;
	*swept = true;
	return NULL;
}

struct cy_error *cy_replay_sweep(struct cy_replay *replay, bool (*is_running)(int32_t tid),
				 bool *objects_are_new)
{
	*objects_are_new = false;
	return sweep_tasks(replay, is_running) ?: sweep_objects(replay, objects_are_new);
}
