// A long text is written in pieces, side by side, and comes out in their order.
#pragma once

#include "base/out.h"
#include "base/workers.h"

// Callers embed this in their own state. `worker` is as in base/workers.h.
struct cy_pieces {
	size_t count;
	struct cy_error *(*write)(struct cy_pieces *pieces, size_t piece, size_t worker,
				  struct cy_out *out);
};

// A piece may call this in turn. That starts threads of its own, so that one huge piece among few
// still uses every processor; two levels can have CY_MAX_WORKERS squared.
struct cy_error *cy_render_pieces(struct cy_out *out, struct cy_pieces *pieces);
