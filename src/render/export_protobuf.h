// Writes the two kinds of Protocol Buffers field that pprof's format has.
#pragma once

#include "render/leb128.h"

// Zero is what a missing field means, so it is left out.
static inline void cy_protobuf_number(struct cy_out *out, unsigned field, uint64_t value)
{
	if (!value)
		return;
	cy_write_leb128(out, field << 3);
	cy_write_leb128(out, value);
}

static inline void cy_protobuf_text(struct cy_out *out, unsigned field, struct cy_text text)
{
	cy_write_leb128(out, field << 3 | 2);
	cy_write_leb128(out, text.length);
	cy_out_text(out, text);
}

// Moves a message or a packed array out of the memory where it was put together.
static inline void cy_protobuf_nest(struct cy_out *out, unsigned field, struct cy_out *inner)
{
	cy_protobuf_text(out, field, cy_out_contents(inner));
	cy_out_clear(inner);
}
