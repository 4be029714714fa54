// The fields of `script` that turn addresses into functions and objects.
#pragma once

#include "render/script_fields.h"

// The fields that decide the text of a pin.
#define CY_PLACE_FIELDS \
	(CY_FIELD(SYM) | CY_FIELD(SYMOFF) | CY_FIELD(DSO) | CY_FIELD(DSOFF) | CY_FIELD(SRCLINE))

// The sample's own place, or its call chain.
cy_script_writer cy_script_write_ip;
cy_script_writer cy_script_write_addr;

void cy_script_write_function(struct cy_out *out, const struct cy_place *place, bool with_offset);
// In brackets, after a space; nothing unless `dso` or `dsoff` is among the fields.
void cy_script_write_object(struct cy_out *out, const struct cy_place *place, uint64_t fields);
