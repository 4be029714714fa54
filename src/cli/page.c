#include "cli/page.h"

#include <sys/stat.h>

#include "base/replace.h"
#include "cli/load.h"
#include "cli/messages.h"
#include "cli/panels.h"
#include "render/page.h"

struct hardware_panels {
	struct cy_page_panel panel;
	const struct cy_input_settings *input;
};

static struct cy_error *add_hardware_panels(struct cy_page_panel *panel, struct cy_json *json)
{
	return cy_panels_write(json, CY_CONTAINER_OF(panel, struct hardware_panels, panel)->input);
}

static mode_t default_mode(void)
{
	mode_t mask = umask(0);
	umask(mask);
	return DEFFILEMODE & ~mask;
}

static struct cy_error *deliver(const struct cy_profile *profile,
				const struct cy_input_settings *input, const char *path,
				mode_t mode)
{
	struct hardware_panels hardware = { { add_hardware_panels }, input };
	struct cy_page_panel *const panels[] = { &hardware.panel, NULL };
	CY_SCOPED(cy_out) out;
	if (path)
		cy_out_init_memory(&out);
	else
		cy_out_init(&out, STDOUT_FILENO);
	CY_TRY(cy_render_page(&out, profile, panels));
	CY_TRY(cy_out_flush(&out));
	return path ? cy_replace_file(path, cy_out_contents(&out), mode ?: default_mode()) : NULL;
}

struct cy_error *cy_write_page(const struct cy_input_settings *input,
			       const struct cy_profile_options *wishes, const char *path,
			       mode_t mode)
{
	if (strcmp(path, "-") == 0)
		path = NULL;
	else
		CY_TRY(cy_check_replaceable(path));
	struct cy_load load = { input, cy_page_profile_options(wishes), .with_progress = true };
	// Machines, and boots of one, have no other clock in common.
	load.options.wall_clock = input->paths.count > 1;
	CY_AUTO(cy_profile) *profile = NULL;
	struct cy_error *err = cy_load_profile(&load, &profile);
	cy_progress_end();
	if (err && (err->kind != CY_ERROR_DAMAGED || !profile))
		return err;
	return cy_error_first(deliver(profile, input, path, mode), err);
}
