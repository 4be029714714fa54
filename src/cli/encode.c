// cyclops encode: shows what the kernel would be asked for, without opening anything.
#include "cli/commands.h"
#include "cli/encoding_options.h"
#include "render/encoding.h"

static struct cy_error *encode(struct cy_args args)
{
	CY_SCOPED(cy_encoding_settings) settings;
	CY_TRY(cy_encoding_settings_init(&settings, &cy_encode_command, args));
	CY_SCOPED(cy_event_list) list = { 0 };
	CY_FOR_EACH(text, &settings.events)
		CY_TRY(cy_event_list_parse(&list, &settings.context, *text));
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	CY_TRY((settings.json ? cy_render_encoded_json : cy_render_encoded)(&out, &settings.context,
									    &list));
	return cy_out_flush(&out);
}

static int run(struct cy_args args)
{
	return cy_exit_status(encode(args));
}

const struct cy_command cy_encode_command = {
	.name = "encode",
	.summary = "show the codes and bit fields of events, for any processor",
	.usage = "[OPTIONS] EVENTS...",
	.description =
		"Shows what the kernel is asked for when the events are counted. They are written\n"
		"as for -e. Nothing is opened, so this needs no counters and no privileges.",
	.examples = "cyclops encode '{cycles,instructions}:u'\n"
		    "cyclops encode --cpu skylake MEM_LOAD_RETIRED.L1_MISS:pp\n"
		    "cyclops encode --cpu haswell OFFCORE_RESPONSE.DEMAND_RFO.L3_MISS.LOCAL_DRAM\n"
		    "cyclops encode --cpu nehalem --json r00007f11004301b7\n",
	.groups = cy_encoding_option_groups,
	.takes_words = true,
	.run = run,
};
