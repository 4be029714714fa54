#include "symbols/host_containers.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "base/file.h"
#include "base/map.h"
#include "symbols/host_process.h"

// Whether no process before this one had the same mounts and the same root folder.
static bool has_new_view(const char *pid, struct cy_u64_map *seen)
{
	uint64_t identity = cy_root_identity(pid);
	uint64_t *times = identity ? cy_u64_map_at(seen, identity) : NULL;
	return times && !(*times)++;
}

static struct cy_elf *open_as(const char *pid, const char *path)
{
	char folder[NAME_MAX + 16];
	snprintf(folder, sizeof(folder), "/proc/%s/root", pid);
	CY_AUTO_CLOSE int root = open(folder, O_PATH | O_CLOEXEC);
	CY_AUTO_CLOSE int fd = cy_open_in_root(root, path, 0);
	// Its DWARF is read through a handle of its own, so the path must lead to it from here.
	char outer_path[PATH_MAX];
	snprintf(outer_path, sizeof(outer_path), "%s%s", folder, path);
	return fd < 0 ? NULL : cy_elf_open_fd(fd, outer_path);
}

struct cy_elf *cy_find_in_containers(const char *path, const struct cy_build_id *id)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(cy_string_vec) names = { 0 };
	CY_SCOPED(cy_u64_map) seen = { 0 };
	if (!id->size || path[0] != '/')
		return NULL;
	cy_error_destroy(cy_list_folder(&arena, "/proc", &names));
	CY_FOR_EACH(name, &names) {
		uint64_t pid;
		if (!cy_text_to_number(cy_text_of(*name), &pid) || !has_new_view(*name, &seen))
			continue;
		CY_AUTO(cy_elf) *elf = open_as(*name, path);
		if (elf && cy_build_id_equal(&elf->build_id, id))
			return CY_STEAL(elf);
	}
	return NULL;
}
