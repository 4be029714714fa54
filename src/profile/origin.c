#include "profile/origin.h"

#include "base/out.h"
#include "perfdata/features.h"

static void describe_clock(struct cy_origin *origin, const struct cy_header *header,
			   const struct cy_features *features)
{
	origin->has_wall_clock = cy_features_have(features, CY_FEATURE_CLOCK_DATA);
	if (origin->has_wall_clock)
		origin->clock_offset = features->clock.wall_ns - features->clock.ns;
	else if (header->modified > 0 && features->last_sample_time)
		// A file was last written soon after its last sample.
		origin->clock_offset =
			(uint64_t)header->modified * 1000000000 - features->last_sample_time;
}

struct cy_error *cy_origin_describe(struct cy_origin *origin, const struct cy_header *header,
				    struct cy_strings *strings)
{
	CY_SCOPED(cy_features) features;
	CY_TRY(cy_features_init(&features, header));
	describe_clock(origin, header, &features);
	CY_SCOPED(cy_out) command;
	cy_out_init_memory(&command);
	CY_FOR_EACH(word, &features.command_line)
		cy_out_printf(&command, "%s%.*s", word == features.command_line.items ? "" : " ",
			      CY_TEXT_ARGS(*word));
	const struct {
		const char **place;
		struct cy_text text;
	} texts[] = {
		{ &origin->command, cy_out_contents(&command) },
		{ &origin->host, cy_header_text(header, CY_FEATURE_HOSTNAME) },
		{ &origin->cpu, cy_header_text(header, CY_FEATURE_CPUDESC) },
		{ &origin->kernel, cy_header_text(header, CY_FEATURE_OSRELEASE) },
		{ &origin->arch, cy_header_text(header, CY_FEATURE_ARCH) },
	};
	for (size_t i = 0; i < CY_COUNT(texts); i++)
		CY_TRY_ALLOC(*texts[i].place =
				     texts[i].text.length
					     ? cy_strings_intern_printable(strings, texts[i].text)
					     : "");
	return cy_out_flush(&command);
}

struct cy_error *cy_origin_adopt(struct cy_origin *origin, struct cy_strings *strings)
{
	const char **texts[] = { &origin->path, &origin->host,	 &origin->command,
				 &origin->cpu,	&origin->kernel, &origin->arch };
	for (size_t i = 0; i < CY_COUNT(texts); i++)
		CY_TRY_ALLOC(*texts[i] = cy_strings_intern_printable(strings,
								     cy_text_of(*texts[i] ?: "")));
	if (origin->damage)
		CY_TRY_ALLOC(origin->damage = cy_strings_intern_printable(
				     strings, cy_text_of(origin->damage)));
	return NULL;
}
