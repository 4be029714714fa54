#include "symbols/cache.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/out.h"
#include "support/unit.h"
#include "symbols/cache_folder.h"
#include "symbols/object.h"

static char home[32];

static int make_home(void **state)
{
	snprintf(home, sizeof(home), "/tmp/cyclops-test-XXXXXX");
	return !mkdtemp(home) || setenv("HOME", home, 1) || setenv("XDG_CACHE_HOME", home, 1) ||
	       unsetenv("CYCLOPS_CACHE_MB");
}

static int remove_home(void **state)
{
	char path[PATH_MAX];
	if (cy_cache_folder_find(path))
		cy_cache_folder_trim(path, 0);
	while (cy_starts_with(path, home) && rmdir(path) == 0)
		*strrchr(path, '/') = '\0';
	return access(home, F_OK) == 0;
}

static struct cy_build_id id_of(const char *bytes)
{
	return cy_build_id_of(bytes, strlen(bytes));
}

static void store(const char *id_bytes, struct cy_text list, const char *module, uint64_t address)
{
	CY_AUTO(cy_cache) *cache = NULL;
	struct cy_build_id id = id_of(id_bytes);
	assert_null(cy_cache_create(&cache));
	assert_null(cy_cache_store_kallsyms(cache, &id, list, cy_text_of(module), address));
}

static bool use(const char *id_bytes)
{
	char path[PATH_MAX];
	struct cy_build_id id = id_of(id_bytes);
	return cy_cache_find(&id, "kallsyms", path);
}

static void set_last_use(const char *id_bytes, time_t when)
{
	char path[PATH_MAX];
	struct cy_build_id id = id_of(id_bytes);
	assert_true(cy_cache_find(&id, "kallsyms", path));
	path[strlen(path) - strlen("kallsyms")] = '\0';
	assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){ { when }, { when } }, 0),
			 0);
}

static void assert_function(struct cy_object_description is, uint64_t offset, const char *name)
{
	CY_AUTO(cy_objects) *objects = NULL;
	struct cy_object *object;
	const struct cy_function *function;
	assert_null(cy_objects_create(&(struct cy_objects_options){ 0 }, &objects));
	assert_null(cy_objects_get(objects, &is, &object));
	assert_null(cy_objects_find_function(objects, object, offset, &function));
	assert_string_equal(function ? function->name.start : "", name);
}

static void what_was_used_longest_ago_goes_first(void **state)
{
	CY_SCOPED(cy_out) list;
	cy_out_init_memory(&list);
	while (cy_out_contents(&list).length < 400 << 10)
		cy_out_string(&list, "ffffffff81000000 T function\n");
	setenv("CYCLOPS_CACHE_MB", "1", 1);
	store("first", cy_out_contents(&list), "", 0);
	store("second", cy_out_contents(&list), "", 0);
	set_last_use("first", 1000);
	set_last_use("second", 2000);
	assert_true(use("first"));
	store("third", cy_out_contents(&list), "", 0);
	assert_true(use("first") && use("third"));
	assert_false(use("second"));
}

static void kernel_symbols_hold_for_another_boot(void **state)
{
	struct cy_text list = cy_text_of("ffffffff81000000 T _text\n"
					 "ffffffff81000100 T schedule\n"
					 "ffffffffc0001040 t play\t[snd]\n");
	store("kernel", list, "", 0);
	store("module", list, "snd", 0xffffffffc0001000);
	struct cy_object_description kernel = {
		CY_OBJECT_KERNEL, "[kernel.kallsyms]",		 "[kernel.kallsyms]",
		id_of("kernel"),  .address = 0xffffffff9a000000, .reference = "_text",
	};
	struct cy_object_description module = {
		CY_OBJECT_MODULE,
		"/snd.ko",
		"[snd]",
		id_of("module"),
		.address = 0xffffffffc0800000,
	};
	assert_function(kernel, 0xffffffff9a000100, "schedule");
	assert_function(module, 0x40, "play");
	assert_function(module, 0x3f, "");
}

static void hidden_addresses_are_not_kept(void **state)
{
	store("kernel", cy_text_of("0000000000000000 T _text\n"), "", 0);
	assert_false(use("kernel"));
}

static void a_binary_is_kept_privately_and_mended(void **state)
{
	char path[PATH_MAX];
	struct stat status;
	struct cy_build_id id = cy_file_build_id("/proc/self/exe");
	CY_AUTO(cy_cache) *cache = NULL;
	assert_null(cy_cache_create(&cache));
	if (!id.size)
		skip();
	for (unsigned round = 0; round < 2; round++) {
		assert_null(cy_cache_store_binary(cache, "/proc/self/exe", &id));
		assert_true(cy_cache_find(&id, "elf", path) && stat(path, &status) == 0);
		assert_true(status.st_nlink == 1 && !(status.st_mode & 077));
		assert_memory_equal(cy_file_build_id(path).bytes, id.bytes, sizeof(id.bytes));
		assert_int_equal(truncate(path, 10), 0);
	}

	struct cy_build_id other = id_of("another build");
	CY_AUTO(cy_error) *err = cy_cache_store_binary(cache, "/proc/self/exe", &other);
	assert_true(err && strstr(err->message, "has changed"));
	assert_false(cy_cache_find(&other, "elf", path));
}

static void a_folder_that_others_can_write_is_not_used(void **state)
{
	char path[PATH_MAX];
	store("kernel", cy_text_of("ffffffff81000000 T _text\n"), "", 0);
	assert_true(cy_cache_folder_find(path) && chmod(path, 0777) == 0);
	assert_false(use("kernel"));
	assert_true(chmod(path, 0700) == 0 && use("kernel"));
}

int main(void)
{
#define IN_NEW_HOME(test) cmocka_unit_test_setup_teardown(test, make_home, remove_home)
	const struct CMUnitTest tests[] = {
		IN_NEW_HOME(what_was_used_longest_ago_goes_first),
		IN_NEW_HOME(kernel_symbols_hold_for_another_boot),
		IN_NEW_HOME(hidden_addresses_are_not_kept),
		IN_NEW_HOME(a_binary_is_kept_privately_and_mended),
		IN_NEW_HOME(a_folder_that_others_can_write_is_not_used),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
