#include "symbols/packed.h"

#include "base/map.h"
#include "symbols/packed_format.h"
#include "symbols/source.h"

// The tables point into the section, and are checked once, so that a look-up need not.
struct cy_packed {
	struct cy_packed_counts count;
	const struct cy_packed_object_row *objects;
	const struct cy_packed_place_row *places;
	const struct cy_packed_function_row *functions;
	const struct cy_packed_frame_row *frames;
	const char *strings;
	struct cy_u64_map by_identity; // the last row of each identity, plus 1
	struct cy_u32_vec namesakes;   // for each row, the one before of its identity plus 1, or 0
};

static bool is_range(uint32_t first, uint32_t count, uint32_t total)
{
	return first <= total && count <= total - first;
}

static bool frames_are_sound(const struct cy_packed *packed, const struct cy_packed_place_row *row)
{
	if (row->frame_count > CY_MAX_SOURCE_FRAMES ||
	    !is_range(row->first_frame, row->frame_count, packed->count.frames))
		return false;
	// Only the outermost frame may lack a function.
	for (uint32_t i = 0; i + 1 < row->frame_count; i++)
		if (!packed->frames[row->first_frame + i].function)
			return false;
	return true;
}

static bool rows_are_sound(const struct cy_packed *packed)
{
	const struct cy_packed_counts *count = &packed->count;
	bool sound = count->string_bytes && !packed->strings[count->string_bytes - 1];
	for (uint32_t i = 0; i < count->objects; i++) {
		const struct cy_packed_object_row *row = &packed->objects[i];
		sound &= CY_MAX(row->path, row->name) < count->string_bytes &&
			 is_range(row->first_place, row->place_count, count->places);
	}
	for (uint32_t i = 0; i < count->places; i++)
		sound &= packed->places[i].function <= count->functions &&
			 frames_are_sound(packed, &packed->places[i]);
	for (uint32_t i = 0; i < count->functions; i++) {
		const struct cy_packed_function_row *row = &packed->functions[i];
		sound &= CY_MAX(row->name, row->plain_name) < count->string_bytes;
	}
	for (uint32_t i = 0; i < count->frames; i++)
		sound &= packed->frames[i].function <= count->functions &&
			 packed->frames[i].file < count->string_bytes;
	return sound;
}

static bool read_tables(struct cy_packed *packed, struct cy_cursor body)
{
	const struct cy_packed_counts *count = cy_cursor_bytes(&body, sizeof(*count));
	if (!count)
		return false;
	packed->count = *count;
	packed->objects = cy_cursor_array(&body, count->objects, sizeof(*packed->objects));
	packed->places = cy_cursor_array(&body, count->places, sizeof(*packed->places));
	packed->functions = cy_cursor_array(&body, count->functions, sizeof(*packed->functions));
	packed->frames = cy_cursor_array(&body, count->frames, sizeof(*packed->frames));
	packed->strings = cy_cursor_bytes(&body, count->string_bytes);
	return !body.failed && rows_are_sound(packed);
}

// Says what is wrong with the section, or returns null.
static const char *read_section(struct cy_packed *packed, struct cy_cursor section)
{
	section.swapped = false;
	uint64_t magic = cy_cursor_u64(&section);
	uint32_t version = cy_cursor_u32(&section), checksum = cy_cursor_u32(&section);
	if (magic == CY_PACKED_MAGIC && version > CY_PACKED_VERSION)
		return "need a later version of cyclops";
	bool whole = magic == CY_PACKED_MAGIC && version == CY_PACKED_VERSION && !section.failed &&
		     checksum == cy_packed_checksum(section.at, section.left) &&
		     read_tables(packed, section);
	return whole ? NULL : "are damaged";
}

// All that tells objects apart but the build id, which a pipe gives only at its end. So it does the
// kernel's path.
static uint64_t identity_of(const struct cy_object_description *is)
{
	if (is->kind == CY_OBJECT_KERNEL)
		return is->address;
	uint64_t hash = cy_hash_mix(cy_hash_string(is->path), cy_hash_string(is->name));
	return cy_hash_mix(cy_hash_mix(hash, is->address), (uint64_t)is->pid << 8 | is->kind);
}

static struct cy_error *index_objects(struct cy_packed *packed)
{
	for (uint32_t i = 0; i < packed->count.objects; i++) {
		const struct cy_packed_object_row *row = &packed->objects[i];
		struct cy_object_description is = {
			.kind = row->kind,
			.path = packed->strings + row->path,
			.name = packed->strings + row->name,
			.pid = row->pid,
			.address = row->address,
		};
		uint64_t *last = cy_u64_map_at(&packed->by_identity, identity_of(&is));
		CY_TRY_ALLOC(last && cy_u32_vec_push(&packed->namesakes, (uint32_t)*last));
		*last = i + 1;
	}
	return NULL;
}

struct cy_error *cy_packed_create(struct cy_cursor section, struct cy_warnings *warnings,
				  struct cy_packed **ret)
{
	*ret = NULL;
	if (!section.at)
		return NULL;
	CY_AUTO(cy_packed) *packed = calloc(1, sizeof(*packed));
	CY_TRY_ALLOC(packed);
	const char *fault = read_section(packed, section);
	if (fault) {
		cy_warn(warnings,
			"the names packed in the recording %s, so they are sought in its binaries",
			fault);
		return NULL;
	}
	CY_TRY(index_objects(packed));
	*ret = CY_STEAL(packed);
	return NULL;
}

void cy_packed_destroy(struct cy_packed *packed)
{
	if (!packed)
		return;
	cy_u64_map_deinit(&packed->by_identity);
	cy_u32_vec_deinit(&packed->namesakes);
	free(packed);
}

// The row of the same build, or else one that was packed without a build id.
static const struct cy_packed_object_row *find_object(const struct cy_packed *packed,
						      const struct cy_object_description *is)
{
	const struct cy_packed_object_row *unidentified = NULL;
	const uint64_t *last = cy_u64_map_find(&packed->by_identity, identity_of(is));
	for (uint64_t at = last ? *last : 0; at; at = packed->namesakes.items[at - 1]) {
		const struct cy_packed_object_row *row = &packed->objects[at - 1];
		struct cy_build_id id = cy_build_id_of(row->build_id, row->build_id_size);
		if (cy_build_id_equal(&id, &is->build_id))
			return row;
		if (!id.size)
			unidentified = row;
	}
	return unidentified;
}

static bool get_function(const struct cy_packed *packed, uint32_t function,
			 struct cy_packed_function *ret)
{
	if (!function)
		return false;
	const struct cy_packed_function_row *row = &packed->functions[function - 1];
	*ret = (struct cy_packed_function){
		.number = function - 1,
		.name = packed->strings + row->name,
		.plain_name = row->plain_name ? packed->strings + row->plain_name : NULL,
		.start = row->start,
		.end = row->end,
		.inlined = row->inlined,
	};
	return true;
}

static int compare_offset(const void *offset, const void *row)
{
	return CY_COMPARE(*(const uint64_t *)offset,
			  ((const struct cy_packed_place_row *)row)->offset);
}

bool cy_packed_find(const struct cy_packed *packed, const struct cy_object *object, uint64_t offset,
		    struct cy_packed_place *ret)
{
	const struct cy_packed_object_row *owner = packed ? find_object(packed, &object->is) : NULL;
	if (!owner)
		return false;
	const struct cy_packed_place_row *row =
		bsearch(&offset, packed->places + owner->first_place, owner->place_count,
			sizeof(*row), compare_offset);
	if (!row)
		return false;
	*ret = (struct cy_packed_place){ .first_frame = row->first_frame,
					 .frame_count = row->frame_count };
	ret->has_function = get_function(packed, row->function, &ret->function);
	return true;
}

struct cy_packed_frame cy_packed_frame(const struct cy_packed *packed, uint32_t index)
{
	const struct cy_packed_frame_row *row = &packed->frames[index];
	struct cy_packed_frame frame = {
		.file = row->file ? packed->strings + row->file : NULL,
		.line = row->line,
		.discriminator = row->discriminator,
	};
	frame.has_function = get_function(packed, row->function, &frame.function);
	return frame;
}

void cy_packed_name(const struct cy_object *object, const struct cy_packed_function *function,
		    enum cy_name_style style, struct cy_out *out)
{
	static const char stub[] = "@plt";
	if (style == CY_NAME_PLAIN && function->plain_name) {
		cy_demangle(out, function->plain_name, CY_NAME_MANGLED);
		return;
	}
	// The kernel's lists and a JIT's give names as they are to be shown.
	if (object->is.kind != CY_OBJECT_FILE && !function->inlined)
		style = CY_NAME_MANGLED;
	bool is_stub = cy_ends_with(function->name, stub);
	CY_AUTO_FREE char *target =
		is_stub ? strndup(function->name, strlen(function->name) - strlen(stub)) : NULL;
	cy_demangle(out, target ?: function->name, style);
	if (target)
		cy_out_string(out, stub);
}
