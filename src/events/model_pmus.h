// The PMUs that Linux would list for a model of processor, for when that machine is not at hand.
#pragma once

#include "machine/models.h"
#include "machine/pmus.h"

// Appends the core PMUs, the big cores' first, and on x86 `msr`. Only the first has a type that is
// the same on every real machine.
struct cy_error *cy_make_up_pmus(struct cy_arena *arena, const struct cy_model *model,
				 struct cy_pmu_vec *pmus);
