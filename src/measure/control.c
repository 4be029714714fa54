#include "measure/control.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>

#include "base/file.h"

static const char *const words[] = {
	[CY_CONTROL_NOTHING] = "",	  [CY_CONTROL_ENABLE] = "enable",
	[CY_CONTROL_DISABLE] = "disable", [CY_CONTROL_PING] = "ping",
	[CY_CONTROL_STOP] = "stop",
};

static struct cy_error *borrow_descriptor(struct cy_text text, int *ret)
{
	uint64_t number;
	if (!cy_text_to_number(text, &number) || number > INT_MAX)
		return cy_error_usage("'%.*s' is not a descriptor's number", CY_TEXT_ARGS(text));
	*ret = fcntl((int)number, F_DUPFD_CLOEXEC, 0);
	return *ret < 0 ? cy_error_system(errno, "cannot use descriptor %d", (int)number) : NULL;
}

// For both reading and writing, so that it neither waits for the other end nor ends with it.
static struct cy_error *open_fifo(struct cy_text text, int *ret)
{
	CY_AUTO_FREE char *path = strndup(text.start, text.length);
	CY_TRY_ALLOC(path);
	struct stat status;
	if (stat(path, &status) == 0 && !S_ISFIFO(status.st_mode))
		return cy_error_advise(cy_error_new("%s is not a FIFO", path),
				       "make one with mkfifo");
	*ret = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return *ret < 0 ? cy_error_system(errno, "cannot open %s", path) : NULL;
}

struct cy_error *cy_control_init(struct cy_control *control, const char *text)
{
	*control = CY_NO_CONTROL;
	struct cy_text rest = cy_text_of(text), commands, acks = { 0 }, extra;
	bool fifo = cy_text_take_prefix(&rest, "fifo:");
	if ((!fifo && !cy_text_take_prefix(&rest, "fd:")) ||
	    !cy_text_take_item(&rest, ',', &commands) ||
	    (cy_text_take_item(&rest, ',', &acks) && cy_text_take_item(&rest, ',', &extra)))
		return cy_error_usage("'%s' is neither fd:CONTROL[,ACK] nor fifo:CONTROL[,ACK]",
				      text);
	__auto_type reach = fifo ? open_fifo : borrow_descriptor;
	CY_TRY(reach(commands, &control->fd));
	return acks.length ? reach(acks, &control->ack_fd) : NULL;
}

void cy_control_deinit(struct cy_control *control)
{
	cy_close_at(&control->fd);
	cy_close_at(&control->ack_fd);
}

static enum cy_control_command end_line(struct cy_control *control)
{
	struct cy_text word = cy_text_trim((struct cy_text){ control->line, control->length });
	control->line[control->length] = '\0';
	control->length = 0;
	for (size_t i = 0; i < CY_COUNT(words); i++)
		if (cy_text_is_nocase(word, words[i]))
			return i;
	return CY_CONTROL_UNKNOWN;
}

enum cy_control_command cy_control_take(struct cy_control *control)
{
	// The descriptor may be shared with the writer, so it is not ours to make non-blocking.
	while (poll(&(struct pollfd){ .fd = control->fd, .events = POLLIN }, 1, 0) > 0) {
		char c = '\0';
		if (cy_read_all(control->fd, &c, 1) != 1)
			close(cy_steal_fd(&control->fd));
		if (c == '\n' || c == '\0' || control->length == sizeof(control->line) - 1)
			return end_line(control);
		control->line[control->length++] = c;
	}
	return CY_CONTROL_NOTHING;
}

static void acknowledge(const struct cy_control *control)
{
	static const char ack[] =
		"ack\n"; // perf sends the NUL too, and its clients read five bytes
	if (control->ack_fd >= 0)
		cy_write_all(control->ack_fd, ack, sizeof(ack));
}

void cy_control_answer(const struct cy_control *control, enum cy_control_command command,
		       struct cy_warnings *warnings)
{
	if (command == CY_CONTROL_UNKNOWN)
		cy_warn(warnings, "'%s' is none of enable, disable, ping and stop", control->line);
	if (command != CY_CONTROL_NOTHING)
		acknowledge(control);
}
