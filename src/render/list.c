#include "render/list.h"

#include "base/json.h"
#include "render/layout.h"

enum {
	TYPE_COLUMN = 53,
	NOTE_INDENT = 7
};

static void write_string(struct cy_out *out, const char *string)
{
	cy_out_printable(out, cy_text_of(string));
}

// Writes the parts that are not null in one pair of brackets, wrapped at blanks.
static void write_note(struct cy_out *out, const struct cy_list_style *style,
		       const char *const *parts, size_t count)
{
	struct cy_paragraph note = { out, .indent = NOTE_INDENT, .width = style->width - 1 };
	for (size_t i = 0; i < count; i++) {
		struct cy_text rest = cy_text_of(parts[i] ?: ""), word;
		while (cy_text_take_word(&rest, &word)) {
			if (note.column) {
				cy_paragraph_add(&note, word);
				continue;
			}
			cy_out_printf(out, "%*s[", NOTE_INDENT, "");
			cy_out_printable(out, word);
			note.column = NOTE_INDENT + 1 + word.length;
		}
	}
	if (note.column)
		cy_out_string(out, "]\n");
}

static void write_event_note(struct cy_out *out, const struct cy_list_style *style,
			     const struct cy_catalog_event *event)
{
	const char *prose = style->long_descriptions ? event->description ?: event->brief
			    : style->brief	     ? event->brief
						     : NULL;
	if (!prose)
		return;
	bool names_pmu = event->topic && strcmp(event->pmu, event->topic) != 0 &&
			 strcmp(event->pmu, "cpu") != 0;
	const char *parts[] = {
		prose,
		event->precise ? "(Precise event)" : NULL,
		event->deprecated ? "(Deprecated)" : NULL,
		event->errata ? "Errata:" : NULL,
		event->errata,
		names_pmu ? "Unit:" : NULL,
		names_pmu ? event->pmu : NULL,
	};
	write_note(out, style, parts, CY_COUNT(parts));
}

static void write_event(struct cy_out *out, const struct cy_list_style *style,
			const struct cy_catalog_event *event)
{
	cy_out_string(out, "  ");
	write_string(out, event->name);
	size_t column = 2 + strlen(event->name);
	if (event->alias) {
		cy_out_printf(out, " OR %s", event->alias);
		column += strlen(" OR ") + strlen(event->alias);
	}
	if (!event->topic) {
		cy_out_repeat(out, ' ', CY_MAX(TYPE_COLUMN - (ptrdiff_t)column, 1));
		cy_out_printf(out, "[%s]", event->type);
	}
	cy_out_char(out, '\n');
	write_event_note(out, style, event);
	if (style->details && event->encoding) {
		cy_out_repeat(out, ' ', NOTE_INDENT + 1);
		write_string(out, event->encoding);
		cy_out_char(out, '\n');
	}
}

static void write_events(struct cy_out *out, const struct cy_list_style *style,
			 const struct cy_catalog_event_vec *events)
{
	const char *topic = "";
	CY_FOR_EACH(event, events) {
		if (strcmp(topic, event->topic ?: "") != 0) {
			topic = event->topic ?: "";
			cy_out_char(out, '\n');
			write_string(out, topic);
			cy_out_string(out, *topic ? ":\n" : "");
		}
		write_event(out, style, event);
	}
}

static void write_metric(struct cy_out *out, const struct cy_list_style *style,
			 const struct cy_catalog_metric *metric)
{
	cy_out_string(out, "  ");
	write_string(out, metric->name);
	cy_out_char(out, '\n');
	const char *prose[] = {
		style->long_descriptions ? metric->description ?: metric->brief : metric->brief,
		metric->pmu ? "Unit:" : NULL,
		metric->pmu,
	};
	if (style->brief || style->long_descriptions)
		write_note(out, style, prose, CY_COUNT(prose));
	if (!style->details)
		return;
	const char *formula[] = { metric->formula, metric->aliases ? "where" : NULL,
				  metric->aliases };
	write_note(out, style, formula, CY_COUNT(formula));
	write_note(out, style, &metric->threshold, 1);
}

static bool starts_group(const struct cy_catalog_metric_vec *metrics,
			 const struct cy_catalog_metric *metric)
{
	return metric == metrics->items || strcmp(metric[-1].group, metric->group) != 0;
}

static void write_groups(struct cy_out *out, const struct cy_list_style *style,
			 const struct cy_catalog_metric_vec *metrics)
{
	cy_out_string(out, style->metrics ? "\nMetric Groups:\n" : "\nMetric Groups:\n\n");
	CY_FOR_EACH(metric, metrics) {
		if (starts_group(metrics, metric) && style->metrics) {
			cy_out_char(out, '\n');
			write_string(out, *metric->group ? metric->group : "No_group");
			cy_out_char(out, ':');
			if (metric->group_description && style->brief) {
				cy_out_string(out, " [");
				write_string(out, metric->group_description);
				cy_out_char(out, ']');
			}
			cy_out_char(out, '\n');
		} else if (starts_group(metrics, metric) && *metric->group) {
			write_string(out, metric->group);
			cy_out_char(out, '\n');
		}
		if (style->metrics)
			write_metric(out, style, metric);
	}
}

static int compare_names(const void *left, const void *right)
{
	const struct cy_catalog_metric *a = left, *b = right;
	return strcmp(a->name, b->name) ?: strcmp(a->pmu ?: "", b->pmu ?: "");
}

static void keep_each_name_once(struct cy_catalog_metric_vec *metrics)
{
	cy_catalog_metric_vec_sort(metrics, compare_names);
	size_t kept = 0;
	CY_FOR_EACH(metric, metrics)
		if (!kept || compare_names(metric, &metrics->items[kept - 1]) != 0)
			metrics->items[kept++] = *metric;
	metrics->count = kept;
}

void cy_render_list(struct cy_out *out, struct cy_catalog *catalog,
		    const struct cy_list_style *style)
{
	write_events(out, style, &catalog->events);
	if (!catalog->metrics.count)
		return;
	if (style->groups) {
		write_groups(out, style, &catalog->metrics);
		return;
	}
	cy_out_string(out, "\nMetrics:\n\n");
	keep_each_name_once(&catalog->metrics);
	CY_FOR_EACH(metric, &catalog->metrics)
		write_metric(out, style, metric);
}

static void write_word(struct cy_out *out, const char *word)
{
	write_string(out, word);
	cy_out_char(out, ' ');
}

void cy_render_list_names(struct cy_out *out, struct cy_catalog *catalog,
			  const struct cy_list_style *style)
{
	CY_FOR_EACH(event, &catalog->events)
		if (event->category != CY_CATEGORY_SYNTAX)
			write_word(out, event->name);
	CY_FOR_EACH(metric, &catalog->metrics)
		if (style->groups && *metric->group && starts_group(&catalog->metrics, metric))
			write_word(out, metric->group);
	keep_each_name_once(&catalog->metrics);
	CY_FOR_EACH(metric, &catalog->metrics)
		if (style->metrics)
			write_word(out, metric->name);
	cy_out_char(out, '\n');
}

// As in perf, every value is a string, and what is unknown has no key.
static void add_member(struct cy_json *json, const char *key, const char *value)
{
	if (value)
		cy_json_string(json, key, value);
}

void cy_render_list_json(struct cy_out *out, const struct cy_catalog *catalog)
{
	struct cy_json json = { .out = out };
	cy_json_begin_array(&json, NULL);
	CY_FOR_EACH(event, &catalog->events) {
		cy_json_begin_object(&json, NULL);
		add_member(&json, "Unit", event->pmu);
		add_member(&json, "Topic", event->topic);
		add_member(&json, "EventName", event->name);
		add_member(&json, "EventAlias", event->alias);
		add_member(&json, "ScaleUnit", event->scale_unit);
		add_member(&json, "EventType", event->type);
		add_member(&json, "Deprecated", event->deprecated ? "1" : NULL);
		add_member(&json, "BriefDescription", event->brief);
		add_member(&json, "PublicDescription", event->description);
		add_member(&json, "Encoding", event->encoding);
		cy_json_end_object(&json);
	}
	CY_FOR_EACH(metric, &catalog->metrics) {
		cy_json_begin_object(&json, NULL);
		add_member(&json, "MetricGroup", *metric->group ? metric->group : "No_group");
		add_member(&json, "MetricName", metric->name);
		add_member(&json, "MetricExpr", metric->formula);
		add_member(&json, "MetricAliases", metric->aliases);
		add_member(&json, "MetricThreshold", metric->threshold);
		add_member(&json, "ScaleUnit", metric->scale_unit);
		add_member(&json, "BriefDescription", metric->brief);
		add_member(&json, "PublicDescription", metric->description);
		add_member(&json, "Unit", metric->pmu ?: "default_core");
		cy_json_end_object(&json);
	}
	cy_json_end_array(&json);
}
