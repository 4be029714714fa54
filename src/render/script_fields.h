// The fields of a line of `script`: what each is called, what it needs, and how it is written.
// Writers run for every sample, so none of the common ones calls printf or makes a choice that the
// event's layout could have made once.
#pragma once

#include "render/branch_counters.h"
#include "render/script.h"
#include "render/tracepoint.h"
#include "replay/memo.h"

struct cy_script_line;

typedef void cy_script_writer(struct cy_script_line *line, const struct cy_hit *hit);

struct cy_script_field_info {
	const char *name;
	const char *help;
	cy_script_writer *write; // null if the field only changes how others are written
	uint64_t needs;		 // any of these bits of `sample_type`
	const char *recorded_by; // the option of `record` that sets one
	uint64_t yields_to;	 // fields that are written in its place, or that write it too
};

extern const struct cy_script_field_info cy_script_fields[CY_SCRIPT_FIELDS];

// How one event's samples are printed.
struct cy_script_layout {
	uint64_t fields;
	bool with_chain;
	struct cy_memo *places;	    // the text of pins, shared by the layouts that write them alike
	struct cy_text event_label; // padded
	struct cy_tracepoint *tracepoint;
	struct cy_counter_layout counters;
	size_t context_writers; // how many of the writers also start the line of another record
	size_t writer_count;
	cy_script_writer *writers[CY_SCRIPT_FIELDS];
};

CY_DEFINE_MAP(cy_cgroup_map, uint64_t, struct cy_text, cy_hash_integer, cy_equal_integer);

// The text of the numbers that a column held lately, by their lowest bits.
struct cy_number_cache {
	struct cy_number_text {
		uint64_t value;
		char text[23];
		uint8_t length; // 0 in a free slot
	} slots[16];
};

// The same for the names of threads, right-aligned.
struct cy_name_text {
	const char *name;
	char text[24];
};

// The text of a branch's flags, before and after its cycles.
struct cy_flags_text {
	uint64_t flags;	     // without the cycles
	uint8_t head_length; // 0 in a free slot
	uint8_t tail_length;
	char head[8], tail[46];
};

// What the writers work with.
struct cy_script_line {
	struct cy_out *out;
	struct cy_replay *replay;
	const struct cy_script_options *options;
	const struct cy_script_layout *layout;
	struct cy_out draft; // for text whose length must be known
	size_t widest_data_src;
	struct cy_number_cache tids, seconds, periods;
	struct cy_name_text names[64];
	struct cy_flags_text flags[256];
	uint32_t record_type;
	struct cy_text architecture;
	struct cy_cgroup_map cgroups;
	uint64_t time_origin; // of relative times; 0 until there is one
	int64_t date_second;  // the second that `date` spells out
	char date[32];
};
