// The entries of a section, and an index of them. The index is made here rather than taken from
// .eh_frame_hdr, which static programs and .debug_frame lack.
#include <dwarf.h>

#include "symbols/cfi_program.h"

enum {
	FORMAT_MASK = 0x0f,
	BASE_MASK = 0x70,
};

static uint64_t read_number(struct cy_cursor *cursor, uint8_t encoding)
{
	switch (encoding & FORMAT_MASK) {
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cy_cursor_u64(cursor);
	case DW_EH_PE_udata4:
		return cy_cursor_u32(cursor);
	case DW_EH_PE_sdata4:
		return (uint64_t)(int32_t)cy_cursor_u32(cursor);
	case DW_EH_PE_udata2:
		return cy_cursor_u16(cursor);
	case DW_EH_PE_sdata2:
		return (uint64_t)(int16_t)cy_cursor_u16(cursor);
	case DW_EH_PE_uleb128:
		return cy_cfi_uleb(cursor);
	case DW_EH_PE_sleb128:
		return cy_cfi_sleb(cursor);
	default:
		cy_cursor_fail(cursor);
		return 0;
	}
}

static uint64_t offset_of(const struct cy_cfi *cfi, const struct cy_cursor *cursor)
{
	return (uintptr_t)cursor->at - (uintptr_t)cfi->bytes.at;
}

uint64_t cy_cfi_read_address(const struct cy_cfi *cfi, struct cy_cursor *cursor, uint8_t encoding)
{
	uint64_t base = 0;
	if ((encoding & BASE_MASK) == DW_EH_PE_pcrel)
		base = cfi->address + offset_of(cfi, cursor);
	else if (encoding & BASE_MASK)
		cy_cursor_fail(cursor);
	return base + read_number(cursor, encoding);
}

uint64_t cy_cfi_address_in_header(struct cy_cursor header, uint64_t address)
{
	const struct cy_cfi section = { .bytes = header, .address = address };
	uint8_t version = cy_cursor_u8(&header), encoding = cy_cursor_u8(&header);
	cy_cursor_u16(&header);
	uint64_t frames = cy_cfi_read_address(&section, &header, encoding);
	return version == 1 && !header.failed ? frames : 0;
}

struct entry {
	struct cy_cursor body;
	bool is_common;
	uint64_t common_at; // of a function's entry: the offset of its CIE
};

static struct entry take_entry(const struct cy_cfi *cfi, struct cy_cursor *rest)
{
	uint64_t length = cy_cursor_u32(rest);
	bool is_wide = length == UINT32_MAX;
	struct entry entry = { cy_cursor_split(rest, is_wide ? cy_cursor_u64(rest) : length) };
	uint64_t id_at = offset_of(cfi, &entry.body);
	uint64_t id = is_wide && cfi->is_debug_frame ? cy_cursor_u64(&entry.body)
						     : cy_cursor_u32(&entry.body);
	entry.is_common = cfi->is_debug_frame ? id == (is_wide ? UINT64_MAX : UINT32_MAX) : !id;
	entry.common_at = cfi->is_debug_frame ? id : id_at - id;
	return entry;
}

static struct entry entry_at(const struct cy_cfi *cfi, uint64_t offset)
{
	struct cy_cursor rest = cfi->bytes;
	cy_cursor_bytes(&rest, offset);
	return take_entry(cfi, &rest);
}

// Letters that are not known, such as arm64's B and G, have no data.
static void read_augmentation(const char *letters, struct cy_cursor data,
			      struct cy_cfi_function *function)
{
	for (; *letters; letters++) {
		if (*letters == 'R')
			function->address_encoding = cy_cursor_u8(&data);
		else if (*letters == 'P')
			read_number(&data, cy_cursor_u8(&data));
		else if (*letters == 'L')
			cy_cursor_u8(&data);
		else if (*letters == 'S')
			function->is_signal_frame = true;
	}
}

static bool read_common(const struct cy_cfi *cfi, uint64_t offset, struct cy_cfi_function *ret)
{
	enum {
		MOST_LETTERS = 16
	};
	struct entry entry = entry_at(cfi, offset);
	struct cy_cursor *body = &entry.body;
	uint8_t version = cy_cursor_u8(body);
	if (!body->left || !memchr(body->at, 0, CY_MIN(body->left, MOST_LETTERS)))
		return false;
	const char *letters = cy_cursor_string(body).start;
	if (version >= 4)
		cy_cursor_u16(body); // the sizes of an address and of a segment
	*ret = (struct cy_cfi_function){ .has_augmentation = letters[0] == 'z' };
	ret->code_factor = cy_cfi_uleb(body);
	ret->data_factor = cy_cfi_sleb(body);
	ret->return_register = version == 1 ? cy_cursor_u8(body) : cy_cfi_uleb(body);
	read_augmentation(
		letters, cy_cursor_split(body, ret->has_augmentation ? cy_cfi_uleb(body) : 0), ret);
	ret->common_program = *body;
	return entry.is_common && !body->failed && ret->return_register < CY_CFI_REGISTERS;
}

static bool read_function(const struct cy_cfi *cfi, struct entry entry, struct cy_cfi_function *ret)
{
	if (entry.is_common || entry.body.failed || !read_common(cfi, entry.common_at, ret))
		return false;
	ret->start = cy_cfi_read_address(cfi, &entry.body, ret->address_encoding);
	ret->size = read_number(&entry.body, ret->address_encoding);
	if (ret->has_augmentation)
		cy_cursor_bytes(&entry.body, cy_cfi_uleb(&entry.body));
	ret->program = entry.body;
	return !entry.body.failed;
}

static int compare_ranges(const void *left, const void *right)
{
	const struct cy_cfi_range *a = left, *b = right;
	return CY_COMPARE(a->start, b->start);
}

bool cy_cfi_index(struct cy_cfi *cfi)
{
	for (struct cy_cursor rest = cfi->bytes; rest.left && rest.left <= INT32_MAX;) {
		uint32_t offset = (uint32_t)offset_of(cfi, &rest);
		struct cy_cfi_function function;
		// Linkers leave the entries of discarded functions at address 0, or empty.
		if (!read_function(cfi, take_entry(cfi, &rest), &function) || !function.start ||
		    !function.size || function.size > UINT32_MAX)
			continue;
		struct cy_cfi_range range = { function.start, (uint32_t)function.size, offset };
		if (!cy_cfi_range_vec_push(&cfi->ranges, range))
			return false;
	}
	cy_cfi_range_vec_sort(&cfi->ranges, compare_ranges);
	return true;
}

bool cy_cfi_find(const struct cy_cfi *cfi, uint64_t address, struct cy_cfi_row *ret)
{
	size_t low = 0;
	for (size_t high = cfi->ranges.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (cfi->ranges.items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return false;
	const struct cy_cfi_range *range = &cfi->ranges.items[low - 1];
	struct cy_cfi_function function;
	return address - range->start < range->size &&
	       read_function(cfi, entry_at(cfi, range->entry), &function) &&
	       cy_cfi_run(cfi, &function, address, ret);
}

void cy_cfi_deinit(struct cy_cfi *cfi)
{
	cy_cfi_range_vec_deinit(&cfi->ranges);
}
