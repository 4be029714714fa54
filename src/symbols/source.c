#include "symbols/source.h"

#include "symbols/dwarf_file.h"
#include "symbols/dwarf_index.h"
#include "symbols/object_state.h"

enum {
	EVERY_DETAIL = CY_DWARF_LINES | CY_DWARF_INLINED
};

CY_DEFINE_MAP(chain_map, uint64_t, struct cy_source_chain, cy_hash_integer, cy_equal_integer);
// These two are keyed by where a string lies.
CY_DEFINE_MAP(inlined_map, uintptr_t, const struct cy_function *, cy_hash_integer,
	      cy_equal_integer);
CY_DEFINE_MAP(path_map, uintptr_t, struct cy_text, cy_hash_integer, cy_equal_integer);

struct cy_object_source {
	bool opened;
	struct cy_dwarf_index *index;	       // null if there is no DWARF
	uint64_t slide;			       // from the kernel's addresses to its image's
	struct chain_map chains[EVERY_DETAIL]; // for each choice of details, by offset
	struct inlined_map by_raw_name, by_name;
	struct path_map paths;
	struct cy_dwarf_frames found;
};

void cy_object_source_destroy(struct cy_object_source *source)
{
	if (!source)
		return;
	cy_dwarf_index_destroy(source->index);
	for (size_t i = 0; i < CY_COUNT(source->chains); i++)
		chain_map_deinit(&source->chains[i]);
	inlined_map_deinit(&source->by_raw_name);
	inlined_map_deinit(&source->by_name);
	path_map_deinit(&source->paths);
	cy_dwarf_frames_deinit(&source->found);
	free(source);
}

static const struct cy_elf *file_with_dwarf(struct cy_objects *objects, struct cy_object *object)
{
	// A module's DWARF would have to be relocated first.
	if (objects->options.nameless || object->is.kind == CY_OBJECT_MODULE)
		return NULL;
	const struct cy_elf *binary = cy_objects_binary(objects, object);
	if (cy_has_dwarf(binary))
		return binary;
	if (!binary && object->is.kind != CY_OBJECT_KERNEL)
		return NULL;
	const struct cy_elf *debug_file = cy_objects_debug_file(objects, object);
	return cy_has_dwarf(debug_file) ? debug_file : NULL;
}

static void open_dwarf(struct cy_objects *objects, struct cy_object *object,
		       struct cy_object_source *source)
{
	source->opened = true;
	const struct cy_elf *elf = file_with_dwarf(objects, object);
	if (!elf)
		return;
	struct cy_warnings *warnings = objects->options.warnings;
	CY_AUTO(cy_elf) *shared = cy_objects_open_shared_file(objects, object, elf);
	CY_AUTO(cy_error) *err = cy_dwarf_index_create(elf, shared, warnings, &source->index);
	if (err)
		cy_warn(warnings, "%s has no source lines or inlined frames: %s",
			object->path.start, err->message);
	else if (object->is.kind == CY_OBJECT_KERNEL)
		source->slide = cy_kernel_image_slide(&object->is, elf);
}

// All inlined copies that have one name are one function. Null if memory runs out.
static const struct cy_function *inlined_function(struct cy_objects *objects,
						  struct cy_object *object, const char *raw_name,
						  const struct cy_function *host)
{
	struct cy_object_source *source = object->symbols->source;
	const struct cy_function **known =
		inlined_map_at(&source->by_raw_name, (uintptr_t)raw_name);
	if (!known || *known)
		return known ? *known : NULL;

	CY_SCOPED(cy_out) name;
	cy_out_init_memory(&name);
	cy_demangle(&name, raw_name ?: "??", cy_objects_name_style(objects));
	struct cy_function model = {
		.inlined = true,
		.start = host ? host->start : 0,
		.end = host ? host->end : 0,
		.object = object,
	};
	if (name.errnum || !cy_objects_printable(objects, cy_out_contents(&name), &model.name))
		return NULL;
	const struct cy_function **same =
		inlined_map_at(&source->by_name, (uintptr_t)model.name.start);
	if (same && !*same)
		*same = cy_objects_add_function(objects, model);
	return *known = same ? *same : NULL;
}

// libdw puts the compiler's folder in front of only those files that lie directly in it.
static bool needs_folder(const struct cy_dwarf_frame *frame)
{
	if (frame->file[0] == '/' || !frame->folder || !frame->folder[0])
		return false;
	struct cy_text rest = cy_text_of(frame->file);
	return !cy_text_take_prefix(&rest, frame->folder) || !cy_text_take_prefix(&rest, "/");
}

static bool find_path(struct cy_objects *objects, struct cy_object_source *source,
		      const struct cy_dwarf_frame *frame, struct cy_text *ret)
{
	struct cy_text *known = path_map_at(&source->paths, (uintptr_t)frame->file);
	if (!known)
		return false;
	if (!known->start) {
		CY_SCOPED(cy_out) path;
		cy_out_init_memory(&path);
		if (frame->file && needs_folder(frame)) {
			cy_out_string(&path, frame->folder);
			cy_out_string(&path, cy_ends_with(frame->folder, "/") ? "" : "/");
		}
		cy_out_string(&path, frame->file ?: "");
		if (path.errnum || !cy_objects_printable(objects, cy_out_contents(&path), known))
			return false;
	}
	*ret = *known;
	return true;
}

static struct cy_error *make_chain(struct cy_objects *objects, struct cy_object *object,
				   uint64_t offset, struct cy_source_chain *ret)
{
	struct cy_object_source *source = object->symbols->source;
	size_t count = source->found.count;
	if (!count || (count == 1 && !source->found.items[0].file))
		return NULL;
	const struct cy_function *host;
	CY_TRY(cy_objects_find_function(objects, object, offset, &host));
	struct cy_source_frame *frames =
		CY_ARENA_NEW(&objects->arena, struct cy_source_frame, count);
	CY_TRY_ALLOC(frames);
	for (size_t i = 0; i < count; i++) {
		const struct cy_dwarf_frame *found = &source->found.items[i];
		frames[i].function = host;
		frames[i].line = found->line;
		frames[i].discriminator = found->discriminator;
		CY_TRY_ALLOC(find_path(objects, source, found, &frames[i].file));
		if (i + 1 < count)
			CY_TRY_ALLOC(frames[i].function =
					     inlined_function(objects, object, found->name, host));
	}
	*ret = (struct cy_source_chain){ frames, (uint32_t)count };
	return NULL;
}

static struct cy_error *read_chain(struct cy_objects *objects, struct cy_object *object,
				   uint64_t offset, unsigned detail, struct cy_source_chain *ret)
{
	struct cy_object_source *source = object->symbols->source;
	uint64_t address = offset + source->slide;
	if (object->is.kind != CY_OBJECT_KERNEL &&
	    !cy_elf_address_of(object->symbols->binary, offset, &address))
		return NULL;
	CY_TRY(cy_dwarf_index_find(source->index, address, detail, &source->found));
	return make_chain(objects, object, offset, ret);
}

static struct cy_error *unpack_chain(struct cy_objects *objects, struct cy_object *object,
				     const struct cy_packed_place *place, unsigned detail,
				     struct cy_source_chain *ret)
{
	CY_TRY(cy_objects_unpack_chain(objects, object, place, ret));
	if (detail & CY_DWARF_INLINED || ret->count < 2)
		return NULL;
	struct cy_source_frame *only = CY_ARENA_NEW(&objects->arena, struct cy_source_frame, 1);
	CY_TRY_ALLOC(only);
	*only = ret->frames[0];
	only->function = ret->frames[ret->count - 1].function;
	*ret = (struct cy_source_chain){ only, 1 };
	return NULL;
}

// Null if memory runs out.
static struct cy_object_source *source_of(struct cy_objects *objects, struct cy_object *object)
{
	struct cy_object_symbols *symbols = cy_object_symbols_of(objects, object);
	if (symbols && !symbols->source)
		symbols->source = calloc(1, sizeof(*symbols->source));
	return symbols ? symbols->source : NULL;
}

static struct cy_error *find(struct cy_objects *objects, struct cy_object *object, uint64_t offset,
			     unsigned detail, struct cy_source_chain *ret)
{
	*ret = (struct cy_source_chain){ 0 };
	struct cy_object_source *source = source_of(objects, object);
	CY_TRY_ALLOC(source);
	struct chain_map *chains = &source->chains[detail - 1];
	const struct cy_source_chain *known = chain_map_find(chains, offset);
	if (known) {
		*ret = *known;
		return NULL;
	}

	struct cy_packed_place place;
	if (cy_objects_find_packed(objects, object, offset, &place)) {
		CY_TRY(unpack_chain(objects, object, &place, detail, ret));
	} else {
		if (CY_UNLIKELY(!source->opened))
			open_dwarf(objects, object, source);
		if (!source->index)
			return NULL;
		CY_TRY(read_chain(objects, object, offset, detail, ret));
	}
	CY_TRY_ALLOC(chain_map_set(chains, offset, *ret));
	return NULL;
}

struct cy_error *cy_objects_find_source(struct cy_objects *objects, struct cy_object *object,
					uint64_t offset, struct cy_source_chain *ret)
{
	return find(objects, object, offset, EVERY_DETAIL, ret);
}

struct cy_error *cy_objects_find_inlined(struct cy_objects *objects, struct cy_object *object,
					 uint64_t offset, struct cy_source_chain *ret)
{
	return find(objects, object, offset, CY_DWARF_INLINED, ret);
}

struct cy_error *cy_objects_find_line(struct cy_objects *objects, struct cy_object *object,
				      uint64_t offset, struct cy_source_chain *ret)
{
	return find(objects, object, offset, CY_DWARF_LINES, ret);
}
