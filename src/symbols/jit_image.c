#include "symbols/jit_image.h"

#include <elf.h>

#include "base/hash.h"
#include "symbols/jitdump.h"

enum section {
	NO_SECTION,
	TEXT,
	NOTE,
	SYMBOLS,
	NAMES, // of both the symbols and the sections
	SECTIONS
};

enum {
	MACHINE_AT = 12, // in a dump's header
	ID_SIZE = CY_BUILD_ID_MAX,
};

// All that precedes the code.
struct head {
	Elf64_Ehdr file;
	Elf64_Phdr segments[2];
	Elf64_Shdr sections[SECTIONS];
	struct note {
		Elf64_Nhdr header;
		char owner[4];
		uint8_t id[ID_SIZE];
	} note;
};

static struct cy_build_id identify(struct cy_text dump)
{
	uint64_t hash = cy_hash_bytes(dump.start, dump.length);
	uint64_t words[] = { hash, cy_hash_mix(hash, dump.length), cy_hash_integer(hash) };
	return cy_build_id_of(words, ID_SIZE);
}

static Elf64_Word add_name(struct cy_out *names, struct cy_text name)
{
	size_t offset = cy_out_contents(names).length;
	cy_out_text(names, name);
	cy_out_char(names, '\0');
	return (Elf64_Word)offset;
}

static void add_symbols(struct cy_jitdump dump, struct cy_out *symbols, struct cy_out *names)
{
	cy_out_repeat(symbols, '\0', sizeof(Elf64_Sym));
	cy_out_char(names, '\0');
	for (struct cy_jitdump_code code; cy_jitdump_next(&dump, &code);) {
		if (code.moved || !code.size || !code.name.length)
			continue;
		Elf64_Sym symbol = {
			.st_name = add_name(names, code.name),
			.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx = TEXT,
			.st_value = CY_JIT_IMAGE_SHIFT + code.offset,
			.st_size = code.size,
		};
		cy_out_bytes(symbols, &symbol, sizeof(symbol));
	}
}

static Elf64_Ehdr file_header(Elf64_Half machine)
{
	return (Elf64_Ehdr){
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_DYN,
		.e_machine = machine,
		.e_version = EV_CURRENT,
		.e_phoff = offsetof(struct head, segments),
		.e_shoff = offsetof(struct head, sections),
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = CY_COUNT(((struct head *)0)->segments),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = SECTIONS,
		.e_shstrndx = NAMES,
	};
}

// Addresses are the same as offsets.
static void lay_out(struct head *head, size_t code_size, size_t symbols_size, struct cy_out *names)
{
	size_t code = CY_JIT_IMAGE_SHIFT, symbols = code + code_size;
	size_t note = offsetof(struct head, note), note_size = sizeof(struct note);
	head->segments[0] = (Elf64_Phdr){ PT_LOAD, PF_R | PF_X, 0, 0, 0, symbols, symbols, code };
	head->segments[1] =
		(Elf64_Phdr){ PT_NOTE, PF_R, note, note, note, note_size, note_size, 4 };
	Elf64_Shdr *sections = head->sections;
	sections[TEXT] = (Elf64_Shdr){ add_name(names, cy_text_of(".text")),
				       SHT_PROGBITS,
				       SHF_ALLOC | SHF_EXECINSTR,
				       code,
				       code,
				       .sh_size = code_size };
	sections[NOTE] = (Elf64_Shdr){ add_name(names, cy_text_of(".note.gnu.build-id")),
				       SHT_NOTE,
				       SHF_ALLOC,
				       note,
				       note,
				       note_size,
				       .sh_addralign = 4 };
	sections[SYMBOLS] = (Elf64_Shdr){ add_name(names, cy_text_of(".symtab")),
					  SHT_SYMTAB,
					  .sh_offset = symbols,
					  .sh_size = symbols_size,
					  .sh_link = NAMES,
					  .sh_info = 1,
					  .sh_addralign = 8,
					  .sh_entsize = sizeof(Elf64_Sym) };
	sections[NAMES] = (Elf64_Shdr){ add_name(names, cy_text_of(".strtab")), SHT_STRTAB,
					.sh_offset = symbols + symbols_size };
	sections[NAMES].sh_size = cy_out_contents(names).length;
}

struct cy_error *cy_jit_image_encode(struct cy_text dump, struct cy_out *out,
				     struct cy_build_id *ret)
{
	struct cy_jitdump loads;
	if (!cy_jitdump_init(&loads, dump))
		return cy_error_new("it is not a jitdump");
	CY_SCOPED(cy_out) symbols;
	CY_SCOPED(cy_out) names;
	cy_out_init_memory(&symbols);
	cy_out_init_memory(&names);
	add_symbols(loads, &symbols, &names);

	struct cy_cursor header = cy_cursor_of(dump.start, dump.length, loads.rest.swapped);
	cy_cursor_bytes(&header, MACHINE_AT);
	struct head head = {
		.file = file_header((Elf64_Half)cy_cursor_u32(&header)),
		.note = { { sizeof(head.note.owner), ID_SIZE, NT_GNU_BUILD_ID }, "GNU" },
	};
	*ret = identify(dump);
	memcpy(head.note.id, ret->bytes, ID_SIZE);
	size_t code_size = CY_ALIGN_UP(dump.length, 8);
	lay_out(&head, code_size, cy_out_contents(&symbols).length, &names);

	size_t head_size = offsetof(struct head, note) + sizeof(head.note);
	cy_out_bytes(out, &head, head_size);
	cy_out_repeat(out, '\0', (ptrdiff_t)(CY_JIT_IMAGE_SHIFT - head_size));
	cy_out_text(out, dump);
	cy_out_repeat(out, '\0', (ptrdiff_t)(code_size - dump.length));
	cy_out_text(out, cy_out_contents(&symbols));
	cy_out_text(out, cy_out_contents(&names));
	CY_TRY_ALLOC(!symbols.errnum && !names.errnum && !out->errnum);
	return NULL;
}
