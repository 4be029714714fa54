// cyclops buildid-cache: look after the copies of binaries that recordings need.
#include "cli/buildid_cache.h"

#include <errno.h>
#include <limits.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/needs.h"
#include "symbols/cache.h"
#include "symbols/cache_folder.h"
#include "symbols/locate.h"

struct settings {
	const char *add, *remove, *purge, *update, *missing;
	bool list, purge_all;
};

#define SETS(field) CY_SETS(struct settings, field)

static const struct cy_option options[] = {
	{ 'a', "add", "FILE,...", "keep these binaries, with their debug files", SETS(add) },
	{ 'u', "update", "FILE,...", "the same, in place of the copies that are there",
	  SETS(update) },
	{ 'r', "remove", "FILE,...", "drop the copies of these builds", SETS(remove) },
	{ 'p', "purge", "FILE,...", "drop also the earlier builds that had these paths",
	  SETS(purge) },
	{ 'P', "purge-all", NULL, "drop everything", SETS(purge_all) },
	{ 'l', "list", NULL, "list what is kept", SETS(list) },
	{ 'M', "missing", "FILE", "list what a recording needs that is not kept", SETS(missing) },
	{ 'f', "force", NULL, "a recording is read whoever owns it", CY_ACCEPTED },
	{ 'v', "verbose", NULL, "there is no more to say", CY_ACCEPTED },
	CY_REFUSE('k', "kcore"),
	CY_REFUSE(0, "debuginfod", "'report' and 'script' take it"),
	CY_REFUSE(0, "target-ns", "name the file as /proc/PID/root/PATH"),
	{ 0 },
};

static struct cy_error *store_elf(const char *root, struct cy_cached entry, const char *file,
				  const struct cy_elf *elf)
{
	if (!elf)
		return NULL;
	struct cy_text contents = { 0 };
	contents.start = elf_rawfile(elf->handle, &contents.length);
	if (!contents.start)
		return cy_error_new("cannot read %s", elf->path ?: entry.name);
	return cy_perf_cache_store(root, entry, file, contents);
}

struct cy_error *cy_store_binary(const char *root, struct cy_cached binary, bool *found)
{
	bool is_vdso = strcmp(binary.name, "[vdso]") == 0, stale;
	const struct cy_objects_options anywhere = { 0 };
	const struct cy_object_description object = { is_vdso ? CY_OBJECT_VDSO : CY_OBJECT_FILE,
						      binary.name, .build_id = binary.id };
	CY_AUTO(cy_elf) *elf = cy_locate_binary(&anywhere, &object, &stale);
	CY_AUTO(cy_elf) *debug_file = cy_locate_debug_file(&anywhere, &object, elf);
	*found = elf;
	CY_TRY(store_elf(root, binary, is_vdso ? "vdso" : "elf", elf));
	return store_elf(root, binary, "debug", debug_file);
}

static struct cy_error *identify(const char *path, struct cy_cached *ret)
{
	CY_AUTO_CLOSE int fd = cy_open_regular(path);
	if (fd < 0)
		return cy_error_system(errno, "cannot open %s", path);
	*ret = (struct cy_cached){ cy_descriptor_build_id(fd), path };
	return ret->id.size ? NULL : cy_error_new("%s is not an ELF file with a build id", path);
}

static struct cy_error *update(const char *root, const char *path)
{
	struct cy_cached binary;
	bool found;
	CY_TRY(identify(path, &binary));
	return cy_store_binary(root, binary, &found);
}

// The copy that is there may have symbols that the file has lost since.
static struct cy_error *add(const char *root, const char *path)
{
	struct cy_cached binary;
	char kept[PATH_MAX];
	CY_TRY(identify(path, &binary));
	return cy_perf_cache_find(root, &binary.id, "elf", kept) ? NULL : update(root, path);
}

static struct cy_error *drop(const char *root, const struct cy_build_id *id)
{
	cy_cache_remove(id);
	return cy_perf_cache_remove(root, id);
}

static struct cy_error *remove_build(const char *root, const char *path)
{
	struct cy_cached binary;
	char kept[PATH_MAX];
	CY_TRY(identify(path, &binary));
	if (!cy_either_cache_find(&binary.id, "", kept))
		cy_say("%s was not in the cache", path);
	return drop(root, &binary.id);
}

// Without a path, every entry goes.
static struct cy_error *purge(const char *root, const char *path)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(cy_cached_vec) entries = { 0 };
	CY_TRY(cy_perf_cache_list(root, &arena, &entries));
	CY_FOR_EACH(entry, &entries)
		if (!path || strcmp(entry->name, path) == 0)
			CY_TRY(drop(root, &entry->id));
	if (path) {
		struct cy_build_id id = cy_file_build_id(path);
		return id.size ? drop(root, &id) : NULL;
	}
	char own[PATH_MAX];
	if (cy_cache_folder_find(own))
		cy_cache_folder_trim(own, 0);
	return NULL;
}

// Entries are named by whole paths, also where the file is gone. realpath() takes /proc/PID/root
// for our own root, and so may give the host's file for a container's.
static const char *whole_path(struct cy_arena *arena, const char *name)
{
	char real[PATH_MAX];
	if (realpath(name, real) && cy_is_same_file(real, name))
		return cy_arena_strdup(arena, real);
	if (name[0] == '/' || name[0] == '[' || !getcwd(real, sizeof(real)))
		return name;
	return cy_arena_printf(arena, "%s/%s", real, name + (cy_starts_with(name, "./") ? 2 : 0));
}

// One file's failure does not stop the others. Returns the exit status.
static int for_each_file(const char *list, const char *root,
			 struct cy_error *(*act)(const char *root, const char *path))
{
	CY_SCOPED(cy_arena) arena = { 0 };
	int status = CY_EXIT_OK;
	for (struct cy_text rest = cy_text_of(list ?: ""), item;
	     cy_text_take_item(&rest, ',', &item);) {
		const char *name = cy_arena_copy(&arena, item.start, item.length);
		const char *path = name ? whole_path(&arena, name) : NULL;
		status = cy_exit_status(path ? act(root, path) : &cy_error_no_memory) ?: status;
	}
	return status;
}

static void write_entry(struct cy_out *out, const struct cy_build_id *id, const char *name)
{
	cy_out_printf(out, "%s ", cy_build_id_text(id).hex);
	cy_out_printable(out, cy_text_of(name));
	cy_out_char(out, '\n');
}

// What `record` kept has no name but that of its own folder.
static struct cy_error *list(const char *root, struct cy_out *out)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(cy_cached_vec) entries = { 0 };
	CY_TRY(cy_perf_cache_list(root, &arena, &entries));
	CY_FOR_EACH(entry, &entries)
		write_entry(out, &entry->id, entry->name);

	char own[PATH_MAX], kept[PATH_MAX];
	CY_SCOPED(cy_string_vec) names = { 0 };
	if (cy_cache_folder_find(own))
		CY_TRY(cy_list_folder(&arena, own, &names));
	CY_FOR_EACH(hex, &names) {
		struct cy_build_id id;
		const char *folder = cy_arena_printf(&arena, "%s/%s", own, *hex);
		CY_TRY_ALLOC(folder);
		if (cy_build_id_parse(*hex, &id) && !cy_perf_cache_find(root, &id, "", kept))
			write_entry(out, &id, folder);
	}
	return NULL;
}

static struct cy_error *list_missing(const char *recording, struct cy_out *out)
{
	CY_SCOPED(cy_needs) needs = { 0 };
	CY_TRY(cy_needs_init(&needs, recording));
	char kept[PATH_MAX];
	CY_FOR_EACH(binary, &needs.binaries)
		if (binary->id.size && !cy_either_cache_find(&binary->id, "", kept))
			write_entry(out, &binary->id, binary->path);
	return NULL;
}

static struct cy_error *write_lists(const struct settings *settings, const char *root)
{
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	if (settings->list)
		CY_TRY(list(root, &out));
	if (settings->missing)
		CY_TRY(list_missing(settings->missing, &out));
	return cy_out_flush(&out);
}

static struct cy_error *parse(struct cy_args args, struct settings *s)
{
	CY_TRY(cy_options_parse(&cy_buildid_cache_command, &args, s));
	if (s->add || s->update || s->remove || s->purge || s->purge_all || s->list || s->missing)
		return NULL;
	return cy_error_usage("say what to do: -a, -u, -r, -p, -P, -l or -M");
}

static int run(struct cy_args args)
{
	struct settings settings = { 0 };
	char root[PATH_MAX];
	int status = cy_exit_status(parse(args, &settings) ?: cy_perf_cache_root(root));
	if (status)
		return status;
	status |= for_each_file(settings.add, root, add);
	status |= for_each_file(settings.remove, root, remove_build);
	status |= for_each_file(settings.purge, root, purge);
	if (settings.purge_all)
		status |= cy_exit_status(purge(root, NULL));
	status |= for_each_file(settings.update, root, update);
	return cy_exit_status(write_lists(&settings, root)) ?: status;
}

const struct cy_command cy_buildid_cache_command = {
	.name = "buildid-cache",
	.summary = "keep, list and drop copies of binaries, by build id",
	.usage = "OPTIONS",
	.description =
		"Adds binaries to ~/.debug, where both cyclops and perf look for a build that is no longer\n"
		"at its path. Listing and dropping also cover the cache that 'cyclops record' fills.",
	.examples = "cyclops buildid-cache -a ./program\n"
		    "cyclops buildid-cache -M perf.data\n",
	.groups = (const struct cy_option_group[]){ { "Options", options }, { 0 } },
	.run = run,
};
