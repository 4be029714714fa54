// Gives the frames of two builds the names that they have in common.
#pragma once

#include "profile/difference.h"

// Fills `names` and `renamings` from `profiles`.
struct cy_error *cy_difference_match_names(struct cy_difference *difference);
