// cyclops decode: finds the names of an event's code, and takes it apart.
#include <inttypes.h>

#include "cli/commands.h"
#include "cli/encoding_options.h"
#include "render/encoding.h"

static struct cy_error *parse_code(struct cy_event_list *list, struct cy_event_context *context,
				   const char *text)
{
	struct cy_text digits = cy_text_trim(cy_text_of(text));
	if (!digits.length || *digits.start < '0' || *digits.start > '9' || strpbrk(text, ":/"))
		return cy_event_list_parse(list, context, text);
	uint64_t code;
	if (strncasecmp(digits.start, "0x", 2) != 0 || !cy_text_to_number(digits, &code))
		return cy_error_advise(cy_error_usage("'%s' is not a code", text),
				       "write up to 16 hex digits after r or 0x, as in r8d1");
	const char *raw = cy_arena_printf(&list->arena, "r%" PRIx64, code);
	CY_TRY_ALLOC(raw);
	return cy_event_list_parse(list, context, raw);
}

// Of an event that opens on several PMUs, the big cores' or the first box's.
static struct cy_error *choose_event(const struct cy_event_list *list,
				     const struct cy_event_spec **ret)
{
	*ret = NULL;
	CY_FOR_EACH(spec, &list->specs) {
		if (spec->implied)
			continue;
		if (*ret && spec->item != (*ret)->item)
			return cy_error_usage("decode takes one event at a time");
		if (!*ret || strcmp(spec->pmu->name, "cpu_core") == 0)
			*ret = spec;
	}
	return NULL;
}

static struct cy_error *decode(struct cy_args args)
{
	CY_SCOPED(cy_encoding_settings) settings;
	CY_TRY(cy_encoding_settings_init(&settings, &cy_decode_command, args));
	struct cy_event_context *context = &settings.context;
	CY_SCOPED(cy_event_list) list = { 0 };
	CY_FOR_EACH(text, &settings.events)
		CY_TRY(parse_code(&list, context, *text));
	const struct cy_event_spec *spec;
	CY_TRY(choose_event(&list, &spec));
	CY_SCOPED(cy_decoded) decoded = { 0 };
	CY_TRY(cy_decode(context, spec, &decoded));
	CY_SCOPED(cy_out) out;
	cy_out_init(&out, STDOUT_FILENO);
	CY_TRY((settings.json ? cy_render_decoded_json : cy_render_decoded)(&out, context,
									    &decoded));
	return cy_out_flush(&out);
}

static int run(struct cy_args args)
{
	return cy_exit_status(decode(args));
}

const struct cy_command cy_decode_command = {
	.name = "decode",
	.summary = "find the name of a raw event code, and take it apart",
	.usage = "[OPTIONS] rNNN | 0xNNN | PMU/TERMS/",
	.description = "Shows the names that have this code, its bit fields, and the requests and\n"
		       "responses of an offcore mask. A code that has no name is not an error.",
	.examples = "cyclops decode r8d1\n"
		    "cyclops decode --cpu nehalem r00007f11004301b7\n"
		    "cyclops decode --cpu skylake cpu/event=0xb7,umask=1,offcore_rsp=0x10001/\n",
	.groups = cy_encoding_option_groups,
	.takes_words = true,
	.run = run,
};
