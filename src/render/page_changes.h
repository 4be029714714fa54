// What the page of a difference has beyond its stacks: the rows of `diff`, and the frames'
// verdicts.
#pragma once

#include "render/page.h"

struct cy_changes_panel {
	struct cy_page_panel panel;
	const struct cy_difference *difference;
};

struct cy_changes_panel cy_changes_panel(const struct cy_difference *difference);
