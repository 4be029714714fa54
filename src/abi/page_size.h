// The size of a page, as perf names it: 4K, 2M, 1024M, or N/A if it was not found.
#pragma once

#include "base/out.h"

static inline void cy_write_page_size(struct cy_out *out, uint64_t size)
{
	if (!size) {
		cy_out_string(out, "N/A");
		return;
	}
	const char *unit = "BKMG";
	for (; size >= 2048 && unit[1]; unit++)
		size /= 1024;
	cy_out_decimal(out, size, 0);
	cy_out_char(out, *unit);
}
