// The report command's settings, for the commands that are reports with other defaults.
#pragma once

#include "cli/input.h"
#include "cli/page.h"
#include "render/report.h"

struct cy_graph_settings {
	struct cy_graph_style style;
	struct cy_graph_options options;
	enum cy_frame_key key;
	enum cy_switch inlined;
	bool hidden, asked_for, order_given, threshold_given;
};

struct cy_report_settings {
	struct cy_input_settings input;
	struct cy_graph_settings graph;
	struct cy_page_settings page;
	const char *html, *svg;
	const char *sort, *fields;
	const char *default_sort; // null for that of the kind of profile
	const char *separator, *percentage, *colour, *time_quantum, *widths;
	double percent_limit;
	uint64_t sorting_event;
	enum cy_switch children, branches, group, parameters;
	bool latencies, branch_summary, total_cycles, branch_history, dump;
	bool memory, hierarchy, show_samples, show_period, show_modes;
	bool full_source_paths, nanoseconds;
	bool header, header_only, full_header, stats, json, quiet;
	bool tui, stdio, intel_syntax;
};

extern const struct cy_option cy_report_options[];
extern const struct cy_option cy_graph_options[]; // their settings are a struct cy_graph_settings

void cy_report_write_keys_help(struct cy_out *out);
struct cy_error *cy_report_run(struct cy_report_settings *settings);
// Its part for --html and --svg.
struct cy_error *cy_report_draw(const struct cy_report_settings *settings);

// Whether its tables are for the browser. It is an error if --tui asks for that in vain.
struct cy_error *cy_report_wants_browser(const struct cy_report_settings *settings,
					 const char *other_view, bool *ret);
struct cy_error *cy_report_browse(const struct cy_report_settings *settings);

// What the settings ask of each layer, once the recording's header is known.
struct cy_report_plan {
	struct cy_profile_options profile;
	struct cy_report_options report;
	struct cy_report_style style;
};

struct cy_error *cy_report_plan(const struct cy_report_settings *settings,
				const struct cy_input *input, struct cy_report_plan *ret);
