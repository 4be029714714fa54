// A sample numbers its registers by their bit in the attr's mask. What each number stands for
// depends on the architecture that was recorded, which need not be this one.
#pragma once

#include "base/text.h"

// The names of one architecture's registers, by number; null where it has none.
struct cy_register_names {
	const char *of[64];
};

// `architecture` is spelled as `uname -m` does. An unknown one has no names.
const struct cy_register_names *cy_register_names(struct cy_text architecture);
