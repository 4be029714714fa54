#include "symbols/dwarf_index.h"

#include <dwarf.h>

#include "symbols/dwarf_file.h"
#include "symbols/dwarf_ranges.h"
#include "symbols/source.h"

#define NO_CALL UINT32_MAX

enum {
	DEEPEST_ENTRY = CY_MAX_SOURCE_FRAMES - 1,
	AT_GNU_DISCRIMINATOR = 0x2136, // which dwarf.h lacks
};

// An inlined call. A function's calls are numbered in DWARF's order, so each after its caller.
struct call {
	Dwarf_Die entry;
	uint32_t caller;
	const char *name; // null until first needed
};

CY_DEFINE_VEC(call_vec, struct call);

struct function {
	Dwarf_Die entry;
	bool indexed;
	struct call_vec calls;
	struct cy_dwarf_ranges ranges; // of the calls
};

CY_DEFINE_VEC(function_vec, struct function);

// Most functions lie at the top of their unit or in a namespace. Some, such as GCC's lambdas, lie
// inside types and other functions, which hold most of a unit and are searched only after a miss.
enum search {
	NOT_SEARCHED,
	NAMESPACES,
	EVERYWHERE,
};

struct unit {
	Dwarf_Die entry; // has the line table
	Dwarf_Die tree;	 // has the functions: the same entry, or its half in a .dwo file
	const char *folder;
	enum search searched;
	struct function_vec functions;
	struct cy_dwarf_ranges ranges; // of the functions
};

CY_DEFINE_VEC(unit_vec, struct unit);

struct cy_dwarf_index {
	struct cy_dwarf_file file, shared;
	uint64_t floor; // where the code starts
	struct unit_vec units;
	struct cy_dwarf_ranges ranges; // of the units
	struct cy_warnings *warnings;  // null once a missing .dwo file was named
};

#define FOR_EACH_CHILD(child, parent)                                                \
	for (Dwarf_Die child##_entry,                                                \
	     *(child) = dwarf_child(parent, &child##_entry) ? NULL : &child##_entry; \
	     (child); (child) = dwarf_siblingof(child, child) ? NULL : (child))

static uint64_t start_of_code(const struct cy_elf *elf)
{
	uint64_t start = UINT64_MAX;
	struct cy_elf_section section;
	for (size_t i = 1; (section = cy_elf_section_at(elf, i)).handle; i++)
		if (section.header.sh_flags & SHF_EXECINSTR)
			start = CY_MIN(start, section.header.sh_addr);
	return start;
}

static bool list_units(struct cy_dwarf_index *index)
{
	struct unit unit = { 0 };
	for (Dwarf_CU *at = NULL;
	     dwarf_get_units(index->file.handle, at, &at, NULL, NULL, &unit.entry, NULL) == 0;) {
		size_t before = index->ranges.count;
		if (!unit.entry.addr) // of a version that libdw does not know
			continue;
		if (!cy_dwarf_ranges_add(&index->ranges, &unit.entry, (uint32_t)index->units.count,
					 index->floor))
			return false;
		if (index->ranges.count == before)
			continue;
		unit.folder = cy_dwarf_string(&unit.entry, DW_AT_comp_dir);
		if (!unit_vec_push(&index->units, unit))
			return false;
	}
	cy_dwarf_ranges_index(&index->ranges);
	return true;
}

// Lines need nothing from it, so it may fail. libdw refuses one that holds only strings.
static void open_shared(struct cy_dwarf_index *index, const struct cy_elf *shared)
{
	CY_AUTO(cy_error) *err = cy_dwarf_file_init(&index->shared, shared);
	if (err)
		cy_warn(index->warnings,
			"some inlined functions have no names: they are in %s, and %s",
			shared->path, err->message);
	else
		dwarf_setalt(index->file.handle, index->shared.handle);
}

struct cy_error *cy_dwarf_index_create(const struct cy_elf *elf, const struct cy_elf *shared,
				       struct cy_warnings *warnings, struct cy_dwarf_index **ret)
{
	CY_AUTO(cy_dwarf_index) *index = calloc(1, sizeof(*index));
	CY_TRY_ALLOC(index);
	index->warnings = warnings;
	index->floor = start_of_code(elf);
	CY_TRY(cy_dwarf_file_init(&index->file, elf));
	if (shared)
		open_shared(index, shared);
	CY_TRY_ALLOC(list_units(index));
	*ret = CY_STEAL(index);
	return NULL;
}

static void forget_functions(struct unit *unit)
{
	CY_FOR_EACH(function, &unit->functions) {
		call_vec_deinit(&function->calls);
		cy_dwarf_ranges_deinit(&function->ranges);
	}
	function_vec_deinit(&unit->functions);
	cy_dwarf_ranges_deinit(&unit->ranges);
}

void cy_dwarf_index_destroy(struct cy_dwarf_index *index)
{
	if (!index)
		return;
	CY_FOR_EACH(unit, &index->units)
		forget_functions(unit);
	unit_vec_deinit(&index->units);
	cy_dwarf_ranges_deinit(&index->ranges);
	cy_dwarf_file_deinit(&index->file);
	cy_dwarf_file_deinit(&index->shared);
	free(index);
}

static bool add_function(struct unit *unit, Dwarf_Die *entry, uint64_t floor)
{
	size_t before = unit->ranges.count;
	if (!dwarf_hasattr(entry, DW_AT_low_pc) && !dwarf_hasattr(entry, DW_AT_ranges))
		return true;
	return cy_dwarf_ranges_add(&unit->ranges, entry, (uint32_t)unit->functions.count, floor) &&
	       (unit->ranges.count == before ||
		function_vec_push(&unit->functions, (struct function){ .entry = *entry }));
}

static bool list_functions(struct unit *unit, Dwarf_Die *parent, uint64_t floor, unsigned depth)
{
	FOR_EACH_CHILD(entry, parent)
	{
		int tag = dwarf_tag(entry);
		if (tag == DW_TAG_subprogram && !add_function(unit, entry, floor))
			return false;
		bool enter = unit->searched == EVERYWHERE
				     ? tag != DW_TAG_inlined_subroutine
				     : tag == DW_TAG_namespace || tag == DW_TAG_module;
		if (enter && depth < DEEPEST_ENTRY && dwarf_haschildren(entry) > 0 &&
		    !list_functions(unit, entry, floor, depth + 1))
			return false;
	}
	return true;
}

static void find_tree(struct cy_dwarf_index *index, struct unit *unit)
{
	if (cy_dwarf_file_find_split(&index->file, &unit->entry, &unit->tree))
		return;
	unit->tree = unit->entry;
	const char *missing = cy_dwarf_split_name(&unit->entry);
	if (missing)
		cy_warn(CY_STEAL(index->warnings),
			"some inlined frames are left out: %s is missing, or is of another build",
			missing);
}

static bool search_further(struct cy_dwarf_index *index, struct unit *unit)
{
	if (unit->searched == NOT_SEARCHED)
		find_tree(index, unit);
	forget_functions(unit);
	unit->searched++;
	bool listed = list_functions(unit, &unit->tree, index->floor, 0);
	cy_dwarf_ranges_index(&unit->ranges);
	return listed;
}

static bool list_calls(struct function *function, Dwarf_Die *parent, uint32_t caller,
		       unsigned depth)
{
	if (depth == DEEPEST_ENTRY)
		return true;
	FOR_EACH_CHILD(entry, parent)
	{
		int tag = dwarf_tag(entry);
		uint32_t inner = caller;
		if (tag == DW_TAG_inlined_subroutine) {
			inner = (uint32_t)function->calls.count;
			if (!call_vec_push(&function->calls, (struct call){ *entry, caller }) ||
			    !cy_dwarf_ranges_add(&function->ranges, entry, inner, 0))
				return false;
		} else if (tag != DW_TAG_lexical_block && tag != DW_TAG_try_block &&
			   tag != DW_TAG_catch_block) {
			continue;
		}
		if (!list_calls(function, entry, inner, depth + 1))
			return false;
	}
	return true;
}

// Sets *ret to the function that holds the address, with its calls listed, or to null.
static struct cy_error *find_function(struct cy_dwarf_index *index, struct unit *unit,
				      uint64_t address, struct function **ret)
{
	struct cy_dwarf_owners owners;
	while (!(owners = cy_dwarf_ranges_find(&unit->ranges, address)).found &&
	       unit->searched != EVERYWHERE)
		CY_TRY_ALLOC(search_further(index, unit));
	struct function *function = owners.found ? &unit->functions.items[owners.last] : NULL;
	*ret = function;
	if (function && !function->indexed) {
		function->indexed = true;
		CY_TRY_ALLOC(list_calls(function, &function->entry, NO_CALL, 0));
		cy_dwarf_ranges_index(&function->ranges);
	}
	return NULL;
}

static const char *inherited_string(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

// Only a mangled name has the function's scope. Any other linkage name is an alias for the linker,
// such as the C library's __GI_memcpy.
static const char *name_of(Dwarf_Die *call)
{
	const char *linkage = inherited_string(call, DW_AT_linkage_name)
				      ?: inherited_string(call, DW_AT_MIPS_linkage_name);
	if (linkage && (cy_starts_with(linkage, "_Z") || cy_starts_with(linkage, "_R")))
		return linkage;
	return inherited_string(call, DW_AT_name) ?: linkage;
}

static void find_line(struct unit *unit, uint64_t address, struct cy_dwarf_frame *frame)
{
	Dwarf_Line *row = dwarf_getsrc_die(&unit->entry, address);
	int line;
	if (!row || dwarf_lineno(row, &line) || dwarf_linediscriminator(row, &frame->discriminator))
		return;
	frame->file = dwarf_linesrc(row, NULL, NULL);
	frame->line = (uint32_t)line;
}

static void find_call_site(struct unit *unit, Dwarf_Die *call, struct cy_dwarf_frame *frame)
{
	Dwarf_Files *files;
	if (dwarf_hasattr(call, DW_AT_call_file) &&
	    dwarf_getsrcfiles(&unit->entry, &files, NULL) == 0)
		frame->file =
			dwarf_filesrc(files, cy_dwarf_number(call, DW_AT_call_file), NULL, NULL);
	frame->line = cy_dwarf_number(call, DW_AT_call_line);
	frame->discriminator = cy_dwarf_number(call, AT_GNU_DISCRIMINATOR);
}

struct cy_error *cy_dwarf_index_find(struct cy_dwarf_index *index, uint64_t address,
				     unsigned detail, struct cy_dwarf_frames *frames)
{
	frames->count = 0;
	struct cy_dwarf_owners units = cy_dwarf_ranges_find(&index->ranges, address);
	if (!units.found)
		return NULL;
	// Each unit that uses a template claims its code, and the linker kept the first one's.
	struct unit *unit = &index->units.items[units.first];
	struct cy_dwarf_frame frame = { .folder = unit->folder };
	if (detail & CY_DWARF_LINES)
		find_line(unit, address, &frame);

	struct function *function = NULL;
	struct cy_dwarf_owners calls = { 0 };
	if (detail & CY_DWARF_INLINED)
		CY_TRY(find_function(index, unit, address, &function));
	if (function)
		calls = cy_dwarf_ranges_find(&function->ranges, address);
	for (uint32_t at = calls.found ? calls.last : NO_CALL; at != NO_CALL;) {
		struct call *call = &function->calls.items[at];
		frame.name = call->name = call->name ?: name_of(&call->entry);
		CY_TRY_ALLOC(cy_dwarf_frames_push(frames, frame));
		frame = (struct cy_dwarf_frame){ .folder = unit->folder };
		if (detail & CY_DWARF_LINES)
			find_call_site(unit, &call->entry, &frame);
		at = call->caller;
	}
	CY_TRY_ALLOC(cy_dwarf_frames_push(frames, frame));
	return NULL;
}
