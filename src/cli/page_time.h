// How finely a page's samples are counted in time. Finer than the page shows would only take
// memory.
#pragma once

#include "cli/input.h"

// Leaves *quantum alone if the input's length cannot be known before it is read.
struct cy_error *cy_page_choose_quantum(const struct cy_input *input, uint64_t *quantum);
