// What every command that reads a recording shares: the options that name it, find its symbols and
// choose its samples, and the objects that those options set up.
#pragma once

#include "cli/options.h"
#include "profile/filter.h"

struct cy_input_settings {
	const char *path;
	struct cy_objects_options symbols;
	enum cy_switch demangle;
	enum cy_switch traces;
	const char *itrace;	    // the letters of --itrace, or null
	const char *default_itrace; // the command's own, such as "M"; null for every kind of sample
	uint64_t max_stack;
	bool as_recorded; // switch records are not made into samples of blocked time
	struct cy_filter_options filter;
};

// Option groups, whose settings are a struct cy_input_settings. The short options of the filters
// differ between perf's commands, so `comms`, `objects`, `symbols` and `only_resolved` are left to
// each.
extern const struct cy_option cy_input_options[];
extern const struct cy_option cy_symbol_options[];
extern const struct cy_option cy_filter_options[];

// Zeroed, it can be deinitialised.
struct cy_input {
	struct cy_source *source;
	const struct cy_header *header;
	struct cy_replay *replay;
	struct cy_filter filter;
};

// Without a path, it reads a pipe on standard input, or else perf.data. The progress bar is for
// commands that print nothing until the end, or not to the terminal.
struct cy_error *cy_input_init(struct cy_input *input, const struct cy_input_settings *settings,
			       bool with_progress);
void cy_input_deinit(struct cy_input *input);
