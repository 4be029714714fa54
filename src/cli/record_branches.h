// The words of -j, which say what goes in a branch stack.
#pragma once

#include "base/error.h"

// Gives an attr's branch_sample_type. Words that name no kind of branch mean any kind.
struct cy_error *cy_parse_branch_filter(const char *words, uint64_t *ret);
