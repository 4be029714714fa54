// Where a recording goes. A file is written under a temporary name until it is published, so a
// recording that never starts disturbs nothing. A pipe or a device is written as it is.
#pragma once

#include "base/error.h"

struct cy_output {
	int fd;
	bool is_stream;	  // it cannot be rewritten, so it takes the pipe layout
	const char *name; // for messages
	char *path;
	char *temporary_path; // null once published
};

// "-" is standard output. Needs cy_output_deinit() even if it fails.
struct cy_error *cy_output_init(struct cy_output *output, const char *path);
// Gives the file its name. An earlier file of that name becomes NAME.old.
struct cy_error *cy_output_publish(struct cy_output *output);
// In place of that, for a file that is not yet published: no earlier one is kept.
struct cy_error *cy_output_replace(struct cy_output *output);
// Removes a file that was not published.
void cy_output_deinit(struct cy_output *output);
