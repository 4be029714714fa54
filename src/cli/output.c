#include "cli/output.h"

#include "base/file.h"
#include "base/replace.h"
#include "cli/shortages.h"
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
