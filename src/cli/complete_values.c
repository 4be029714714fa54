#include "cli/complete_values.h"

#include "cli/commands.h"
#include "cli/messages.h"
#include "events/catalog.h"

void cy_offer(struct cy_offers *offers, const char *prefix, const char *name, const char *meaning)
{
	CY_SCOPED(cy_out) whole;
	cy_out_init_memory(&whole);
	cy_out_printf(&whole, "%.*s%s%s", (int)offers->kept, offers->word, prefix, name);
	struct cy_text text = cy_out_contents(&whole);
	// Vendors write events in capitals, and any letter case names them.
	bool is_option = prefix[0] == '-';
	if ((is_option ? strncmp : strncasecmp)(text.start, offers->word, strlen(offers->word)) !=
	    0)
		return;
	cy_out_printable(offers->out, text);
	struct cy_text rest = cy_text_of(meaning ?: ""), line;
	if (cy_text_take_line(&rest, &line)) {
		cy_out_char(offers->out, '\t');
		cy_out_printable(offers->out, line);
	}
	cy_out_char(offers->out, '\n');
	offers->count++;
}

void cy_offer_kind(struct cy_offers *offers, const char *kind)
{
	cy_out_printf(offers->out, ":%s\n", kind);
}

// Only the last item of a list is unfinished.
static void keep_through(struct cy_offers *offers, const char *separators)
{
	for (size_t i = offers->kept; offers->word[i]; i++)
		if (strchr(separators, offers->word[i]))
			offers->kept = i + 1;
}

static bool has_event(const struct cy_catalog *catalog, const char *name)
{
	CY_FOR_EACH(event, &catalog->events)
		if (strcmp(event->name, name) == 0)
			return true;
	return false;
}

// An error has no place in the middle of a command line, so what could be read is offered.
static void offer_catalog(struct cy_offers *offers, const char *cpu, bool metrics)
{
	keep_through(offers, ",{");
	CY_SCOPED(cy_event_context) context = { .warnings = &cy_no_warnings, .cpu = cpu };
	CY_SCOPED(cy_catalog) catalog = { 0 };
	struct cy_catalog_query all = { 0 };
	cy_error_destroy(metrics ? cy_catalog_add_metrics(&catalog, &context, &all)
				 : cy_catalog_add_events(&catalog, &context, &all));
	CY_FOR_EACH(event, &catalog.events) {
		if (event->category == CY_CATEGORY_SYNTAX)
			continue;
		cy_offer(offers, "", event->name, event->brief);
		if (event->alias && !has_event(&catalog, event->alias))
			cy_offer(offers, "", event->alias, event->brief);
	}
	const char *group = "";
	CY_FOR_EACH(metric, &catalog.metrics) {
		if (strcmp(group, metric->group) != 0)
			cy_offer(offers, "", metric->group, metric->group_description);
		group = metric->group;
		cy_offer(offers, "", metric->name, metric->brief);
	}
}

void cy_offer_events(struct cy_offers *offers, const char *cpu)
{
	offer_catalog(offers, cpu, false);
}

// The names in the sections of the command's help whose title starts so. A line of a section is a
// name and, after a gap, its meaning; or else it is a row of names.
static void offer_listed(struct cy_offers *offers, const struct cy_command *command,
			 const char *title)
{
	CY_SCOPED(cy_out) help;
	cy_out_init_memory(&help);
	if (command->more_help)
		command->more_help(&help);
	cy_out_contents(&help);
	bool wanted = false;
	for (char *rest = help.start, *line; (line = strsep(&rest, "\n"));) {
		if (line[0] != ' ') {
			wanted = cy_starts_with(line, title);
			continue;
		}
		char *meaning = strstr(line + strspn(line, " "), "  ");
		if (meaning)
			*meaning++ = '\0';
		for (const char *name; wanted && (name = strsep(&line, " "));)
			if (*name)
				cy_offer(offers, "", name, meaning);
	}
}

static bool is_named(const struct cy_option *option, const char *name)
{
	return option->name && strcmp(option->name, name) == 0;
}

static void offer_columns(struct cy_offers *offers, const struct cy_command *command,
			  const struct cy_option *option)
{
	keep_through(offers, ",+-");
	offer_listed(offers, command, "Sort keys");
	offer_listed(offers, command, "Figures");
	offer_listed(offers, command, "Fields");
	if (is_named(option, "fields"))
		offer_listed(offers, command, "Breakdowns");
}

void cy_offer_values(struct cy_offers *offers, const struct cy_command *command,
		     const struct cy_option *option, const char *cpu)
{
	const char *value = option->value;
	if (strcmp(value, "FILE") == 0)
		cy_offer_kind(offers, "files");
	else if (strcmp(value, "DIR") == 0)
		cy_offer_kind(offers, "folders");
	else if (strcmp(value, "PROGRAM") == 0 || strcmp(value, "COMMAND") == 0)
		cy_offer_kind(offers, "programs");
	else if (cy_starts_with(value, "EVENT"))
		offer_catalog(offers, cpu, false);
	else if (is_named(option, "metrics"))
		offer_catalog(offers, cpu, true);
	else if (is_named(option, "sort") || is_named(option, "fields"))
		offer_columns(offers, command, option);
	else if (is_named(option, "format"))
		offer_listed(offers, command, "Formats");
	else if (strcmp(value, "ID") == 0)
		offer_listed(offers, &cy_plan_command, "Code names");
}
