#include <inttypes.h>
#include <stdio.h>

#include "events/fields.h"
#include "events/terms.h"
#include "render/encoding.h"
#include "render/encoding_flags.h"
#include "render/json_parts.h"

enum {
	VERSION = 1,
	USUAL_CONFIG_WORDS = 3,
	SCALE_DECIMALS = 20,
};

static void write_codes(struct cy_json *json, struct cy_event_context *context,
			const struct cy_event_spec *spec)
{
	cy_json_string(json, "pmu", spec->pmu->name);
	cy_json_unsigned(json, "type", spec->attr.type);
	struct cy_configs configs = cy_configs_of(&spec->attr);
	for (unsigned word = 0; word < CY_CONFIG_WORDS; word++)
		if (word < USUAL_CONFIG_WORDS || configs.words[word])
			cy_json_hex(json, cy_config_names[word], configs.words[word]);
	uint64_t legacy;
	bool has_legacy = cy_offcore_to_legacy(context, spec, &legacy);
	char text[sizeof("r0123456789abcdef")];
	snprintf(text, sizeof(text), "r%016" PRIx64, legacy);
	cy_json_string(json, "legacy_raw", has_legacy ? text : NULL);
}

static struct cy_error *write_fields(struct cy_json *json, struct cy_event_context *context,
				     const struct cy_event_spec *spec)
{
	CY_SCOPED(cy_event_field_vec) fields = { 0 };
	CY_TRY(cy_event_fields(context, spec, &fields));
	cy_json_begin_object(json, "fields");
	CY_FOR_EACH(field, &fields)
		if (field->term.name)
			cy_json_hex(json, field->term.name, field->value);
	cy_json_end_object(json);
	return NULL;
}

static struct cy_error *write_event(struct cy_json *json, struct cy_event_context *context,
				    const struct cy_event_spec *spec)
{
	const struct cy_attr *attr = &spec->attr;
	cy_json_begin_object(json, NULL);
	cy_json_string(json, "name", spec->name);
	write_codes(json, context, spec);
	struct cy_encoding_flag flags[CY_ENCODING_FLAGS];
	cy_encoding_flags(attr, flags);
	for (size_t i = 0; i < CY_ENCODING_FLAGS; i++)
		cy_json_unsigned(json, flags[i].name, flags[i].value);
	cy_json_unsigned(json, "bp_type", attr->bp_type);
	if (attr->sample_period)
		cy_json_unsigned(json, attr->freq ? "freq" : "period", attr->sample_period);
	cy_json_unsigned(json, "leader", spec->leader);
	cy_json_string(json, "cpus", spec->pmu->cpus);
	if (*spec->unit) {
		cy_json_string(json, "unit", spec->unit);
		cy_json_double(json, "scale", spec->scale, SCALE_DECIMALS);
	}
	CY_TRY(write_fields(json, context, spec));
	cy_json_end_object(json);
	return NULL;
}

struct cy_error *cy_render_encoded_json(struct cy_out *out, struct cy_event_context *context,
					const struct cy_event_list *list)
{
	struct cy_json json = { .out = out };
	cy_json_begin_object(&json, NULL);
	cy_json_unsigned(&json, "version", VERSION);
	cy_json_begin_array(&json, "events");
	CY_FOR_EACH(spec, &list->specs)
		CY_TRY(write_event(&json, context, spec));
	cy_json_end_array(&json);
	cy_json_end_object(&json);
	return NULL;
}

// The fields of an event selector that scripts want most, each 0 where the PMU lacks it.
static void write_selector(struct cy_json *json, const struct cy_event_spec *spec)
{
	static const struct {
		const char *name;
		bool is_code;
	} keys[] = { { "event", true }, { "umask", true }, { "cmask" }, { "edge" },
		     { "inv" },		{ "any" },	   { "in_tx" }, { "in_tx_cp" } };
	struct cy_configs configs = cy_configs_of(&spec->attr);
	for (size_t i = 0; i < CY_COUNT(keys); i++) {
		const struct cy_pmu_term *term =
			cy_pmu_find_term(spec->pmu, cy_text_of(keys[i].name));
		uint64_t value = term ? cy_pmu_term_get(term, configs.words) : 0;
		(keys[i].is_code ? cy_json_hex : cy_json_unsigned)(json, keys[i].name, value);
	}
}

static void write_offcore_side(struct cy_json *json, const char *key,
			       const struct cy_offcore_spelling *side)
{
	cy_json_begin_object(json, key);
	cy_json_hex(json, "mask", side->mask);
	cy_json_string(json, "name", side->name);
	cy_json_begin_array(json, "parts");
	CY_FOR_EACH(part, &side->parts)
		cy_json_string(json, NULL, part->name);
	cy_json_end_array(json);
	cy_json_hex(json, "unnamed", side->unnamed);
	cy_json_end_object(json);
}

struct cy_error *cy_render_decoded_json(struct cy_out *out, struct cy_event_context *context,
					const struct cy_decoded *decoded)
{
	const struct cy_event_spec *spec = &decoded->spec;
	struct cy_json json = { .out = out };
	cy_json_begin_object(&json, NULL);
	cy_json_unsigned(&json, "version", VERSION);
	cy_json_strings(&json, "matches", &decoded->matches);
	cy_json_strings(&json, "aliases", &decoded->aliases);
	write_codes(&json, context, spec);
	if (spec->attr.type != PERF_TYPE_HARDWARE && spec->attr.type != PERF_TYPE_HW_CACHE)
		write_selector(&json, spec);
	CY_TRY(write_fields(&json, context, spec));
	if (decoded->is_offcore) {
		write_offcore_side(&json, "requests", &decoded->offcore[CY_OFFCORE_REQUEST]);
		write_offcore_side(&json, "responses", &decoded->offcore[CY_OFFCORE_RESPONSE]);
	}
	cy_json_end_object(&json);
	return NULL;
}
