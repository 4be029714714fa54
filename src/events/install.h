// Puts vendor lists into the user's data folder, which has a folder for each layout: perfmon and
// pmu-events. New lists are gathered and checked beside the old ones and then take their place, so
// a failure changes nothing.
#pragma once

#include "base/text.h"
#include "base/warnings.h"
#include "machine/cpu_id.h"

#define CY_INSTALL_DEFAULT_BASE "https://raw.githubusercontent.com/intel/perfmon/main"

// Takes the lists, and nothing else, from a folder or a tarball. They replace those of their
// layout.
struct cy_error *cy_install_import(const char *source, const char *folder,
				   struct cy_warnings *warnings, size_t *files_ret);

// Runs curl to add one CPU's files from a copy of Intel's repository at the address `base`.
struct cy_error *cy_install_fetch(const char *base, const struct cy_cpu_id *cpu, const char *folder,
				  size_t *files_ret);
