// A recording, read for annotation and kept open. It takes one pass without stacks, so views that
// have a profile can do this when they are first asked for an annotation; a pipe is spent by then.
#pragma once

#include "cli/input.h"
#include "profile/annotator.h"

// Zeroed, it can be deinitialised. It is not to be moved.
struct cy_annotated_input {
	struct cy_input input;
	struct cy_annotator *annotator;
};

// Deinitialise it after an error too. After one of kind CY_ERROR_DAMAGED, if there is an annotator,
// it has every whole sample. A null choice takes all functions.
struct cy_error *cy_annotated_input_init(struct cy_annotated_input *annotated,
					 const struct cy_input_settings *settings,
					 bool with_progress, struct cy_function_choice *choice);
void cy_annotated_input_deinit(struct cy_annotated_input *annotated);
