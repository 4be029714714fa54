#include "symbols/unwind_rules.h"

#include "base/map.h"
#include "symbols/elf_file.h"

enum {
	// The loader's entry has no rules, and makes its calls within this many bytes.
	ENTRY_CODE_SIZE = 96,
	LARGEST_INFLATED = 1 << 30,
};

static const struct cy_rule no_rule = { CY_RULE_NONE }, no_binary = { CY_RULE_NO_BINARY },
			    stub = { CY_RULE_STUB }, root = { CY_RULE_ROOT };

CY_DEFINE_MAP(rule_map, uint64_t, const struct cy_rule *, cy_hash_integer, cy_equal_integer);

static uint64_t hash_rule(const struct cy_rule *rule)
{
	uint64_t hash = cy_hash_mix(cy_hash_pointer(rule->cfi), (uint32_t)rule->cfa.offset);
	for (size_t i = 0; i < rule->count; i++)
		hash = cy_hash_mix(hash + rule->saved[i].target, (uint32_t)rule->saved[i].offset);
	return hash;
}

static bool equal_locations(struct cy_cfi_location a, struct cy_cfi_location b)
{
	return a.kind == b.kind && a.target == b.target && a.source == b.source &&
	       a.offset == b.offset;
}

static bool equal_rules(const struct cy_rule *a, const struct cy_rule *b)
{
	bool equal = a->kind == b->kind && a->count == b->count && a->cfi == b->cfi &&
		     equal_locations(a->cfa, b->cfa) && equal_locations(a->pc, b->pc);
	for (size_t i = 0; equal && i < a->count; i++)
		equal = equal_locations(a->saved[i], b->saved[i]);
	return equal;
}

CY_DEFINE_MAP(rule_set, const struct cy_rule *, bool, hash_rule, equal_rules);

// Those of one object. .debug_frame is sought only once .eh_frame has failed for an address.
struct tables {
	const struct cy_elf *binary;
	struct cy_cfi eh_frame, debug_frame;
	struct rule_map by_offset;
};

CY_DEFINE_VEC(tables_vec, struct tables *);

struct cy_rules {
	struct cy_objects *objects;
	const struct cy_unwind_machine *machine;
	struct cy_arena arena;
	struct tables_vec by_object;
	struct rule_set distinct; // so few that they stay in the processor's cache
};

struct cy_rules *cy_rules_create(struct cy_objects *objects,
				 const struct cy_unwind_machine *machine)
{
	struct cy_rules *rules = malloc(sizeof(*rules));
	if (rules)
		*rules = (struct cy_rules){ .objects = objects, .machine = machine };
	return rules;
}

void cy_rules_destroy(struct cy_rules *rules)
{
	if (!rules)
		return;
	for (size_t i = 0; i < rules->by_object.count; i++) {
		struct tables *tables = rules->by_object.items[i];
		if (!tables)
			continue;
		cy_cfi_deinit(&tables->eh_frame);
		cy_cfi_deinit(&tables->debug_frame);
		rule_map_deinit(&tables->by_offset);
	}
	tables_vec_deinit(&rules->by_object);
	rule_set_deinit(&rules->distinct);
	cy_arena_deinit(&rules->arena);
	free(rules);
}

// From an address to the end of its segment.
static struct cy_cursor loaded_from(const struct cy_elf *elf, uint64_t address)
{
	CY_FOR_EACH(segment, &elf->segments) {
		uint64_t skipped = address - segment->p_vaddr;
		if (skipped < segment->p_filesz)
			return cy_elf_part(elf, segment->p_offset + skipped,
					   segment->p_filesz - skipped);
	}
	return (struct cy_cursor){ 0 };
}

static struct cy_cfi find_eh_frame(const struct cy_elf *elf)
{
	GElf_Shdr section = cy_elf_section_named(elf, ".eh_frame").header;
	if (section.sh_size)
		return (struct cy_cfi){ cy_elf_part(elf, section.sh_offset, section.sh_size),
					section.sh_addr };
	// A file may have been stripped of its list of sections.
	GElf_Phdr segment;
	for (int i = 0; i < elf->header.e_phnum && gelf_getphdr(elf->handle, i, &segment); i++) {
		if (segment.p_type != PT_GNU_EH_FRAME)
			continue;
		uint64_t address = cy_cfi_address_in_header(loaded_from(elf, segment.p_vaddr),
							    segment.p_vaddr);
		if (address)
			return (struct cy_cfi){ loaded_from(elf, address), address };
	}
	return (struct cy_cfi){ 0 };
}

static struct cy_cursor find_debug_frame(const struct cy_elf *elf)
{
	if (!elf)
		return (struct cy_cursor){ 0 };
	struct cy_elf_section section = cy_elf_section_named(elf, ".debug_frame");
	GElf_Chdr compression;
	// libdw may have inflated either already; then these calls fail and change nothing.
	if (!section.handle) {
		section = cy_elf_section_named(elf, ".zdebug_frame");
		elf_compress_gnu(section.handle, 0, 0);
	} else if (gelf_getchdr(section.handle, &compression) &&
		   (compression.ch_size > LARGEST_INFLATED ||
		    elf_compress(section.handle, 0, 0) < 0)) {
		return (struct cy_cursor){ 0 };
	}
	const Elf_Data *data = elf_getdata(section.handle, NULL);
	return data && data->d_buf ? cy_elf_cursor(elf, data->d_buf, data->d_size)
				   : (struct cy_cursor){ 0 };
}

static bool load_debug_frame(struct cy_rules *rules, struct cy_object *object,
			     struct tables *tables)
{
	struct cy_cfi *cfi = &tables->debug_frame;
	if (cfi->is_debug_frame)
		return true;
	cfi->is_debug_frame = true;
	cfi->bytes = find_debug_frame(tables->binary);
	if (!cfi->bytes.left)
		cfi->bytes = find_debug_frame(cy_objects_debug_file(rules->objects, object));
	return cy_cfi_index(cfi);
}

static struct tables *load_tables(struct cy_rules *rules, struct cy_object *object)
{
	struct tables *tables = CY_ARENA_NEW(&rules->arena, struct tables, 1);
	const struct cy_elf *binary = cy_objects_binary(rules->objects, object);
	if (!tables || !binary || binary->header.e_machine != rules->machine->elf_machine ||
	    binary->header.e_ident[EI_CLASS] != ELFCLASS64)
		return tables;
	tables->binary = binary;
	tables->eh_frame = find_eh_frame(binary);
	if (cy_cfi_index(&tables->eh_frame))
		return tables;
	cy_cfi_deinit(&tables->eh_frame);
	return NULL;
}

CY_INLINE struct tables *tables_of(struct cy_rules *rules, struct cy_object *object)
{
	struct tables **tables = tables_vec_reach(&rules->by_object, object->id);
	if (CY_UNLIKELY(tables && !*tables))
		*tables = load_tables(rules, object);
	return tables ? *tables : NULL;
}

static struct cy_rule *compact(struct cy_rules *rules, const struct cy_cfi *cfi,
			       const struct cy_cfi_row *row)
{
	struct cy_cfi_location saved[CY_CFI_REGISTERS];
	uint8_t count = 0;
	for (uint8_t i = 0; i < rules->machine->register_count; i++) {
		// A call overwrites the link register, so only a signal's frame has the caller's.
		if (row->registers[i].kind == CY_CFI_SAME ||
		    (i == row->return_register && !row->is_signal_frame))
			continue;
		saved[count] = row->registers[i];
		saved[count++].target = i;
	}
	struct cy_rule *rule =
		cy_arena_alloc(&rules->arena, 1, sizeof(*rule) + count * sizeof(*saved));
	if (!rule)
		return NULL;
	rule->kind = row->is_signal_frame ? CY_RULE_SIGNAL : CY_RULE_CALL;
	rule->count = count;
	rule->cfi = cfi;
	rule->cfa = row->cfa;
	rule->pc = row->registers[row->return_register];
	rule->pc.target = row->return_register;
	memcpy(rule->saved, saved, count * sizeof(*saved));
	rule->plain_depth = row->is_signal_frame ? 0 : cy_rule_plain_depth(rule);
	return rule;
}

static const struct cy_rule *rule_of_row(struct cy_rules *rules, const struct cy_cfi *cfi,
					 const struct cy_cfi_row *row)
{
	if (row->registers[row->return_register].kind == CY_CFI_UNDEFINED)
		return &root;
	const struct cy_rule *rule = compact(rules, cfi, row);
	const struct rule_set_slot *first = rule ? rule_set_claim(&rules->distinct, rule) : NULL;
	return first ? first->key : NULL;
}

static struct cy_cfi_location in_context(const struct cy_unwind_machine *machine, uint8_t word)
{
	return (struct cy_cfi_location){ CY_CFI_AT_OFFSET,
					 .offset = 8 * (machine->context_start + word) };
}

static const struct cy_rule *sigreturn_rule(struct cy_rules *rules)
{
	const struct cy_unwind_machine *machine = rules->machine;
	struct cy_cfi_row row = {
		.cfa = { CY_CFI_IS_REGISTER, .source = machine->sp },
		.is_signal_frame = true,
	};
	for (size_t i = 0; i < machine->register_count; i++)
		row.registers[i] = in_context(machine, machine->context[i]);
	struct cy_rule *rule = compact(rules, NULL, &row);
	if (rule)
		rule->pc = in_context(machine, machine->context_pc);
	return rule;
}

// Whether the offset is in that code, or is the byte before it, where a handler seems to have been
// called from. musl, Go and arm64's vDSO have no rules for it, or wrong ones.
static bool is_sigreturn(const struct cy_rules *rules, const struct cy_elf *elf, uint64_t offset)
{
	struct cy_text wanted = rules->machine->sigreturn;
	struct cy_cursor near = cy_elf_part(elf, offset + 1 - wanted.length, 2 * wanted.length);
	const uint8_t *found =
		near.left ? memmem(near.at, near.left, wanted.start, wanted.length) : NULL;
	return found && found != near.at;
}

static bool is_in_plt(const struct cy_elf *elf, uint64_t address)
{
	static const char *const names[] = { ".plt", ".plt.got", ".plt.sec", ".iplt" };
	for (size_t i = 0; i < CY_COUNT(names); i++) {
		GElf_Shdr section = cy_elf_section_named(elf, names[i]).header;
		if (address - section.sh_addr < section.sh_size)
			return true;
	}
	return false;
}

static const struct cy_rule *work_out(struct cy_rules *rules, struct cy_object *object,
				      struct tables *tables, uint64_t offset)
{
	const struct cy_elf *binary = tables->binary;
	uint64_t address;
	struct cy_cfi_row row;
	if (!cy_elf_address_of(binary, offset, &address))
		return &no_rule;
	bool described = cy_cfi_find(&tables->eh_frame, address, &row);
	if (is_sigreturn(rules, binary, offset) &&
	    (!described || row.is_signal_frame || rules->machine->has_link_register))
		return sigreturn_rule(rules);
	if (described)
		return rule_of_row(rules, &tables->eh_frame, &row);
	if (is_in_plt(binary, address))
		return &stub;
	if (!load_debug_frame(rules, object, tables))
		return NULL;
	if (cy_cfi_find(&tables->debug_frame, address, &row))
		return rule_of_row(rules, &tables->debug_frame, &row);
	return binary->header.e_entry && address - binary->header.e_entry < ENTRY_CODE_SIZE
		       ? &root
		       : &no_rule;
}

const struct cy_rule *cy_rules_find(struct cy_rules *rules, struct cy_object *object,
				    uint64_t offset)
{
	if (object->is.kind != CY_OBJECT_FILE && object->is.kind != CY_OBJECT_VDSO)
		return &no_rule;
	struct tables *tables = tables_of(rules, object);
	if (CY_UNLIKELY(!tables || !tables->binary))
		return tables ? &no_binary : NULL;
	const struct cy_rule **rule = rule_map_at(&tables->by_offset, offset);
	if (CY_UNLIKELY(rule && !*rule))
		*rule = work_out(rules, object, tables, offset);
	return rule ? *rule : NULL;
}

bool cy_rules_follows_call(struct cy_rules *rules, struct cy_object *object, uint64_t offset)
{
	const struct tables *tables = tables_of(rules, object);
	if (!tables || !tables->binary)
		return false;
	struct cy_cursor code =
		cy_elf_part(tables->binary, offset - CY_LONGEST_CALL, CY_LONGEST_CALL);
	return code.left && cy_unwind_ends_in_call(code.at);
}
