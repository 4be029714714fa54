// report --html and --svg: pictures in place of the tables.
#include "base/replace.h"
#include "cli/load.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "cli/page.h"
#include "cli/report.h"
#include "render/svg.h"

// A picture has a layout of its own, in which these options would do nothing.
static struct cy_error *check_options(const struct cy_report_settings *settings, const char *name)
{
	const struct {
		const char *name;
		bool given;
	} unfit[] = {
		{ "--svg", settings->html && settings->svg },
		{ "--sort", settings->sort },
		{ "--fields", settings->fields },
		{ "--json", settings->json },
		{ "--hierarchy", settings->hierarchy },
		{ "--header", settings->header },
		{ "--field-separator", settings->separator },
		{ "--percent-limit", settings->percent_limit > 0 },
		{ "--percentage", settings->percentage },
		{ "--time-quantum", settings->time_quantum },
		{ "--group", settings->group == CY_SWITCH_ON },
		{ "--branch-stack", settings->branches == CY_SWITCH_ON },
		{ "-g srcline or -g address", settings->graph.key != CY_FRAMES_BY_FUNCTION },
	};
	for (size_t i = 0; i < CY_COUNT(unfit); i++)
		if (unfit[i].given)
			return cy_error_usage("%s and %s exclude each other", name, unfit[i].name);
	return NULL;
}

static struct cy_error *save_svg(const struct cy_profile *profile, const char *path)
{
	bool to_stdout = strcmp(path, "-") == 0;
	CY_SCOPED(cy_out) out;
	if (to_stdout)
		cy_out_init(&out, STDOUT_FILENO);
	else
		cy_out_init_memory(&out);
	const struct cy_origin_vec *origins = &profile->origins;
	CY_TRY(cy_render_svg(&out, profile,
			     origins->count == 1 ? cy_base_name(origins->items->path) : NULL));
	CY_TRY(cy_out_flush(&out));
	return to_stdout ? NULL : cy_save_file(path, cy_out_contents(&out));
}

static struct cy_error *draw_svg(const struct cy_report_settings *settings,
				 const struct cy_profile_options *wishes)
{
	struct cy_load load = { &settings->input, *wishes, .with_progress = !settings->quiet };
	load.options.keys[load.options.key_count++] = cy_key_find(cy_text_of("comm"));
	CY_AUTO(cy_profile) *profile = NULL;
	struct cy_error *err = cy_load_profile(&load, &profile);
	if (err && err->kind != CY_ERROR_DAMAGED)
		return err;
	return cy_error_first(save_svg(profile, settings->svg), err);
}

struct cy_error *cy_report_draw(const struct cy_report_settings *settings)
{
	const char *option = settings->html ? "--html" : "--svg";
	CY_TRY(check_options(settings, option));
	CY_TRY(cy_check_output(option, settings->html ?: settings->svg, &settings->input));
	struct cy_profile_options wishes = {
		.kind = settings->memory ? CY_PROFILE_MEMORY : CY_PROFILE_SAMPLES,
		.with_stacks = true,
		.with_inlined = cy_switch_is_on(settings->graph.inlined, true),
		.time_quantum = 1,
	};
	return settings->html
		       ? cy_write_page(&settings->input, &wishes, settings->html, &settings->page)
		       : draw_svg(settings, &wishes);
}
