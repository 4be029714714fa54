// A profile in the shape that the page wants. Stacks are a tree of functions with the commands at
// its first level; a cell is what one thread counted at one node during one bucket of time.
#pragma once

#include "profile/difference.h"
#include "render/stack_tree.h"

struct cy_page_function {
	const char *name, *object;
	const struct cy_frame *frame; // null for a command, and for number 0, the root's
};

struct cy_page_thread {
	const struct cy_label *task, *host;
};

// Two cells may differ in nothing but their figures, which then add up.
struct cy_page_cell {
	uint32_t event, thread, bucket, node;
	uint64_t samples, weight;
};

CY_DEFINE_VEC(cy_page_function_vec, struct cy_page_function);
CY_DEFINE_VEC(cy_page_thread_vec, struct cy_page_thread);
CY_DEFINE_VEC(cy_page_cell_vec, struct cy_page_cell);

struct cy_page_tables {
	const struct cy_profile *profiles[CY_SIDES + 1]; // a null pointer ends them
	struct cy_page_function_vec functions;
	struct cy_page_thread_vec threads;
	struct cy_stack_tree tree; // its frames are the numbers of functions
	struct cy_page_cell_vec cells;
	struct cy_u32_vec node_of_cell[CY_SIDES]; // in a difference, for the cells of each profile
	uint64_t start, duration, bucket_length;  // in nanoseconds
	bool has_stacks;
};

// The profile has cy_page_profile_options(), and must outlive the tables. Deinitialise them after a
// failure too.
struct cy_error *cy_page_tables_init(struct cy_page_tables *tables,
				     const struct cy_profile *profile);
// One tree for both sides, without commands, threads or times. The new side's events are numbered
// after the old one's.
struct cy_error *cy_page_tables_init_difference(struct cy_page_tables *tables,
						const struct cy_difference *difference);
void cy_page_tables_deinit(struct cy_page_tables *tables);
