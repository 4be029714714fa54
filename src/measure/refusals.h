// Why the kernel refused an event, where the cause is what its samples were to hold.
#pragma once

#include "measure/counter.h"

// Null if the counter, which failed to open, has no such cause.
struct cy_error *cy_explain_sampling_refusal(const struct cy_counter *counter);
