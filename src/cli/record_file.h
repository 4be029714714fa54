// The options that say what becomes of the samples: which files they go to, and when they are
// taken.
#pragma once

#include "cli/options.h"
#include "measure/recorder_plan.h"

// Zeroed, these are the defaults of `cyclops record`.
struct cy_record_file_settings {
	struct cy_file_plan plan;
	struct cy_schedule schedule;
	const char *control;
	bool overwrite;
};

// Rows for a group whose settings are a struct cy_record_file_settings.
extern const struct cy_option cy_record_file_options[];
