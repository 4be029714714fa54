// What readers of memory samples and branch stacks need to know of the machine: its NUMA nodes,
// where physical memory lies, and what its PMUs can do. That is thousands of files on a large
// machine, so other recordings go without.
#pragma once

#include "perfdata/header.h"

// Adds those that the header's events call for.
struct cy_error *cy_add_detail_features(struct cy_header *header);
