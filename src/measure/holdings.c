#include "measure/holdings.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "measure/allowances.h"
#include "symbols/cache.h"
#include "symbols/jit_file.h"

enum {
	MOST_DESCRIPTORS = 512,
	MS_BETWEEN_LOOKS = 250,
};

struct root {
	int folder;
	int mounts; // the namespace: without it, its file systems are unmounted as its last process
		    // ends
	uint64_t identity;
};

struct held_binary {
	bool settled;
	const char *path; // in /proc; null if it is not held
	struct cy_build_id id;
};

struct jit_file {
	int32_t pid;
	const char *path; // as readers will call it
	struct cy_process_view process;
	int root;
	struct cy_binary held; // zero until it is
};

CY_DEFINE_VEC(root_vec, struct root);
CY_DEFINE_VEC(jit_vec, struct jit_file);
CY_DEFINE_MAP(held_map, struct cy_binary, struct held_binary, cy_hash_binary, cy_equal_binaries);

struct cy_holdings {
	struct cy_arena arena;
	struct cy_int_vec descriptors;
	struct root_vec roots; // of containers
	int own_root;
	uint64_t own_identity;
	struct held_map binaries;
	struct jit_vec jit_files;
	struct cy_u64_map jit_seen;
	uint64_t next_look_ms;
};

struct cy_error *cy_holdings_create(struct cy_holdings **ret)
{
	*ret = calloc(1, sizeof(**ret));
	CY_TRY_ALLOC(*ret);
	(*ret)->own_root = open("/", O_PATH | O_CLOEXEC);
	(*ret)->own_identity = cy_process_root_identity(getpid());
	return NULL;
}

void cy_holdings_destroy(struct cy_holdings *holdings)
{
	if (!holdings)
		return;
	CY_MAP_FOR_EACH(slot, &holdings->binaries)
		if (slot->value.path)
			cy_cache_withdraw(&slot->value.id, slot->value.path);
	CY_FOR_EACH(fd, &holdings->descriptors)
		close(*fd);
	cy_close_at(&holdings->own_root);
	cy_int_vec_deinit(&holdings->descriptors);
	root_vec_deinit(&holdings->roots);
	held_map_deinit(&holdings->binaries);
	jit_vec_deinit(&holdings->jit_files);
	cy_u64_map_deinit(&holdings->jit_seen);
	cy_arena_deinit(&holdings->arena);
	free(holdings);
}

// Takes over the descriptor, and returns it, or -1 if it had to be closed.
static int hold(struct cy_holdings *holdings, int fd)
{
	if (fd >= 0 && (holdings->descriptors.count >= MOST_DESCRIPTORS ||
			!cy_leaves_spare_files(fd) || !cy_int_vec_push(&holdings->descriptors, fd)))
		cy_close_at(&fd);
	return fd;
}

// The same, but returns a path that leads to the descriptor, or null.
static const char *hold_by_path(struct cy_holdings *holdings, int fd)
{
	if (hold(holdings, fd) < 0)
		return NULL;
	return cy_arena_printf(&holdings->arena, "/proc/%d/fd/%d", cy_process_number(getpid()), fd);
}

// -1 if the process has ended.
static int root_of(struct cy_holdings *holdings, int32_t pid)
{
	uint64_t identity = cy_process_root_identity(pid);
	if (!identity)
		return -1;
	if (identity == holdings->own_identity)
		return holdings->own_root;
	CY_FOR_EACH(root, &holdings->roots)
		if (root->identity == identity)
			return root->folder;
	struct root root = { hold(holdings, cy_process_open(pid, "root", O_PATH)),
			     hold(holdings, cy_process_open(pid, "ns/mnt", O_RDONLY)), identity };
	return root.folder >= 0 && root_vec_push(&holdings->roots, root) ? root.folder : -1;
}

// Whether the binary is under that root.
static bool take_binary(struct cy_holdings *holdings, int root, const struct cy_binary *binary,
			struct held_binary *held)
{
	CY_AUTO_CLOSE int fd = cy_open_in_root(root, binary->path, 0);
	struct cy_build_id id = cy_descriptor_build_id(fd);
	if (fd < 0 || (binary->id.size && !cy_build_id_equal(&id, &binary->id)))
		return false;
	if (!id.size || !cy_is_foreign(fd, binary->path))
		return true;
	held->id = id;
	held->path = hold_by_path(holdings, cy_steal_fd(&fd));
	if (held->path)
		cy_cache_lend(&id, held->path);
	return true;
}

static bool find_binary(struct cy_holdings *holdings, int32_t pid, const struct cy_binary *binary,
			struct held_binary *held)
{
	int root = root_of(holdings, pid);
	if (root == holdings->own_root || (root >= 0 && take_binary(holdings, root, binary, held)))
		return true;
	if (!binary->id.size)
		return false;
	// The process has ended, but others may have shown us its container.
	CY_FOR_EACH(other, &holdings->roots)
		if (take_binary(holdings, other->folder, binary, held))
			return true;
	return take_binary(holdings, holdings->own_root, binary, held);
}

static bool is_contained(const struct cy_holdings *holdings, const struct jit_file *jit)
{
	return jit->root != holdings->own_root || jit->process.own_pid != jit->pid;
}

// A JIT file has no build id, so it is listed and cached under one made of what sets it apart.
static struct cy_build_id make_up_id(const struct stat *file)
{
	struct cy_build_id id = { .size = CY_BUILD_ID_MAX };
	uint64_t words[] = {
		cy_hash_mix(cy_hash_integer(file->st_dev), file->st_ino),
		cy_hash_bytes(&file->st_ctim, sizeof(file->st_ctim)),
		cy_hash_integer((uint64_t)file->st_size),
	};
	memcpy(id.bytes, words, CY_BUILD_ID_MAX);
	return id;
}

static void take_jit_file(struct cy_holdings *holdings, struct jit_file *jit)
{
	CY_AUTO_CLOSE int fd = -1;
	struct stat status;
	if (jit->held.held_at)
		return;
	// Readers say why a file is not trusted.
	cy_error_destroy(cy_jit_file_open(jit->root, &jit->process, jit->path, &fd));
	if (fd < 0 || fstat(fd, &status) != 0)
		return;
	if (!cy_is_foreign(fd, jit->path) && (status.st_uid == 0 || status.st_uid == geteuid()))
		return;
	jit->held =
		(struct cy_binary){ jit->path, CY_MODE_USER, make_up_id(&status), .is_jit = true };
	jit->held.held_at = hold_by_path(holdings, cy_steal_fd(&fd));
}

// `dump` is the interned path of a jitdump, or null for the process's map.
static struct cy_error *note_jit(struct cy_holdings *holdings, int32_t pid, const char *dump)
{
	uint64_t *times = cy_u64_map_at(&holdings->jit_seen,
					cy_hash_mix(cy_hash_pointer(dump), (uint32_t)pid));
	CY_TRY_ALLOC(times);
	if ((*times)++)
		return NULL;
	struct jit_file jit = { pid, dump, .root = root_of(holdings, pid) };
	if (jit.root < 0 || !cy_process_view(pid, &jit.process))
		return NULL;
	CY_TRY_ALLOC(jit.path = dump ?: cy_arena_printf(&holdings->arena, CY_JIT_MAP_PATH, pid));
	if (is_contained(holdings, &jit))
		take_jit_file(holdings, &jit);
	CY_TRY_ALLOC(jit_vec_push(&holdings->jit_files, jit));
	return NULL;
}

struct cy_error *cy_holdings_note(struct cy_holdings *holdings, const struct cy_mmap_record *map,
				  const struct cy_binary *binary)
{
	if (cy_map_has_no_file(map))
		return note_jit(holdings, map->pid, NULL);
	if (cy_is_jitdump(binary->path))
		return note_jit(holdings, map->pid, binary->path);
	if (binary->path[0] != '/')
		return NULL;
	struct held_binary *held = held_map_at(&holdings->binaries, *binary);
	CY_TRY_ALLOC(held);
	held->settled = held->settled || find_binary(holdings, map->pid, binary, held);
	return NULL;
}

void cy_holdings_look_again(struct cy_holdings *holdings)
{
	if (!holdings->jit_files.count || cy_jit_clock_ms() < holdings->next_look_ms)
		return;
	holdings->next_look_ms = cy_jit_clock_ms() + MS_BETWEEN_LOOKS;
	CY_FOR_EACH(jit, &holdings->jit_files)
		if (is_contained(holdings, jit))
			take_jit_file(holdings, jit);
}

bool cy_holdings_saw_containers(const struct cy_holdings *holdings)
{
	return holdings->roots.count;
}

struct cy_error *cy_holdings_list(struct cy_holdings *holdings, struct cy_binary_vec *binaries)
{
	CY_FOR_EACH(binary, binaries) {
		const struct held_binary *held = held_map_find(&holdings->binaries, *binary);
		if (held && held->path) {
			binary->held_at = held->path;
			binary->id = held->id;
		}
	}
	CY_FOR_EACH(jit, &holdings->jit_files) {
		take_jit_file(holdings, jit);
		CY_TRY_ALLOC(!jit->held.held_at || cy_binary_vec_push(binaries, jit->held));
	}
	return NULL;
}
