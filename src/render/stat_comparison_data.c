// A comparison for programs. docs/compare.md lists the fields and keys.
#include "base/json.h"
#include "render/layout.h"
#include "render/stat_comparison.h"

enum {
	FORMAT_VERSION = 1,
	DECIMALS = 6
};

const char *const cy_finding_words[] = {
	[CY_FINDING_UNSUPPORTED] = "not supported",
	[CY_FINDING_UNCOUNTED] = "not counted",
	[CY_FINDING_ONE_ROUND] = "too few runs",
	[CY_FINDING_NOISE] = "within noise",
	[CY_FINDING_LOWER] = "lower",
	[CY_FINDING_HIGHER] = "higher",
};

static const char *const kind_words[] = {
	[CY_QUANTITY_TIME] = "time",
	[CY_QUANTITY_EVENT] = "event",
	[CY_QUANTITY_METRIC] = "metric",
};

static void write_fields(struct cy_out *out, const struct cy_quantity *quantity,
			 const char *separator)
{
	const struct cy_side_summary *a = &quantity->sides[CY_RIVAL_A],
				     *b = &quantity->sides[CY_RIVAL_B];
	double difference = quantity->difference, margin = quantity->margin;
	const double numbers[] = { a->mean,
				   b->mean,
				   difference,
				   difference - margin,
				   difference + margin,
				   cy_percent_of_a(quantity, difference) };
	cy_write_separated(out, quantity->name, "", separator);
	cy_write_separated(out, quantity->unit, "", separator);
	for (size_t i = 0; i < CY_COUNT(numbers); i++) {
		if (isfinite(numbers[i]))
			cy_out_printf(out, "%.*f", DECIMALS, numbers[i]);
		cy_out_string(out, separator);
	}
	cy_out_printf(out, "%s%s%zu%s%zu%s%zu\n", cy_finding_words[quantity->verdict], separator,
		      quantity->pairs, separator, a->outliers, separator, b->outliers);
}

void cy_render_comparison_csv(struct cy_out *out, const struct cy_comparison_view *view)
{
	CY_FOR_EACH(quantity, &view->comparison->quantities)
		write_fields(out, quantity, view->separator);
}

static void write_side(struct cy_json *json, const char *key, const struct cy_quantity *quantity,
		       enum cy_rival side)
{
	const struct cy_side_summary *summary = &quantity->sides[side];
	cy_json_begin_object(json, key);
	cy_json_double(json, "mean", summary->mean, DECIMALS);
	cy_json_double(json, "deviation", summary->deviation, DECIMALS);
	cy_json_double(json, "median", summary->median, DECIMALS);
	cy_json_unsigned(json, "outliers", summary->outliers);
	cy_json_begin_array(json, "values");
	CY_FOR_EACH(value, &quantity->values[side])
		cy_json_double(json, NULL, *value, DECIMALS);
	cy_json_end_array(json);
	cy_json_end_object(json);
}

static void write_quantity(struct cy_json *json, const struct cy_quantity *quantity)
{
	double difference = quantity->difference;
	cy_json_begin_object(json, NULL);
	cy_json_string(json, "name", quantity->name);
	cy_json_string(json, "kind", kind_words[quantity->kind]);
	cy_json_string(json, "unit", quantity->unit);
	write_side(json, "a", quantity, CY_RIVAL_A);
	write_side(json, "b", quantity, CY_RIVAL_B);
	cy_json_double(json, "difference", difference, DECIMALS);
	cy_json_double(json, "low", difference - quantity->margin, DECIMALS);
	cy_json_double(json, "high", difference + quantity->margin, DECIMALS);
	cy_json_double(json, "percent", cy_percent_of_a(quantity, difference), DECIMALS);
	cy_json_string(json, "verdict", cy_finding_words[quantity->verdict]);
	cy_json_bool(json, "significant", quantity->verdict >= CY_FINDING_LOWER);
	cy_json_unsigned(json, "pairs", quantity->pairs);
	cy_json_double(json, "coverage", quantity->pairs ? quantity->coverage : NAN, DECIMALS);
	cy_json_end_object(json);
}

static void write_reason(struct cy_json *json, const struct cy_reason *reason)
{
	cy_json_begin_object(json, NULL);
	cy_json_string(json, "events", reason->events);
	cy_json_string(json, "cause", reason->cause);
	cy_json_string(json, "remedy", reason->remedy);
	cy_json_end_object(json);
}

void cy_render_comparison_json(struct cy_out *out, const struct cy_comparison_view *view)
{
	struct cy_json json = { .out = out };
	cy_json_begin_object(&json, NULL);
	cy_json_unsigned(&json, "version", FORMAT_VERSION);
	cy_json_string(&json, "a", view->commands[CY_RIVAL_A]);
	cy_json_string(&json, "b", view->commands[CY_RIVAL_B]);
	cy_json_bool(&json, "shell", view->by_shell);
	cy_json_unsigned(&json, "warmup", view->warmup);
	cy_json_unsigned(&json, "runs", view->comparison->rounds);
	cy_json_bool(&json, "complete", view->comparison->rounds >= view->rounds_wanted);
	cy_json_double(&json, "confidence", CY_CONFIDENCE, 2);
	cy_json_begin_array(&json, "rows");
	CY_FOR_EACH(quantity, &view->comparison->quantities)
		write_quantity(&json, quantity);
	cy_json_end_array(&json);
	cy_json_begin_array(&json, "reasons");
	CY_FOR_EACH(reason, &view->reasons->all)
		write_reason(&json, reason);
	cy_json_end_array(&json);
	cy_json_end_object(&json);
}
