// What `encode` and `decode` share: their options, which may also follow the events.
#pragma once

#include "cli/event_options.h"

struct cy_encoding_settings {
	struct cy_event_context context;
	struct cy_string_vec events; // the words, and the value of each -e
	bool json;
};

extern const struct cy_option_group cy_encoding_option_groups[];

// Needs cy_encoding_settings_deinit() even if it fails. There is at least one event.
struct cy_error *cy_encoding_settings_init(struct cy_encoding_settings *settings,
					   const struct cy_command *command, struct cy_args args);
void cy_encoding_settings_deinit(struct cy_encoding_settings *settings);
