#include "abi/build_id.h"

#include <string.h>

struct cy_build_id cy_build_id_of(const void *bytes, size_t size)
{
	struct cy_build_id id = { 0 };
	if (bytes) {
		id.size = (uint8_t)CY_MIN(size, sizeof(id.bytes));
		memcpy(id.bytes, bytes, id.size);
	}
	return id;
}

bool cy_build_id_equal(const struct cy_build_id *a, const struct cy_build_id *b)
{
	return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

struct cy_build_id_text cy_build_id_text(const struct cy_build_id *id)
{
	static const char digits[] = "0123456789abcdef";
	struct cy_build_id_text text = { 0 };
	for (size_t i = 0; i < id->size; i++) {
		text.hex[2 * i] = digits[id->bytes[i] >> 4];
		text.hex[2 * i + 1] = digits[id->bytes[i] & 15];
	}
	return text;
}
