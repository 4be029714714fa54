#include "symbols/packed_builder.h"

#include "base/intern.h"
#include "base/ints.h"
#include "symbols/packed.h"
#include "symbols/packed_format.h"
#include "symbols/source.h"

CY_DEFINE_VEC(object_rows, struct cy_packed_object_row);
CY_DEFINE_VEC(place_rows, struct cy_packed_place_row);
CY_DEFINE_VEC(function_rows, struct cy_packed_function_row);
CY_DEFINE_VEC(frame_rows, struct cy_packed_frame_row);

struct tables {
	struct cy_objects *mangled, *plain;
	struct object_rows objects;
	struct place_rows places;
	struct function_rows functions;
	struct frame_rows frames;
	struct cy_out strings;
	struct cy_text_map string_offsets;  // the texts are those of the objects
	struct cy_u32_vec function_numbers; // by id
};

void cy_packed_builder_deinit(struct cy_packed_builder *builder)
{
	CY_FOR_EACH(hit, &builder->by_id)
		cy_u64_map_deinit(&hit->offsets);
	cy_hit_object_vec_deinit(&builder->by_id);
}

struct cy_error *cy_packed_builder_note(struct cy_packed_builder *builder, struct cy_object *object,
					uint64_t offset, bool is_code)
{
	if (object->is.kind == CY_OBJECT_ANONYMOUS)
		return NULL;
	struct cy_hit_object *hit = cy_hit_object_vec_reach(&builder->by_id, object->id);
	uint64_t *has_lines = hit ? cy_u64_map_at(&hit->offsets, offset) : NULL;
	CY_TRY_ALLOC(has_lines);
	hit->object = object;
	hit->has_code |= is_code;
	*has_lines |= is_code;
	return NULL;
}

static void tables_deinit(struct tables *tables)
{
	object_rows_deinit(&tables->objects);
	place_rows_deinit(&tables->places);
	function_rows_deinit(&tables->functions);
	frame_rows_deinit(&tables->frames);
	cy_out_deinit(&tables->strings);
	cy_text_map_deinit(&tables->string_offsets);
	cy_u32_vec_deinit(&tables->function_numbers);
}

static struct cy_error *add_string(struct tables *tables, struct cy_text text, uint32_t *ret)
{
	*ret = 0;
	if (!text.length)
		return NULL;
	uint32_t *offset = cy_text_map_at(&tables->string_offsets, text);
	CY_TRY_ALLOC(offset);
	if (!*offset) {
		*offset = (uint32_t)cy_out_contents(&tables->strings).length;
		cy_out_text(&tables->strings, text);
		cy_out_char(&tables->strings, '\0');
	}
	*ret = *offset;
	return NULL;
}

// Leaves *ret empty if demangling the linker's name gives the same.
static struct cy_error *find_plain_name(struct tables *tables, const struct cy_function *function,
					uint64_t offset, struct cy_text *ret)
{
	if (function->inlined || function->object->is.kind != CY_OBJECT_FILE)
		return NULL;
	struct cy_object *object;
	const struct cy_function *twin;
	CY_TRY(cy_objects_get(tables->plain, &function->object->is, &object));
	CY_TRY(cy_objects_find_function(tables->plain, object, offset, &twin));
	CY_SCOPED(cy_out) demangled;
	cy_out_init_memory(&demangled);
	cy_packed_name(object, &(struct cy_packed_function){ .name = function->name.start },
		       CY_NAME_PLAIN, &demangled);
	if (twin && !cy_text_equal(twin->name, cy_out_contents(&demangled)))
		*ret = twin->name;
	return NULL;
}

static struct cy_error *add_function(struct tables *tables, const struct cy_function *function,
				     uint64_t offset, uint32_t *ret)
{
	*ret = 0;
	if (!function)
		return NULL;
	uint32_t *number = cy_u32_vec_reach(&tables->function_numbers, function->id);
	CY_TRY_ALLOC(number);
	if (!*number) {
		struct cy_packed_function_row row = { function->start, function->end,
						      .inlined = function->inlined };
		struct cy_text plain_name = { 0 };
		CY_TRY(find_plain_name(tables, function, offset, &plain_name));
		CY_TRY(add_string(tables, function->name, &row.name));
		CY_TRY(add_string(tables, plain_name, &row.plain_name));
		CY_TRY_ALLOC(function_rows_push(&tables->functions, row));
		*number = (uint32_t)tables->functions.count;
	}
	*ret = *number;
	return NULL;
}

static struct cy_error *add_frames(struct tables *tables, struct cy_object *object,
				   struct cy_packed_place_row *place)
{
	struct cy_source_chain chain = { 0 };
	CY_TRY(cy_objects_find_source(tables->mangled, object, place->offset, &chain));
	place->first_frame = (uint32_t)tables->frames.count;
	place->frame_count = chain.count;
	for (uint32_t i = 0; i < chain.count; i++) {
		const struct cy_source_frame *frame = &chain.frames[i];
		struct cy_packed_frame_row row = { .line = frame->line,
						   .discriminator = frame->discriminator };
		CY_TRY(add_function(tables, frame->function, place->offset, &row.function));
		CY_TRY(add_string(tables, frame->file, &row.file));
		CY_TRY_ALLOC(frame_rows_push(&tables->frames, row));
	}
	return NULL;
}

static struct cy_error *add_places(struct tables *tables, const struct cy_hit_object *hit)
{
	CY_SCOPED(cy_u64_vec) offsets = { 0 };
	CY_MAP_FOR_EACH(slot, &hit->offsets)
		CY_TRY_ALLOC(cy_u64_vec_push(&offsets, slot->key));
	cy_u64_vec_sort(&offsets, cy_compare_u64s);
	CY_FOR_EACH(offset, &offsets) {
		struct cy_packed_place_row row = { .offset = *offset };
		const struct cy_function *function;
		CY_TRY(cy_objects_find_function(tables->mangled, hit->object, *offset, &function));
		CY_TRY(add_function(tables, function, *offset, &row.function));
		const uint64_t *is_code = cy_u64_map_find(&hit->offsets, *offset);
		if (is_code && *is_code)
			CY_TRY(add_frames(tables, hit->object, &row));
		CY_TRY_ALLOC(place_rows_push(&tables->places, row));
	}
	return NULL;
}

static struct cy_error *add_object(struct tables *tables, const struct cy_hit_object *hit,
				   struct cy_packed_totals *totals)
{
	const struct cy_object_description *is = &hit->object->is;
	size_t functions_before = tables->functions.count, frames_before = tables->frames.count;
	struct cy_packed_object_row row = {
		.address = is->address,
		.pid = is->pid,
		.first_place = (uint32_t)tables->places.count,
		.place_count = (uint32_t)hit->offsets.count,
		.kind = (uint8_t)is->kind,
		.build_id_size = is->build_id.size,
	};
	CY_TRY(add_places(tables, hit));
	// To say that nothing has a name would hide the binary from a reader who has it.
	if (tables->functions.count == functions_before && tables->frames.count == frames_before) {
		tables->places.count = row.first_place;
		totals->nameless_objects += hit->has_code;
		return NULL;
	}
	memcpy(row.build_id, is->build_id.bytes, sizeof(row.build_id));
	CY_TRY(add_string(tables, cy_text_of(is->path), &row.path));
	CY_TRY(add_string(tables, cy_text_of(is->name), &row.name));
	CY_TRY_ALLOC(object_rows_push(&tables->objects, row));
	return NULL;
}

#define PUT_ROWS(out, rows) cy_out_bytes(out, (rows).items, (rows).count * sizeof(*(rows).items))

static struct cy_error *encode(struct tables *tables, struct cy_out *out)
{
	struct cy_text strings = cy_out_contents(&tables->strings);
	struct cy_packed_counts counts = {
		(uint32_t)tables->objects.count,   (uint32_t)tables->places.count,
		(uint32_t)tables->functions.count, (uint32_t)tables->frames.count,
		(uint32_t)strings.length,
	};
	CY_SCOPED(cy_out) rest;
	cy_out_init_memory(&rest);
	cy_out_bytes(&rest, &counts, sizeof(counts));
	PUT_ROWS(&rest, tables->objects);
	PUT_ROWS(&rest, tables->places);
	PUT_ROWS(&rest, tables->functions);
	PUT_ROWS(&rest, tables->frames);
	cy_out_text(&rest, strings);
	struct cy_text body = cy_out_contents(&rest);
	CY_TRY_ALLOC(!tables->strings.errnum && !rest.errnum);
	if (body.length > UINT32_MAX)
		return cy_error_new("the names and lines would take more than 4 GB");
	struct cy_packed_preamble preamble = { CY_PACKED_MAGIC, CY_PACKED_VERSION,
					       cy_packed_checksum(body.start, body.length) };
	cy_out_bytes(out, &preamble, sizeof(preamble));
	cy_out_text(out, body);
	return NULL;
}

struct cy_error *cy_packed_builder_encode(const struct cy_packed_builder *builder,
					  struct cy_objects *mangled, struct cy_objects *plain,
					  struct cy_out *out, struct cy_packed_totals *ret)
{
	CY_SCOPED(tables) tables = { .mangled = mangled, .plain = plain };
	cy_out_init_memory(&tables.strings);
	cy_out_char(&tables.strings, '\0');
	*ret = (struct cy_packed_totals){ 0 };
	CY_FOR_EACH(hit, &builder->by_id)
		if (hit->object)
			CY_TRY(add_object(&tables, hit, ret));
	ret->objects = tables.objects.count;
	ret->functions = tables.functions.count;
	return encode(&tables, out);
}
