// A report's tables, as perf's `report --stdio` lays them out, or as JSON.
#pragma once

#include "base/json.h"
#include "profile/report.h"
#include "render/callgraph.h"

struct cy_report_style {
	struct cy_columns columns;
	struct cy_graph_style graph;
	uint16_t widths[CY_MAX_COLUMNS]; // that the user gave, or 0; longer names are cut
	const char *separator;		 // between cells, in place of padding; or null
	bool quiet;			 // rows only
	bool colour;
};

struct cy_error *cy_render_report(struct cy_out *out, const struct cy_report *report,
				  const struct cy_report_style *style);

// With a header, what that says about the machine goes in too.
struct cy_error *cy_render_report_json(struct cy_out *out, const struct cy_report *report,
				       const struct cy_header *header);
// The member "keys" of a row.
void cy_render_keys_json(struct cy_json *json, const struct cy_profile *profile,
			 const struct cy_row *row);
