// The kernel reports only what happens once events are on. Start-up records say, in the kernel's
// own terms, what was there before: its code, and the names and maps of tasks that already run.
#pragma once

#include "base/warnings.h"
#include "measure/target.h"
#include "perfdata/writer_encode.h"

void cy_warn_of_hidden_kernel(struct cy_warnings *warnings);

// *found is false, and nothing is written, if this user may not see the kernel's addresses.
struct cy_error *cy_describe_kernel(struct cy_encoder encoder, bool *found);
// `with_data` adds the maps that hold no code.
struct cy_error *cy_describe_tasks(struct cy_encoder encoder, const struct cy_target *target,
				   bool with_data);
