#include "profile/difference_names.h"

// What optimisers put after the name of a function's copy or piece.
static const char *const clone_marks[] = {
	" [clone ", ".isra",	   ".constprop", ".part.",	 ".cold",    ".lto_priv",
	".llvm.",   ".localalias", ".__uniq.",	 ".specialized", ".argelim", ".__part.",
};

// Nothing but more marks and numbers follows a mark, unlike in Java's "net.cold.Store".
static bool starts_clone_marks(const char *at)
{
	for (size_t i = 0; i < CY_COUNT(clone_marks); i++) {
		if (!cy_starts_with(at, clone_marks[i]))
			continue;
		const char *rest = at + strlen(clone_marks[i]);
		if (*at == ' ')
			return true;
		while (*rest && strchr(".0123456789", *rest) && !starts_clone_marks(rest))
			rest++;
		return !*rest || *rest == '.';
	}
	return false;
}

static bool starts_rust_hash(const char *at)
{
	enum {
		DIGITS = 16
	};
	return cy_starts_with(at, "::h") && strspn(at + 3, "0123456789abcdef") == DIGITS &&
	       (!at[3 + DIGITS] || strchr(". ", at[3 + DIGITS]));
}

static struct cy_text lasting_name(const char *function)
{
	const char *end = function + !!*function;
	while (*(end += strcspn(end, ". :")) && !starts_clone_marks(end) && !starts_rust_hash(end))
		end++;
	return (struct cy_text){ function, (size_t)(end - function) };
}

static struct cy_error *name_frames(struct cy_difference *difference, enum cy_side side)
{
	const struct cy_frame_vec *frames = &difference->profiles[side]->frames.all;
	struct cy_strings *strings = &difference->strings;
	struct cy_common_name *name =
		CY_ARENA_NEW(&strings->arena, struct cy_common_name, frames->count);
	CY_TRY_ALLOC(difference->names[side] = name);
	CY_FOR_EACH(frame, frames) {
		if (frame->object)
			CY_TRY_ALLOC(name->object =
					     cy_strings_intern(strings, cy_text_of(frame->object)));
		if (frame->function)
			CY_TRY_ALLOC(name->function = cy_strings_intern(
					     strings, lasting_name(frame->function)));
		name++;
	}
	return NULL;
}

// ---- Objects that changed their names ----

static uint64_t hash_name(struct cy_common_name name)
{
	return cy_hash_mix(cy_hash_pointer(name.object), (uintptr_t)name.function);
}

static bool equal_name(struct cy_common_name a, struct cy_common_name b)
{
	return a.object == b.object && a.function == b.function;
}

CY_DEFINE_MAP(name_map, struct cy_common_name, uint64_t, hash_name, equal_name);

struct object {
	const char *name;
	uint64_t samples;
};

CY_DEFINE_VEC(object_vec, struct object);

// The samples of one side. Those of a whole object are under the function `whole`.
struct census {
	struct name_map samples;
	struct object_vec objects; // the heaviest first
};

static const char whole[] = "";

static void census_deinit(struct census *census)
{
	name_map_deinit(&census->samples);
	object_vec_deinit(&census->objects);
}

static int compare_objects(const void *a, const void *b)
{
	const struct object *left = a, *right = b;
	return CY_COMPARE(right->samples, left->samples) ?: strcmp(left->name, right->name);
}

static uint64_t samples_of(const struct census *census, const char *object, const char *function)
{
	const uint64_t *samples =
		name_map_find(&census->samples, (struct cy_common_name){ object, function });
	return samples ? *samples : 0;
}

static bool add_samples(struct census *census, struct cy_common_name name, uint64_t more)
{
	uint64_t *samples = name_map_at(&census->samples, name);
	if (samples)
		*samples += more;
	return samples;
}

// Callers count too: a thin program may be nothing else.
static struct cy_error *take_census(const struct cy_difference *difference, enum cy_side side,
				    struct census *census)
{
	const struct cy_profile *profile = difference->profiles[side];
	CY_AUTO_FREE uint64_t *samples = calloc(profile->frames.all.count, sizeof(*samples));
	CY_TRY_ALLOC(samples);
	CY_FOR_EACH(cell, &profile->cells.all)
		samples[(*cell)->words[CY_CELL_LEAF]] += (*cell)->samples;
	for (size_t frame = 0; frame < profile->frames.all.count; frame++) {
		struct cy_common_name name = difference->names[side][frame];
		uint64_t count = CY_MAX(samples[frame], (uint64_t)!!name.function);
		if (name.object && count)
			CY_TRY_ALLOC(add_samples(census, name, count) &&
				     add_samples(census,
						 (struct cy_common_name){ name.object, whole },
						 count));
	}
	CY_MAP_FOR_EACH(slot, &census->samples)
		if (slot->key.function == whole)
			CY_TRY_ALLOC(
				object_vec_push(&census->objects,
						(struct object){ slot->key.object, slot->value }));
	object_vec_sort(&census->objects, compare_objects);
	return NULL;
}

// The part of an old object's samples whose functions a new one has too. Code without symbols could
// be anything, and counts only between the heaviest objects: a stripped program and its rebuild.
static double likeness(const struct census *old, const struct object *before,
		       const struct census *new, const struct object *after)
{
	bool are_heaviest = before == old->objects.items && after == new->objects.items;
	uint64_t shared = 0;
	CY_MAP_FOR_EACH(slot, &old->samples) {
		const char *function = slot->key.function;
		if (slot->key.object == before->name && function != whole &&
		    (function || are_heaviest) && samples_of(new, after->name, function))
			shared += slot->value;
	}
	return (double)shared / (double)before->samples;
}

static bool is_taken(const struct cy_difference *difference, const char *name)
{
	CY_FOR_EACH(renaming, &difference->renamings)
		if (renaming->names[CY_NEW] == name)
			return true;
	return false;
}

enum {
	MOST_CANDIDATES = 32 // on each side, since every pair is tried
};

static const char *find_successor(const struct cy_difference *difference, const struct census *old,
				  const struct object *before, const struct census *new)
{
	const char *successor = NULL;
	double best = 0.25;
	size_t tried = 0;
	CY_FOR_EACH(after, &new->objects) {
		if (samples_of(old, after->name, whole) || is_taken(difference, after->name) ||
		    ++tried > MOST_CANDIDATES)
			continue;
		double score = likeness(old, before, new, after);
		if (score > best) {
			best = score;
			successor = after->name;
		}
	}
	return successor;
}

static struct cy_error *find_renamings(struct cy_difference *difference)
{
	CY_SCOPED(census) old = { 0 };
	CY_SCOPED(census) new = { 0 };
	CY_TRY(take_census(difference, CY_OLD, &old));
	CY_TRY(take_census(difference, CY_NEW, &new));
	size_t tried = 0;
	CY_FOR_EACH(before, &old.objects) {
		if (samples_of(&new, before->name, whole) || ++tried > MOST_CANDIDATES)
			continue;
		const char *successor = find_successor(difference, &old, before, &new);
		if (successor)
			CY_TRY_ALLOC(cy_renaming_vec_push(
				&difference->renamings,
				(struct cy_renaming){ { before->name, successor } }));
	}
	return NULL;
}

struct cy_error *cy_difference_match_names(struct cy_difference *difference)
{
	CY_TRY(name_frames(difference, CY_OLD));
	CY_TRY(name_frames(difference, CY_NEW));
	CY_TRY(find_renamings(difference));
	struct cy_common_name *names = difference->names[CY_OLD];
	CY_FOR_EACH(renaming, &difference->renamings)
		for (size_t i = 0; i < difference->profiles[CY_OLD]->frames.all.count; i++)
			if (names[i].object == renaming->names[CY_OLD])
				names[i].object = renaming->names[CY_NEW];
	return NULL;
}
