#include "render/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "base/screen.h"

enum {
	// Escape is a key and the start of a sequence: only a pause tells which.
	SEQUENCE_PAUSE_MS = 10
};

// What follows "ESC [" or "ESC O", on xterm, the Linux console, rxvt and their kin.
static const struct {
	const char *tail;
	int key;
} sequences[] = {
	{ "A", CY_PRESS_UP },	    { "B", CY_PRESS_DOWN },	{ "C", CY_PRESS_RIGHT },
	{ "D", CY_PRESS_LEFT },	    { "5~", CY_PRESS_PAGE_UP }, { "6~", CY_PRESS_PAGE_DOWN },
	{ "H", CY_PRESS_HOME },	    { "1~", CY_PRESS_HOME },	{ "7~", CY_PRESS_HOME },
	{ "F", CY_PRESS_END },	    { "4~", CY_PRESS_END },	{ "8~", CY_PRESS_END },
	{ "Z", CY_PRESS_BACK_TAB }, { "P", CY_PRESS_F1 },	{ "11~", CY_PRESS_F1 },
	{ "[A", CY_PRESS_F1 },	    { "M", CY_PRESS_ENTER },
};

// Standard input may be the recording.
static int open_keys(void)
{
	return isatty(STDIN_FILENO) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
				    : open("/dev/tty", O_RDONLY | O_CLOEXEC);
}

bool cy_terminal_is_at_hand(void)
{
	const char *kind = getenv("TERM");
	if (!isatty(STDOUT_FILENO) || !kind || !*kind || strcmp(kind, "dumb") == 0 ||
	    cy_is_in_background(STDOUT_FILENO))
		return false;
	CY_AUTO_CLOSE int keys = open_keys();
	return keys >= 0;
}

static void repeat_picture(void *context, struct cy_out *out, int width, int height)
{
	struct cy_terminal *terminal = context;
	cy_out_text(out, cy_out_contents(&terminal->picture));
	if (width != terminal->width || height != terminal->height)
		cy_terminal_wake(terminal);
}

static bool watch(int watcher, int fd)
{
	return fd >= 0 &&
	       epoll_ctl(watcher, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN }) == 0;
}

struct cy_error *cy_terminal_init(struct cy_terminal *terminal)
{
	*terminal = (struct cy_terminal){ epoll_create1(EPOLL_CLOEXEC), open_keys(),
					  eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	cy_out_init_memory(&terminal->picture);
	if (!watch(terminal->ready, terminal->keys) || !watch(terminal->ready, terminal->alarm))
		return cy_error_system(errno, "cannot read keys from the terminal");
	CY_TRY(cy_screen_open_with_keys(STDOUT_FILENO, terminal->keys, repeat_picture, terminal));
	terminal->is_open = true;
	return NULL;
}

void cy_terminal_deinit(struct cy_terminal *terminal)
{
	if (terminal->is_open)
		cy_screen_close();
	cy_close_at(&terminal->ready);
	cy_close_at(&terminal->keys);
	cy_close_at(&terminal->alarm);
	cy_out_deinit(&terminal->picture);
}

struct cy_error *cy_terminal_show(struct cy_terminal *terminal, struct cy_text picture, int width,
				  int height)
{
	cy_screen_lock();
	cy_out_clear(&terminal->picture);
	cy_out_text(&terminal->picture, picture);
	terminal->width = width;
	terminal->height = height;
	return cy_screen_unlock();
}

void cy_terminal_wake(struct cy_terminal *terminal)
{
	eventfd_write(terminal->alarm, 1);
}

static bool is_readable(int fd, int timeout_ms)
{
	return poll(&(struct pollfd){ fd, POLLIN }, 1, timeout_ms) > 0;
}

bool cy_terminal_wait(struct cy_terminal *terminal, int timeout_ms)
{
	if (!is_readable(terminal->ready, timeout_ms))
		return false;
	eventfd_read(terminal->alarm, &(eventfd_t){ 0 });
	return true;
}

// A byte, or CY_PRESS_NONE or CY_PRESS_HANG_UP.
static int next_byte(const struct cy_terminal *terminal, int timeout_ms)
{
	uint8_t byte;
	if (!is_readable(terminal->keys, timeout_ms))
		return CY_PRESS_NONE;
	ssize_t count = read(terminal->keys, &byte, 1);
	if (count == 1)
		return byte;
	return count < 0 && (errno == EINTR || errno == EAGAIN) ? CY_PRESS_NONE : CY_PRESS_HANG_UP;
}

static int read_sequence(const struct cy_terminal *terminal)
{
	char tail[16] = { 0 };
	for (size_t length = 0; length + 1 < sizeof(tail); length++) {
		int byte = next_byte(terminal, SEQUENCE_PAUSE_MS);
		tail[length] = (char)byte;
		if (byte < ' ' || (byte >= '@' && byte != '['))
			break;
	}
	for (size_t i = 0; i < CY_COUNT(sequences); i++)
		if (strcmp(tail, sequences[i].tail) == 0)
			return sequences[i].key;
	return CY_PRESS_UNKNOWN;
}

int cy_terminal_key(struct cy_terminal *terminal)
{
	int byte = terminal->held ?: next_byte(terminal, 0);
	terminal->held = CY_PRESS_NONE;
	if (byte != CY_PRESS_ESCAPE)
		return byte == '\r' ? CY_PRESS_ENTER : byte == '\b' ? CY_PRESS_BACKSPACE : byte;
	byte = next_byte(terminal, SEQUENCE_PAUSE_MS);
	if (byte == '[' || byte == 'O')
		return read_sequence(terminal);
	terminal->held = byte;
	return CY_PRESS_ESCAPE;
}
