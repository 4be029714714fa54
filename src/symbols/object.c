#include "symbols/object.h"

#include <errno.h>
#include <sys/stat.h>

#include "symbols/elf_symbols.h"
#include "symbols/jit.h"
#include "symbols/object_state.h"
#include "symbols/plt.h"

static struct cy_error *check_symfs(struct cy_objects_options *options)
{
	struct stat status;
	if (options->symfs && !options->symfs[strspn(options->symfs, "/")])
		options->symfs = NULL;
	if (!options->symfs)
		return NULL;
	int errnum = stat(options->symfs, &status) ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
	return errnum ? cy_error_system(errnum, "cannot use %s for --symfs", options->symfs) : NULL;
}

struct cy_error *cy_objects_create(const struct cy_objects_options *options,
				   struct cy_objects **ret)
{
	CY_AUTO(cy_objects) *objects = calloc(1, sizeof(*objects));
	CY_TRY_ALLOC(objects);
	objects->options = *options;
	CY_TRY(check_symfs(&objects->options));
	CY_TRY(cy_kernel_lists_init(&objects->kernel_lists, &objects->options));
	if (options->debuginfod)
		CY_TRY(cy_debuginfod_create(options->warnings, &objects->servers));
	*ret = CY_STEAL(objects);
	return NULL;
}

static void listing_deinit(struct cy_listing *listing)
{
	cy_symbol_table_deinit(&listing->table);
	free(CY_STEAL(listing->functions));
}

static void symbols_deinit(struct cy_object_symbols *symbols)
{
	cy_object_source_destroy(symbols->source);
	listing_deinit(&symbols->own);
	listing_deinit(&symbols->stubs);
	cy_elf_destroy(symbols->binary);
	cy_elf_destroy(symbols->debug_file);
	cy_elf_destroy(symbols->embedded);
	cy_jit_destroy(symbols->jit);
	cy_u64_map_deinit(&symbols->relocations);
}

void cy_objects_destroy(struct cy_objects *objects)
{
	if (!objects)
		return;
	cy_objects_warn_of_more_stale(objects);
	CY_MAP_FOR_EACH(slot, &objects->known)
		if (slot->value->symbols)
			symbols_deinit(slot->value->symbols);
	cy_kernel_lists_deinit(&objects->kernel_lists);
	cy_debuginfod_destroy(objects->servers);
	cy_u64_map_deinit(&objects->unpacked);
	cy_u64_map_deinit(&objects->stale_paths);
	cy_function_vec_deinit(&objects->functions);
	cy_object_map_deinit(&objects->known);
	cy_strings_deinit(&objects->strings);
	cy_arena_deinit(&objects->arena);
	free(objects);
}

static bool intern(struct cy_objects *objects, const char **string)
{
	*string = cy_strings_intern(&objects->strings, cy_text_of(*string ? *string : ""));
	return *string;
}

bool cy_objects_printable(struct cy_objects *objects, struct cy_text raw, struct cy_text *ret)
{
	const char *printable = cy_strings_intern_printable(&objects->strings, raw);
	if (printable)
		*ret = cy_text_of(printable);
	return printable;
}

struct cy_error *cy_objects_get(struct cy_objects *objects,
				const struct cy_object_description *description,
				struct cy_object **ret)
{
	struct cy_object_description is = *description;
	CY_TRY_ALLOC(intern(objects, &is.path) && intern(objects, &is.name) &&
		     (!is.reference || intern(objects, &is.reference)));
	struct cy_object **known = cy_object_map_find(&objects->known, &is);
	if (known) {
		*ret = *known;
		return NULL;
	}

	struct cy_object *object = CY_ARENA_NEW(&objects->arena, struct cy_object, 1);
	CY_TRY_ALLOC(object);
	*object = (struct cy_object){ .id = (uint32_t)objects->known.count, .is = is };
	CY_TRY_ALLOC(cy_objects_printable(objects, cy_text_of(is.path), &object->path) &&
		     cy_objects_printable(objects, cy_text_of(is.name), &object->name) &&
		     cy_object_map_set(&objects->known, &object->is, object));
	if (is.kind == CY_OBJECT_KERNEL)
		objects->kernel_lists.kernel = &object->is;
	*ret = object;
	return NULL;
}

struct cy_object_symbols *cy_object_symbols_of(struct cy_objects *objects, struct cy_object *object)
{
	if (!object->symbols)
		object->symbols = CY_ARENA_NEW(&objects->arena, struct cy_object_symbols, 1);
	return object->symbols;
}

// The full list from wherever it is, then the exported symbols, which a MiniDebugInfo leaves out.
static struct cy_error *add_elf_symbols(struct cy_objects *objects, struct cy_object *object)
{
	struct cy_object_symbols *symbols = object->symbols;
	struct cy_symbol_table *table = &symbols->own.table;
	const struct cy_elf *binary = cy_objects_binary(objects, object);
	const struct cy_elf *debug_file = cy_objects_debug_file(objects, object);
	table->latest_wins = false;
	if (debug_file)
		CY_TRY(cy_elf_add_symbols(debug_file, SHT_SYMTAB, table));
	if (!binary)
		return NULL;
	if (!table->count)
		CY_TRY(cy_elf_add_symbols(binary, SHT_SYMTAB, table));
	if (!table->count && (symbols->embedded = cy_elf_open_embedded(binary)))
		CY_TRY(cy_elf_add_symbols(symbols->embedded, SHT_SYMTAB, table));
	return cy_elf_add_symbols(binary, SHT_DYNSYM, table);
}

// From the ELF file of the kernel or a module, unless the user gave a list.
static struct cy_error *add_image_symbols(struct cy_objects *objects, struct cy_object *object)
{
	struct cy_object_symbols *symbols = object->symbols;
	if (objects->options.kallsyms)
		return NULL;
	CY_TRY(add_elf_symbols(objects, object));
	bool is_module = object->is.kind == CY_OBJECT_MODULE;
	symbols->bias = is_module ? 0 : cy_kernel_slide(&object->is, &symbols->own.table);
	return NULL;
}

static struct cy_error *add_kernel_symbols(struct cy_objects *objects, struct cy_object *object)
{
	struct cy_object_symbols *symbols = object->symbols;
	struct cy_symbol_table *table = &symbols->own.table;
	bool is_module = object->is.kind == CY_OBJECT_MODULE;
	bool image_first = !is_module && objects->options.vmlinux;
	if (image_first)
		CY_TRY(add_image_symbols(objects, object));
	if (!table->count)
		CY_TRY(cy_kernel_lists_load(&objects->kernel_lists, &object->is, table,
					    &symbols->bias));
	if (!table->count && !image_first)
		CY_TRY(add_image_symbols(objects, object));
	if (!table->count && !is_module)
		cy_kernel_lists_explain(&objects->kernel_lists);
	return NULL;
}

static struct cy_error *add_symbols(struct cy_objects *objects, struct cy_object *object)
{
	struct cy_object_symbols *symbols = object->symbols;
	struct cy_symbol_table *table = &symbols->own.table;
	struct cy_symbol whole = { .name = object->is.name, .size = UINT32_MAX };
	switch (object->is.kind) {
	case CY_OBJECT_FILE:
	case CY_OBJECT_VDSO:
		// A debug file alone is of no use: only the binary says where an offset is loaded.
		symbols->layout = cy_objects_binary(objects, object);
		return symbols->layout ? add_elf_symbols(objects, object) : NULL;
	case CY_OBJECT_KERNEL:
	case CY_OBJECT_MODULE:
		return add_kernel_symbols(objects, object);
	case CY_OBJECT_KSYMBOL:
		CY_TRY_ALLOC(cy_symbol_table_add(table, whole));
		break;
	case CY_OBJECT_JIT:
	case CY_OBJECT_ANONYMOUS:
		break;
	}
	return NULL;
}

enum cy_name_style cy_objects_name_style(const struct cy_objects *objects)
{
	if (objects->options.mangled)
		return CY_NAME_MANGLED;
	return objects->options.with_parameters ? CY_NAME_WITH_PARAMETERS : CY_NAME_PLAIN;
}

static bool listing_index(struct cy_listing *listing, const struct cy_objects *objects)
{
	listing->table.style = cy_objects_name_style(objects);
	listing->functions = calloc(listing->table.count + 1, sizeof(*listing->functions));
	return listing->functions && cy_symbol_table_index(&listing->table);
}

static struct cy_error *load(struct cy_objects *objects, struct cy_object *object)
{
	struct cy_object_symbols *symbols = cy_object_symbols_of(objects, object);
	CY_TRY_ALLOC(symbols);
	symbols->loaded = true;
	if (objects->options.nameless)
		return NULL;
	CY_TRY(add_symbols(objects, object));
	CY_TRY_ALLOC(listing_index(&symbols->own, objects));
	if (symbols->layout) {
		CY_TRY(cy_plt_add_stubs(symbols->layout, &symbols->own.table,
					&symbols->stubs.table));
		CY_TRY_ALLOC(listing_index(&symbols->stubs, objects));
	}
	return NULL;
}

const struct cy_function *cy_objects_add_function(struct cy_objects *objects,
						  struct cy_function model)
{
	struct cy_function *function = CY_ARENA_NEW(&objects->arena, struct cy_function, 1);
	if (!function)
		return NULL;
	*function = model;
	function->id = (uint32_t)objects->functions.count;
	return cy_function_vec_push(&objects->functions, function) ? function : NULL;
}

// `start` is the symbol's offset in the object.
static bool add_function(struct cy_objects *objects, struct cy_object *object,
			 const struct cy_listing *listing, const struct cy_symbol *symbol,
			 uint64_t start)
{
	CY_SCOPED(cy_out) name;
	cy_out_init_memory(&name);
	cy_symbol_table_name(&listing->table, symbol, &name);
	if (listing == &object->symbols->stubs && symbol->name != cy_plt_header_name)
		cy_out_string(&name, "@plt");

	struct cy_function model = { .start = start,
				     .end = start + symbol->size,
				     .object = object };
	return !name.errnum && cy_objects_printable(objects, cy_out_contents(&name), &model.name) &&
	       cy_objects_add_function(objects, model);
}

static struct cy_error *find_jit_function(struct cy_objects *objects, struct cy_object *object,
					  uint64_t offset, const struct cy_function **ret)
{
	struct cy_jit_symbol symbol;
	CY_TRY(cy_jit_find(&object->symbols->jit, &objects->options, &object->is, offset, &symbol));
	if (!symbol.function_number)
		return NULL;
	if (!*symbol.function_number) {
		struct cy_function model = { .start = symbol.start,
					     .end = symbol.end,
					     .object = object };
		CY_TRY_ALLOC(cy_objects_printable(objects, symbol.name, &model.name) &&
			     cy_objects_add_function(objects, model));
		*symbol.function_number = (uint32_t)objects->functions.count;
	}
	*ret = objects->functions.items[*symbol.function_number - 1];
	return NULL;
}

static struct cy_error *find_listed_function(struct cy_objects *objects, struct cy_object *object,
					     uint64_t offset, const struct cy_function **ret)
{
	struct cy_object_symbols *symbols = object->symbols;
	uint64_t address = offset + symbols->bias;
	if (symbols->layout && !cy_elf_address_of(symbols->layout, offset, &address))
		return NULL;

	// Stubs go first, since _init has no size and would reach over them.
	struct cy_listing *listing = &symbols->stubs;
	const struct cy_symbol *symbol = cy_symbol_table_find(&listing->table, address);
	if (!symbol) {
		listing = &symbols->own;
		symbol = cy_symbol_table_find(&listing->table, address);
	}
	if (!symbol)
		return NULL;

	uint32_t *number = &listing->functions[symbol - listing->table.items];
	if (!*number) {
		uint64_t start = offset - (address - symbol->start);
		CY_TRY_ALLOC(add_function(objects, object, listing, symbol, start));
		*number = (uint32_t)objects->functions.count;
	}
	*ret = objects->functions.items[*number - 1];
	return NULL;
}

struct cy_error *cy_objects_find_function(struct cy_objects *objects, struct cy_object *object,
					  uint64_t offset, const struct cy_function **ret)
{
	*ret = NULL;
	struct cy_packed_place place;
	if (cy_objects_find_packed(objects, object, offset, &place))
		return cy_objects_unpack_function(objects, object, &place, ret);
	if (CY_UNLIKELY(!object->symbols || !object->symbols->loaded))
		CY_TRY(load(objects, object));
	if (object->is.kind == CY_OBJECT_JIT)
		return find_jit_function(objects, object, offset, ret);
	return find_listed_function(objects, object, offset, ret);
}
