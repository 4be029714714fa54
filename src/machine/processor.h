// What the processor says that it is. Both answers are null where it does not say.
#pragma once

#include "base/arena.h"

// The name on the box: "AMD EPYC 7B13".
const char *cy_processor_name(struct cy_arena *arena);
// As perf writes it in a recording: "GenuineIntel,6,85,4", or on Arm the MIDR in hex.
const char *cy_processor_id(struct cy_arena *arena);
