// A sort key is one way to tell samples apart, and one row of the table in keys.c. For each sample
// it gives a cheap integer. Text is made later, once for each distinct integer, and values whose
// texts are the same fall into one row.
#pragma once

#include "base/out.h"
#include "profile/frames.h"
#include "profile/origin.h"

// What is being counted: a sample or, in a profile of branches, one entry of its branch stack.
struct cy_subject {
	struct cy_replay *replay;
	struct cy_frames *frames;
	const struct cy_hit *hit;

	struct cy_place data; // if a key has CY_KEY_DATA
	const struct cy_origin *origin;
	uint64_t time_quantum, time_shift;
	struct {
		struct cy_place from, to;
		uint64_t flags;
	} branch;
};

enum cy_key_trait {
	CY_KEY_BRANCH = 1 << 0,	 // only for a profile of branches
	CY_KEY_NUMBER = 1 << 1,	 // ordered by value
	CY_KEY_SUMMED = 1 << 2,	 // shown as the value times the row's samples
	CY_KEY_MARKED = 1 << 3,	 // the text starts with a mark of the mode, such as "[k] "
	CY_KEY_SYMBOLS = 1 << 4, // the value is a spot; namesakes keep rows of their own
	CY_KEY_DATA = 1 << 5,	 // it looks at the place of the data
	CY_KEY_LINES = 1 << 6,	 // it needs frames that have their lines
	CY_KEY_THREAD = 1 << 7,	 // the value is a thread, and the label's is its tid
	CY_KEY_ORIGIN = 1 << 8,	 // the label's value is the index of an origin
};

enum {
	CY_KEY_MARK_LENGTH = 4
};

struct cy_key {
	const char *name;
	const char *heading;
	// Null for a key of frames, whose value is the number of a frame: the leaf's, and with
	// children each caller's in turn.
	uint64_t (*value)(const struct cy_subject *subject);
	void (*write)(struct cy_out *out, const struct cy_frames *frames, uint64_t value);
	unsigned traits;
	uint64_t needs; // the sample field without which it says nothing
};

extern const struct cy_key cy_keys[];	      // a zeroed row ends it
extern const struct cy_key cy_key_time_in_ns; // in place of "time", which shows microseconds

const struct cy_thread *cy_key_thread(uint64_t value);

// By its name, or else the first whose name starts so. Null if there is none.
const struct cy_key *cy_key_find(struct cy_text name);
