// The fields of an attr as a table, for whoever shows one. Labels and their order are perf's.
#pragma once

#include "abi/attr.h"

enum cy_attr_notation {
	CY_ATTR_DECIMAL,
	CY_ATTR_SIGNED,
	CY_ATTR_HEX,
	CY_ATTR_BITS,
};

struct cy_attr_bit {
	const char *name;
	unsigned bit;
};

struct cy_attr_field {
	const char *name;
	unsigned first_bit, width; // within the whole attr
	enum cy_attr_notation notation;
	const char *label;		// for a field of several meanings; else null
	const struct cy_attr_bit *bits; // a null name ends them
};

// A null name ends the table.
extern const struct cy_attr_field cy_attr_fields[];

uint64_t cy_attr_field_value(const struct cy_attr_field *field, const struct cy_attr *attr);

// "PERF_TYPE_HARDWARE" and so on, or null for a type that only the machine can name.
const char *cy_attr_type_name(uint32_t type);
