#include "symbols/elf_symbols.h"

// What a symbol's section means for it.
struct placement {
	uint64_t base; // is added to the symbol's value
	bool loaded;
	bool has_labels; // symbols without a type count, too
};

CY_DEFINE_VEC(placement_vec, struct placement);

struct cy_elf_symbols cy_elf_symbols_of(const struct cy_elf *elf, uint32_t type)
{
	struct cy_elf_section section = cy_elf_section_of_type(elf, type);
	struct cy_elf_symbols symbols = { .entries = elf_getdata(section.handle, NULL) };
	if (!symbols.entries)
		return symbols;
	struct cy_text names = cy_elf_section_bytes(cy_elf_section_at(elf, section.header.sh_link));
	const char *last_nul = memrchr(names.start, '\0', names.length);
	if (last_nul) {
		symbols.names =
			(struct cy_text){ names.start, (size_t)(last_nul + 1 - names.start) };
		size_t entry_size = gelf_fsize(elf->handle, ELF_T_SYM, 1, EV_CURRENT);
		symbols.count = CY_MIN(symbols.entries->d_size / entry_size, INT32_MAX);
	}
	return symbols;
}

const char *cy_elf_symbols_get(const struct cy_elf_symbols *symbols, size_t index, GElf_Sym *ret)
{
	bool named = index < symbols->count && gelf_getsym(symbols->entries, (int)index, ret) &&
		     ret->st_name < symbols->names.length && symbols->names.start[ret->st_name];
	return named ? symbols->names.start + ret->st_name : NULL;
}

// The kernel lays out a module's code in the order of its sections, without what only starts it.
static void place_in_module(struct cy_elf_section section, uint64_t *end, struct placement *place)
{
	place->loaded &=
		(section.header.sh_flags & SHF_EXECINSTR) && !cy_starts_with(section.name, ".init");
	if (place->loaded) {
		uint64_t alignment = CY_MAX(section.header.sh_addralign, 1);
		place->base = CY_ALIGN_UP(*end, alignment);
		*end = place->base + section.header.sh_size;
	}
}

static bool place_sections(const struct cy_elf *elf, struct placement_vec *places)
{
	uint64_t module_end = 0;
	for (size_t i = 0; i < SHN_LORESERVE; i++) {
		struct cy_elf_section section = cy_elf_section_at(elf, i);
		if (!section.handle)
			break;
		struct placement place = {
			.loaded = i != SHN_UNDEF && (section.header.sh_flags & SHF_ALLOC),
			.has_labels = strstr(section.name, "text") || strstr(section.name, "data"),
		};
		if (elf->header.e_type == ET_REL)
			place_in_module(section, &module_end, &place);
		if (!placement_vec_push(places, place))
			return false;
	}
	return true;
}

static bool is_wanted(const GElf_Sym *symbol, const char *name, const struct placement *place)
{
	unsigned type = GELF_ST_TYPE(symbol->st_info);
	unsigned visibility = GELF_ST_VISIBILITY(symbol->st_other);
	if (type != STT_NOTYPE)
		return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
	// Arm and RISC-V mark where code and data alternate with labels such as $x and $d.
	return place->has_labels && visibility != STV_HIDDEN && visibility != STV_INTERNAL &&
	       !(name[0] == '$' && name[1] && strchr("adtx", name[1]));
}

static uint8_t rank_of(const GElf_Sym *symbol)
{
	unsigned binding = GELF_ST_BIND(symbol->st_info);
	return (GELF_ST_TYPE(symbol->st_info) != STT_NOTYPE ? CY_SYMBOL_TYPED : 0) |
	       (binding != STB_WEAK ? CY_SYMBOL_STRONG : 0) |
	       (binding == STB_GLOBAL ? CY_SYMBOL_GLOBAL : 0);
}

struct cy_error *cy_elf_add_symbols(const struct cy_elf *elf, uint32_t type,
				    struct cy_symbol_table *table)
{
	struct cy_elf_symbols symbols = cy_elf_symbols_of(elf, type);
	if (!symbols.count)
		return NULL;
	CY_SCOPED(placement_vec) places = { 0 };
	CY_TRY_ALLOC(place_sections(elf, &places) && cy_symbol_table_reserve(table, symbols.count));

	for (size_t i = 0; i < symbols.count; i++) {
		GElf_Sym entry;
		const char *name = cy_elf_symbols_get(&symbols, i, &entry);
		if (!name || entry.st_shndx >= places.count)
			continue;
		const struct placement *place = &places.items[entry.st_shndx];
		if (!place->loaded || !is_wanted(&entry, name, place))
			continue;
		// Bit 0 of an Arm function's address says that it is Thumb code.
		if (elf->header.e_machine == EM_ARM && GELF_ST_TYPE(entry.st_info) == STT_FUNC)
			entry.st_value &= ~UINT64_C(1);
		struct cy_symbol symbol = {
			.start = place->base + entry.st_value,
			.name = name,
			.size = cy_symbol_size(entry.st_size),
			.rank = rank_of(&entry),
		};
		CY_TRY_ALLOC(cy_symbol_table_add(table, symbol));
	}
	return NULL;
}
