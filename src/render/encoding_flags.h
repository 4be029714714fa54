// The flags of an attr that modifiers set, under the kernel's names.
#pragma once

#include "abi/attr.h"

struct cy_encoding_flag {
	const char *name;
	unsigned value;
};

enum {
	CY_ENCODING_FLAGS = 9
};

static inline void cy_encoding_flags(const struct cy_attr *attr,
				     struct cy_encoding_flag ret[CY_ENCODING_FLAGS])
{
#define FLAG(field) (*ret++ = (struct cy_encoding_flag){ #field, attr->field })
	FLAG(exclude_user);
	FLAG(exclude_kernel);
	FLAG(exclude_hv);
	FLAG(exclude_host);
	FLAG(exclude_guest);
	FLAG(exclude_idle);
	FLAG(precise_ip);
	FLAG(pinned);
	FLAG(exclusive);
#undef FLAG
}
