// Counts a replay's samples into an empty profile. Whoever runs the replay hands it the visitor. To
// follow a live source, count each stretch into a profile of its own, and see profile/decay.h.
#pragma once

#include "profile/profile.h"

// All of a replay at once. After an error of kind CY_ERROR_DAMAGED, every whole sample is counted.
struct cy_error *cy_profile_count(struct cy_profile *profile, struct cy_replay *replay,
				  const struct cy_filter *filter);

struct cy_profiler;

struct cy_error *cy_profiler_create(struct cy_profile *profile, struct cy_replay *replay,
				    const struct cy_filter *filter, struct cy_profiler **ret);
void cy_profiler_destroy(struct cy_profiler *profiler);
CY_DEFINE_AUTO(cy_profiler);

struct cy_visitor *cy_profiler_visitor(struct cy_profiler *profiler);
// Makes the profile whole, and free of the replay. Nothing more can be counted into it.
struct cy_error *cy_profiler_finish(struct cy_profiler *profiler);
