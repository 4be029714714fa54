// A zoom chooses among a report's rows by what they are of. It never counts again.
#pragma once

#include "profile/report.h"

// Each is null or false for none.
struct cy_zoom {
	char *task, *object, *search;
	bool kernel;
	double least_percentage;
};

void cy_zoom_deinit(struct cy_zoom *zoom);
// Whatever the row's percentage.
bool cy_zoom_passes(const struct cy_zoom *zoom, const struct cy_profile *profile,
		    const struct cy_row *row);

// What a row is of, or null if the sort keys do not tell.
const char *cy_row_task(const struct cy_profile *profile, const struct cy_row *row);
const char *cy_row_object(const struct cy_profile *profile, const struct cy_row *row);
const struct cy_frame *cy_row_function(const struct cy_profile *profile, const struct cy_row *row);
