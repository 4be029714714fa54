// What every command that reads a recording shares: the options that name it, find its symbols and
// choose its samples, and the objects that those options set up.
#pragma once

#include "cli/options.h"
#include "profile/filter.h"

struct cy_input_settings {
	const char *path;	    // the only input, or the first
	struct cy_string_vec paths; // all of them, for the commands that take many
	bool path_given;
	struct cy_objects_options symbols;
	enum cy_switch demangle;
	enum cy_switch traces;
	const char *itrace;	    // the letters of --itrace, or null
	const char *default_itrace; // the command's own, such as "M"; null for every kind of sample
	uint64_t max_stack;
	bool as_recorded; // switch records are not made into samples of blocked time
	struct cy_filter_options filter;
	struct cy_warnings *warnings; // null for standard error
};

// Option groups, whose settings are a struct cy_input_settings. The short options of the filters
// differ between perf's commands, so `comms`, `objects`, `symbols` and `only_resolved` are left to
// each.
extern const struct cy_option cy_input_options[];
extern const struct cy_option cy_inputs_options[]; // in its place, -i may be repeated
extern const struct cy_option cy_symbol_options[];
extern const struct cy_option cy_filter_options[];

// A row for the commands that have it in perf.
#define CY_IGNORE_VMLINUX_OPTION                                                            \
	{ 0, "ignore-vmlinux", NULL,                                                        \
	  "no effect: a kernel image is used only if -k names it, or its build id matches", \
	  CY_ACCEPTED }

// cy_options_parse() for a command with `takes_words` and cy_inputs_options: each plain word,
// before or after options, is one more input. `input` is a part of `settings`; deinitialise it
// afterwards.
struct cy_error *cy_inputs_parse(const struct cy_command *command, struct cy_args args,
				 void *settings, struct cy_input_settings *input);
void cy_input_settings_deinit(struct cy_input_settings *settings);

// Zeroed, it can be deinitialised.
struct cy_input {
	struct cy_source *source;
	const struct cy_header *header;
	struct cy_replay *replay;
	struct cy_filter filter;
	bool with_progress;
};

// The first input. Without any it is "-" if standard input is a pipe, or else perf.data.
const char *cy_input_path(const struct cy_input_settings *settings);

// False for a pipe or a device, which the first reading uses up.
bool cy_can_read_again(const char *path);

// Opens the first input, and refuses many. The progress bar is for commands that print nothing
// until the end, or not to the terminal.
struct cy_error *cy_input_init(struct cy_input *input, const struct cy_input_settings *settings,
			       bool with_progress);
void cy_input_deinit(struct cy_input *input);

// The fields that any event's samples have.
uint64_t cy_recorded_fields(const struct cy_header *header);
