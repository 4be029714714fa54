#include "cli/page.h"

#include "base/replace.h"
#include "base/workers.h"
#include "cli/annotated_input.h"
#include "cli/load.h"
#include "cli/messages.h"
#include "cli/output.h"
#include "cli/page_panels.h"
#include "cli/page_time.h"
#include "render/page_source.h"

const struct cy_option cy_page_options[] = {
	{ 0, "source", NULL,
	  "put the hottest functions' source and instructions in the page; --no-source leaves them out",
	  CY_SETS(struct cy_page_settings, source) },
	{ 0 },
};

struct hardware_panels {
	struct cy_page_panel panel;
	const struct cy_input_settings *input;
};

static struct cy_error *add_hardware_panels(struct cy_page_panel *panel,
					    const struct cy_page_tables *tables,
					    struct cy_json *json)
{
	return cy_panels_write(json, CY_CONTAINER_OF(panel, struct hardware_panels, panel)->input);
}

struct page_load {
	struct cy_load load;
	bool with_panels;
	struct cy_work work;
	struct cy_profile *profile;
	struct cy_error *damage;
	struct cy_source_panel source;
};

static void page_load_deinit(struct page_load *page)
{
	cy_source_panel_deinit(&page->source);
	cy_profile_destroy(page->profile);
	cy_error_destroy(page->damage);
}

static struct cy_error *choose_quantum(struct cy_load *load, const struct cy_input *model)
{
	return cy_page_choose_quantum(model, &load->options.time_quantum);
}

static struct cy_error *choose_panels(struct cy_load *load, const struct cy_header *header)
{
	CY_CONTAINER_OF(load, struct page_load, load)->with_panels =
		cy_panels_apply(header, load->settings);
	return NULL;
}

static struct cy_error *load_profile(struct page_load *page)
{
	struct cy_error *err = cy_load_profile(&page->load, &page->profile);
	if (err && err->kind != CY_ERROR_DAMAGED)
		return err;
	page->damage = err;
	return NULL;
}

// If the input is bad, the other reading says so; if it is imported text, it has no code.
static struct cy_error *load_source(struct page_load *page)
{
	struct cy_input_settings settings = *page->load.settings;
	settings.warnings = &cy_no_warnings;
	CY_SCOPED(cy_annotated_input) input = { 0 };
	CY_AUTO(cy_error) *err = cy_annotated_input_init(&input, &settings, false, NULL);
	if (!input.annotator || (err && err->kind != CY_ERROR_DAMAGED))
		return NULL;
	CY_AUTO(cy_error) *problem = cy_source_panel_fill(&page->source, input.annotator);
	if (problem)
		cy_warn(&cy_stderr_warnings, "the page lacks source: %s", problem->message);
	return NULL;
}

static struct cy_error *load_part(struct cy_work *work, size_t job, size_t worker)
{
	return (job ? load_source : load_profile)(CY_CONTAINER_OF(work, struct page_load, work));
}

static struct cy_error *deliver(struct page_load *page, const char *path, mode_t mode)
{
	struct hardware_panels hardware = { { add_hardware_panels }, page->load.settings };
	struct cy_page_panel *const panels[] = { &page->source.panel,
						 page->with_panels ? &hardware.panel : NULL, NULL };
	CY_SCOPED(cy_result) result;
	CY_TRY(cy_result_init(&result, path));
	result.mode = mode;
	CY_TRY(cy_render_page(&result.out, page->profile, panels));
	return cy_result_deliver(&result);
}

struct cy_error *cy_write_page(const struct cy_input_settings *input,
			       const struct cy_profile_options *wishes, const char *path,
			       const struct cy_page_settings *settings)
{
	if (strcmp(path, "-") != 0)
		CY_TRY(cy_check_replaceable(path));
	CY_SCOPED(page_load) page = { { input, cy_page_profile_options(wishes),
					.with_progress = true, .plan = choose_quantum,
					.finish = choose_panels },
				      .with_panels = input->paths.count > 1 };
	// Machines, and boots of one, have no other clock in common.
	page.load.options.wall_clock = input->paths.count > 1;
	cy_source_panel_init(&page.source);
	bool with_source = cy_switch_is_on(settings->source, true) && input->paths.count <= 1 &&
			   cy_can_read_again(cy_input_path(input));
	page.work = (struct cy_work){ with_source ? 2 : 1, load_part };
	CY_TRY(cy_work_run(&page.work));
	CY_TRY(deliver(&page, path, settings->mode));
	return CY_STEAL(page.damage);
}
