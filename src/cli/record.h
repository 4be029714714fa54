// Making a recording from the command line, for `record` and for commands that begin with one.
#pragma once

#include "cli/options.h"
#include "measure/target.h"

// Zeroed, these are the defaults of `cyclops record`.
struct cy_record_settings {
	const char *output; // perf.data if null
	struct cy_target_request target;
	struct cy_string_vec events; // the value of each -e; the caller frees the vector
	uint64_t frequency, period;
	size_t ring_size;
	bool call_chains;
	bool no_cache;
	bool quiet;	 // nothing but errors
	bool no_summary; // no closing line about the file
};

// Rows for a group whose settings are a struct cy_record_settings.
extern const struct cy_option cy_record_target_options[];   // -p -t -a -C
extern const struct cy_option cy_record_sampling_options[]; // -e -F -c -m
extern const struct cy_option cy_record_output_options[];   // the rest, and those refused

// Records until the command, which may be empty, ends or a signal comes, and says on standard error
// what went wrong. Returns the exit status, which is the command's if all went well. *recorded
// tells whether there is a finished recording.
int cy_record_run(const struct cy_record_settings *settings, struct cy_args command,
		  bool *recorded);
