// report --html and --svg: pictures in place of the tables.
#include "cli/load.h"
#include "cli/messages.h"
#include "cli/option_values.h"
#include "cli/output.h"
#include "cli/page.h"
#include "cli/report.h"
#include "render/svg.h"

// A picture has a layout of its own, in which these options would do nothing.
static struct cy_error *check_options(const struct cy_report_settings *settings, const char *name)
{
	const struct cy_given_option unfit[] = {
		{ "--svg", settings->html && settings->svg },
		{ "-M intel", settings->intel_syntax },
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
	return cy_check_excluded(name, unfit, CY_COUNT(unfit));
}

static struct cy_error *save_svg(const struct cy_profile *profile, const char *path)
{
	CY_SCOPED(cy_result) result;
	CY_TRY(cy_result_init(&result, path));
	const struct cy_origin_vec *origins = &profile->origins;
	CY_TRY(cy_render_svg(&result.out, profile,
			     origins->count == 1 ? cy_base_name(origins->items->path) : NULL));
	return cy_result_deliver(&result);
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
