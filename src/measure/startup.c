#include "measure/startup.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/file.h"
#include "machine/kernel.h"
#include "measure/binaries.h"
#include "measure/tasks.h"
#include "symbols/host.h"
#include "symbols/host_process.h"

static struct cy_error *describe_kernel_part(struct cy_encoder encoder,
					     const struct cy_kernel_part *part, const char *path,
					     uint64_t pgoff)
{
	CY_TRY_ALLOC(path);
	struct cy_mmap_record map = {
		.pid = -1,
		.start = part->start,
		.length = part->size,
		.pgoff = pgoff,
		.build_id = cy_kernel_object_id(path),
		.prot = PROT_READ | PROT_EXEC,
		.path = cy_text_of(path),
	};
	cy_encode_mmap(encoder, CY_MODE_KERNEL, &map);
	return NULL;
}

void cy_warn_of_hidden_kernel(struct cy_warnings *warnings)
{
	cy_warn(warnings, "the kernel's functions will have no names: %s",
		access("/proc/kallsyms", F_OK) == 0
			? "kernel.kptr_restrict hides their addresses from this user"
			: "there is no /proc/kallsyms; is /proc mounted?");
}

struct cy_error *cy_describe_kernel(struct cy_encoder encoder, bool *found)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(cy_kernel_part_vec) modules = { 0 };
	struct cy_kernel_part text;
	CY_TRY(cy_kernel_find_text(&text, found));
	if (!*found)
		return NULL;
	CY_TRY(cy_kernel_list_modules(&arena, &modules));
	CY_FOR_EACH(module, &modules)
		if (module->start > text.start)
			text.size = CY_MIN(text.size, module->start - text.start);
	// The offset is the address of the named symbol, by which a reader undoes relocation.
	const char *path = cy_arena_printf(&arena, CY_KERNEL_PATH "%s", text.name);
	CY_TRY(describe_kernel_part(encoder, &text, path, text.start));
	CY_FOR_EACH(module, &modules) {
		path = cy_arena_printf(&arena, "[%s]", module->name);
		CY_TRY(describe_kernel_part(encoder, module, path, 0));
	}
	return NULL;
}

// A line of /proc/PID/maps: "7f12a000-7f12b000 r-xp 00026000 fe:01 1234   /usr/lib/libc.so.6".
static bool parse_map(struct cy_text line, struct cy_mmap_record *map)
{
	struct cy_text rights, offset, device, inode;
	uint64_t end, major, minor;
	if (!cy_text_take_hex(&line, &map->start) || !cy_text_take_prefix(&line, "-") ||
	    !cy_text_take_hex(&line, &end) || !cy_text_take_word(&line, &rights) ||
	    rights.length != 4)
		return false;
	if (!cy_text_take_word(&line, &offset) || !cy_text_take_hex(&offset, &map->pgoff) ||
	    !cy_text_take_word(&line, &device) || !cy_text_take_hex(&device, &major) ||
	    !cy_text_take_prefix(&device, ":") || !cy_text_take_hex(&device, &minor) ||
	    !cy_text_take_word(&line, &inode) || !cy_text_to_number(inode, &map->inode))
		return false;
	map->length = end - map->start;
	map->major = (uint32_t)major;
	map->minor = (uint32_t)minor;
	map->prot = (rights.start[2] == 'x' ? PROT_EXEC : 0) |
		    (rights.start[0] == 'r' ? PROT_READ : 0) |
		    (rights.start[1] == 'w' ? PROT_WRITE : 0);
	map->flags = rights.start[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	map->path = cy_text_trim(line);
	if (!map->path.length || cy_text_take_prefix(&map->path, "[anon:"))
		map->path = cy_text_of("//anon");
	return true;
}

// In a container a path says little, so the map gets the id of the file that is there.
static void identify_contained(int root, struct cy_mmap_record *map)
{
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%.*s", CY_TEXT_ARGS(map->path));
	if (root < 0 || !(map->prot & PROT_EXEC) || path[0] != '/')
		return;
	CY_AUTO_CLOSE int fd = cy_open_in_root(root, path, 0);
	if (fd >= 0 && cy_is_foreign(fd, path))
		map->build_id = cy_descriptor_build_id(fd);
}

// All threads show the same maps, except a main thread that has ended, which shows none.
static bool describe_maps(struct cy_encoder encoder, int pid, int tid, uint32_t rights)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/task/%d/maps", pid, tid);
	bool contained = cy_process_root_identity(tid) != cy_root_identity("self");
	CY_AUTO_CLOSE int root = contained ? cy_process_open(tid, "root", O_PATH) : -1;
	CY_SCOPED(cy_file) maps;
	cy_error_destroy(cy_file_init(&maps, path));
	for (struct cy_text rest = cy_file_text(&maps), line; cy_text_take_line(&rest, &line);) {
		struct cy_mmap_record map = { .pid = pid, .tid = pid };
		if (!parse_map(line, &map) || !(map.prot & rights))
			continue;
		identify_contained(root, &map);
		cy_encode_mmap(encoder, CY_MODE_USER, &map);
	}
	return maps.size;
}

static void describe_thread(struct cy_encoder encoder, int tid)
{
	struct cy_task task;
	if (!cy_task_find(tid, &task))
		return;
	int parent = tid == task.pid ? task.parent_pid : task.pid;
	cy_encode_past_fork(encoder, &(struct cy_task_record){ task.pid, parent, tid, parent });
	cy_encode_comm(encoder, &(struct cy_comm_record){ task.pid, tid, cy_text_of(task.name) });
}

// Only maps that have one of the rights are described.
static struct cy_error *describe_process(struct cy_encoder encoder, int pid, uint32_t rights)
{
	CY_SCOPED(cy_int_vec) tids = { 0 };
	CY_TRY(cy_list_threads(pid, &tids));
	describe_thread(encoder, pid); // first, since its FORK makes a reader forget the process
	CY_FOR_EACH(tid, &tids) {
		if (*tid != pid)
			describe_thread(encoder, *tid);
		if (rights && describe_maps(encoder, pid, *tid, rights))
			rights = 0;
	}
	return NULL;
}

struct cy_error *cy_describe_tasks(struct cy_encoder encoder, const struct cy_target *target,
				   bool with_data)
{
	uint32_t rights = PROT_EXEC | (with_data ? PROT_READ | PROT_WRITE : 0);
	CY_SCOPED(cy_int_vec) everything = { 0 };
	if (target->kind == CY_TARGET_CPUS)
		CY_TRY(cy_list_processes(&everything));
	// A workload's maps are still the recorder's, and exec is about to replace them.
	CY_FOR_EACH(pid, target->kind == CY_TARGET_CPUS ? &everything : &target->pids)
		CY_TRY(describe_process(encoder, *pid,
					target->kind == CY_TARGET_WORKLOAD ? 0 : rights));
	return NULL;
}
