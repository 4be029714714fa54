#include "profile/annotation_source.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/out.h"

enum {
	MAX_FILE_MIB = 64,
	MAX_LINE = 1000, // bytes; the rest is cut
	MAX_GAP = 6,	 // lines without code that are shown between two with code
	TAB_WIDTH = 8,
};

// Goes through a file once, from the top.
struct reader {
	struct cy_annotation *annotation;
	struct cy_text rest;
	uint32_t lines_taken;
};

static const char *local_path(struct cy_arena *arena, const char *path,
			      const struct cy_annotation_options *options)
{
	if (!options->prefix)
		return path;
	path += strspn(path, "/");
	for (uint64_t i = 0; i < options->prefix_strip && strchr(path, '/'); i++) {
		path = strchr(path, '/');
		path += strspn(path, "/");
	}
	return cy_arena_printf(arena, "%s/%s", options->prefix, path);
}

// Listings and pages are passed on, so a stranger's binary must not get a key or a password into
// one. Owners tell nothing: what one downloads is one's own. C++'s headers have no endings.
static bool is_named_as_source(const char *real_path)
{
	struct cy_text endings = cy_text_of(
		"c h i cc cp cpp cxx c++ cppm ixx ii hh hpp hxx h++ inc inl ipp tcc tpp txx def s sx asm "
		"m mm cu cuh hip cl ispc rs go zig d di swift nim odin v cr jl kt cs vala hs ml mli "
		"f for ftn f77 f90 f95 f03 f08 adb ads pas pp cob cbl pyx pxd pxi xs y yy l ll rl re");
	const char *dot = strrchr(cy_base_name(real_path), '.');
	if (!dot)
		return strstr(real_path, "/include/");
	for (struct cy_text ending; cy_text_take_word(&endings, &ending);)
		if (cy_text_is_nocase(ending, dot + 1))
			return true;
	return false;
}

// Files of /proc claim to be empty, and so are not read: some would never end.
static struct cy_error *open_source(struct cy_file *file, const char *path, time_t *changed)
{
	struct stat status;
	CY_AUTO_FREE char *real_path = realpath(path, NULL);
	if (real_path && !is_named_as_source(real_path))
		return cy_error_new("%s is not shown: it is not named as source files are",
				    real_path);
	CY_AUTO_CLOSE int fd = real_path ? cy_open_regular(real_path) : -1;
	if (fd < 0 || fstat(fd, &status) != 0)
		return cy_error_system(errno, "cannot read the source %s", path);
	if (!status.st_size)
		return cy_error_new("the source %s is empty", path);
	if (status.st_size > (off_t)MAX_FILE_MIB << 20)
		return cy_error_new("the source %s is larger than %d MiB", path, MAX_FILE_MIB);
	*changed = status.st_mtime;
	return cy_file_init_fd(file, fd, path);
}

// Lines are counted as compilers do: each ends in LF, CRLF or CR.
static bool take_line(struct reader *reader, uint32_t number, struct cy_text *ret)
{
	struct cy_text *rest = &reader->rest;
	while (rest->length && reader->lines_taken < number) {
		size_t length = 0;
		while (length < rest->length && rest->start[length] != '\n' &&
		       rest->start[length] != '\r')
			length++;
		*ret = (struct cy_text){ rest->start, length };
		*rest = (struct cy_text){ rest->start + length, rest->length - length };
		cy_text_take_prefix(rest, "\r");
		cy_text_take_prefix(rest, "\n");
		if (++reader->lines_taken == number)
			return true;
	}
	return false;
}

static const char *displayed(struct cy_arena *arena, struct cy_text line)
{
	struct cy_text trimmed = cy_text_trim(line);
	size_t length = trimmed.length ? (size_t)(trimmed.start - line.start) + trimmed.length : 0;
	const char *end = line.start + CY_MIN(length, (size_t)MAX_LINE);
	CY_SCOPED(cy_out) out;
	cy_out_init_memory(&out);
	for (const char *at = line.start; at < end;) {
		const char *tab = memchr(at, '\t', (size_t)(end - at));
		cy_out_printable(&out, (struct cy_text){ at, (size_t)((tab ?: end) - at) });
		if (!tab)
			break;
		cy_out_repeat(&out, ' ', TAB_WIDTH - (out.at - out.start) % TAB_WIDTH);
		at = tab + 1;
	}
	cy_out_string(&out, length > MAX_LINE ? "..." : "");
	return out.errnum ? NULL : cy_arena_strdup(arena, cy_out_contents(&out).start);
}

static struct cy_error *add_line(struct reader *reader, struct cy_annotated_line line)
{
	struct cy_text text;
	if (take_line(reader, line.number, &text))
		CY_TRY_ALLOC(line.text = displayed(&reader->annotation->arena, text));
	if (line.text || line.has_code)
		CY_TRY_ALLOC(cy_annotated_line_vec_push(&reader->annotation->lines, line));
	return NULL;
}

// Only the first is kept, which is about the function's own file if that has any.
static struct cy_error *warn(struct cy_annotation *annotation, struct cy_error *cause)
{
	CY_AUTO(cy_error) *err = cause;
	if (err && !annotation->warning)
		CY_TRY_ALLOC(annotation->warning =
				     cy_arena_strdup(&annotation->arena, err->message));
	return NULL;
}

static bool is_older(const char *path, time_t time)
{
	struct stat status;
	// Reproducible builds date their binaries to the first second of 1970.
	return path && stat(path, &status) == 0 && status.st_mtime > 1 && status.st_mtime < time;
}

static struct cy_error *add_file(struct cy_annotation *annotation,
				 const struct cy_annotated_line *lines, size_t count,
				 const char *binary, const struct cy_annotation_options *options)
{
	const char *path = local_path(&annotation->arena, lines->file, options);
	CY_TRY_ALLOC(path);
	CY_SCOPED(cy_file) file = { 0 };
	time_t changed = 0;
	if (!options->without_source)
		CY_TRY(warn(annotation, open_source(&file, path, &changed)));
	if (file.size && is_older(binary, changed))
		CY_TRY(warn(
			annotation,
			cy_error_new(
				"the source %s is newer than the binary, so its lines may not match",
				path)));
	struct reader reader = { annotation, file.size ? cy_file_text(&file) : cy_text_of("") };
	cy_text_take_prefix(&reader.rest, "\xef\xbb\xbf");
	for (size_t i = 0; i < count; i++) {
		uint32_t gap = i ? lines[i].number - lines[i - 1].number - 1 : 0;
		for (; gap && gap <= MAX_GAP; gap--)
			CY_TRY(add_line(&reader, (struct cy_annotated_line){
							 lines->file, lines[i].number - gap }));
		CY_TRY(add_line(&reader, lines[i]));
	}
	if (file.size && reader.lines_taken < lines[count - 1].number)
		return warn(annotation,
			    cy_error_new("the source %s is shorter than the one that was compiled",
					 path));
	return NULL;
}

struct cy_error *cy_annotation_add_source(struct cy_annotation *annotation,
					  const struct cy_annotated_line_vec *lines,
					  const char *binary,
					  const struct cy_annotation_options *options)
{
	for (size_t first = 0, end = 0; first < lines->count; first = end) {
		while (end < lines->count && lines->items[end].file == lines->items[first].file)
			end++;
		CY_TRY(add_file(annotation, &lines->items[first], end - first, binary, options));
	}
	return NULL;
}
