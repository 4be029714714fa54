// turbostat --why: where each column comes from, or why it is missing and what would bring it back.
#pragma once

#include "base/out.h"
#include "power/columns.h"

// Explains all of `columns`, present or not, in their order.
void cy_render_power_why(struct cy_out *out, const struct cy_power_column_vec *columns);
