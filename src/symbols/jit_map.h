// The perf-PID.map in which a JIT compiler lists its code: lines of "START SIZE NAME", in hex.
#pragma once

#include "base/file.h"
#include "base/warnings.h"
#include "symbols/table.h"

// Adds the symbols, whose names point into `file`. A map that is missing adds none, and so does,
// with a warning, one that cannot be read or that a stranger could have planted.
struct cy_error *cy_jit_map_load(const char *path, int32_t pid, struct cy_warnings *warnings,
				 struct cy_file *file, struct cy_symbol_table *table);
