#include "cli/browsing.h"

#include "cli/messages.h"
#include "render/browser.h"

struct cy_error *cy_wants_browser(bool tui, const struct cy_text_option *options, size_t count,
				  bool *ret)
{
	*ret = false;
	for (size_t i = 0; i < count; i++)
		if (options[i].given)
			return tui ? cy_error_usage("--tui and %s exclude each other",
						    options[i].name)
				   : NULL;
	*ret = cy_browser_is_possible();
	if (tui && !*ret)
		cy_warn(&cy_stderr_warnings,
			"--tui needs a terminal that can show it; writing text instead");
	return NULL;
}
