// -g, whose value is a list of words in any order, and -G.
#include "cli/report.h"

enum setting {
	FORM,
	FRACTAL,
	NONE,
	ORDER,
	FIGURE,
	KEY,
	UNSUPPORTED
};

static const struct word {
	const char *name;
	enum setting setting;
	unsigned value;
} words[] = {
	{ "graph", FORM, CY_GRAPH_TREE },
	{ "flat", FORM, CY_GRAPH_FLAT },
	{ "fractal", FRACTAL, CY_GRAPH_TREE },
	{ "folded", FORM, CY_GRAPH_FOLDED },
	{ "none", NONE },
	{ "caller", ORDER, CY_CALLERS_FIRST },
	{ "callee", ORDER, CY_CALLEES_FIRST },
	{ "percent", FIGURE, CY_GRAPH_PERCENT },
	{ "period", FIGURE, CY_GRAPH_PERIOD },
	{ "count", FIGURE, CY_GRAPH_COUNT },
	{ "function", KEY, CY_FRAMES_BY_FUNCTION },
	{ "address", KEY, CY_FRAMES_BY_ADDRESS },
	{ "srcline", KEY, CY_FRAMES_BY_LINE },
	{ "branch", UNSUPPORTED },
};

static struct cy_error *apply_word(struct cy_graph_settings *graph, const struct word *word)
{
	switch (word->setting) {
	case FORM:
	case FRACTAL:
	case NONE:
		graph->style.form = word->value;
		graph->options.relative = word->setting == FRACTAL;
		graph->hidden = word->setting == NONE;
		return NULL;
	case ORDER:
		graph->options.order = word->value;
		graph->order_given = true;
		return NULL;
	case FIGURE:
		graph->style.figure = word->value;
		return NULL;
	case KEY:
		graph->key = word->value;
		return NULL;
	default:
		return cy_error_usage("'%s' is not supported", word->name);
	}
}

static struct cy_error *parse_word(struct cy_graph_settings *graph, struct cy_text text)
{
	struct cy_suggestion suggestion = { .word = text };
	for (const struct word *word = words; word < words + CY_COUNT(words); word++) {
		if (strncmp(word->name, text.start, text.length) == 0)
			return apply_word(graph, word);
		cy_suggestion_offer(&suggestion, word->name);
	}
	return cy_suggestion_advise(&suggestion, "",
				    cy_error_usage("unknown word '%.*s'", CY_TEXT_ARGS(text)));
}

// The first number is the threshold, and the second the limit.
static struct cy_error *parse_number(struct cy_graph_settings *graph, struct cy_text text,
				     bool first)
{
	uint64_t limit;
	if (!first) {
		if (!cy_text_to_number(text, &limit))
			return cy_error_usage("'%.*s' is not a number of branches",
					      CY_TEXT_ARGS(text));
		graph->style.limit = limit;
		return NULL;
	}
	char *end;
	graph->options.threshold = strtod(text.start, &end);
	graph->threshold_given = true;
	if (end != text.start + text.length || graph->options.threshold > 100)
		return cy_error_usage("'%.*s' is not a percentage", CY_TEXT_ARGS(text));
	return NULL;
}

static struct cy_error *parse_graph(void *settings, const char *value)
{
	struct cy_graph_settings *graph = settings;
	graph->asked_for = true;
	graph->hidden = false;
	struct cy_text rest = cy_text_of(value ?: "");
	size_t numbers = 0;
	for (struct cy_text item; cy_text_take_item(&rest, ',', &item);)
		CY_TRY(strchr("0123456789.", item.start[0]) ? parse_number(graph, item, !numbers++)
							    : parse_word(graph, item));
	return NULL;
}

static struct cy_error *invert(void *settings, const char *value)
{
	return parse_word(settings, cy_text_of("caller"));
}

static struct cy_error *hide(void *settings, const char *value)
{
	return parse_word(settings, cy_text_of("none"));
}

const struct cy_option cy_graph_options[] = {
	{ 'g', "call-graph", "[WORDS]",
	  "how to show stacks, in any order: graph, fractal, flat, folded or none; the least percentage (0.5); the most branches; caller or callee first; a frame for each function, srcline or address; percent, period or count",
	  CY_CALLS(parse_graph) },
	{ 0, "no-call-graph", NULL, "the same as -g none", CY_CALLS(hide) },
	{ 'G', "inverted", NULL, "the same as -g caller", CY_CALLS(invert) },
	{ 0, "inline", NULL, "show inlined functions in stacks (default: on)",
	  CY_SETS(struct cy_graph_settings, inlined) },
	{ 0 },
};
