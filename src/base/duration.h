// Lengths of time as users type them.
#pragma once

#include "base/error.h"

// A whole number above 0 and a unit from ns to h, such as "100ms", in nanoseconds.
struct cy_error *cy_parse_duration(const char *text, uint64_t *ret);
