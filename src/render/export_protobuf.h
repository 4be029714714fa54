// Writes the two kinds of Protocol Buffers field that pprof's format has.
#pragma once

#include "base/out.h"

static inline void cy_protobuf_varint(struct cy_out *out, uint64_t value)
{
	char *at = cy_out_room(out, 10);
	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	out->at = at;
}

// Zero is what a missing field means, so it is left out.
static inline void cy_protobuf_number(struct cy_out *out, unsigned field, uint64_t value)
{
	if (!value)
		return;
	cy_protobuf_varint(out, field << 3);
	cy_protobuf_varint(out, value);
}

static inline void cy_protobuf_text(struct cy_out *out, unsigned field, struct cy_text text)
{
	cy_protobuf_varint(out, field << 3 | 2);
	cy_protobuf_varint(out, text.length);
	cy_out_text(out, text);
}

// Moves a message or a packed array out of the memory where it was put together.
static inline void cy_protobuf_nest(struct cy_out *out, unsigned field, struct cy_out *inner)
{
	cy_protobuf_text(out, field, cy_out_contents(inner));
	cy_out_clear(inner);
}
