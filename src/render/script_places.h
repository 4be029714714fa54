// The fields of `script` that turn addresses into functions and objects.
#pragma once

#include "render/script_fields.h"

// The finished text of places that were written lately, since samples hit the same few again and
// again. Null if memory runs out.
struct cy_place_cache *cy_place_cache_create(void);
void cy_place_cache_destroy(struct cy_place_cache *cache);

// Starts to fetch the memory that the sample's places will need.
void cy_script_expect_places(const struct cy_script_line *line, const struct cy_hit *hit);

// The sample's own place, or its call chain.
cy_script_writer cy_script_write_ip;
cy_script_writer cy_script_write_addr;

void cy_script_write_function(struct cy_out *out, const struct cy_place *place, bool with_offset);
// In brackets, after a space; nothing unless `dso` or `dsoff` is among the fields.
void cy_script_write_object(struct cy_out *out, const struct cy_place *place, uint64_t fields);
