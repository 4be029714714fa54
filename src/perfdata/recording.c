#include "perfdata/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

// What people mistake for a recording.
static const struct {
	const char *start, *what;
} lookalikes[] = {
	{ "\177ELF", "a program" },
	{ "\037\213", "a gzip file" },
	{ "\3757zXZ", "an xz file" },
	{ "\050\265\057\375", "a zstd file" },
};

static struct cy_error *explain_stranger(struct cy_text start)
{
	const char *what = start.length ? "in an unknown format" : "empty";
	for (size_t i = 0; i < CY_COUNT(lookalikes); i++)
		if (cy_text_take_prefix(&start, lookalikes[i].start))
			what = lookalikes[i].what;
	return cy_error_new("it is %s, not a perf.data recording", what);
}

// The first 16 bytes give the byte order and the layout.
static struct cy_error *identify(struct cy_header *header, struct cy_text start)
{
	struct cy_cursor cursor = cy_cursor_of(start.start, start.length, false);
	uint64_t magic = cy_cursor_u64(&cursor), size = cy_cursor_u64(&cursor);
	// Version 1 has the same layout, but its magic is text, which says nothing of the order.
	bool is_version_1 =
		cy_text_take_prefix(&(struct cy_text){ start.start, start.length }, "PERFFILE");
	header->swapped =
		is_version_1 ? size > UINT32_MAX : magic == __builtin_bswap64(CY_PERFDATA_MAGIC);
	if (magic != CY_PERFDATA_MAGIC && !header->swapped && !is_version_1)
		return explain_stranger(start);
	size = header->swapped ? __builtin_bswap64(size) : size;
	header->layout = size == CY_PIPE_HEADER_SIZE ? CY_LAYOUT_PIPE : CY_LAYOUT_FILE;
	if (cursor.failed)
		return cy_error_new("it ends at offset %zu, inside its header", start.length);
	return NULL;
}

static struct cy_recording_part *add_part(struct cy_recording *recording, const char *name)
{
	const char *copy = cy_arena_strdup(&recording->header.arena, name);
	struct cy_recording_part *part =
		copy ? cy_recording_part_vec_extend(&recording->parts, 1) : NULL;
	if (part)
		part->name = copy;
	return part;
}

static struct cy_error *open_file(struct cy_recording *recording, struct cy_recording_part *part)
{
	struct cy_header *header = &recording->header;
	CY_TRY(cy_file_init_fd(&part->file, recording->fd, "it"));
	CY_TRY(identify(header, cy_file_text(&part->file)));
	struct cy_cursor records = cy_cursor_of(part->file.bytes, part->file.size, header->swapped);
	if (header->layout == CY_LAYOUT_PIPE)
		cy_cursor_bytes(&records, CY_PIPE_HEADER_SIZE);
	else
		CY_TRY(cy_header_read_file(header, records, &records));
	part->records = records;
	cy_stream_init_file(&part->stream, &part->file, records, &recording->passed);
	recording->size = part->file.size;
	return NULL;
}

// The file layout has part of its header at the end, so from a pipe it is first read whole.
static struct cy_error *spool_to_memory(struct cy_recording *recording, struct cy_text start)
{
	CY_AUTO_CLOSE int pipe = recording->fd;
	recording->fd = memfd_create("recording", MFD_CLOEXEC);
	char buffer[1 << 16];
	ssize_t size = (char *)mempcpy(buffer, start.start, start.length) - buffer;
	while (size > 0 && cy_write_all(recording->fd, buffer, (size_t)size))
		size = cy_read_all(pipe, buffer, sizeof(buffer));
	if (size || lseek(recording->fd, 0, SEEK_SET) < 0)
		return cy_error_system(errno, "cannot hold it in memory");
	return NULL;
}

static struct cy_error *open_piped(struct cy_recording *recording, struct cy_recording_part *part)
{
	char bytes[CY_PIPE_HEADER_SIZE];
	ssize_t size = cy_read_all(recording->fd, bytes, sizeof(bytes));
	if (size < 0)
		return cy_error_system(errno, "reading failed");
	struct cy_text start = { bytes, (size_t)size };
	CY_TRY(identify(&recording->header, start));
	if (recording->header.layout != CY_LAYOUT_PIPE) {
		CY_TRY(spool_to_memory(recording, start));
		return open_file(recording, part);
	}
	cy_stream_init_pipe(&part->stream, recording->fd, recording->header.swapped, sizeof(bytes),
			    &recording->passed);
	return NULL;
}

// Each `data.*` beside the header's file is a bare run of records.
static struct cy_error *open_directory_parts(struct cy_recording *recording, const char *folder)
{
	struct cy_header *header = &recording->header;
	CY_SCOPED(cy_string_vec) names = { 0 };
	CY_TRY(cy_list_folder(&header->arena, folder, &names));
	header->layout = CY_LAYOUT_DIRECTORY;
	CY_FOR_EACH(name, &names) {
		if (!cy_starts_with(*name, "data."))
			continue;
		const char *path = cy_arena_printf(&header->arena, "%s/%s", folder, *name);
		struct cy_recording_part *part = path ? add_part(recording, path) : NULL;
		CY_TRY_ALLOC(part);
		CY_TRY(cy_file_init(&part->file, path));
		part->records = cy_cursor_of(part->file.bytes, part->file.size, header->swapped);
		cy_stream_init_file(&part->stream, &part->file, part->records, &recording->passed);
		recording->size += part->file.size;
	}
	return NULL;
}

static struct cy_error *open_directory(struct cy_recording *recording,
				       struct cy_recording_part *part)
{
	const char *folder = part->name;
	const char *path = cy_arena_printf(&recording->header.arena, "%s/data", folder);
	CY_TRY_ALLOC(path);
	close(recording->fd);
	recording->fd = cy_open_regular(path);
	if (recording->fd < 0 && errno == ENOENT)
		return cy_error_new(
			"it is a directory with no file 'data', not a perf.data recording");
	if (recording->fd < 0)
		return cy_error_system(errno, "%s", path);
	CY_TRY(open_file(recording, part));
	return open_directory_parts(recording, folder);
}

static struct cy_error *open_lone_file(struct cy_recording *recording,
				       struct cy_recording_part *part)
{
	CY_TRY(open_file(recording, part));
	if (!cy_header_has(&recording->header, CY_FEATURE_DIR_FORMAT) ||
	    recording->header.layout == CY_LAYOUT_PIPE)
		return NULL;
	return cy_error_advise(
		cy_error_new("it is only the header of a recording that is a directory"),
		"name that directory: the samples are in its files data.N");
}

static struct cy_error *open_by_kind(struct cy_recording *recording, struct cy_recording_part *part)
{
	struct stat status;
	if (fstat(recording->fd, &status) != 0)
		return cy_error_system(errno, "cannot tell what it is");
	recording->header.modified = status.st_mtime;
	if (S_ISDIR(status.st_mode))
		return open_directory(recording, part);
	if (S_ISREG(status.st_mode))
		return open_lone_file(recording, part);
	if (isatty(recording->fd))
		return cy_error_new("it is a terminal, not a perf.data recording");
	return open_piped(recording, part);
}

struct cy_error *cy_recording_init(struct cy_recording *recording, const char *path)
{
	bool is_stdin = strcmp(path, "-") == 0;
	const char *name = is_stdin ? "standard input" : path;
	*recording = (struct cy_recording){
		.fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			       : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY),
	};
	if (recording->fd < 0)
		return cy_error_system(errno, "cannot open %s", name);
	struct cy_recording_part *part = add_part(recording, name);
	CY_TRY_ALLOC(part);
	struct cy_error *err = open_by_kind(recording, part);
	return err ? cy_error_wrap(err, "cannot read %s", name) : NULL;
}

void cy_recording_deinit(struct cy_recording *recording)
{
	CY_FOR_EACH(chunk, &recording->passed)
		cy_chunk_free(chunk);
	cy_chunk_vec_deinit(&recording->passed);
	CY_FOR_EACH(part, &recording->parts) {
		cy_stream_deinit(&part->stream);
		cy_file_deinit(&part->file);
	}
	cy_recording_part_vec_deinit(&recording->parts);
	cy_header_deinit(&recording->header);
	cy_close_at(&recording->fd);
}
