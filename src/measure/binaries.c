#include "measure/binaries.h"

#include <sys/stat.h>

#include "symbols/cache.h"

static bool is_vdso(const struct cy_binary *binary)
{
	return strcmp(binary->path, "[vdso]") == 0;
}

static bool is_the_kernel(const char *path)
{
	return cy_starts_with(path, CY_KERNEL_PATH);
}

struct cy_build_id cy_kernel_object_id(const char *path)
{
	return is_the_kernel(path) ? cy_kernel_build_id() : cy_module_build_id(path);
}

// For a map that came without an id. The file may have been replaced since it was mapped.
static struct cy_build_id look_up_id(const struct cy_binary *binary)
{
	struct stat status;
	if (is_vdso(binary))
		return cy_vdso_build_id();
	if (binary->path[0] == '/' && stat(binary->path, &status) == 0 &&
	    status.st_ino == binary->inode)
		return cy_file_build_id(binary->path);
	return (struct cy_build_id){ 0 };
}

// Of builds with one path, readers give the last to maps that have no id, and those are the host's.
static int compare_binaries(const void *left, const void *right)
{
	const struct cy_binary *a = left, *b = right;
	return strcmp(a->path, b->path) ?: CY_COMPARE(!a->held_at, !b->held_at) ?: memcmp(a->id.bytes, b->id.bytes, sizeof(a->id.bytes));
}

struct cy_error *cy_binaries_identify(struct cy_binary_vec *binaries)
{
	struct cy_binary kernel = { CY_KERNEL_PATH, CY_MODE_KERNEL, cy_kernel_build_id() };
	CY_TRY_ALLOC(cy_binary_vec_push(binaries, kernel));
	CY_FOR_EACH(binary, binaries) {
		if (is_the_kernel(binary->path)) // its map's path has a symbol on the end
			*binary = kernel;
		else if (!binary->id.size)
			binary->id = look_up_id(binary);
	}
	cy_binary_vec_sort(binaries, compare_binaries);
	size_t kept = 0;
	CY_FOR_EACH(binary, binaries)
		if (binary->id.size &&
		    (!kept || compare_binaries(binary, &binaries->items[kept - 1])))
			binaries->items[kept++] = *binary;
	binaries->count = kept;
	return NULL;
}

static struct cy_error *store(struct cy_cache *cache, const struct cy_binary *binary)
{
	if (is_the_kernel(binary->path))
		return cy_cache_store_kernel(cache);
	if (binary->mode == CY_MODE_KERNEL)
		return cy_cache_store_module(cache, binary->path);
	if (is_vdso(binary))
		return cy_cache_store_vdso(cache);
	if (binary->is_jit)
		return cy_cache_store_jit(cache, binary->held_at, &binary->id);
	return cy_cache_store_binary(cache, binary->held_at ?: binary->path, &binary->id);
}

static struct cy_error *store_all(const struct cy_binary_vec *binaries, bool kernel_too)
{
	CY_AUTO(cy_cache) *cache = NULL;
	struct cy_error *err = NULL;
	CY_FOR_EACH(binary, binaries) {
		if (binary->mode == CY_MODE_KERNEL && !kernel_too)
			continue;
		if (!cache)
			CY_TRY(cy_cache_create(&cache));
		err = cy_error_first(err, store(cache, binary));
	}
	return err;
}

void cy_binaries_keep(const struct cy_binary_vec *binaries, bool kernel_too,
		      struct cy_warnings *warnings)
{
	CY_AUTO(cy_error) *err = store_all(binaries, kernel_too);
	if (err)
		cy_warn(warnings, "not every sampled binary is in the cache: %s", err->message);
}
