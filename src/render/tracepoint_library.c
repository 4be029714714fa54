#include "render/tracepoint_library.h"

#include <dlfcn.h>
#include <errno.h>
#include <event-parse.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/optional.h"

#define LIBRARY_NAME "libtraceevent.so.1"

// clang-format off
#define FOR_EACH_CALL(X)                                                             \
	X(tep_alloc) X(tep_free) X(tep_set_flag) X(tep_set_file_bigendian)           \
	X(tep_set_long_size) X(tep_set_page_size) X(tep_set_function_resolver)       \
	X(tep_register_print_string) X(tep_parse_format) X(tep_print_event)          \
	X(trace_seq_init) X(trace_seq_reset) X(trace_seq_destroy)
// clang-format on

enum {
	DATA_ROOM = 4 << 16, // a field's offset, the offset and size in it, and a final NUL
	TRIAL_SECONDS = 2
};

struct cy_trace_library {
#define DECLARE(name) __typeof__(name) *(name);
	FOR_EACH_CALL(DECLARE)
#undef DECLARE
	struct tep_handle *tep;
	struct trace_seq text;
	bool swapped;
	struct cy_replay *replay;
	const struct cy_hit *hit; // the one being printed
	uint8_t data[DATA_ROOM];  // zero between calls
};

static bool load(struct cy_trace_library *library)
{
#ifdef CY_STATIC // of the optional libraries, this alone comes as an archive too
	bool whole = true;
#define FIND(name) library->name = name;
#else
	void *handle = cy_optional_load(LIBRARY_NAME);
	bool whole = handle;
#define FIND(name) whole = whole && (library->name = dlsym(handle, #name));
#endif
	FOR_EACH_CALL(FIND)
#undef FIND
	return whole;
}

// For %ps and its like. It moves the address to the function's start.
static char *name_function(void *context, unsigned long long *address, char **module)
{
	struct cy_trace_library *library = context;
	if (!library->hit)
		return NULL;
	struct cy_place place = cy_replay_place(library->replay, library->hit, *address);
	if (!place.function)
		return NULL;
	const struct cy_object *object = place.function->object;
	*address -= cy_place_offset(&place) - place.function->start;
	*module = object->is.kind == CY_OBJECT_MODULE ? (char *)object->name.start : NULL;
	return (char *)place.function->name.start;
}

// Lines of `0xADDRESS : "TEXT"`: the kernel's constant strings, which tracepoints point to.
static struct cy_error *add_strings(struct cy_trace_library *library, struct cy_text lines)
{
	for (struct cy_text line; cy_text_take_line(&lines, &line);) {
		uint64_t address;
		if (!cy_text_take_hex(&line, &address) || !cy_text_take_prefix(&line, " : "))
			continue;
		CY_AUTO_FREE char *quoted = strndup(line.start, line.length);
		CY_TRY_ALLOC(quoted);
		// The library strips quotes and a final \n without looking at the length.
		if (strlen(quoted) > strlen("\"\\n"))
			CY_TRY_ALLOC(
				!library->tep_register_print_string(library->tep, quoted, address));
	}
	return NULL;
}

struct cy_error *cy_trace_library_create(const struct cy_tracing *tracing, struct cy_replay *replay,
					 struct cy_trace_library **ret)
{
	CY_AUTO(cy_trace_library) *library = calloc(1, sizeof(*library));
	CY_TRY_ALLOC(library);
	if (!load(library))
		return cy_error_new("cannot load " LIBRARY_NAME);
	struct tep_handle *tep = library->tep = library->tep_alloc();
	CY_TRY_ALLOC(tep);
	library->trace_seq_init(&library->text);
	library->replay = replay;
	library->swapped = tracing->big_endian;
	library->tep_set_flag(tep, TEP_NSEC_OUTPUT);
	library->tep_set_file_bigendian(tep,
					tracing->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	library->tep_set_long_size(tep, tracing->long_size == 4 ? 4 : 8);
	library->tep_set_page_size(tep, (int)tracing->page_size);
	CY_TRY_ALLOC(!library->tep_set_function_resolver(tep, name_function, library));
	CY_TRY(add_strings(library, tracing->printk_formats));
	*ret = CY_STEAL(library);
	return NULL;
}

void cy_trace_library_destroy(struct cy_trace_library *library)
{
	if (!library)
		return;
	if (library->tep) {
		library->trace_seq_destroy(&library->text);
		library->tep_free(library->tep);
	}
	free(library);
}

// No trial finds the data that leads to a division by zero, so a divisor must be another constant.
static bool divides_safely(struct cy_text format)
{
	static const char label[] = "print fmt:";
	const char *end = format.start + format.length;
	const char *at = memmem(format.start, format.length, label, strlen(label)) ?: end;
	for (char quote = 0; at < end; at++) {
		if (quote) {
			if (*at == '\\' && at + 1 < end)
				at++;
			else if (*at == quote)
				quote = 0;
		} else if (*at == '"' || *at == '\'') {
			quote = *at;
		} else if (*at == '/' || *at == '%') {
			struct cy_text rest =
				cy_text_trim((struct cy_text){ at + 1, (size_t)(end - at - 1) });
			uint64_t divisor;
			if (!cy_text_take_prefix(&rest, "sizeof") &&
			    !(cy_text_take_number(&rest, &divisor) && divisor))
				return false;
		}
	}
	return true;
}

static struct tep_event *parse(struct cy_trace_library *library,
			       const struct cy_tracepoint_format *format)
{
	CY_AUTO_FREE char *system = strndup(format->system.start, format->system.length);
	struct tep_event *event = NULL;
	if (!system || library->tep_parse_format(library->tep, &event, format->text.start,
						 format->text.length, system))
		return NULL;
	return event->flags & (int)TEP_EVENT_FL_FAILED ? NULL : event;
}

static struct cy_text print_data(struct cy_trace_library *library, size_t size)
{
	struct tep_record record = { .data = library->data, .size = (int)size };
	library->trace_seq_reset(&library->text);
	library->tep_print_event(library->tep, &library->text, &record, "%s", TEP_PRINT_INFO);
	return (struct cy_text){ library->text.buffer, library->text.len };
}

// Parses the format, and prints data that is all zeros but for the tracepoint's id.
static _Noreturn void run_trial(struct cy_trace_library *library,
				const struct cy_tracepoint_format *format)
{
	prctl(PR_SET_DUMPABLE, 0);
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	alarm(TRIAL_SECONDS);
	if (!parse(library, format))
		_exit(EXIT_FAILURE);
	uint16_t id =
		library->swapped ? __builtin_bswap16((uint16_t)format->id) : (uint16_t)format->id;
	memcpy(library->data, &id, sizeof(id));
	print_data(library, UINT16_MAX);
	_exit(EXIT_SUCCESS);
}

struct tep_event *cy_trace_library_parse(struct cy_trace_library *library,
					 const struct cy_tracepoint_format *format)
{
	if (!divides_safely(format->text))
		return NULL;
	int status = 0;
	pid_t child = fork();
	if (child == 0)
		run_trial(library, format);
	if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || status)
		return NULL;
	return parse(library, format);
}

bool cy_trace_library_print(struct cy_trace_library *library, struct tep_event *event,
			    const struct cy_hit *hit, struct cy_text *ret)
{
	struct cy_cursor raw = hit->sample.raw, start = raw;
	if (cy_cursor_u16(&start) != event->id || start.failed)
		return false;
	memcpy(library->data, raw.at, raw.left);
	library->hit = hit;
	*ret = print_data(library, raw.left);
	library->hit = NULL;
	memset(library->data, 0, raw.left);
	return library->text.state == TRACE_SEQ__GOOD;
}
