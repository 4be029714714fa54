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

struct cy_error *cy_render_pieces(struct cy_out *out, struct cy_pieces *pieces);
