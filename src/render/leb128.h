// Unsigned LEB128, the numbers of pprof's format and of the page's columns: seven bits to a byte,
// the lowest first, with the top bit set in all but the last.
#pragma once

#include "base/out.h"

CY_INLINE void cy_write_leb128(struct cy_out *out, uint64_t value)
{
	char *at = cy_out_room(out, (64 + 6) / 7);
	for (; value > 0x7f; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	out->at = at;
}
