// Fills a profile from stacks that are known by their names alone, as imported text has them.
#pragma once

#include "profile/profile.h"

struct cy_named_frame {
	struct cy_text function; // empty if there is no symbol
	struct cy_text object;	 // the short name; empty if not known
	uint64_t offset;	 // in the object; only of use without a function
	enum cy_mode mode;
	bool inlined;
};

// Texts need not be printable, nor outlive the call. Zero is "not known" for all but the figures.
struct cy_entry {
	struct cy_text event, host, comm;
	int32_t pid, tid;
	uint64_t time;			     // nanoseconds
	const struct cy_named_frame *frames; // from the leaf outwards
	size_t frame_count;
	uint64_t samples, weight;
};

// Adds to a profile from cy_profile_create_empty(), whatever its keys and options are.
struct cy_error *cy_profile_add(struct cy_profile *profile, const struct cy_filter *filter,
				const struct cy_entry *entry);
