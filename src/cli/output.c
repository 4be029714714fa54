#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/replace.h"
#include "base/shortage.h"
#include "perfdata/source.h"

static bool is_input(const char *path, const struct cy_input_settings *inputs)
{
	CY_FOR_EACH(input, &inputs->paths)
		if (cy_is_same_file(*input, path))
			return true;
	return cy_is_same_file(cy_input_path(inputs), path);
}

struct cy_error *cy_check_output(const char *option, const char *path,
				 const struct cy_input_settings *inputs)
{
	if (strcmp(path, "-") == 0)
		return NULL;
	// First, since it refuses a named pipe, which a look would wait on.
	CY_TRY(cy_check_replaceable(path));
	CY_AUTO(cy_source) *recording = NULL;
	CY_TRY(cy_only_shortage(cy_recording_open(path, &recording)));
	const char *what = is_input(path, inputs) ? "an input" : recording ? "a recording" : NULL;
	if (!what)
		return NULL;
	return cy_error_advise(cy_error_usage("%s is %s, and is not overwritten", path, what),
			       "the word after %s names the file to write", option);
}

struct cy_error *cy_result_init(struct cy_result *result, const char *path)
{
	*result = (struct cy_result){ .opened = -1 };
	if (!path || strcmp(path, "-") == 0) {
		cy_out_init(&result->out, STDOUT_FILENO);
		return NULL;
	}
	if (!cy_is_stream(path)) {
		result->replaced = path;
		cy_out_init_memory(&result->out);
		return NULL;
	}
	result->opened = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	int errnum = errno;
	cy_out_init(&result->out, result->opened);
	return result->opened < 0 ? cy_error_system(errnum, "cannot write %s", path) : NULL;
}

struct cy_error *cy_result_deliver(struct cy_result *result)
{
	CY_TRY(cy_out_flush(&result->out));
	if (!result->replaced)
		return NULL;
	struct cy_text contents = cy_out_contents(&result->out);
	return result->mode ? cy_replace_file(result->replaced, contents, result->mode)
			    : cy_save_file(result->replaced, contents);
}

void cy_result_deinit(struct cy_result *result)
{
	cy_out_deinit(&result->out);
	cy_close_at(&result->opened);
}
