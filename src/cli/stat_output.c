// Where stat's results go, and in which form.
#include <errno.h>
#include <fcntl.h>
#include <time.h>

#include "cli/messages.h"
#include "cli/stat.h"
#include "render/stat_comparison.h"
#include "render/stat_format.h"
#include "render/topdown.h"

static bool is_text(const struct cy_stat_settings *settings)
{
	return !settings->separator && !settings->json;
}

static bool has_file(const struct cy_stat_settings *settings)
{
	return settings->output && strcmp(settings->output, "-") != 0;
}

bool cy_stat_may_speak(const struct cy_stat_settings *settings)
{
	return is_text(settings) || has_file(settings) || settings->log_fd != STDERR_FILENO;
}

struct cy_error *cy_stat_output_open(struct cy_stat_output *output)
{
	const struct cy_stat_settings *settings = output->settings;
	int fd = (int)settings->log_fd;
	if (has_file(settings)) {
		int flags =
			O_WRONLY | O_CREAT | O_CLOEXEC | (settings->append ? O_APPEND : O_TRUNC);
		fd = output->file = open(settings->output, flags, 0666);
		if (fd < 0)
			return cy_error_system(errno, "cannot write to %s", settings->output);
	} else if (fd != STDERR_FILENO && write(fd, "", 0) < 0) {
		return cy_error_system(errno, "cannot write to descriptor %d", fd);
	}
	cy_out_init(&output->out, fd);
	char date[32];
	if (has_file(settings) && !settings->json && ctime_r(&(time_t){ time(NULL) }, date))
		cy_out_printf(&output->out, "# started on %s\n", date);
	// Programs read -x and -j, so only text follows the locale.
	if (is_text(settings))
		output->locale = newlocale(LC_NUMERIC_MASK, "", NULL);
	return NULL;
}

void cy_stat_output_deinit(struct cy_stat_output *output)
{
	if (output->out.start)
		cy_out_deinit(&output->out);
	if (output->locale)
		freelocale(output->locale);
	cy_close_at(&output->file);
}

static void restore_locale(const locale_t *previous)
{
	uselocale(*previous);
}

// Until the end of the scope. A null locale changes nothing.
#define IN_LOCALE(locale) \
	__attribute__((cleanup(restore_locale), unused)) locale_t previous = uselocale(locale)

static struct cy_error *write_table(struct cy_stat_output *output, const struct cy_counts *counts,
				    struct cy_stat_table table)
{
	const struct cy_stat_settings *settings = output->settings;
	CY_SCOPED(cy_rows) rows = { 0 };
	CY_TRY(cy_rows_fill(&rows, output->roster, output->places, counts, &settings->rows));
	table.rows = rows.all;
	table.aggregation = settings->aggregation;
	table.number = output->tables++;
	if (settings->clears_screen && table.part == CY_STAT_INTERVAL && is_text(settings) &&
	    isatty(output->out.fd)) {
		cy_out_string(&output->out, CY_CLEAR_SCREEN);
		table.number = 0; // so that it has its heading
	}
	table.metrics_only = settings->rows.metrics_only;
	table.big_numbers = settings->big_numbers;
	table.separator = settings->separator;
	table.label_summary = settings->summary && !settings->no_csv_summary;
	if (settings->json)
		cy_render_stat_json(&output->out, &table);
	else if (settings->separator)
		cy_render_stat_csv(&output->out, &table);
	else
		cy_render_stat_text(&output->out, &table);
	return NULL;
}

static struct cy_error *write_trees(struct cy_stat_output *output, const struct cy_counts *counts)
{
	const struct cy_stat_settings *settings = output->settings;
	if (!settings->topdown || !is_text(settings) || settings->rows.metrics_only)
		return NULL;
	for (size_t place = 0; place < counts->places; place++) {
		CY_TRY(cy_roster_evaluate(output->roster, counts, place));
		cy_out_char(&output->out, '\n');
		if (settings->aggregation) {
			cy_out_printable(&output->out,
					 cy_text_of(output->places->all.items[place].label));
			cy_out_string(&output->out, ":\n");
		}
		cy_render_topdown(&output->out, &output->roster->metrics);
	}
	return NULL;
}

struct cy_error *cy_stat_print_interval(struct cy_stat_output *output,
					const struct cy_counts *counts, double time)
{
	IN_LOCALE(output->locale);
	CY_TRY(write_table(output, counts,
			   (struct cy_stat_table){ .part = CY_STAT_INTERVAL, .time = time }));
	CY_TRY(write_trees(output, counts));
	return cy_out_flush(&output->out);
}

struct cy_error *cy_stat_print_totals(struct cy_stat_output *output, const struct cy_counts *counts,
				      const struct cy_stat_times *times, uint64_t runs)
{
	IN_LOCALE(output->locale);
	const struct cy_stat_settings *settings = output->settings;
	enum cy_stat_part part = settings->timetable.interval ? CY_STAT_SUMMARY : CY_STAT_WHOLE;
	if (is_text(settings) && part == CY_STAT_WHOLE)
		cy_render_stat_title(&output->out, &settings->target, settings->command.items,
				     runs);
	CY_TRY(write_table(
		output, counts,
		(struct cy_stat_table){ .part = part, .with_deviation = times->repeated }));
	CY_TRY(write_trees(output, counts));
	if (is_text(settings))
		cy_render_stat_times(&output->out, times);
	return cy_out_flush(&output->out);
}

struct cy_error *cy_stat_print_comparison(struct cy_stat_output *output,
					  const struct cy_comparison *comparison, bool by_shell,
					  const struct cy_reasons *reasons)
{
	IN_LOCALE(output->locale);
	const struct cy_stat_settings *settings = output->settings;
	struct cy_comparison_view view = {
		.comparison = comparison,
		.commands = settings->rivals,
		.warmup = settings->warmup,
		.rounds_wanted = settings->repeat,
		.by_shell = by_shell,
		.big_numbers = settings->big_numbers,
		.separator = settings->separator,
		.reasons = reasons,
	};
	if (settings->json)
		cy_render_comparison_json(&output->out, &view);
	else if (settings->separator)
		cy_render_comparison_csv(&output->out, &view);
	else
		cy_render_comparison_text(&output->out, &view);
	return cy_out_flush(&output->out);
}

struct cy_error *cy_stat_print_reasons(struct cy_stat_output *output,
				       const struct cy_reasons *reasons)
{
	if (is_text(output->settings)) {
		cy_render_stat_reasons(&output->out, reasons);
		return cy_out_flush(&output->out);
	}
	CY_SCOPED(cy_out) aside;
	cy_out_init(&aside, STDERR_FILENO);
	if (cy_stat_may_speak(output->settings))
		cy_render_stat_reasons(&aside, reasons);
	return cy_out_flush(&aside);
}
