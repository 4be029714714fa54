// What the parts of `annotate` share: annotate.c has the options, annotate_functions.c finds the
// functions that they ask for and writes them, and annotate_browser.c shows them on a terminal.
#pragma once

#include "cli/input.h"
#include "profile/annotator.h"
#include "render/annotation.h"

struct cy_annotate_settings {
	struct cy_input_settings input;
	struct cy_annotation_options code;
	struct cy_annotation_style style;
	const char *symbol, *colour;
	double least_percentage;
	enum cy_switch source;
	bool tui, stdio, json, with_samples, with_period, skip_missing, quiet;
};

struct cy_error *cy_annotate_functions(const struct cy_annotate_settings *settings, bool browses);
