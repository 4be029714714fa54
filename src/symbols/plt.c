#include "symbols/plt.h"

#include "base/cursor.h"
#include "symbols/elf_symbols.h"

const char cy_plt_header_name[] = ".plt";

// A place in the global offset table, which the loader fills with a function's address.
struct slot {
	uint64_t address;
	const char *function; // may be null
};

CY_DEFINE_VEC(slot_vec, struct slot);

struct plt {
	const struct cy_elf *elf;
	struct cy_elf_symbols imports;
	struct cy_symbol_table *functions, *stubs;
};

// Outside x86, the stubs follow a header in the order of their relocations.
static const struct layout {
	uint16_t machine;
	uint8_t header_size, stub_size;
} layouts[] = {
	{ EM_AARCH64, 32, 16 },
	{ EM_RISCV, 32, 16 },
	{ EM_S390, 32, 32 },
	{ EM_ARM, 20, 12 },
};

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *ret)
{
	GElf_Rel plain;
	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, ret);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*ret = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
	return true;
}

static const char *target_of(const struct plt *plt, const GElf_Rela *relocation)
{
	GElf_Sym import;
	if (GELF_R_SYM(relocation->r_info))
		return cy_elf_symbols_get(&plt->imports, GELF_R_SYM(relocation->r_info), &import);
	// With no symbol, the addend is the function that picks an implementation.
	uint64_t address = (uint64_t)relocation->r_addend;
	const struct cy_symbol *picker = cy_symbol_table_find(plt->functions, address);
	return picker && picker->start == address ? picker->name : NULL;
}

static Elf_Data *relocations(const struct plt *plt, const char *name, const char *other_name)
{
	struct cy_elf_section section = cy_elf_section_named(plt->elf, name);
	if (!section.handle)
		section = cy_elf_section_named(plt->elf, other_name);
	return elf_getdata(section.handle, NULL);
}

static bool read_call_slots(const struct plt *plt, struct slot_vec *slots)
{
	Elf_Data *data = relocations(plt, ".rela.plt", ".rel.plt");
	GElf_Rela entry;
	for (int i = 0; data && read_relocation(data, i, &entry); i++)
		if (!slot_vec_push(slots, (struct slot){ entry.r_offset, target_of(plt, &entry) }))
			return false;
	return true;
}

// Stubs in .plt.got share a slot with code that takes the function's address.
static bool read_x86_data_slots(const struct plt *plt, struct slot_vec *slots)
{
	_Static_assert(R_X86_64_GLOB_DAT == R_386_GLOB_DAT, "one test serves both");
	Elf_Data *data = relocations(plt, ".rela.dyn", ".rel.dyn");
	GElf_Rela entry;
	for (int i = 0; data && read_relocation(data, i, &entry); i++)
		if (GELF_R_TYPE(entry.r_info) == R_X86_64_GLOB_DAT &&
		    !slot_vec_push(slots, (struct slot){ entry.r_offset, target_of(plt, &entry) }))
			return false;
	return true;
}

static bool add_stub(const struct plt *plt, uint64_t start, uint64_t size, const char *name)
{
	struct cy_symbol stub = { .start = start, .name = name, .size = cy_symbol_size(size) };
	if (!name)
		stub.name = cy_plt_header_name;
	return !size || cy_symbol_table_add(plt->stubs, stub);
}

static bool add_in_order(const struct plt *plt, const struct layout *layout,
			 const struct slot_vec *slots)
{
	GElf_Shdr section = cy_elf_section_named(plt->elf, ".plt").header;
	if (!add_stub(plt, section.sh_addr, CY_MIN(layout->header_size, section.sh_size), NULL))
		return false;
	uint64_t at = layout->header_size;
	for (size_t i = 0; i < slots->count && at < section.sh_size; i++, at += layout->stub_size)
		if (!add_stub(plt, section.sh_addr + at, layout->stub_size,
			      slots->items[i].function))
			return false;
	return true;
}

// The slot that an x86 stub jumps through, or 0. `table` is what 32-bit code keeps in %ebx.
static uint64_t x86_slot_of(const struct plt *plt, struct cy_text code, uint64_t address,
			    uint64_t table)
{
	const char *start = code.start;
	(void)(cy_text_take_prefix(&code, "\xf3\x0f\x1e\xfa") || // endbr64
	       cy_text_take_prefix(&code, "\xf3\x0f\x1e\xfb"));	 // endbr32
	cy_text_take_prefix(&code, "\xf2");			 // bnd
	uint64_t base;
	if (cy_text_take_prefix(&code, "\xff\xa3")) // jmp *n(%ebx)
		base = table;
	else if (!cy_text_take_prefix(&code, "\xff\x25")) // jmp *n(%rip), or jmp *n in 32 bits
		return 0;
	else if (plt->elf->header.e_machine == EM_X86_64)
		base = address + (uint64_t)(code.start - start) + 4;
	else
		base = 0;
	struct cy_cursor operand =
		cy_cursor_of(code.start, code.length, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	return base + (uint64_t)(int32_t)cy_cursor_u32(&operand);
}

static int compare_slots(const void *a, const void *b)
{
	return CY_COMPARE(((const struct slot *)a)->address, ((const struct slot *)b)->address);
}

// x86 has many layouts, but in all of them a stub starts with the jump through its slot.
static bool add_x86_section(const struct plt *plt, const char *name, const struct slot_vec *slots,
			    uint64_t table)
{
	struct cy_elf_section section = cy_elf_section_named(plt->elf, name);
	struct cy_text code = cy_elf_section_bytes(section);
	bool short_stubs = section.header.sh_entsize == 8 || section.header.sh_addralign == 8;
	size_t size = short_stubs ? 8 : 16;
	for (size_t at = 0; at + size <= code.length; at += size) {
		uint64_t address = section.header.sh_addr + at;
		struct cy_text stub = { code.start + at, size };
		struct slot key = { x86_slot_of(plt, stub, address, table) };
		const struct slot *slot =
			bsearch(&key, slots->items, slots->count, sizeof(key), compare_slots);
		if (!add_stub(plt, address, size, slot ? slot->function : NULL))
			return false;
	}
	return true;
}

static bool add_x86(const struct plt *plt, struct slot_vec *slots)
{
	if (cy_elf_section_named(plt->elf, ".plt.got").handle && !read_x86_data_slots(plt, slots))
		return false;
	if (!slots->count)
		return true;
	slot_vec_sort(slots, compare_slots);
	uint64_t table = cy_elf_section_named(plt->elf, ".got.plt").header.sh_addr;
	if (!table)
		table = cy_elf_section_named(plt->elf, ".got").header.sh_addr;
	return add_x86_section(plt, ".plt", slots, table) &&
	       add_x86_section(plt, ".plt.got", slots, table) &&
	       add_x86_section(plt, ".plt.sec", slots, table);
}

struct cy_error *cy_plt_add_stubs(const struct cy_elf *elf, struct cy_symbol_table *functions,
				  struct cy_symbol_table *stubs)
{
	struct plt plt = { elf, cy_elf_symbols_of(elf, SHT_DYNSYM), functions, stubs };
	CY_SCOPED(slot_vec) slots = { 0 };
	CY_TRY_ALLOC(read_call_slots(&plt, &slots) && cy_symbol_table_reserve(stubs, slots.count));
	if (elf->header.e_machine == EM_X86_64 || elf->header.e_machine == EM_386)
		CY_TRY_ALLOC(add_x86(&plt, &slots));
	for (size_t i = 0; i < CY_COUNT(layouts); i++)
		if (layouts[i].machine == elf->header.e_machine)
			CY_TRY_ALLOC(add_in_order(&plt, &layouts[i], &slots));
	return NULL;
}
