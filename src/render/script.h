// Prints a recording sample by sample, in the layout of `perf script`.
#pragma once

#include "base/out.h"
#include "profile/filter.h"
#include "render/script_selection.h"

// The other records that are printed between the samples.
struct cy_script_shown {
	bool tasks, maps, switches, namespaces, cgroups, losses, rounds, bpf, text_pokes;
};

// Zero is the default of each.
struct cy_script_options {
	struct cy_script_selection selection;
	struct cy_script_shown show;
	bool hide_chains, with_inlined, full_source_paths;
	bool nanoseconds;
	bool time_from_first, time_from_previous;
	const char *last_frames; // functions at which a call chain ends, separated by commas
	struct cy_warnings *warnings;
};

// Fails if an event lacks a field that was asked for. Printing would too, but only halfway through.
struct cy_error *cy_script_check(const struct cy_script_options *options,
				 const struct cy_header *header);

// Runs the replay. The caller flushes the output, whatever the outcome.
struct cy_error *cy_render_script(struct cy_out *out, struct cy_replay *replay,
				  const struct cy_filter *filter,
				  const struct cy_script_options *options);
