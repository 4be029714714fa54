// A profile is a recording boiled down. Samples that agree in their event, their stack and every
// sort key are one cell, so its size follows what was distinct, not how long the recording ran. It
// holds its own frames and labels, and needs the recording no more.
#pragma once

#include "profile/filter.h"
#include "profile/keys.h"
#include "profile/origin.h"
#include "profile/stack_account.h"
#include "profile/tallies.h"
#include "profile/thread_times.h"

enum cy_profile_kind {
	CY_PROFILE_SAMPLES,  // a sample weighs its period
	CY_PROFILE_MEMORY,   // a sample weighs its latency
	CY_PROFILE_BRANCHES, // each entry of a branch stack weighs 1
};

enum {
	CY_MAX_KEYS = 32
};

struct cy_profile_options {
	enum cy_profile_kind kind;
	const struct cy_key *keys[CY_MAX_KEYS];
	size_t key_count;
	bool with_stacks;
	bool with_inlined; // stacks have inlined frames; a leaf is always a real function
	enum cy_frame_key graph_key;
	bool full_source_paths;
	bool pools_nameless;	// one frame for all of an object's places that have no symbol
	bool with_data_sources; // cells keep theirs, for breakdowns
	bool hidden_in_total;	// samples that the filter hides still count towards their event's
				// total
	bool wall_clock; // times are since 1970, as far as an origin's `clock_offset` is known
	uint64_t time_quantum; // nanoseconds; not 0
};

struct cy_profile_event {
	const char *name;
	const char *group_name; // on a leader, if the group has a name
	size_t group_size;	// on a leader; its members follow it
	uint64_t samples;
	uint64_t weight;
};

// The text of a key's value. Labels are interned, and known by their numbers.
struct cy_label {
	struct cy_text text;
	uint64_t value; // the number, tid, pid or origin; for symbols, what tells namesakes apart
};

static inline uint64_t cy_hash_label(struct cy_label label)
{
	return cy_hash_mix(cy_hash_text(label.text), label.value);
}

static inline bool cy_equal_label(struct cy_label a, struct cy_label b)
{
	return a.value == b.value && cy_text_equal(a.text, b.text);
}

CY_DEFINE_VEC(cy_profile_event_vec, struct cy_profile_event);
CY_DEFINE_VEC(cy_label_vec, struct cy_label);
CY_DEFINE_MAP(cy_label_map, struct cy_label, uint32_t, cy_hash_label, cy_equal_label);

struct cy_profile {
	struct cy_profile_options options;
	struct cy_arena arena;
	struct cy_profile_event_vec events;
	struct cy_origin_vec origins; // in the order of the inputs
	uint64_t lost_samples;
	struct cy_stack_account stacks;
	struct cy_thread_times times;
	struct cy_frames frames;
	struct cy_tallies cells;
	size_t data_source_at, stack_at; // where those start among a cell's words
	size_t label_at[CY_MAX_KEYS];	 // the same for each key; 0 for one of frames
	bool has_twin_stacks;

	struct cy_label_vec labels;
	struct cy_label_map label_numbers;
	// For each key, the label of a value, plus 1. Frames are dense enough for an array.
	struct cy_number_map labels_of_values[CY_MAX_KEYS];
	struct cy_u32_vec labels_of_frames[CY_MAX_KEYS];
};

// A cell's words are its event, its leaf, two for each key that is not of frames, two for
// its data source if that is kept, and its stack. Where rows and graphs tell frames apart in
// different ways, the stack is there twice: the rows' and then its twin, the graphs'.
// While samples are counted those two hold the key's value; then the first becomes its label.
enum {
	CY_CELL_EVENT,
	CY_CELL_LEAF,
	CY_CELL_VALUES
};

static inline uint64_t cy_cell_value(const struct cy_tally *cell, size_t at)
{
	return (uint64_t)cell->words[at + 1] << 32 | cell->words[at];
}

// The numbers of its frames, from the leaf outwards.
static inline struct cy_words cy_cell_stack(const struct cy_profile *profile,
					    const struct cy_tally *cell)
{
	return (struct cy_words){ cell->words + profile->stack_at,
				  (cell->length - profile->stack_at) >> profile->has_twin_stacks };
}

// The index of a key that the options have, by its full name; else -1. The keys of tasks are
// "comm", "pid" (a thread, as in perf) and "tgid" (its process); others are "time", "host" and
// "file".
int cy_profile_key_index(const struct cy_profile_options *options, const char *name);
// What a cell has for the key at an index, which is not one of frames.
const struct cy_label *cy_cell_label(const struct cy_profile *profile, const struct cy_tally *cell,
				     size_t key);
// The command's name in a label of "pid" or "tgid", whose value is the number before it.
static inline const char *cy_label_task_name(const struct cy_label *label)
{
	return strchr(label->text.start, ':') + 1;
}

// What tells apart the frames of the rows' stacks.
enum cy_frame_key cy_profile_row_key(const struct cy_profile_options *options);

// Its texts are copied.
struct cy_error *cy_profile_add_origin(struct cy_profile *profile, struct cy_origin origin);
// With a path, it has one origin, of which only that is known. Destroy the result after an error
// too.
struct cy_error *cy_profile_create_empty(const struct cy_profile_options *options, const char *path,
					 struct cy_profile **ret);
// Counts all of a replay's samples. Destroy the result after an error too: after one of kind
// CY_ERROR_DAMAGED, it holds every whole sample.
struct cy_error *cy_profile_create(const struct cy_profile_options *options,
				   struct cy_replay *replay, const struct cy_filter *filter,
				   struct cy_profile **ret);
void cy_profile_destroy(struct cy_profile *profile);
CY_DEFINE_AUTO(cy_profile);

// The number of the label for a value of the key at an index.
struct cy_error *cy_profile_label(struct cy_profile *profile, size_t key, uint64_t value,
				  uint32_t *ret);
// The same without remembering the value, which may then point to something short-lived.
struct cy_error *cy_profile_make_label(struct cy_profile *profile, const struct cy_key *key,
				       uint64_t value, uint32_t *ret);
// The number of a label, whose text is copied.
struct cy_error *cy_profile_intern_label(struct cy_profile *profile, struct cy_label label,
					 uint32_t *ret);
