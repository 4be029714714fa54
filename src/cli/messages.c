#include "cli/messages.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#include "base/file.h"
#include "base/out.h"

enum {
	BAR_WIDTH = 30,
	BAR_DELAY_MS = 400,
	BAR_INTERVAL_MS = 80
};

static struct {
	uint64_t next_draw_ms;
	bool drawn;
} progress;

static bool is_capable_terminal(int fd)
{
	const char *terminal = getenv("TERM");
	return isatty(fd) && terminal && strcmp(terminal, "dumb") != 0;
}

bool cy_wants_colour(int fd)
{
	const char *no_colour = getenv("NO_COLOR");
	return !(no_colour && *no_colour) && is_capable_terminal(fd);
}

bool cy_locale_is_utf8(void)
{
	static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };
	for (size_t i = 0; i < CY_COUNT(variables); i++) {
		const char *locale = getenv(variables[i]);
		if (locale && *locale)
			return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
	}
	return false;
}

void cy_progress_end(void)
{
	if (progress.drawn)
		fputs("\r\033[K", stderr);
	progress.drawn = false;
}

void cy_progress_show(uint64_t done, uint64_t total)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	uint64_t now_ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
	if (!progress.next_draw_ms)
		progress.next_draw_ms =
			is_capable_terminal(STDERR_FILENO) ? now_ms + BAR_DELAY_MS : UINT64_MAX;
	if (now_ms < progress.next_draw_ms || !total)
		return;
	progress.next_draw_ms = now_ms + BAR_INTERVAL_MS;
	progress.drawn = true;

	char bar[BAR_WIDTH + 1] = { 0 };
	double share = (double)CY_MIN(done, total) / (double)total;
	memset(bar, '#', (size_t)(share * BAR_WIDTH));
	fprintf(stderr, "\rreading [%-*s] %3.0f%% of %.0f MB", BAR_WIDTH, bar, 100 * share,
		(double)total / 1e6);
}

// Messages quote names out of recordings, so each line is made printable.
static void write_message(const char *prefix, const char *text)
{
	cy_progress_end();
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDERR_FILENO);
	for (const char *end; *text; text = end + (*end != '\0'), prefix = "  ") {
		end = strchrnul(text, '\n');
		cy_out_string(&out, prefix);
		cy_out_printable(&out, (struct cy_text){ text, (size_t)(end - text) });
		cy_out_char(&out, '\n');
	}
	cy_error_destroy(cy_out_flush(&out));
}

void cy_say(const char *format, ...)
{
	char text[2048];
	va_list args;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	write_message("cyclops: ", text);
}

static void write_warning(struct cy_warnings *warnings, const char *text)
{
	write_message("cyclops: warning: ", text);
}

struct cy_warnings cy_stderr_warnings = { write_warning };

static void drop_warning(struct cy_warnings *warnings, const char *text)
{
}

struct cy_warnings cy_no_warnings = { drop_warning };

const char *cy_first_mention(struct cy_strings *said, const char *text, size_t most,
			     const char *enough)
{
	if (said->known.count > most || cy_text_map_find(&said->known, cy_text_of(text)))
		return NULL;
	text = said->known.count < most ? text : enough;
	cy_strings_intern(said, cy_text_of(text)); // without memory, it may be said again
	return text;
}

int cy_exit_status(struct cy_error *err)
{
	CY_AUTO(cy_error) *owned = err;
	if (!owned || owned->errnum == EPIPE) // whoever was reading has seen enough
		return CY_EXIT_OK;
	if (owned->kind == CY_ERROR_DAMAGED)
		write_warning(NULL, owned->message);
	else
		write_message("cyclops: ", owned->message);
	if (owned->advice)
		write_message("  ", owned->advice);
	return owned->kind == CY_ERROR_USAGE ? CY_EXIT_USAGE : CY_EXIT_FAILED;
}

static void end_for_lost_file(int signal)
{
	static const char message[] =
		"\ncyclops: the recording, or a file with its symbols, was cut short or became "
		"unreadable while it was being read\n"
		"  the output is incomplete; try again when nothing is writing to the file\n";
	// Both threads may run into the gap at once.
	static atomic_flag said = ATOMIC_FLAG_INIT;
	while (atomic_flag_test_and_set(&said))
		pause();
	// The first newline leaves a progress bar or a half-written line behind.
	size_t skipped = !isatty(STDERR_FILENO);
	cy_write_all(STDERR_FILENO, message + skipped, sizeof(message) - 1 - skipped);
	_exit(CY_EXIT_FAILED);
}

void cy_explain_lost_files(void)
{
	sigaction(SIGBUS, &(struct sigaction){ .sa_handler = end_for_lost_file }, NULL);
}
