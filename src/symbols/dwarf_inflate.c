#include "symbols/dwarf_inflate.h"

#include <libdeflate.h>
#include <zstd.h>

#include "base/arena.h"
#include "base/workers.h"

static const uint32_t compressed_with_zstd = 2; // ELFCOMPRESS_ZSTD, which older headers lack
static const uint64_t highest_ratio = 1032;	// that zlib's format can reach

struct inflating {
	struct cy_work work;
	struct cy_inflation *sections;
};

static struct cy_error *damaged(struct cy_elf_section section)
{
	return cy_error_new("its section %s is damaged", section.name);
}

struct cy_error *cy_inflation_add(struct cy_inflation *inflation, Elf *elf,
				  struct cy_elf_section section)
{
	GElf_Chdr packing;
	if (!(section.header.sh_flags & SHF_COMPRESSED))
		return NULL;
	const Elf_Data *data = elf_getdata(section.handle, NULL);
	size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	if (!data || !gelf_getchdr(section.handle, &packing) || data->d_size < skipped ||
	    packing.ch_size / highest_ratio > data->d_size)
		return damaged(section);
	if (packing.ch_type != ELFCOMPRESS_ZLIB && packing.ch_type != compressed_with_zstd)
		return cy_error_new("its section %s is compressed by the unknown method %u",
				    section.name, packing.ch_type);
	struct cy_text packed = { (const char *)data->d_buf + skipped, data->d_size - skipped };
	CY_TRY_ALLOC(cy_inflation_push(
		inflation, (struct cy_inflated_section){ section, packing.ch_type, packed,
							 .size = packing.ch_size }));
	return NULL;
}

static struct cy_error *inflate_section(struct cy_work *work, size_t job, size_t worker)
{
	struct cy_inflated_section *its =
		&CY_CONTAINER_OF(work, struct inflating, work)->sections->items[job];
	CY_TRY_ALLOC(its->bytes = cy_pages_alloc(its->size + 1));
	if (its->method == compressed_with_zstd)
		return ZSTD_decompress(its->bytes, its->size, its->packed.start,
				       its->packed.length) == its->size
			       ? NULL
			       : damaged(its->section);
	struct libdeflate_decompressor *decoder = libdeflate_alloc_decompressor();
	CY_TRY_ALLOC(decoder);
	enum libdeflate_result result = libdeflate_zlib_decompress(
		decoder, its->packed.start, its->packed.length, its->bytes, its->size, NULL);
	libdeflate_free_decompressor(decoder);
	return result == LIBDEFLATE_SUCCESS ? NULL : damaged(its->section);
}

static void point_at(Elf_Data *data, const struct cy_inflated_section *inflated)
{
	if (!data)
		return;
	data->d_buf = inflated->bytes;
	data->d_size = inflated->size;
	data->d_type = ELF_T_BYTE;
}

struct cy_error *cy_inflation_run(struct cy_inflation *inflation)
{
	struct inflating inflating = { { inflation->count, inflate_section }, inflation };
	CY_TRY(cy_work_run(&inflating.work));
	CY_FOR_EACH(its, inflation) {
		// Older releases of libdw read the first of these, and newer ones the second.
		point_at(elf_getdata(its->section.handle, NULL), its);
		point_at(elf_rawdata(its->section.handle, NULL), its);
		its->section.header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
		gelf_update_shdr(its->section.handle, &its->section.header);
	}
	return NULL;
}

void cy_inflation_release(struct cy_inflation *inflation)
{
	CY_FOR_EACH(its, inflation)
		cy_pages_free(its->bytes, its->size + 1);
	cy_inflation_deinit(inflation);
}
