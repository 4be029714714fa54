// Loading makes one profile of whatever the inputs are: recordings, folded stacks or rows, one or
// many. Many are read side by side and merged in the order given, so no more of them are in memory
// than there are threads, and the result is the same for any number of those.
#pragma once

#include "cli/input.h"
#include "profile/profile.h"

// Callers with a `plan` embed this in their own state.
struct cy_load {
	const struct cy_input_settings *settings;
	struct cy_profile_options options;
	bool with_progress;
	// May be null. Sets `options` before anything is counted, by one input that stands for all:
	// the first with stacks, or else the first. For imported text the header is made up, and
	// the source and the replay are null.
	struct cy_error *(*plan)(struct cy_load *load, const struct cy_input *model);
	// May be null. Gets an only recording's header, whole even for a pipe, once the result is
	// set.
	struct cy_error *(*finish)(struct cy_load *load, const struct cy_header *header);
};

// Destroy the result after an error too. After one of kind CY_ERROR_DAMAGED it holds all that could
// be read: show it, and then return that error. Of many inputs, each bad one has been warned of.
struct cy_error *cy_load_profile(struct cy_load *load, struct cy_profile **ret);
