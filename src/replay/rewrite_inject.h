// Copies a recording, and adds what perf needs in it to find the names: build ids, and maps of the
// code that was compiled while it ran. Samples stay as they are.
#pragma once

#include "base/error.h"
#include "base/warnings.h"

struct cy_injection {
	const char *input, *output; // "-" is standard input or output
	bool ids_of_hits;	    // a stream cannot wait for the hits, and gets all ids
	bool all_ids;
	bool jit;
	struct cy_warnings *warnings;
};

// An earlier file of the output's name is kept as NAME.old. After an error of kind
// CY_ERROR_DAMAGED, every whole record was copied.
struct cy_error *cy_inject(const struct cy_injection *request);
