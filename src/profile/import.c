#include "profile/import.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "profile/import_line.h"

enum {
	PEEK_SIZE = 4096,
	READ_SIZE = 1 << 20,
};

// ---- Telling text from a recording ----

// tee() copies what waits in a pipe and leaves it there.
static ssize_t peek(int fd, char bytes[PEEK_SIZE])
{
	ssize_t size = pread(fd, bytes, PEEK_SIZE, 0);
	int copy[2];
	if (size >= 0 || pipe2(copy, O_CLOEXEC) != 0)
		return size;
	do
		size = tee(fd, copy[1], PEEK_SIZE, 0);
	while (size < 0 && errno == EINTR);
	if (size > 0)
		size = cy_read_all(copy[0], bytes, (size_t)size);
	close(copy[0]);
	close(copy[1]);
	return size;
}

static bool is_comment(struct cy_text line)
{
	return line.start[0] == '#';
}

static bool may_start_recording(struct cy_text start)
{
	size_t length = CY_MIN(start.length, 7);
	return memchr(start.start, 0, start.length) || !memcmp(start.start, "PERFILE", length) ||
	       !memcmp(start.start, "2ELIFRE", length);
}

bool cy_import_recognizes(int fd)
{
	char bytes[PEEK_SIZE];
	ssize_t size = peek(fd, bytes);
	if (size <= 0)
		return false;
	struct cy_text rest = { bytes, (size_t)size }, line;
	if (may_start_recording(rest))
		return false;
	while (cy_text_take_line(&rest, &line))
		if (!is_comment(line) && (line.start[0] == '{' || cy_folded_has_count(line)))
			return true;
	// With more to come, the first stack may not have ended yet.
	struct stat status;
	return size == PEEK_SIZE || (fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode));
}

// ---- Reading ----

CY_DEFINE_VEC(byte_vec, char);

struct importer {
	struct cy_profile *profile;
	struct cy_filter filter;
	struct cy_row_parser rows;
	struct cy_import_line line;
	struct byte_vec pending; // read, and not yet a whole line
	size_t line_number;	 // of the one in hand
	enum {
		UNDECIDED,
		ROWS,
		FOLDED
	} format;
};

static void importer_deinit(struct importer *importer)
{
	cy_filter_deinit(&importer->filter);
	cy_row_parser_deinit(&importer->rows);
	cy_import_frame_vec_deinit(&importer->line.frames);
	byte_vec_deinit(&importer->pending);
}

static struct cy_error *refuse_keys(const struct cy_profile_options *options)
{
	if (options->kind != CY_PROFILE_SAMPLES)
		return cy_error_new("rows and folded stacks have no memory accesses or branches");
	for (size_t i = 0; i < options->key_count; i++) {
		const struct cy_key *key = options->keys[i];
		if (key->needs & ~(uint64_t)PERF_SAMPLE_TIME || strcmp(key->name, "symoff") == 0)
			return cy_error_new("rows and folded stacks cannot be sorted by '%s'",
					    key->name);
	}
	return NULL;
}

static struct cy_error *refuse_filters(const struct cy_filter_options *filter)
{
	if (filter->cpus)
		return cy_error_new("--cpu: rows and folded stacks do not name CPUs");
	if (filter->tids)
		return cy_error_new("--tid: rows and folded stacks do not name threads");
	if (filter->times && strchr(filter->times, '%'))
		return cy_error_advise(
			cy_error_new(
				"--time: rows and folded stacks have no span to take a share of"),
			"for rows, give START,END in seconds since 1970");
	return NULL;
}

// A filter on what a line leaves out would hide or keep it by accident.
static struct cy_error *check_filter(const struct cy_filter *filter,
				     const struct cy_import_line *line)
{
	if (filter->comms.count && !line->entry.comm.start)
		return cy_error_new("--comms: the line has no 'comm' to choose by");
	if (filter->pids.count && !line->has_pid)
		return cy_error_new("--pid: the line has no 'pid' to choose by");
	if (filter->times.count && !line->has_time)
		return cy_error_new("--time: the line has no 'time' to choose by");
	return NULL;
}

// Places without a symbol are written as their offsets.
static void read_placeholders(struct cy_named_frame *frame)
{
	struct cy_text digits = frame->function;
	if (cy_text_is(frame->function, CY_UNKNOWN_NAME) ||
	    (cy_text_take_prefix(&digits, "0x") &&
	     cy_text_to_number(frame->function, &frame->offset)))
		frame->function.length = 0;
	if (cy_text_is(frame->object, CY_UNKNOWN_NAME))
		frame->object.length = 0;
}

static void complete_entry(struct cy_import_line *line)
{
	struct cy_named_frame *frames = line->frames.items;
	size_t count = line->frames.count;
	for (size_t i = 0; i < count / 2; i++) {
		struct cy_named_frame outer = frames[i];
		frames[i] = frames[count - 1 - i];
		frames[count - 1 - i] = outer;
	}
	CY_FOR_EACH(frame, &line->frames)
		read_placeholders(frame);
	line->entry.frames = frames;
	line->entry.frame_count = count;
	line->entry.tid = line->entry.pid;
}

static struct cy_error *decide_format(struct importer *importer, struct cy_text first_line)
{
	// A frame's name may start with a brace too, but no row ends in a count.
	bool is_row = first_line.start[0] == '{' && !cy_folded_has_count(first_line);
	importer->format = is_row ? ROWS : FOLDED;
	if (cy_folded_has_two_counts(first_line))
		return cy_error_advise(
			cy_error_new("the stack has two counts, as in a differential"),
			"give the folded stacks of one profile");
	return NULL;
}

static struct cy_error *count_line(struct importer *importer, struct cy_text rest)
{
	struct cy_text text;
	if (!cy_text_take_line(&rest, &text) || is_comment(text))
		return NULL;
	if (memchr(text.start, '\r', text.length))
		return cy_error_new("a carriage return within the line; lines end in LF or CRLF");
	if (importer->format == UNDECIDED)
		CY_TRY(decide_format(importer, text));
	struct cy_import_line *line = &importer->line;
	*line = (struct cy_import_line){ .frames = line->frames };
	line->frames.count = 0;
	CY_TRY(importer->format == ROWS ? cy_parse_row(&importer->rows, text, line)
					: cy_parse_folded(text, line));
	if (line->frames.count > CY_IMPORT_DEEPEST_STACK)
		return cy_error_new("the stack has over %d frames", CY_IMPORT_DEEPEST_STACK);
	CY_TRY(check_filter(&importer->filter, line));
	complete_entry(line);
	return cy_profile_add(importer->profile, &importer->filter, &line->entry);
}

// Leaves pending what has no newline yet, unless the text has ended.
static struct cy_error *count_lines(struct importer *importer, bool has_ended)
{
	struct byte_vec *pending = &importer->pending;
	struct cy_text rest = { pending->items, pending->count };
	while (rest.length) {
		const char *newline = memchr(rest.start, '\n', rest.length);
		size_t length = newline ? (size_t)(newline + 1 - rest.start) : rest.length;
		if (length > CY_IMPORT_LONGEST_LINE)
			return cy_error_new("longer than %d MiB", CY_IMPORT_LONGEST_LINE >> 20);
		if (!newline && !has_ended)
			break;
		CY_TRY(count_line(importer, (struct cy_text){ rest.start, length }));
		importer->line_number++;
		rest = (struct cy_text){ rest.start + length, rest.length - length };
	}
	memmove(pending->items, rest.start, pending->count = rest.length);
	return NULL;
}

static struct cy_error *read_lines(struct importer *importer, int fd, const char *name)
{
	struct byte_vec *pending = &importer->pending;
	for (ssize_t size = READ_SIZE; size == READ_SIZE;) {
		CY_TRY_ALLOC(byte_vec_reserve(pending, pending->count + READ_SIZE));
		size = cy_read_all(fd, pending->items + pending->count, READ_SIZE);
		if (size < 0)
			return cy_error_system(errno, "cannot read %s", name);
		pending->count += (size_t)size;
		struct cy_error *err = count_lines(importer, size < READ_SIZE);
		if (err)
			return cy_error_wrap(err, "%s, line %zu", name, importer->line_number);
	}
	if (importer->format == UNDECIDED)
		return cy_error_new("%s has no rows and no folded stacks", name);
	return NULL;
}

struct cy_error *cy_import(int fd, const char *name, const struct cy_profile_options *options,
			   const struct cy_filter_options *filter, struct cy_profile **ret)
{
	CY_TRY(cy_profile_create_empty(options, name, ret));
	CY_TRY(refuse_keys(options));
	CY_TRY(refuse_filters(filter));
	CY_SCOPED(importer) importer = { .profile = *ret, .line_number = 1 };
	CY_TRY(cy_filter_init(&importer.filter, filter, &(struct cy_header){ 0 }));
	return read_lines(&importer, fd, strcmp(name, "-") == 0 ? "standard input" : name);
}
