#include "symbols/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#include "symbols/cache.h"
#include "symbols/cache_perf.h"
#include "symbols/elf_symbols.h"
#include "symbols/kallsyms.h"
#include "symbols/locate.h"

static const struct cy_text kernel_proper = { "", 0 };

// The user's own choice may be anything that can be read: /dev/null, or a pipe.
static struct cy_error *read_given(struct cy_kernel_lists *lists, const char *path)
{
	CY_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return cy_error_system(errno, "cannot open %s", path);
	CY_TRY(cy_file_init_fd(&lists->given, fd, path));
	struct cy_text text = cy_file_text(&lists->given), rest = text, first;
	struct cy_kallsyms_line line;
	if (cy_text_take_line(&rest, &first) && !cy_kallsyms_take_kernel(&text, &line))
		return cy_error_advise(
			cy_error_new("%s lists no kernel symbols", path),
			"--kallsyms takes a copy of /proc/kallsyms, or a System.map");
	return NULL;
}

static struct cy_error *check_given_image(const char *path)
{
	CY_AUTO_CLOSE int fd = cy_open_regular(path);
	if (fd < 0)
		return cy_error_system(errno, "cannot open %s", path);
	CY_AUTO(cy_elf) *image = cy_elf_open_fd(fd, path);
	if (image)
		return NULL;
	return cy_error_advise(
		cy_error_new("%s is not an ELF file", path),
		"--vmlinux takes the uncompressed vmlinux of the kernel's build or debug package, not the vmlinuz that boots");
}

struct cy_elf *cy_kernel_open_given_image(const struct cy_objects_options *options,
					  const struct cy_object_description *kernel)
{
	CY_AUTO(cy_elf) *image = options->vmlinux ? cy_elf_open(options->vmlinux) : NULL;
	if (!image || !kernel->build_id.size ||
	    cy_build_id_equal(&kernel->build_id, &image->build_id))
		return CY_STEAL(image);
	cy_warn(options->warnings,
		"%s is not the kernel that was recorded (build id %s), so it is not used",
		options->vmlinux, cy_build_id_text(&kernel->build_id).hex);
	return NULL;
}

struct cy_error *cy_kernel_lists_init(struct cy_kernel_lists *lists,
				      const struct cy_objects_options *options)
{
	*lists = (struct cy_kernel_lists){ .options = options };
	if (options->vmlinux)
		CY_TRY(check_given_image(options->vmlinux));
	return options->kallsyms ? read_given(lists, options->kallsyms) : NULL;
}

void cy_kernel_lists_deinit(struct cy_kernel_lists *lists)
{
	cy_file_deinit(&lists->given);
	cy_file_deinit(&lists->running);
	CY_FOR_EACH(copy, &lists->copies)
		cy_file_deinit(copy);
	cy_file_vec_deinit(&lists->copies);
}

// Lists that cannot be read are empty.
static struct cy_text read_copy(struct cy_kernel_lists *lists, const char *path)
{
	struct cy_file *copy = cy_file_vec_extend(&lists->copies, 1);
	if (!copy)
		return cy_text_of("");
	cy_error_destroy(cy_file_init(copy, path));
	return cy_file_text(copy);
}

static struct cy_text read_running(struct cy_kernel_lists *lists)
{
	if (!lists->running_was_read)
		cy_error_destroy(cy_file_init(&lists->running, "/proc/kallsyms"));
	lists->running_was_read = true;
	return cy_file_text(&lists->running);
}

static struct cy_error *add(struct cy_text list, struct cy_text module,
			    struct cy_symbol_table *table)
{
	return cy_kallsyms_is_hidden(list) ? NULL : cy_kallsyms_add_symbols(list, module, table);
}

// How far the kernel of a list lay from the recorded one; 0 if that cannot be told.
static uint64_t slide_of_list(const struct cy_object_description *kernel, struct cy_text list)
{
	struct cy_kallsyms_line line;
	while (kernel->reference && kernel->address && cy_kallsyms_take_kernel(&list, &line))
		if (cy_text_is(line.name, kernel->reference))
			return line.address - kernel->address;
	return 0;
}

uint64_t cy_kernel_slide(const struct cy_object_description *kernel,
			 const struct cy_symbol_table *table)
{
	if (!kernel->reference || !kernel->address)
		return 0;
	const struct cy_symbol *reference = cy_symbol_table_named(table, kernel->reference);
	return reference ? reference->start - kernel->address : 0;
}

uint64_t cy_kernel_image_slide(const struct cy_object_description *kernel,
			       const struct cy_elf *image)
{
	struct cy_elf_symbols symbols = cy_elf_symbols_of(image, SHT_SYMTAB);
	for (size_t i = 0; kernel->reference && kernel->address && i < symbols.count; i++) {
		GElf_Sym symbol;
		const char *name = cy_elf_symbols_get(&symbols, i, &symbol);
		if (name && strcmp(name, kernel->reference) == 0)
			return symbol.st_value - kernel->address;
	}
	return 0;
}

static bool recorded_kernel_is_running(struct cy_kernel_lists *lists)
{
	const struct cy_object_description *kernel = lists->kernel;
	struct cy_build_id running = cy_kernel_build_id();
	if (lists->options->symfs)
		return false;
	if (kernel && kernel->build_id.size && running.size)
		return cy_build_id_equal(&kernel->build_id, &running);
	if (lists->options->kernel_release)
		return !cy_is_other_release(lists->options);
	// With nothing else to go by, the kernel must at least lie where the recorded one did.
	return !kernel || cy_kallsyms_is_hidden(read_running(lists)) ||
	       !slide_of_list(kernel, read_running(lists));
}

// The next report then starts 50 ms sooner, and still works once another kernel runs.
static void keep_running(struct cy_kernel_lists *lists, const struct cy_build_id *id,
			 struct cy_text module, uint64_t address)
{
	CY_AUTO(cy_cache) *cache = NULL;
	cy_error_destroy(cy_cache_create(&cache)
				 ?: cy_cache_store_kallsyms(cache, id, read_running(lists), module,
							    address));
}

// A module's list counts from its start, and names no module. It may also be in perf's cache, where
// an archive puts it.
static struct cy_error *add_cached(struct cy_kernel_lists *lists, enum cy_object_kind kind,
				   const struct cy_build_id *id, struct cy_symbol_table *table)
{
	char path[PATH_MAX];
	if (lists->options->symfs)
		return NULL;
	bool found = kind == CY_OBJECT_MODULE ? cy_either_cache_find(id, "kallsyms", path)
					      : cy_cache_find(id, "kallsyms", path);
	if (!found)
		return NULL;
	return cy_kallsyms_add_symbols(read_copy(lists, path), kernel_proper, table);
}

static struct cy_error *load_kernel(struct cy_kernel_lists *lists,
				    const struct cy_object_description *kernel,
				    struct cy_symbol_table *table)
{
	bool running = recorded_kernel_is_running(lists);
	struct cy_build_id id = running ? cy_kernel_build_id() : kernel->build_id;
	// Without a recorded address, a copy from another boot could not be moved into place.
	bool can_slide = kernel->reference && kernel->address;
	char path[PATH_MAX];
	if (can_slide)
		CY_TRY(add_cached(lists, CY_OBJECT_KERNEL, &id, table));
	if (!table->count && (can_slide || !running) &&
	    cy_locate_perf_kallsyms(lists->options, &id, path))
		CY_TRY(add(read_copy(lists, path), kernel_proper, table));
	if (table->count || !running)
		return NULL;
	CY_TRY(add(read_running(lists), kernel_proper, table));
	if (table->count && can_slide)
		keep_running(lists, &id, kernel_proper, 0);
	return NULL;
}

static struct cy_error *add_running_module(struct cy_kernel_lists *lists,
					   const struct cy_object_description *module,
					   struct cy_symbol_table *table, uint64_t *bias)
{
	struct cy_text name = cy_module_bare_name(module->name);
	struct cy_build_id id = cy_module_build_id(module->name);
	uint64_t address = cy_module_address(module->name);
	if (!address || (module->build_id.size && !cy_build_id_equal(&module->build_id, &id)))
		return NULL;
	*bias = 0;
	CY_TRY(add_cached(lists, CY_OBJECT_MODULE, &id, table));
	if (table->count)
		return NULL;
	*bias = address;
	CY_TRY(add(read_running(lists), name, table));
	keep_running(lists, &id, name, address);
	return NULL;
}

// perf's copy is from whichever boot it first saw, and does not say where each module began. It
// serves only if the kernel lay where it was recorded, and the module's code starts where it did.
static struct cy_error *add_module_from_perf(struct cy_kernel_lists *lists,
					     const struct cy_object_description *module,
					     struct cy_symbol_table *table)
{
	char path[PATH_MAX];
	if (!lists->kernel ||
	    !cy_locate_perf_kallsyms(lists->options, &lists->kernel->build_id, path))
		return NULL;
	struct cy_text list = read_copy(lists, path), name = cy_module_bare_name(module->name);
	struct cy_kallsyms_line line;
	uint64_t lowest = UINT64_MAX;
	for (struct cy_text rest = list; cy_kallsyms_take_module(&rest, name, &line);)
		if (line.type == 't' || line.type == 'T')
			lowest = CY_MIN(lowest, line.address);
	bool same_boot = !slide_of_list(lists->kernel, list) && lowest - module->address < 4096;
	return same_boot ? add(list, name, table) : NULL;
}

static struct cy_error *load_module(struct cy_kernel_lists *lists,
				    const struct cy_object_description *module,
				    struct cy_symbol_table *table, uint64_t *bias)
{
	*bias = 0;
	CY_TRY(add_cached(lists, CY_OBJECT_MODULE, &module->build_id, table));
	if (!table->count && recorded_kernel_is_running(lists))
		CY_TRY(add_running_module(lists, module, table, bias));
	if (table->count)
		return NULL;
	*bias = module->address;
	return add_module_from_perf(lists, module, table);
}

struct cy_error *cy_kernel_lists_load(struct cy_kernel_lists *lists,
				      const struct cy_object_description *object,
				      struct cy_symbol_table *table, uint64_t *bias)
{
	struct cy_text given = cy_file_text(&lists->given);
	if (object->kind == CY_OBJECT_KERNEL) {
		CY_TRY(lists->options->kallsyms ? add(given, kernel_proper, table)
						: load_kernel(lists, object, table));
		*bias = cy_kernel_slide(object, table);
		return NULL;
	}
	struct cy_text name = cy_module_bare_name(object->name);
	if (!name.length)
		return NULL;
	*bias = object->address;
	return lists->options->kallsyms ? add(given, name, table)
					: load_module(lists, object, table, bias);
}

void cy_kernel_lists_explain(struct cy_kernel_lists *lists)
{
	const struct cy_objects_options *options = lists->options;
	if (lists->explained)
		return;
	lists->explained = true;
	if (options->kallsyms && cy_kallsyms_is_hidden(cy_file_text(&lists->given)))
		cy_warn(options->warnings,
			"kernel functions have no names: every address in %s is 0; copy "
			"/proc/kallsyms as root",
			options->kallsyms);
	else if (options->kallsyms || options->symfs)
		return;
	else if (!recorded_kernel_is_running(lists))
		cy_warn(options->warnings,
			"kernel functions have no names: the recording is of another kernel than "
			"this one; give a copy of its /proc/kallsyms with --kallsyms");
	else if (!lists->running.size)
		cy_warn(options->warnings, "kernel functions have no names: /proc/kallsyms cannot "
					   "be read; give the kernel's System.map with --kallsyms");
	else
		cy_warn(options->warnings,
			"kernel functions have no names: /proc/kallsyms hides its addresses; run as "
			"root with kernel.kptr_restrict below 2, or use "
			"'sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1'");
}
