// cyclops archive: gather a recording's binaries into a file for another machine's ~/.debug.
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/replace.h"
#include "base/shortage.h"
#include "base/tree.h"
#include "cli/buildid_cache.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/needs.h"
#include "cli/output.h"
#include "measure/workload.h"
#include "symbols/cache.h"
#include "symbols/host.h"
#include "symbols/kallsyms.h"

#define SUFFIX ".tar.bz2"

struct settings {
	bool unpack;
};

static const struct cy_option options[] = {
	{ 0, "unpack", NULL, "add an archive's binaries to ~/.debug (default: perf.data" SUFFIX ")",
	  CY_SETS(struct settings, unpack) },
	CY_REFUSE(0, "all", "'cyclops pack' makes one file of a recording and its names"),
	CY_REFUSE(0, "exclude-buildids"),
	{ 0 },
};

// A private folder, with an archive's tree in it. Zeroed, it can be deinitialised.
struct stage {
	struct cy_arena arena;
	char *folder, *tree; // with no link in their paths
};

static struct cy_error *stage_init(struct stage *stage)
{
	const char *wanted = getenv("TMPDIR");
	wanted = wanted && wanted[0] == '/' ? wanted : "/tmp";
	char temporary[PATH_MAX];
	if (!realpath(wanted, temporary))
		return cy_error_system(errno, "cannot create a folder in %s", wanted);
	char *pattern = cy_arena_printf(&stage->arena, "%s/cyclops-XXXXXX",
					strcmp(temporary, "/") == 0 ? "" : temporary);
	CY_TRY_ALLOC(pattern);
	stage->folder = mkdtemp(pattern);
	if (!stage->folder)
		return cy_error_system(errno, "cannot create a folder in %s", temporary);
	CY_TRY_ALLOC(stage->tree = cy_arena_printf(&stage->arena, "%s/tree", stage->folder));
	return cy_make_folders(stage->tree, 0700);
}

static void stage_deinit(struct stage *stage)
{
	if (stage->folder)
		cy_remove_tree(stage->folder);
	cy_arena_deinit(&stage->arena);
}

static struct cy_error *run_tar(const char *const *command)
{
	CY_SCOPED(cy_workload) tar = CY_NO_WORKLOAD;
	struct cy_error *err = cy_workload_init(&tar, (char *const *)command, STDERR_FILENO)
				       ?: cy_workload_start(&tar);
	if (err)
		return cy_error_advise(err, "archives need tar and bzip2");
	cy_workload_wait(&tar);
	return tar.status ? cy_error_new("tar failed with status %d", tar.status) : NULL;
}

static struct cy_error *store_file(const char *root, struct cy_cached entry, const char *file,
				   const char *path)
{
	CY_SCOPED(cy_file) contents;
	CY_TRY(cy_file_init(&contents, path));
	return cy_perf_cache_store(root, entry, file, cy_file_text(&contents));
}

// The running kernel's list is the best, since it has the modules too.
static struct cy_error *store_kernel(const char *root, struct cy_build_id id, bool *found)
{
	struct cy_cached entry = { id, "[kernel.kallsyms]" };
	struct cy_build_id running = cy_kernel_build_id();
	CY_SCOPED(cy_file) list = { 0 };
	if (cy_build_id_equal(&id, &running))
		cy_error_destroy(cy_file_init(&list, "/proc/kallsyms"));
	*found = true;
	if (list.size && !cy_kallsyms_is_hidden(cy_file_text(&list)))
		return cy_perf_cache_store(root, entry, "kallsyms", cy_file_text(&list));
	char kept[PATH_MAX];
	*found = cy_either_cache_find(&id, "kallsyms", kept);
	return *found ? store_file(root, entry, "kallsyms", kept) : NULL;
}

// "[xfs]", or a path such as "/lib/modules/xfs.ko.xz".
static bool is_module(const char *name)
{
	return name[0] == '[' ? !cy_starts_with(name, "[kernel.") && strcmp(name, "[vdso]") != 0
			      : cy_ends_with(name, ".ko") || strstr(cy_base_name(name), ".ko.");
}

// The cache has a module's symbols as if it were loaded at 0, which holds for any boot. A short
// recording leaves it to its first reader to put them there.
static struct cy_error *cache_if_loaded(struct cy_cached module)
{
	struct cy_build_id loaded = cy_module_build_id(module.name);
	if (!cy_build_id_equal(&module.id, &loaded))
		return NULL;
	CY_AUTO(cy_cache) *cache = NULL;
	return cy_only_shortage(cy_cache_create(&cache)
					?: cy_cache_store_module(cache, module.name));
}

static struct cy_error *store(const char *root, struct cy_cached entry, bool *found)
{
	if (cy_starts_with(entry.name, "[kernel.kallsyms]"))
		return store_kernel(root, entry.id, found);
	if (is_module(entry.name))
		CY_TRY(cache_if_loaded(entry));
	char kept[PATH_MAX];
	*found = cy_either_cache_find(&entry.id, "jit", kept);
	if (*found)
		return store_file(root, entry, "jit", kept);
	CY_TRY(cy_store_binary(root, entry, found));
	if (!is_module(entry.name) || !cy_either_cache_find(&entry.id, "kallsyms", kept))
		return NULL;
	*found = true;
	return store_file(root, entry, "kallsyms", kept);
}

static struct cy_error *gather(const char *recording, const char *root)
{
	CY_SCOPED(cy_needs) needs = { 0 };
	CY_TRY(cy_needs_init(&needs, recording));
	size_t stored = 0;
	CY_FOR_EACH(binary, &needs.binaries) {
		bool found = false;
		if (binary->id.size)
			CY_TRY(store(root, (struct cy_cached){ binary->id, binary->path }, &found));
		if (!found)
			cy_say("left out %s: %s", binary->path,
			       binary->id.size ? "the build that ran is not here"
					       : "it has no build id");
		stored += found;
	}
	if (!stored)
		return cy_error_advise(cy_error_new("found none of the binaries of %s", recording),
				       "if it lacks build ids, 'cyclops inject -b' adds them");
	return NULL;
}

static struct cy_error *compress(struct stage *stage, const char *output)
{
	const char *draft = cy_arena_printf(&stage->arena, "%s/archive", stage->folder);
	CY_TRY_ALLOC(draft);
	const char *const start[] = { "tar", "-cjf", draft, "-C", stage->tree, "--" };
	CY_SCOPED(cy_string_vec) command = { 0 };
	for (size_t i = 0; i < CY_COUNT(start); i++)
		CY_TRY_ALLOC(cy_string_vec_push(&command, start[i]));
	CY_SCOPED(cy_string_vec) members = { 0 };
	CY_TRY(cy_list_folder(&stage->arena, stage->tree, &members));
	CY_FOR_EACH(member, &members)
		CY_TRY_ALLOC(cy_string_vec_push(&command, *member));
	CY_TRY_ALLOC(cy_string_vec_push(&command, NULL));
	CY_TRY(run_tar(command.items));
	CY_SCOPED(cy_file) archive;
	CY_TRY(cy_file_init(&archive, draft));
	return cy_replace_file(output, cy_file_text(&archive), 0600);
}

static struct cy_error *create(struct stage *stage, const char *recording)
{
	if (strcmp(recording, "-") == 0)
		return cy_error_usage(
			"an archive is named after its recording, which must be a file");
	int length = (int)strlen(recording) - cy_ends_with(recording, "/");
	const char *output = cy_arena_printf(&stage->arena, "%.*s" SUFFIX, length, recording);
	CY_TRY_ALLOC(output);
	CY_TRY(gather(recording, stage->tree));
	CY_TRY(cy_check_output("archive", output, &(struct cy_input_settings){ recording }));
	CY_TRY(compress(stage, output));
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	cy_out_printf(&out,
		      "Where the recording is to be read, run:\n\n  cyclops archive --unpack %s\n\n"
		      "or, without cyclops: mkdir -p ~/.debug && tar xf %s -C ~/.debug\n",
		      output, output);
	return cy_out_flush(&out);
}

// An archive may be anybody's. Its links could lead to this machine's files, and a binary under
// another's id would keep the true one out of the cache.
static const char *find_fault(const char *tree, const char *path, const struct cy_build_id *id)
{
	char real[PATH_MAX];
	struct stat status;
	if (!realpath(path, real) || !cy_starts_with(real, tree) || real[strlen(tree)] != '/')
		return "it is a link out of the archive";
	if (stat(real, &status) != 0 || !S_ISREG(status.st_mode))
		return "it is not a regular file";
	if (!id)
		return NULL;
	struct cy_build_id found = cy_file_build_id(real);
	return cy_build_id_equal(&found, id) ? NULL : "it is not the build that it is filed as";
}

// Only what an entry may hold is taken, so that an archive puts no link of its own in the cache.
static struct cy_error *take_entry(const char *tree, struct cy_cached entry, const char *root,
				   bool *taken)
{
	static const struct {
		const char *name;
		bool is_elf;
	} files[] = {
		{ "elf", true }, { "debug", true }, { "vdso", true }, { "kallsyms" }, { "jit" }
	};
	for (size_t i = 0; i < CY_COUNT(files); i++) {
		const char *file = files[i].name;
		char path[PATH_MAX], kept[PATH_MAX];
		if (!cy_perf_cache_find(tree, &entry.id, file, path))
			continue;
		const char *fault = find_fault(tree, path, files[i].is_elf ? &entry.id : NULL);
		if (fault)
			cy_say("left out '%s' of %s: %s", file, entry.name, fault);
		else if (!cy_perf_cache_find(root, &entry.id, file, kept))
			CY_TRY(store_file(root, entry, file, path));
		*taken |= !fault;
	}
	return NULL;
}

static struct cy_error *unpack(struct stage *stage, const char *archive)
{
	// A whole path, since to tar a name with a colon in front of any slash is on another host.
	char root[PATH_MAX], path[PATH_MAX];
	CY_TRY(cy_perf_cache_root(root));
	if (!realpath(archive, path))
		return cy_error_system(errno, "cannot open %s", archive);
	struct cy_error *err =
		run_tar((const char *[]){ "tar", "-xof", path, "-C", stage->tree, NULL });
	if (err)
		return cy_error_wrap(err, "cannot unpack %s", archive);
	CY_SCOPED(cy_cached_vec) entries = { 0 };
	CY_TRY(cy_perf_cache_list(stage->tree, &stage->arena, &entries));
	size_t count = 0;
	CY_FOR_EACH(entry, &entries) {
		bool taken = false;
		CY_TRY(take_entry(stage->tree, *entry, root, &taken));
		count += taken;
	}
	if (!count)
		return cy_error_advise(
			cy_error_new("%s holds no binaries by build id", archive),
			"one made with --all holds another archive: take that out with tar");
	cy_say("unpacked into %s; binaries: %zu", root, count);
	return NULL;
}

static struct cy_error *archive(struct cy_args args)
{
	struct settings settings = { 0 };
	CY_SCOPED(cy_string_vec) files = { 0 };
	CY_TRY(cy_options_parse_mixed(&cy_archive_command, args, &settings, &files));
	if (files.count > 1)
		return cy_error_usage("'archive' takes one file, and '%s' is a second",
				      files.items[1]);
	const char *file = files.count ? files.items[0] : NULL;
	CY_SCOPED(stage) stage = { 0 };
	CY_TRY(stage_init(&stage));
	return settings.unpack ? unpack(&stage, file ?: "perf.data" SUFFIX)
			       : create(&stage, file ?: "perf.data");
}

static int run(struct cy_args args)
{
	return cy_exit_status(archive(args));
}

const struct cy_command cy_archive_command = {
	.name = "archive",
	.summary = "gather a recording's binaries, to read it on another machine",
	.usage = "[--unpack] [FILE]",
	.description =
		"Writes FILE" SUFFIX
		" with the binaries, debug files and kernel symbols that the recording\n"
		"(default: perf.data) needs. Unpacked into ~/.debug, they serve both cyclops and perf.",
	.examples = "cyclops archive\n"
		    "cyclops archive --unpack perf.data" SUFFIX "\n",
	.groups = (const struct cy_option_group[]){ { "Options", options }, { 0 } },
	.takes_words = true,
	.run = run,
};
