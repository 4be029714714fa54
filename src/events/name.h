// The name of an event that nobody named, built from its attr alone: "cycles:upp", "raw 0x1b7".
#pragma once

#include "abi/attr.h"
#include "base/out.h"

void cy_event_write_name(struct cy_out *out, const struct cy_attr *attr);
