// What the formats of export all ask of a cell, so that they agree with each other and with report.
#pragma once

#include "render/export.h"

static inline const struct cy_profile_event *cy_export_event(const struct cy_profile *profile,
							     const struct cy_tally *cell)
{
	return &profile->events.items[cell->words[CY_CELL_EVENT]];
}

// Whether the event's periods are nanoseconds.
static inline bool cy_export_is_time(const struct cy_profile_event *event)
{
	return cy_is_cpu_clock(event->name) || cy_is_off_cpu_time(event->name);
}

static inline uint64_t cy_export_figure(const struct cy_export_options *options,
					const struct cy_tally *tally)
{
	return options->by_samples ? tally->samples : tally->weight;
}

// Where the profile has each key; -1 for one that the format did not ask for.
struct cy_export_keys {
	int comm, thread, process, host, time;
};

struct cy_export_keys cy_export_keys_of(const struct cy_profile *profile);

static inline const struct cy_label *cy_export_label(const struct cy_profile *profile,
						     const struct cy_tally *cell, int key)
{
	return cy_cell_label(profile, cell, (size_t)key);
}

// Sets `frames` to the cell's stack, from the leaf outwards. It is never empty, and its first real
// function is the one that report charges for the samples.
struct cy_error *cy_export_stack(const struct cy_profile *profile, const struct cy_tally *cell,
				 struct cy_u32_vec *frames);

// The function or, without a symbol, the object in brackets. Null if memory runs out.
const char *cy_export_frame_name(struct cy_strings *strings, const struct cy_frame *frame);
