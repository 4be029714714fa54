#include "symbols/elf_file.h"

#include <lzma.h>

#include "base/file.h"

static const size_t largest_embedded_file = 256 << 20;

struct cy_text cy_elf_contents(const struct cy_elf *elf)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(elf->handle, &size);
	return (struct cy_text){ bytes, size };
}

struct cy_cursor cy_elf_cursor(const struct cy_elf *elf, const void *bytes, size_t size)
{
	bool big_endian = elf->header.e_ident[EI_DATA] == ELFDATA2MSB;
	return cy_cursor_of(bytes, size, big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__));
}

struct cy_cursor cy_elf_part(const struct cy_elf *elf, uint64_t offset, uint64_t size)
{
	struct cy_text file = cy_elf_contents(elf);
	return cy_cursor_slice(cy_elf_cursor(elf, file.start, file.length), offset, size);
}

struct cy_build_id cy_build_id_in_notes(struct cy_text notes, bool swapped)
{
	struct cy_cursor cursor = cy_cursor_of(notes.start, notes.length, swapped);
	while (cursor.left) {
		uint64_t owner_size = cy_cursor_u32(&cursor), size = cy_cursor_u32(&cursor);
		uint32_t type = cy_cursor_u32(&cursor);
		struct cy_text owner = cy_cursor_text(&cursor, CY_ALIGN_UP(owner_size, 4));
		const void *contents = cy_cursor_bytes(&cursor, size);
		if (type == NT_GNU_BUILD_ID && cy_text_is(owner, ELF_NOTE_GNU))
			return cy_build_id_of(contents, size);
		cy_cursor_bytes(&cursor, -size % 4);
	}
	return (struct cy_build_id){ 0 };
}

static void look_for_build_id(struct cy_elf *elf, uint64_t offset, uint64_t size)
{
	struct cy_cursor notes = cy_elf_part(elf, offset, size);
	if (!elf->build_id.size)
		elf->build_id = cy_build_id_in_notes(
			(struct cy_text){ (const char *)notes.at, notes.left }, notes.swapped);
}

static bool read_headers(struct cy_elf *elf)
{
	if (elf_kind(elf->handle) != ELF_K_ELF || !gelf_getehdr(elf->handle, &elf->header))
		return false;
	// Sections come first because the segments of a debug file point at nothing.
	GElf_Shdr section;
	for (Elf_Scn *at = NULL; !elf->build_id.size && (at = elf_nextscn(elf->handle, at));)
		if (gelf_getshdr(at, &section) && section.sh_type == SHT_NOTE)
			look_for_build_id(elf, section.sh_offset, section.sh_size);
	GElf_Phdr segment;
	for (int i = 0; i < elf->header.e_phnum && gelf_getphdr(elf->handle, i, &segment); i++) {
		if (segment.p_type == PT_NOTE)
			look_for_build_id(elf, segment.p_offset, segment.p_filesz);
		if (segment.p_type == PT_LOAD && !cy_segment_vec_push(&elf->segments, segment))
			return false;
	}
	return true;
}

struct cy_elf *cy_elf_open_fd(int fd, const char *path)
{
	CY_AUTO(cy_elf) *elf = calloc(1, sizeof(*elf));
	if (!elf)
		return NULL;
	elf_version(EV_CURRENT);
	elf->path = strdup(path);
	elf->handle = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	bool usable = elf->path && elf_kind(elf->handle) == ELF_K_ELF &&
		      elf_cntl(elf->handle, ELF_C_FDREAD) == 0 && read_headers(elf);
	return usable ? CY_STEAL(elf) : NULL;
}

struct cy_elf *cy_elf_open(const char *path)
{
	CY_AUTO_CLOSE int fd = cy_open_regular(path);
	return fd < 0 ? NULL : cy_elf_open_fd(fd, path);
}

struct cy_elf *cy_elf_adopt(void *image, size_t size)
{
	CY_AUTO(cy_elf) *elf = calloc(1, sizeof(*elf));
	if (!elf) {
		free(image);
		return NULL;
	}
	elf_version(EV_CURRENT);
	elf->image = image;
	elf->handle = elf_memory(image, size);
	return read_headers(elf) ? CY_STEAL(elf) : NULL;
}

struct cy_elf *cy_elf_open_embedded(const struct cy_elf *elf)
{
	struct cy_text packed = cy_elf_section_bytes(cy_elf_section_named(elf, ".gnu_debugdata"));
	__attribute__((cleanup(lzma_end))) lzma_stream stream = LZMA_STREAM_INIT;
	if (!packed.length || lzma_stream_decoder(&stream, largest_embedded_file, 0) != LZMA_OK)
		return NULL;
	stream.next_in = (const uint8_t *)packed.start;
	stream.avail_in = packed.length;

	CY_AUTO_FREE uint8_t *image = NULL;
	lzma_ret status = LZMA_OK;
	for (size_t size = 64 << 10; status == LZMA_OK && size <= largest_embedded_file;
	     size *= 2) {
		uint8_t *larger = realloc(image, size);
		if (!larger)
			return NULL;
		image = larger;
		stream.next_out = image + stream.total_out;
		stream.avail_out = size - stream.total_out;
		status = lzma_code(&stream, LZMA_FINISH);
	}
	return status == LZMA_STREAM_END ? cy_elf_adopt(CY_STEAL(image), stream.total_out) : NULL;
}

void cy_elf_destroy(struct cy_elf *elf)
{
	if (!elf)
		return;
	elf_end(elf->handle);
	cy_segment_vec_deinit(&elf->segments);
	free(elf->image);
	free(elf->path);
	free(elf);
}

struct cy_elf_section cy_elf_section_at(const struct cy_elf *elf, size_t index)
{
	struct cy_elf_section section = { .handle = elf_getscn(elf->handle, index) };
	if (!gelf_getshdr(section.handle, &section.header))
		return (struct cy_elf_section){ .name = "" };
	size_t names;
	if (elf_getshdrstrndx(elf->handle, &names) == 0)
		section.name = elf_strptr(elf->handle, names, section.header.sh_name);
	section.name = section.name ? section.name : "";
	return section;
}

struct cy_elf_section cy_elf_section_named(const struct cy_elf *elf, const char *name)
{
	for (size_t i = 1;; i++) {
		struct cy_elf_section section = cy_elf_section_at(elf, i);
		if (!section.handle ||
		    (section.header.sh_type != SHT_NOBITS && strcmp(section.name, name) == 0))
			return section;
	}
}

struct cy_elf_section cy_elf_section_of_type(const struct cy_elf *elf, uint32_t type)
{
	for (size_t i = 1;; i++) {
		struct cy_elf_section section = cy_elf_section_at(elf, i);
		if (!section.handle || section.header.sh_type == type)
			return section;
	}
}

struct cy_text cy_elf_section_bytes(struct cy_elf_section section)
{
	const Elf_Data *data = elf_rawdata(section.handle, NULL);
	return data && data->d_buf ? (struct cy_text){ data->d_buf, data->d_size } : cy_text_of("");
}

bool cy_elf_address_of(const struct cy_elf *elf, uint64_t offset, uint64_t *ret)
{
	// Zeroed data is not in the file, so its offsets may be another segment's, which then wins.
	const GElf_Phdr *holder = NULL;
	CY_FOR_EACH(segment, &elf->segments) {
		uint64_t inside = offset - segment->p_offset;
		if (inside < CY_MAX(segment->p_memsz, segment->p_filesz))
			holder = segment;
		if (inside < segment->p_filesz)
			break;
	}
	if (holder)
		*ret = offset - holder->p_offset + holder->p_vaddr;
	return holder;
}

const char *cy_elf_debug_link(const struct cy_elf *elf, uint32_t *crc)
{
	struct cy_text link = cy_elf_section_bytes(cy_elf_section_named(elf, ".gnu_debuglink"));
	struct cy_cursor cursor = cy_elf_cursor(elf, link.start, link.length);
	struct cy_text name = cy_cursor_string(&cursor);
	cy_cursor_bytes(&cursor, -(name.length + 1) % 4);
	*crc = cy_cursor_u32(&cursor);
	return cursor.failed ? NULL : name.start;
}

uint32_t cy_elf_crc(const struct cy_elf *elf)
{
	struct cy_text file = cy_elf_contents(elf);
	return lzma_crc32((const uint8_t *)file.start, file.length, 0);
}
