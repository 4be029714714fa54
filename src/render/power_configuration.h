// The lines about the processor and its settings that turbostat prints before its table.
#pragma once

#include "base/out.h"
#include "power/description.h"

// Prints what cy_power_read_configuration() found, here or on the machine of a capture.
void cy_render_power_configuration(struct cy_out *out,
				   const struct cy_power_description *description);
