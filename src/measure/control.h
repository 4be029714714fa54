// perf's control protocol, by which another program, or the workload itself, turns counting on and
// off: it writes a word on a line, and may wait for "ack" on a second descriptor.
#pragma once

#include "base/error.h"
#include "base/warnings.h"

enum cy_control_command {
	CY_CONTROL_NOTHING, // no whole line has come yet
	CY_CONTROL_ENABLE,
	CY_CONTROL_DISABLE,
	CY_CONTROL_PING,
	CY_CONTROL_STOP,
	CY_CONTROL_UNKNOWN,
};

struct cy_control {
	int fd; // -1 if there is none, or its last writer has gone
	int ack_fd;
	char line[64]; // the last command, or the start of the next
	size_t length;
};

#define CY_NO_CONTROL ((struct cy_control){ .fd = -1, .ack_fd = -1 })

// From "fd:CONTROL[,ACK]" or "fifo:CONTROL[,ACK]". Needs cy_control_deinit() even if it fails.
struct cy_error *cy_control_init(struct cy_control *control, const char *text);
void cy_control_deinit(struct cy_control *control);

// Takes at most one command, without waiting.
enum cy_control_command cy_control_take(struct cy_control *control);
// Acknowledges a command once it has been obeyed, and warns of one that is unknown.
void cy_control_answer(const struct cy_control *control, enum cy_control_command command,
		       struct cy_warnings *warnings);
