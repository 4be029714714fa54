#include "profile/difference.h"

#include <math.h>

#include "profile/difference_course.h"
#include "profile/difference_names.h"
#include "profile/difference_noise.h"
#include "profile/report.h"

// Gathers the cells of one event of both profiles into rows.
struct gatherer {
	struct cy_difference *difference;
	const struct cy_difference_options *options;
	struct cy_change_table *comparison;
	// A row's words say whether the filter chose it, and then point to its labels.
	struct cy_tallies rows;
	struct cy_course_vec courses;
	struct cy_course whole;
	struct cy_out text;
};

static void gatherer_deinit(struct gatherer *gatherer)
{
	cy_tallies_deinit(&gatherer->rows);
	cy_course_vec_deinit(&gatherer->courses);
	cy_out_deinit(&gatherer->text);
}

// ---- Rows ----

// A command is named after its program, as far as the kernel keeps the name.
static struct cy_text renamed_command(const struct cy_difference *difference,
				      struct cy_text command)
{
	enum {
		KEPT = 15
	};
	CY_FOR_EACH(renaming, &difference->renamings) {
		const char *old = renaming->names[CY_OLD], *new = renaming->names[CY_NEW];
		if (cy_text_equal(command, (struct cy_text){ old, strnlen(old, KEPT) }))
			return (struct cy_text){ new, strnlen(new, KEPT) };
	}
	return command;
}

static struct cy_error *write_label(struct gatherer *gatherer, enum cy_side side,
				    const struct cy_tally *cell, size_t index)
{
	struct cy_profile *profile = gatherer->difference->profiles[side];
	const struct cy_key *key = profile->options.keys[index];
	struct cy_out *out = &gatherer->text;
	if (key->value) {
		struct cy_text text = cy_cell_label(profile, cell, index)->text;
		bool may_be_renamed = side == CY_OLD && strcmp(key->name, "comm") == 0;
		cy_out_text(out,
			    may_be_renamed ? renamed_command(gatherer->difference, text) : text);
		return NULL;
	}
	uint32_t leaf = cell->words[CY_CELL_LEAF], number;
	struct cy_common_name name = gatherer->difference->names[side][leaf];
	if (strcmp(key->name, "dso") == 0) {
		cy_out_string(out, name.object ?: "[unknown]");
		return NULL;
	}
	CY_TRY(cy_profile_label(profile, index, leaf, &number));
	struct cy_text text = profile->labels.items[number].text;
	if (key->traits & CY_KEY_SYMBOLS) {
		// Addresses mean nothing in another build, so code without symbols is one row.
		cy_out_bytes(out, text.start, CY_KEY_MARK_LENGTH);
		text = cy_text_of(name.function ?: "[unknown]");
	}
	cy_out_text(out, text);
	return NULL;
}

static bool lists(const struct cy_text_map *names, const char *name)
{
	return !names->count || cy_text_map_find(names, cy_text_of(name ?: "[unknown]"));
}

static bool is_chosen(const struct gatherer *gatherer, struct cy_common_name name)
{
	const struct cy_filter *filter = gatherer->options->filter;
	if (!filter)
		return true;
	bool has_object = lists(&filter->objects, name.object);
	CY_FOR_EACH(renaming, &gatherer->difference->renamings)
		has_object |= renaming->names[CY_NEW] == name.object &&
			      lists(&filter->objects, renaming->names[CY_OLD]);
	return has_object && lists(&filter->symbols, name.function);
}

static struct cy_error *find_row(struct gatherer *gatherer, enum cy_side side,
				 const struct cy_tally *cell, bool chosen, size_t *ret)
{
	struct cy_difference *difference = gatherer->difference;
	const char *labels[CY_MAX_KEYS];
	for (size_t key = 0; key < difference->key_count; key++) {
		cy_out_clear(&gatherer->text);
		CY_TRY(write_label(gatherer, side, cell, key));
		CY_TRY_ALLOC(labels[key] = cy_strings_intern(&difference->strings,
							     cy_out_contents(&gatherer->text)));
	}
	uint32_t words[1 + CY_MAX_KEYS * sizeof(uintptr_t) / sizeof(uint32_t)] = { chosen };
	size_t size = difference->key_count * sizeof(*labels);
	memcpy(words + 1, labels, size);
	const struct cy_tally *row = cy_tallies_at(
		&gatherer->rows, (struct cy_words){ words, 1 + size / sizeof(*words) });
	CY_TRY_ALLOC(row);
	*ret = row->number;
	if (row->number < gatherer->courses.count)
		return NULL;
	struct cy_change change = { .labels = cy_arena_copy(&difference->strings.arena, labels,
							    size) };
	CY_TRY_ALLOC(change.labels && cy_course_vec_extend(&gatherer->courses, 1) &&
		     cy_change_vec_push(&gatherer->comparison->changes, change));
	return NULL;
}

static struct cy_error *gather(struct gatherer *gatherer, enum cy_side side)
{
	const struct cy_profile *profile = gatherer->difference->profiles[side];
	struct cy_change_table *comparison = gatherer->comparison;
	size_t event = (size_t)(comparison->events[side] - profile->events.items), row;
	CY_SCOPED(cy_slices) slices;
	CY_TRY(cy_slices_init(&slices, profile, event));
	uint64_t unnamed = 0;
	CY_FOR_EACH(each, &profile->cells.all) {
		const struct cy_tally *cell = *each;
		if (cell->words[CY_CELL_EVENT] != event)
			continue;
		struct cy_common_name name =
			gatherer->difference->names[side][cell->words[CY_CELL_LEAF]];
		bool chosen = is_chosen(gatherer, name);
		if (!chosen && gatherer->options->relative)
			continue;
		CY_TRY(find_row(gatherer, side, cell, chosen, &row));
		comparison->changes.items[row].samples[side] += cell->samples;
		comparison->changes.items[row].weight[side] += cell->weight;
		size_t slice = cy_slice_of(&slices, cell);
		cy_course_add(&gatherer->courses.items[row], side, slice, cell);
		cy_course_add(&gatherer->whole, side, slice, cell);
		comparison->samples[side] += cell->samples;
		unnamed += name.function ? 0 : cell->samples;
	}
	comparison->unnamed[side] = cy_percentage(unnamed, comparison->samples[side]);
	return NULL;
}

// ---- Order ----

double cy_change_ratio(const struct cy_change *change)
{
	return change->weight[CY_OLD] && change->weight[CY_NEW]
		       ? (double)change->weight[CY_NEW] / (double)change->weight[CY_OLD]
		       : NAN;
}

static double rank_of(const struct cy_change *change, const struct cy_difference_options *options)
{
	if (options->by_baseline)
		return change->share[CY_OLD];
	if (options->computation == CY_RATIO)
		return fmax(cy_change_ratio(change), 0);
	return options->computation == CY_DELTA ? change->delta : fabs(change->delta);
}

static int compare_changes(const void *a, const void *b, void *context)
{
	const struct cy_change *left = a, *right = b;
	const struct gatherer *gatherer = context;
	const struct cy_difference_options *options = gatherer->options;
	int order = options->by_baseline ? 0 : right->is_significant - left->is_significant;
	order = order ?: CY_COMPARE(rank_of(right, options), rank_of(left, options));
	for (size_t key = 0; !order && key < gatherer->difference->key_count; key++)
		order = strcmp(left->labels[key], right->labels[key]);
	return order;
}

static void choose_and_order(struct gatherer *gatherer)
{
	struct cy_change_vec *changes = &gatherer->comparison->changes;
	size_t kept = 0;
	for (size_t row = 0; row < changes->count; row++)
		if (gatherer->rows.all.items[row]->words[0] &&
		    (changes->items[row].samples[CY_OLD] || !gatherer->options->baseline_only))
			changes->items[kept++] = changes->items[row];
	changes->count = kept;
	qsort_r(changes->items, kept, sizeof(*changes->items), compare_changes, gatherer);
}

// ---- Events ----

static struct cy_error *compare(struct cy_difference *difference,
				const struct cy_difference_options *options,
				const struct cy_profile_event *old,
				const struct cy_profile_event *new)
{
	CY_SCOPED(gatherer) gatherer = { difference, options };
	cy_out_init_memory(&gatherer.text);
	CY_TRY_ALLOC(gatherer.comparison = cy_change_table_vec_extend(&difference->comparisons, 1));
	*gatherer.comparison = (struct cy_change_table){ .events = { old, new } };
	CY_TRY(gather(&gatherer, CY_OLD));
	CY_TRY(gather(&gatherer, CY_NEW));
	CY_TRY(cy_out_flush(&gatherer.text));
	CY_TRY(cy_judge_changes(gatherer.comparison, gatherer.courses.items, &gatherer.whole));
	choose_and_order(&gatherer);
	return NULL;
}

// What an event counts, whatever its modifiers. Both software clocks count the time on a CPU.
static struct cy_text event_kind(const char *name)
{
	struct cy_text kind = cy_text_of(name);
	const char *colon = strrchr(name, ':');
	if (colon && !colon[1 + strspn(colon + 1, "ukhpPGHS")])
		kind.length = (size_t)(colon - name);
	return cy_text_is(kind, "task-clock") ? cy_text_of("cpu-clock") : kind;
}

bool cy_difference_compares(const struct cy_difference *difference,
			    const struct cy_profile_event *event)
{
	CY_FOR_EACH(comparison, &difference->comparisons)
		if (comparison->events[CY_OLD] == event || comparison->events[CY_NEW] == event)
			return true;
	return false;
}

static struct cy_error *pair_events(struct cy_difference *difference,
				    const struct cy_difference_options *options, bool exactly)
{
	CY_FOR_EACH(old, &difference->profiles[CY_OLD]->events)
		CY_FOR_EACH(new, &difference->profiles[CY_NEW]->events) {
			bool match = exactly ? strcmp(old->name, new->name) == 0
					     : cy_text_equal(event_kind(old->name),
							     event_kind(new->name));
			if (match && old->samples && new->samples &&
			    !cy_difference_compares(difference, old) &&
			    !cy_difference_compares(difference, new))
				CY_TRY(compare(difference, options, old, new));
		}
	return NULL;
}

static const struct cy_profile_event *first_sampled(const struct cy_profile *profile)
{
	CY_FOR_EACH(event, &profile->events)
		if (event->samples)
			return event;
	return NULL;
}

struct cy_error *cy_difference_init(struct cy_difference *difference, struct cy_profile *old,
				    struct cy_profile *new,
				    const struct cy_difference_options *options)
{
	*difference = (struct cy_difference){ .profiles = { old, new } };
	for (size_t key = 0;
	     key < old->options.key_count && strcmp(old->options.keys[key]->name, "time") != 0;
	     key++)
		difference->keys[difference->key_count++] = old->options.keys[key];
	for (int side = 0; side < CY_SIDES; side++)
		if (!first_sampled(difference->profiles[side]))
			return cy_error_new("%s has no samples to compare",
					    cy_difference_path(difference, side));
	CY_TRY(cy_difference_match_names(difference));
	CY_TRY(pair_events(difference, options, true));
	CY_TRY(pair_events(difference, options, false));
	if (difference->comparisons.count)
		return NULL;
	return cy_error_new("no event is in both: %s has %s, and %s has %s",
			    cy_difference_path(difference, CY_OLD), first_sampled(old)->name,
			    cy_difference_path(difference, CY_NEW), first_sampled(new)->name);
}

void cy_difference_deinit(struct cy_difference *difference)
{
	CY_FOR_EACH(comparison, &difference->comparisons)
		cy_change_vec_deinit(&comparison->changes);
	cy_change_table_vec_deinit(&difference->comparisons);
	cy_renaming_vec_deinit(&difference->renamings);
	cy_strings_deinit(&difference->strings);
}
