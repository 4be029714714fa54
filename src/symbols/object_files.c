// Which files stand behind an object: the user's choice, those on this machine, or a server's.
#include "symbols/dwarf_file.h"
#include "symbols/locate.h"
#include "symbols/object_state.h"

// A recording from another machine may find every one of its binaries stale.
static const size_t most_stale_named = 3;

void cy_objects_warn_of_more_stale(const struct cy_objects *objects)
{
	if (objects->stale_paths.count > most_stale_named)
		cy_warn(objects->options.warnings,
			"%zu binaries in all are not the builds that were recorded; "
			"'cyclops buildid-list' lists those that are needed",
			objects->stale_paths.count);
}

static bool has_files(const struct cy_object *object)
{
	enum cy_object_kind kind = object->is.kind;
	return kind != CY_OBJECT_KSYMBOL && kind != CY_OBJECT_JIT && kind != CY_OBJECT_ANONYMOUS;
}

static void warn_of_stale(struct cy_objects *objects, const struct cy_object *object)
{
	uint64_t *times = cy_u64_map_at(&objects->stale_paths, (uintptr_t)object->is.path);
	if (!times || (*times)++ || objects->stale_paths.count > most_stale_named)
		return;
	cy_warn(objects->options.warnings,
		"%s is not the build that was recorded (build id %s), so its functions have no "
		"names; record again, or give a folder that holds that build with --symfs",
		object->path.start, cy_build_id_text(&object->is.build_id).hex);
}

static struct cy_elf *open_binary(struct cy_objects *objects, const struct cy_object *object)
{
	const struct cy_object_description *is = &object->is;
	struct cy_elf *binary = NULL;
	bool stale = false;
	if (is->kind == CY_OBJECT_KERNEL)
		binary = cy_kernel_open_given_image(&objects->options, is);
	if (!binary)
		binary = cy_locate_binary(&objects->options, is, &stale);
	// The others' debug files are enough, or are all that servers have.
	if (!binary && is->kind == CY_OBJECT_FILE)
		binary = cy_debuginfod_binary(objects->servers, &is->build_id);
	if (!binary && stale && is->kind != CY_OBJECT_VDSO)
		warn_of_stale(objects, object);
	return binary;
}

static struct cy_elf *open_debug_file(struct cy_objects *objects, struct cy_object *object)
{
	const struct cy_elf *binary = cy_objects_binary(objects, object);
	bool has_dwarf = cy_has_dwarf(binary);
	if (has_dwarf && cy_elf_section_of_type(binary, SHT_SYMTAB).handle)
		return NULL;
	CY_AUTO(cy_elf) *local = cy_locate_debug_file(&objects->options, &object->is, binary);
	struct cy_elf *fetched = NULL;
	if (!has_dwarf && !cy_has_dwarf(local))
		fetched = cy_debuginfod_debug_file(objects->servers, binary ? &binary->build_id
									    : &object->is.build_id);
	return fetched ?: CY_STEAL(local);
}

const struct cy_elf *cy_objects_binary(struct cy_objects *objects, struct cy_object *object)
{
	struct cy_object_symbols *symbols = cy_object_symbols_of(objects, object);
	if (!symbols || !has_files(object))
		return NULL;
	if (!symbols->sought_binary) {
		symbols->sought_binary = true;
		symbols->binary = open_binary(objects, object);
	}
	return symbols->binary;
}

const struct cy_elf *cy_objects_debug_file(struct cy_objects *objects, struct cy_object *object)
{
	struct cy_object_symbols *symbols = cy_object_symbols_of(objects, object);
	if (!symbols || !has_files(object))
		return NULL;
	if (!symbols->sought_debug_file) {
		symbols->sought_debug_file = true;
		symbols->debug_file = open_debug_file(objects, object);
	}
	return symbols->debug_file;
}

struct cy_elf *cy_objects_open_shared_file(struct cy_objects *objects,
					   const struct cy_object *object, const struct cy_elf *elf)
{
	struct cy_build_id id;
	const char *link = cy_dwarf_shared_link(elf, &id);
	if (!link)
		return NULL;
	struct cy_elf *shared =
		cy_locate_shared_file(&objects->options, &object->is, elf, link, &id)
			?: cy_debuginfod_debug_file(objects->servers, &id);
	if (!shared)
		cy_warn(objects->options.warnings,
			"some inlined functions of %s have no names: its DWARF needs %s (build id %s)",
			object->path.start, link, cy_build_id_text(&id).hex);
	return shared;
}
