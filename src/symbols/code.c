#include "symbols/code.h"

#include "symbols/dwarf_file.h"
#include "symbols/elf_symbols.h"
#include "symbols/object_state.h"

struct cy_error *cy_objects_require_binary(struct cy_objects *objects, struct cy_object *object)
{
	const struct cy_object_description *is = &object->is;
	if (is->kind == CY_OBJECT_MODULE)
		return cy_error_new("the code of modules such as %s cannot be shown",
				    object->name.start);
	if (is->kind != CY_OBJECT_FILE && is->kind != CY_OBJECT_VDSO &&
	    is->kind != CY_OBJECT_KERNEL)
		return cy_error_new("the code of %s was made at run time, and is in no binary",
				    object->name.start);
	if (cy_objects_binary(objects, object))
		return NULL;
	bool is_kernel = is->kind == CY_OBJECT_KERNEL;
	const char *what = is_kernel ? "the kernel's vmlinux" : object->path.start;
	struct cy_error *err =
		is->build_id.size ? cy_error_new("%s with build id %s is needed", what,
						 cy_build_id_text(&is->build_id).hex)
				  : cy_error_new("%s is needed; no build id was recorded", what);
	return cy_error_advise(
		err, "%s",
		is_kernel ? "give it with -k"
			  : "give a folder that holds it with --symfs, or try --debuginfod");
}

// From the recorded kernel's addresses to its image's.
static uint64_t slide_of(const struct cy_object *kernel)
{
	struct cy_object_symbols *symbols = kernel->symbols;
	if (!symbols->has_image_slide)
		symbols->image_slide = cy_kernel_image_slide(&kernel->is, symbols->binary);
	symbols->has_image_slide = true;
	return symbols->image_slide;
}

static const GElf_Phdr *segment_at(const struct cy_elf *elf, uint64_t address)
{
	CY_FOR_EACH(segment, &elf->segments)
		if (address - segment->p_vaddr < segment->p_filesz)
			return segment;
	return NULL;
}

static struct cy_text bytes_at(const struct cy_elf *elf, uint64_t address, uint64_t most)
{
	const GElf_Phdr *segment = segment_at(elf, address);
	// A debug file may keep the segments, but not what was in them.
	if (!segment || (cy_has_dwarf(elf) && !cy_elf_section_named(elf, ".text").handle))
		return (struct cy_text){ 0 };
	uint64_t into = address - segment->p_vaddr;
	struct cy_cursor bytes =
		cy_elf_part(elf, segment->p_offset + into, CY_MIN(most, segment->p_filesz - into));
	return (struct cy_text){ (const char *)bytes.at, bytes.left };
}

struct cy_error *cy_objects_find_code(struct cy_objects *objects,
				      const struct cy_function *function, struct cy_code *ret)
{
	struct cy_object *object = function->object;
	*ret = (struct cy_code){ .address = function->start };
	CY_TRY(cy_objects_require_binary(objects, object));
	ret->binary = object->symbols->binary;
	if (object->is.kind == CY_OBJECT_KERNEL)
		ret->address += slide_of(object);
	if (object->is.kind == CY_OBJECT_KERNEL ||
	    cy_elf_address_of(ret->binary, function->start, &ret->address))
		ret->bytes =
			bytes_at(ret->binary, ret->address,
				 CY_MIN(function->end - function->start, (uint64_t)CY_MAX_CODE));
	if (ret->bytes.length)
		return NULL;
	return cy_error_new("the file that was found for %s (build id %s) does not hold the code",
			    object->path.start, cy_build_id_text(&ret->binary->build_id).hex);
}

struct cy_error *cy_objects_name_address(struct cy_objects *objects, struct cy_object *object,
					 uint64_t address, struct cy_out *out)
{
	const GElf_Phdr *segment = segment_at(object->symbols->binary, address);
	if (!segment)
		return NULL;
	uint64_t offset = object->is.kind == CY_OBJECT_KERNEL
				  ? address - slide_of(object)
				  : address - segment->p_vaddr + segment->p_offset;
	const struct cy_function *function;
	CY_TRY(cy_objects_find_function(objects, object, offset, &function));
	if (!function)
		return NULL;
	cy_out_text(out, function->name);
	if (offset != function->start) {
		cy_out_string(out, "+0x");
		cy_out_hex(out, offset - function->start, 0);
	}
	return NULL;
}

struct cy_error *cy_objects_name_pointee(struct cy_objects *objects, struct cy_object *object,
					 uint64_t address, struct cy_out *out)
{
	struct cy_object_symbols *symbols = object->symbols;
	struct cy_elf_section section = cy_elf_section_named(symbols->binary, ".rela.dyn");
	Elf_Data *data = section.handle ? elf_getdata(section.handle, NULL) : NULL;
	GElf_Rela relocation;
	if (!symbols->relocations.count)
		for (int i = 0; data && gelf_getrela(data, i, &relocation); i++)
			CY_TRY_ALLOC(cy_u64_map_set(&symbols->relocations, relocation.r_offset,
						    (uint64_t)i));
	const uint64_t *index = cy_u64_map_find(&symbols->relocations, address);
	if (!index || !gelf_getrela(data, (int)*index, &relocation))
		return NULL;
	if (!GELF_R_SYM(relocation.r_info))
		return cy_objects_name_address(objects, object, (uint64_t)relocation.r_addend, out);

	struct cy_elf_symbols imports = cy_elf_symbols_of(symbols->binary, SHT_DYNSYM);
	GElf_Sym symbol;
	size_t number = GELF_R_SYM(relocation.r_info);
	const char *raw =
		number < imports.count ? cy_elf_symbols_get(&imports, number, &symbol) : NULL;
	CY_SCOPED(cy_out) name;
	cy_out_init_memory(&name);
	cy_demangle(&name, raw ?: "", cy_objects_name_style(objects));
	cy_out_printable(out, cy_out_contents(&name));
	return NULL;
}
