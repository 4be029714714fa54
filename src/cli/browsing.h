// What the commands that have a browser share: whether it is used, and the way from a row to its
// code.
#pragma once

#include "cli/option_values.h"
#include "profile/annotator.h"
#include "profile/frames.h"

// The options are those that only text has. It is an error if --tui was given with one.
struct cy_error *cy_wants_browser(bool tui, const struct cy_given_option *options, size_t count,
				  bool *ret);

// The error is a sentence for the browser's status line.
struct cy_error *cy_annotate_frame(struct cy_annotator *annotator, const struct cy_frame *frame,
				   size_t event, const struct cy_annotation_options *options,
				   struct cy_annotation **ret);
