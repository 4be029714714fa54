#include "cli/browsing.h"

#include "cli/messages.h"
#include "render/browser.h"

struct cy_error *cy_wants_browser(bool tui, const struct cy_given_option *options, size_t count,
				  bool *ret)
{
	*ret = false;
	if (cy_first_given(options, count))
		return tui ? cy_check_excluded("--tui", options, count) : NULL;
	*ret = cy_browser_is_possible();
	if (tui && !*ret)
		cy_warn(&cy_stderr_warnings,
			"--tui needs a terminal that can show it; writing text instead");
	return NULL;
}

struct cy_error *cy_annotate_frame(struct cy_annotator *annotator, const struct cy_frame *frame,
				   size_t event, const struct cy_annotation_options *options,
				   struct cy_annotation **ret)
{
	const struct cy_function *function =
		cy_annotator_find(annotator, frame->object, frame->function, frame->offset);
	if (!function)
		return cy_error_new(frame->inlined ? "Inlined: annotate the caller of %s."
						   : "No samples fell in %s itself.",
				    frame->function);
	return cy_annotator_annotate(annotator, function, event, options, ret);
}
