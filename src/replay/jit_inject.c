#include "replay/jit_inject.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>

#include "perfdata/writer_encode.h"
#include "symbols/cache_perf.h"
#include "symbols/host.h"
#include "symbols/jit_image.h"
#include "symbols/jitdump.h"

void cy_jit_injector_deinit(struct cy_jit_injector *injector)
{
	CY_FOR_EACH(dump, &injector->dumps)
		cy_file_deinit(&dump->file.contents);
	cy_injected_dump_vec_deinit(&injector->dumps);
	cy_u64_map_deinit(&injector->loaded);
	cy_arena_deinit(&injector->arena);
}

// Null if memory runs out. Two processes with one pid have dumps of one path, which ids tell apart.
// A load has no id, and is of the latest.
static struct cy_injected_dump *dump_of(struct cy_jit_injector *injector,
					const struct cy_mmap_record *map, const char *path)
{
	for (size_t i = injector->dumps.count; i-- > 0;) {
		struct cy_injected_dump *known = &injector->dumps.items[i];
		if (known->dump.pid == map->pid && strcmp(known->dump.path, path) == 0 &&
		    (!map->build_id.size ||
		     cy_build_id_equal(&map->build_id, &known->dump.build_id)))
			return known;
	}
	struct cy_object_description dump = { CY_OBJECT_JIT,
					      cy_arena_strdup(&injector->arena, path),
					      .build_id = map->build_id, .pid = map->pid };
	CY_FOR_EACH(entry, &injector->copy->input->build_ids)
		if (!map->build_id.size && cy_text_is(entry->path, path))
			dump.build_id = entry->id;
	struct cy_injected_dump *added =
		dump.path ? cy_injected_dump_vec_extend(&injector->dumps, 1) : NULL;
	if (added)
		added->dump = dump;
	return added;
}

// The folder may be another user's, so nothing that is there is written to or followed.
static bool create(const char *path, struct cy_text contents)
{
	CY_AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return false;
	bool written = cy_write_all(fd, contents.start, contents.length);
	if (!written)
		unlink(path);
	return written;
}

// Either place will do.
static struct cy_error *store(struct cy_cached image, struct cy_text contents)
{
	char root[PATH_MAX];
	CY_AUTO(cy_error) *uncached =
		cy_perf_cache_root(root) ?: cy_perf_cache_store(root, image, "elf", contents);
	create(image.name, contents);
	struct cy_build_id beside = cy_file_build_id(image.name);
	return cy_build_id_equal(&beside, &image.id) ? NULL : CY_STEAL(uncached);
}

static struct cy_error *make_image(struct cy_jit_injector *injector, struct cy_injected_dump *dump)
{
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	struct cy_cached image;
	CY_TRY(cy_jit_image_encode(cy_file_text(&dump->file.contents), &out, &image.id));
	const char *path = dump->dump.path;
	image.name = cy_arena_printf(&injector->arena, "%.*sjitted-%d-%.8s.so",
				     (int)(cy_base_name(path) - path), path, dump->dump.pid,
				     cy_build_id_text(&image.id).hex);
	CY_TRY_ALLOC(image.name);
	CY_TRY(store(image, cy_out_contents(&out)));
	dump->image =
		(struct cy_build_id_record){ -1, CY_MODE_USER, image.id, cy_text_of(image.name) };
	cy_copy_add_build_id(injector->copy, &dump->image);
	return NULL;
}

// The compiler may still be running, and its dump growing.
static struct cy_error *read_up_to(struct cy_jit_injector *injector, struct cy_injected_dump *dump,
				   uint64_t end)
{
	struct cy_jitdump header;
	if (end <= dump->file.contents.size)
		return NULL;
	dump->file.next_look_ms = 0;
	if (!cy_jit_file_update(&dump->file, &injector->options, &dump->dump) ||
	    !cy_jitdump_init(&header, cy_file_text(&dump->file.contents)))
		return NULL;
	struct cy_error *err = make_image(injector, dump);
	return err ? cy_error_wrap(err, "cannot keep the code of %s", dump->dump.path) : NULL;
}

static struct cy_error *keep_load(struct cy_jit_injector *injector, const struct cy_record *record,
				  struct cy_mmap_record map, const struct cy_build_id_record *image)
{
	const struct cy_header *header = injector->copy->input;
	const struct cy_event *event =
		cy_header_event_of(header, record) ?: header->events.items[0];
	size_t trailer_size = CY_MIN(cy_attr_trailer_size(&event->attr), record->body.left);
	map.path = image->path;
	map.build_id = image->id;
	map.pgoff += CY_JIT_IMAGE_SHIFT;
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	cy_encode_mmap((struct cy_encoder){ &out, trailer_size }, CY_MODE_USER, &map);
	CY_TRY_ALLOC(!out.errnum && cy_u64_map_set(&injector->loaded, (uint32_t)map.pid, true));
	memcpy(out.at - trailer_size, record->body.at + record->body.left - trailer_size,
	       trailer_size);
	struct cy_record load = cy_record_at(out.start, false);
	return cy_copy_keep(injector->copy, &load);
}

struct cy_error *cy_jit_injector_keep_map(struct cy_jit_injector *injector,
					  const struct cy_record *record,
					  const struct cy_mmap_record *map)
{
	// Each mprotect() of the compiler's memory is such a map, and would cover the code in it.
	if (cy_map_has_no_file(map) && map->prot & PROT_EXEC &&
	    cy_u64_map_find(&injector->loaded, (uint32_t)map->pid))
		return NULL;
	CY_AUTO_FREE char *path = strndup(map->path.start, map->path.length);
	CY_TRY_ALLOC(path);
	if (!cy_is_jitdump(path))
		return cy_copy_keep(injector->copy, record);

	struct cy_injected_dump *dump = dump_of(injector, map, path);
	CY_TRY_ALLOC(dump);
	bool is_load = map->pgoff;
	CY_TRY(read_up_to(injector, dump, is_load ? map->pgoff + map->length : 1));
	if (dump->image.id.size)
		return is_load ? keep_load(injector, record, *map, &dump->image) : NULL;
	if (!is_load)
		cy_warn(injector->options.warnings,
			"the code of %s is not injected, as it cannot be read", path);
	return cy_copy_keep(injector->copy, record);
}

void cy_jit_injector_forget(struct cy_jit_injector *injector, int32_t pid)
{
	cy_u64_map_remove(&injector->loaded, (uint32_t)pid);
}
