#include "cli/encoding_options.h"

static const struct cy_option options[] = {
	{ 'e', "event", "EVENT", "the same as giving it as a word",
	  CY_SETS(struct cy_encoding_settings, events) },
	{ 0, "json", NULL, "write JSON", CY_SETS(struct cy_encoding_settings, json) },
	{ 0 },
};

const struct cy_option_group cy_encoding_option_groups[] = {
	{ "Options", options },
	{ "Processor", cy_cpu_options, offsetof(struct cy_encoding_settings, context) },
	{ 0 },
};

struct cy_error *cy_encoding_settings_init(struct cy_encoding_settings *settings,
					   const struct cy_command *command, struct cy_args args)
{
	*settings = (struct cy_encoding_settings){ .context = CY_EVENT_CONTEXT };
	CY_TRY(cy_options_parse_mixed(command, args, settings, &settings->events));
	if (settings->events.count)
		return NULL;
	return cy_error_advise(cy_error_usage("the event to %s is missing", command->name),
			       "usage: cyclops %s %s", command->name, command->usage);
}

void cy_encoding_settings_deinit(struct cy_encoding_settings *settings)
{
	cy_string_vec_deinit(&settings->events);
	cy_event_context_deinit(&settings->context);
}
