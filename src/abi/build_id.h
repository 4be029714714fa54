// A build id tells one build of a binary from every other. Recordings hold at most 20 bytes of one,
// and old ones pad a shorter id with zeros without saying so.
#pragma once

#include "base/macros.h"

enum {
	CY_BUILD_ID_MAX = 20
};

struct cy_build_id {
	uint8_t size;			// 0 if there is none
	uint8_t bytes[CY_BUILD_ID_MAX]; // zero past the size
};

struct cy_build_id_text {
	char hex[2 * CY_BUILD_ID_MAX + 1];
};

struct cy_build_id cy_build_id_of(const void *bytes, size_t size);
// Padding makes no difference.
bool cy_build_id_equal(const struct cy_build_id *a, const struct cy_build_id *b);
struct cy_build_id_text cy_build_id_text(const struct cy_build_id *id);
