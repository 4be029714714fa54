// An annotation as text, whose heading and rows of instructions have perf's layout, and as JSON.
#pragma once

#include "base/json.h"
#include "profile/annotation.h"

enum cy_annotation_figure {
	CY_SHOW_PERCENT,
	CY_SHOW_SAMPLES,
	CY_SHOW_PERIOD,
};

// Zero is the default of each.
struct cy_annotation_style {
	enum cy_annotation_figure figure;
	bool of_event;	 // shares are of the whole event, not of the function
	bool by_samples; // and count samples, not periods
	bool with_summary, with_bytes, without_source, full_paths, colour;
};

double cy_annotation_percent(const struct cy_annotation *annotation, struct cy_cost cost,
			     const struct cy_annotation_style *style);

struct cy_error *cy_annotation_write(struct cy_out *out, const struct cy_annotation *annotation,
				     const struct cy_annotation_style *style);
// As an element of an array.
void cy_annotation_write_json(struct cy_json *json, const struct cy_annotation *annotation,
			      const struct cy_annotation_style *style);
