// A profile as one HTML file that needs nothing else. The sources in render/page/ draw it from a
// JSON object, which docs/page.md describes.
//
// A panel is a tab of the page: a script that calls registerPanel() (see page/registry.js), and a
// function that adds its members to that object.
#pragma once

#include "base/json.h"
#include "profile/difference.h"

struct cy_page_tables;

// Callers embed this in their own state.
struct cy_page_panel {
	struct cy_error *(*add_members)(struct cy_page_panel *panel,
					const struct cy_page_tables *tables, struct cy_json *json);
};

// What the profile must be made with. Of `wishes`, only `kind` and `with_inlined` count.
struct cy_profile_options cy_page_profile_options(const struct cy_profile_options *wishes);
// The coarsest `time_quantum` that loses nothing of a timeline so many nanoseconds long.
uint64_t cy_page_time_quantum(uint64_t duration);

// A null pointer ends `panels`.
struct cy_error *cy_render_page(struct cy_out *out, const struct cy_profile *profile,
				struct cy_page_panel *const *panels);
// For `diff --html`: the differential flame graph, and the table of changes in their present order.
// Make the profiles `with_stacks`; any keys will do.
struct cy_error *cy_render_difference_page(struct cy_out *out,
					   const struct cy_difference *difference);
