// Where turbostat's intervals go, with which columns, and in which form.
#include <errno.h>
#include <fcntl.h>

#include "cli/messages.h"
#include "cli/turbostat.h"
#include "render/power_configuration.h"
#include "render/power_table.h"
#include "render/power_why.h"

static void forget_columns(struct cy_turbostat_output *output)
{
	cy_power_interval_deinit(&output->interval);
	cy_power_column_vec_deinit(&output->chosen);
	cy_power_columns_deinit(&output->columns);
}

void cy_turbostat_output_deinit(struct cy_turbostat_output *output)
{
	cy_power_view_destroy(output->view);
	cy_power_view_destroy(output->prometheus);
	forget_columns(output);
	if (!output->out.start)
		return;
	if (output->settings->out)
		close(output->out.fd);
	cy_out_deinit(&output->out);
}

// Programs that read the table must not meet columns that turbostat does not have.
static enum cy_power_estimates estimates_for(const struct cy_turbostat_output *output)
{
	const struct cy_turbostat_settings *settings = output->settings;
	if (cy_switch_is_on(settings->estimate,
			    settings->why && !settings->selection.choices.count))
		return CY_ESTIMATES_ALWAYS;
	bool for_programs = settings->out || settings->json || settings->csv ||
			    (settings->prometheus && !settings->watch) || !isatty(output->fd);
	return cy_switch_is_on(settings->estimate, !for_programs) ? CY_ESTIMATES_AS_STAND_INS
								  : CY_ESTIMATES_NEVER;
}

struct cy_error *cy_turbostat_choose(struct cy_turbostat_output *output,
				     const struct cy_power_description *description)
{
	const struct cy_turbostat_settings *settings = output->settings;
	struct cy_power_selection selection = settings->selection;
	selection.estimates = estimates_for(output);
	selection.from_all = cy_turbostat_only_describes(settings);
	selection.with_missing = settings->why;
	selection.without_topology = settings->summary;

	forget_columns(output);
	CY_TRY(cy_power_columns_init(&output->columns, description, settings->joules));
	CY_TRY(cy_power_select(&selection, &output->columns, &output->chosen));
	return cy_power_interval_init(&output->interval, description, &output->chosen,
				      settings->summary ? CY_ROWS_NONE : settings->rows);
}

static struct cy_error *open_out(struct cy_turbostat_output *output, int fd)
{
	const char *path = output->settings->out;
	if (path)
		fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (fd < 0)
		return cy_error_system(errno, "cannot write to %s", path);
	cy_out_init(&output->out, fd);
	return NULL;
}

struct cy_error *cy_turbostat_describe(struct cy_turbostat_output *output)
{
	CY_TRY(open_out(output, STDOUT_FILENO));
	if (output->settings->why)
		cy_render_power_why(&output->out, &output->chosen);
	else
		cy_power_write_names(&output->out, output->chosen.items, output->chosen.count, ',');
	return cy_out_flush(&output->out);
}

static struct cy_error *print_configuration(const struct cy_turbostat_output *output)
{
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, output->settings->out ? output->out.fd : STDERR_FILENO);
	cy_render_power_configuration(&out, output->interval.description);
	return cy_out_flush(&out);
}

static struct cy_error *create_view(struct cy_turbostat_output *output)
{
	const struct cy_turbostat_settings *settings = output->settings;
	struct cy_out *out = &output->out;
	if (settings->json)
		return cy_power_json_create(out, &output->view);
	if (settings->csv)
		return cy_power_csv_create(out, &output->view);
	if (settings->watch)
		return cy_power_watch_create(out, cy_wants_colour(out->fd), cy_locale_is_utf8(),
					     &output->view);
	if (settings->prometheus && !settings->out)
		return NULL;
	struct cy_power_table_style style = {
		.summary_only = settings->summary,
		.header_every = settings->header_every,
		.with_elapsed = output->of_command,
	};
	return cy_power_table_create(out, style, &output->view);
}

struct cy_error *cy_turbostat_open(struct cy_turbostat_output *output)
{
	const struct cy_turbostat_settings *settings = output->settings;
	if (!output->chosen.count)
		cy_say("none of the chosen columns can be shown; --why gives the reasons");
	if (settings->prometheus)
		CY_TRY(cy_power_prometheus_create(settings->prometheus, &output->prometheus));
	CY_TRY(open_out(output, output->fd));
	if (cy_turbostat_prints_configuration(settings))
		CY_TRY(print_configuration(output));
	return create_view(output);
}

struct cy_error *cy_turbostat_show(struct cy_turbostat_output *output,
				   const struct cy_power_snapshot *before,
				   const struct cy_power_snapshot *after)
{
	if (!cy_power_interval_compute(&output->interval, before, after)) {
		if (output->of_command)
			return cy_error_new("the counters were reset while the command ran, "
					    "as a suspend does");
		if (!output->settings->quiet && !output->settings->watch)
			cy_say("an interval was dropped because the counters were reset");
		return NULL;
	}
	output->shown++;
	if (output->prometheus)
		CY_TRY(output->prometheus->show(output->prometheus, &output->interval));
	return output->view ? output->view->show(output->view, &output->interval) : NULL;
}
