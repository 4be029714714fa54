// Where a command's result goes. A regular file is gathered in memory and takes its name only when
// whole, so a failure leaves the earlier one. Standard output, pipes and devices are written as it
// comes.
#pragma once

#include <sys/types.h>

#include "cli/input.h"

// Says, before any work, why the file that `option` names must not or cannot be replaced. With its
// name forgotten, as in `report --html *.data`, it would be the first recording. "-" always passes.
struct cy_error *cy_check_output(const char *option, const char *path,
				 const struct cy_input_settings *inputs);

struct cy_result {
	struct cy_out out;
	const char *replaced; // the regular file, or null
	int opened;	      // the pipe or device, or -1
	mode_t mode;	      // for the file; 0 keeps the earlier one's, or follows the umask
};

// Null and "-" are standard output. Needs cy_result_deinit() even if it fails.
struct cy_error *cy_result_init(struct cy_result *result, const char *path);
struct cy_error *cy_result_deliver(struct cy_result *result);
void cy_result_deinit(struct cy_result *result);
