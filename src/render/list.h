// A catalog of events and metrics in the forms of `perf list`.
#pragma once

#include "base/out.h"
#include "events/catalog.h"

struct cy_list_style {
	bool brief, long_descriptions, details;
	// With both, metrics stand under their groups. With one, there are only those names.
	bool metrics, groups;
	unsigned width; // where descriptions wrap
};

// These two sort the metrics anew when they are shown without their groups.
void cy_render_list(struct cy_out *out, struct cy_catalog *catalog,
		    const struct cy_list_style *style);
// Names alone on one line, for a shell's completion.
void cy_render_list_names(struct cy_out *out, struct cy_catalog *catalog,
			  const struct cy_list_style *style);
void cy_render_list_json(struct cy_out *out, const struct cy_catalog *catalog);
