// The fields of `script` that show branches.
#pragma once

#include "render/script_fields.h"

// The branch stack, in whichever form was chosen.
cy_script_writer cy_script_write_branches;
// What kind of branch the sampled instruction itself is, where a trace says so.
cy_script_writer cy_script_write_flags;
