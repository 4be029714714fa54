// `record --dry-run`: what would be asked of the kernel.
#pragma once

#include "measure/recorder.h"

// Prints each event's attr on standard output, and opens nothing.
struct cy_error *cy_record_dry_run(const struct cy_recorder_options *options, bool has_command);
