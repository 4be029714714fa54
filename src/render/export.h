// A profile in the formats of other programs. A format is one file, which says what it needs of the
// profile and writes it, and one row of the table in export.c.
#pragma once

#include "profile/profile.h"

struct cy_export_options {
	const char *event; // the exact name of the only event to write; null for all
	const char *host;  // stands in for the recordings' own; or null
	bool by_samples;   // a format with one figure gives the samples, not their weight
};

struct cy_export_format {
	const char *name;
	const char *summary;
	// What the profile is made with. It always has stacks, and a bucket is its time quantum.
	const char *keys; // sort keys, between commas
	enum cy_frame_key frames;
	uint64_t bucket; // the default, in nanoseconds; 0 if the format has no times
	bool is_binary;
	bool has_one_event; // options->event is then null only if there are no samples
	bool needs_samples; // its readers refuse a file without any
	struct cy_error *(*write)(struct cy_out *out, const struct cy_profile *profile,
				  const struct cy_export_options *options);
};

extern const struct cy_export_format cy_pprof_format, cy_folded_format, cy_speedscope_format,
	cy_firefox_format, cy_ndjson_format;
extern const struct cy_export_format *const cy_export_formats[]; // a null ends it

static inline bool cy_export_wants(const struct cy_export_options *options,
				   const struct cy_profile_event *event)
{
	return event->samples && (!options->event || strcmp(event->name, options->event) == 0);
}
