#include "events/install_tarball.h"

#include <dlfcn.h>
#include <sys/stat.h>

#include "base/optional.h"

#define LIBRARY_NAME "libarchive.so.13"

enum {
	ARCHIVE_EOF = 1,
	ARCHIVE_WARN = -20, // anything less is a failure
	BLOCK_SIZE = 64 << 10,
};

struct archive;
struct archive_entry;

// All of libarchive's types are opaque, so the build can do without its headers.
#define FOR_EACH_CALL(CALL)                                                    \
	CALL(struct archive *, read_new, void)                                 \
	CALL(int, read_support_filter_all, struct archive *)                   \
	CALL(int, read_support_format_tar, struct archive *)                   \
	CALL(int, read_open_filename, struct archive *, const char *, size_t)  \
	CALL(int, read_next_header, struct archive *, struct archive_entry **) \
	CALL(ssize_t, read_data, struct archive *, void *, size_t)             \
	CALL(int, read_free, struct archive *)                                 \
	CALL(const char *, error_string, struct archive *)                     \
	CALL(const char *, entry_pathname, struct archive_entry *)             \
	CALL(const char *, entry_hardlink, struct archive_entry *)             \
	CALL(mode_t, entry_filetype, struct archive_entry *)

struct cy_tarball {
#define DECLARE(type, name, ...) type (*name)(__VA_ARGS__); // NOLINT(bugprone-macro-parentheses)
	FOR_EACH_CALL(DECLARE)
#undef DECLARE
	const char *path;
	struct archive *archive;
	struct cy_out contents;
};

static bool load_library(struct cy_tarball *tarball)
{
	void *library = cy_optional_load(LIBRARY_NAME);
	bool whole = library;
#define FIND(type, name, ...) whole = whole && (tarball->name = dlsym(library, "archive_" #name));
	FOR_EACH_CALL(FIND)
#undef FIND
	return whole;
}

static struct cy_error *failure(struct cy_tarball *tarball)
{
	return cy_error_new("cannot read %s as a tarball: %s", tarball->path,
			    tarball->error_string(tarball->archive) ?: "it is damaged");
}

struct cy_error *cy_tarball_create(const char *path, struct cy_tarball **ret)
{
	CY_AUTO(cy_tarball) *tarball = calloc(1, sizeof(*tarball));
	CY_TRY_ALLOC(tarball);
	tarball->path = path;
	cy_out_init_memory(&tarball->contents);
	if (!load_library(tarball))
		return cy_error_advise(
			cy_optional_missing("reading a tarball", LIBRARY_NAME, "libarchive"),
			"%sunpack %s and import the folder",
			CY_IS_STATIC ? "" : "install libarchive, or ", path);
	CY_TRY_ALLOC(tarball->archive = tarball->read_new());
	tarball->read_support_filter_all(tarball->archive);
	tarball->read_support_format_tar(tarball->archive);
	if (tarball->read_open_filename(tarball->archive, path, BLOCK_SIZE) < ARCHIVE_WARN)
		return failure(tarball);
	*ret = CY_STEAL(tarball);
	return NULL;
}

void cy_tarball_destroy(struct cy_tarball *tarball)
{
	if (!tarball)
		return;
	if (tarball->archive)
		tarball->read_free(tarball->archive);
	cy_out_deinit(&tarball->contents);
	free(tarball);
}

struct cy_error *cy_tarball_next(struct cy_tarball *tarball, struct cy_tarball_member *ret)
{
	*ret = (struct cy_tarball_member){ 0 };
	struct archive_entry *entry;
	int outcome = tarball->read_next_header(tarball->archive, &entry);
	if (outcome == ARCHIVE_EOF)
		return NULL;
	// libarchive would search on after a damaged header, and lists would go missing unnoticed.
	if (outcome != 0 && outcome != ARCHIVE_WARN)
		return failure(tarball);
	ret->path = tarball->entry_pathname(entry) ?: "";
	while (cy_starts_with(ret->path, "./"))
		ret->path += 2;
	ret->is_regular =
		S_ISREG(tarball->entry_filetype(entry)) && !tarball->entry_hardlink(entry);
	return NULL;
}

struct cy_error *cy_tarball_read(struct cy_tarball *tarball, size_t limit, struct cy_text *ret)
{
	cy_out_clear(&tarball->contents);
	char block[BLOCK_SIZE];
	for (size_t total = 0; total <= limit;) {
		ssize_t size = tarball->read_data(tarball->archive, block, sizeof(block));
		if (size < 0)
			return failure(tarball);
		if (!size)
			break;
		cy_out_bytes(&tarball->contents, block, (size_t)size);
		total += (size_t)size;
	}
	*ret = cy_out_contents(&tarball->contents);
	return cy_out_flush(&tarball->contents);
}
