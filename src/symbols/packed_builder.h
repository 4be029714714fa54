// Makes a packed section: note each offset that was hit, then encode what is known of them.
#pragma once

#include "base/map.h"
#include "base/out.h"
#include "symbols/object.h"

struct cy_hit_object {
	struct cy_object *object;
	bool has_code;
	struct cy_u64_map offsets; // the value is whether it is code, which has source lines
};

CY_DEFINE_VEC(cy_hit_object_vec, struct cy_hit_object);

// Zeroed, it is empty.
struct cy_packed_builder {
	struct cy_hit_object_vec by_id;
};

void cy_packed_builder_deinit(struct cy_packed_builder *builder);

struct cy_error *cy_packed_builder_note(struct cy_packed_builder *builder, struct cy_object *object,
					uint64_t offset, bool is_code);

struct cy_packed_totals {
	size_t objects, functions;
	size_t nameless_objects; // those with code that were left out, since nothing had a name
};

// The noted objects belong to `mangled`, which leaves names as the linker has them. Which of a
// function's aliases wins depends on how they are spelt, so `plain` is asked, too.
struct cy_error *cy_packed_builder_encode(const struct cy_packed_builder *builder,
					  struct cy_objects *mangled, struct cy_objects *plain,
					  struct cy_out *out, struct cy_packed_totals *ret);
