// The frames of a differential flame graph, judged as the rows of `diff` are. A frame's figures
// include its callees'. Most frames have too few samples to tell anything, and are not judged.
#pragma once

#include "profile/difference_course.h"
#include "render/page_tables.h"

// Zeroed, it is empty.
struct cy_page_verdicts {
	struct cy_u32_vec nodes;      // those that were judged, in their order
	struct cy_change_vec changes; // of each of them
	struct cy_course_vec courses;
	struct cy_u32_vec
		nearest; // for every node, its index among them or else its nearest caller's
};

struct cy_error *cy_page_judge(struct cy_page_verdicts *verdicts,
			       const struct cy_page_tables *tables,
			       const struct cy_change_table *comparison);
void cy_page_verdicts_deinit(struct cy_page_verdicts *verdicts);
