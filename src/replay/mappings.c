// What a map record means: which kind of object it maps, under which names, and at which offsets.
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>

#include "replay/jit.h"
#include "replay/state.h"
#include "symbols/jit_file.h"

static const char kernel_name[] = "[kernel.kallsyms]";

struct mapping {
	const struct cy_mmap_record *record;
	char path[PATH_MAX];
	char name[NAME_MAX + 3];
	struct cy_object_description object;
	struct cy_map map;
};

static struct cy_error *find_build_id(struct cy_replay *replay, struct mapping *mapping)
{
	const struct cy_build_id_vec *listed = &replay->header->build_ids;
	for (size_t *next = &replay->build_ids_indexed; *next < listed->count; ++*next)
		CY_TRY_ALLOC(cy_text_map_set(&replay->build_id_by_path, listed->items[*next].path,
					     (uint32_t)*next));
	const uint32_t *index =
		cy_text_map_find(&replay->build_id_by_path, cy_text_of(mapping->object.path));
	if (index && !mapping->object.build_id.size)
		mapping->object.build_id = listed->items[*index].id;
	return NULL;
}

// Where ".ko" starts in "name.ko" or "name.ko.xz", or null.
static const char *module_suffix(const char *path)
{
	const char *suffix = strstr(cy_base_name(path), ".ko");
	return suffix && (!suffix[3] || suffix[3] == '.') ? suffix : NULL;
}

// The recorder lists the kernel under the path of its image, if it found one.
static const char *kernel_path(const struct cy_header *header)
{
	CY_FOR_EACH(entry, &header->build_ids) {
		const char *path = entry->path.start;
		bool is_image = (path[0] == '/' || strstr(path, "vmlinux")) && !module_suffix(path);
		if (entry->mode == CY_MODE_KERNEL &&
		    (is_image || cy_starts_with(path, kernel_name)))
			return path;
	}
	return kernel_name;
}

static void describe_kernel(const struct cy_header *header, struct mapping *mapping)
{
	struct cy_object_description *object = &mapping->object;
	const char *after_name = strchr(mapping->path, ']');
	object->kind = CY_OBJECT_KERNEL;
	object->path = kernel_path(header);
	object->name = strstr(object->path, "vmlinux") ? "[kernel.vmlinux]" : kernel_name;
	object->reference = after_name && after_name[1] ? after_name + 1 : NULL;
	object->address = mapping->record->pgoff;
	mapping->map.bias = 0;
	if (!mapping->record->length) // the recorder was not allowed to see where the kernel is
		mapping->map.end = UINT64_MAX;
}

// "a/b/snd-hda.ko.xz" is "[snd_hda]".
static void describe_module(struct mapping *mapping)
{
	const char *base = cy_base_name(mapping->path), *suffix = module_suffix(base);
	mapping->object.kind = CY_OBJECT_MODULE;
	mapping->object.address = mapping->map.bias = mapping->map.start;
	if (!suffix)
		return;
	snprintf(mapping->name, sizeof(mapping->name), "[%.*s]", (int)(suffix - base), base);
	for (char *dash; (dash = strchr(mapping->name, '-'));)
		*dash = '_';
	mapping->object.name = mapping->name;
}

static void describe_jit(struct mapping *mapping)
{
	struct cy_object_description *object = &mapping->object;
	object->kind = CY_OBJECT_JIT;
	object->pid = mapping->record->pid;
	object->name = mapping->name;
	snprintf(mapping->name, sizeof(mapping->name), "[JIT] tid %d", object->pid);
}

static void describe_fileless(struct mapping *mapping)
{
	struct cy_object_description *object = &mapping->object;
	mapping->map.bias = 0;
	object->kind = CY_OBJECT_ANONYMOUS;
	if (!(mapping->record->prot & PROT_EXEC))
		return;
	describe_jit(mapping);
	snprintf(mapping->path, sizeof(mapping->path), CY_JIT_MAP_PATH, object->pid);
}

static void describe_user(struct mapping *mapping)
{
	if (cy_map_has_no_file(mapping->record)) {
		describe_fileless(mapping);
	} else if (cy_is_jitdump(mapping->path)) {
		describe_jit(mapping);
	} else if (strcmp(mapping->path, "[vdso]") == 0) {
		// That of a 32-bit process is another image than the one whose names are at hand.
		if (mapping->map.start > UINT32_MAX)
			mapping->object.kind = CY_OBJECT_VDSO;
		mapping->map.bias = mapping->map.start;
	}
}

static uint64_t end_of(uint64_t start, uint64_t length)
{
	return start + length < start ? UINT64_MAX : start + length;
}

// A mapping starts out as that of an ordinary file.
static void init_mapping(struct mapping *mapping, const struct cy_mmap_record *record)
{
	mapping->record = record;
	snprintf(mapping->path, sizeof(mapping->path), "%.*s", CY_TEXT_ARGS(record->path));
	mapping->object = (struct cy_object_description){
		.kind = CY_OBJECT_FILE,
		.path = mapping->path,
		.name = cy_base_name(mapping->path),
		.build_id = record->build_id,
	};
	mapping->map = (struct cy_map){
		.start = record->start,
		.end = end_of(record->start, record->length),
		.bias = record->start - record->pgoff,
	};
}

static struct cy_error *find_object(struct cy_replay *replay, struct mapping *mapping)
{
	CY_TRY(find_build_id(replay, mapping));
	return cy_objects_get(replay->objects, &mapping->object, &mapping->map.object);
}

static struct cy_error *add_kernel_mapping(struct cy_replay *replay, struct mapping *mapping)
{
	// Linux 4.15 to 4.19 run a page of the kernel at a second address on each CPU.
	if (strcmp(mapping->path, "__entry_SYSCALL_64_trampoline") == 0) {
		mapping->map.object = replay->kernel_image.object;
		return mapping->map.object
			       ? cy_tasks_map(&replay->tasks, &replay->kernel, mapping->map)
			       : NULL;
	}
	if (!cy_starts_with(mapping->path, "[kernel.kallsyms")) {
		describe_module(mapping);
		CY_TRY(find_object(replay, mapping));
		return cy_tasks_map(&replay->tasks, &replay->kernel, mapping->map);
	}
	describe_kernel(replay->header, mapping);
	CY_TRY(find_object(replay, mapping));
	replay->kernel_image = mapping->map;
	replay->kernel.generation = ++replay->tasks.generations;
	return NULL;
}

struct cy_error *cy_replay_add_mapping(struct cy_replay *replay, const struct cy_mmap_record *mmap,
				       enum cy_mode mode, uint64_t time)
{
	struct mapping mapping;
	init_mapping(&mapping, mmap);
	if (mode == CY_MODE_KERNEL)
		return add_kernel_mapping(replay, &mapping);
	if (mode == CY_MODE_GUEST_KERNEL || mode == CY_MODE_GUEST_USER)
		return NULL;
	describe_user(&mapping);
	CY_TRY(find_object(replay, &mapping));
	struct cy_thread *thread = cy_tasks_thread(&replay->tasks, mmap->pid, mmap->tid);
	CY_TRY_ALLOC(thread);
	CY_TRY(cy_replay_note_jit(replay, thread, mapping.map, time));
	bool is_load =
		mapping.object.kind == CY_OBJECT_JIT && mmap->pgoff && cy_is_jitdump(mapping.path);
	return is_load ? NULL : cy_tasks_map(&replay->tasks, thread->space, mapping.map);
}

struct cy_error *cy_replay_add_ksymbol(struct cy_replay *replay,
				       const struct cy_ksymbol_record *ksymbol)
{
	if (ksymbol->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER)
		return NULL;
	const struct cy_mmap_record record = {
		.start = ksymbol->address,
		.length = ksymbol->length,
		.path = ksymbol->name,
	};
	struct mapping mapping;
	init_mapping(&mapping, &record);
	mapping.object.kind = CY_OBJECT_KSYMBOL;
	CY_TRY(find_object(replay, &mapping));
	return cy_tasks_map(&replay->tasks, &replay->kernel, mapping.map);
}
