// Makes an ELF file of a jitdump, for programs that know only binaries. Its code is the whole dump,
// and it has a symbol for each load.
#pragma once

#include "abi/build_id.h"
#include "base/out.h"

enum {
	CY_JIT_IMAGE_SHIFT = 4096 // from an offset in the dump to that in the image
};

// Appends the image to an output to memory. Its id follows from the dump's contents.
struct cy_error *cy_jit_image_encode(struct cy_text dump, struct cy_out *out,
				     struct cy_build_id *ret);
