// annotate on a terminal: one function at a time, in the browser.
#pragma once

#include "profile/annotator.h"

struct cy_code_tour {
	struct cy_annotator *annotator;
	const struct cy_sampled_function_vec *functions;
	const struct cy_annotation_options *options;
	bool skip_missing, colour;
};

struct cy_error *cy_code_tour_browse(const struct cy_code_tour *tour);
