#include "render/encoding.h"

#include <inttypes.h>
#include <linux/hw_breakpoint.h>

#include "events/fields.h"
#include "events/terms.h"
#include "render/encoding_flags.h"

#define LABEL "  %-10s  "

static void write_line(struct cy_out *out, const char *label, const char *text)
{
	cy_out_printf(out, LABEL, label);
	cy_out_printable(out, cy_text_of(text));
	cy_out_char(out, '\n');
}

// "0-7,32-35"
static void write_bit_ranges(struct cy_out *out, uint64_t bits)
{
	for (const char *comma = ""; bits; comma = ",") {
		uint64_t run = bits & ~(bits + (bits & -bits));
		int low = __builtin_ctzll(run), high = 63 - __builtin_clzll(run);
		cy_out_printf(out, "%s%d", comma, low);
		if (high > low)
			cy_out_printf(out, "-%d", high);
		bits &= ~run;
	}
}

static void write_pmu(struct cy_out *out, const struct cy_event_spec *spec)
{
	cy_out_printf(out, LABEL "%s", "pmu", spec->pmu->name);
	if (spec->tool)
		cy_out_string(out, ": cyclops measures this by itself");
	else
		cy_out_printf(out, ", type %" PRIu32, spec->attr.type);
	if (spec->attr.type == PERF_TYPE_HARDWARE || spec->attr.type == PERF_TYPE_HW_CACHE)
		cy_out_string(out, " (generic: the kernel chooses the code)");
	if (spec->pmu->cpus)
		cy_out_printf(out, ", on CPUs %s", spec->pmu->cpus);
	cy_out_char(out, '\n');
}

static void write_codes(struct cy_out *out, const struct cy_attr *attr)
{
	if (attr->type == PERF_TYPE_BREAKPOINT) {
		cy_out_printf(out, LABEL "0x%" PRIx64 ", length %" PRIu64 ", on%s%s%s\n", "address",
			      attr->config1, attr->config2,
			      attr->bp_type & HW_BREAKPOINT_R ? " read" : "",
			      attr->bp_type & HW_BREAKPOINT_W ? " write" : "",
			      attr->bp_type & HW_BREAKPOINT_X ? " execute" : "");
		return;
	}
	struct cy_configs configs = cy_configs_of(attr);
	for (unsigned word = 0; word < CY_CONFIG_WORDS; word++)
		if (!word || configs.words[word])
			cy_out_printf(out, LABEL "0x%" PRIx64 "\n", cy_config_names[word],
				      configs.words[word]);
}

static void write_flags(struct cy_out *out, const struct cy_attr *attr)
{
	struct cy_encoding_flag flags[CY_ENCODING_FLAGS];
	cy_encoding_flags(attr, flags);
	size_t written = 0;
	for (size_t i = 0; i < CY_ENCODING_FLAGS; i++) {
		if (!flags[i].value)
			continue;
		if (written++)
			cy_out_char(out, ' ');
		else
			cy_out_printf(out, LABEL, "flags");
		cy_out_printf(out, "%s=%u", flags[i].name, flags[i].value);
	}
	if (written)
		cy_out_char(out, '\n');
	if (attr->sample_period)
		cy_out_printf(out, LABEL "%" PRIu64 "\n", attr->freq ? "freq" : "period",
			      attr->sample_period);
}

// The spelling that needs no list, which any perf takes.
static void write_as_terms(struct cy_out *out, const struct cy_event_spec *spec,
			   const struct cy_event_field_vec *fields)
{
	cy_out_printf(out, LABEL "%s/", "as terms", spec->pmu->name);
	struct cy_configs configs = cy_configs_of(&spec->attr);
	const char *comma = "";
	unsigned whole_words = 0;
	CY_FOR_EACH(field, fields)
		whole_words |= field->term.name ? 0 : 1U << field->term.word;
	CY_FOR_EACH(field, fields) {
		const char *name = field->term.name;
		if (name && (whole_words >> field->term.word & 1 ||
			     (!field->value && strcmp(name, "event") != 0)))
			continue;
		cy_out_printf(out, "%s%s=0x%" PRIx64, comma,
			      name ?: cy_config_names[field->term.word],
			      name ? field->value : configs.words[field->term.word]);
		comma = ",";
	}
	cy_out_string(out, "/\n");
}

static void write_field_table(struct cy_out *out, const struct cy_event_field_vec *fields)
{
	static const char row[] = "    %-12s  %-19s  ";
	cy_out_char(out, '\n');
	cy_out_printf(out, row, "field", "bits");
	cy_out_string(out, "value\n");
	CY_SCOPED(cy_out) place;
	cy_out_init_memory(&place);
	CY_FOR_EACH(field, fields) {
		cy_out_clear(&place);
		cy_out_printf(&place, "%s:", cy_config_names[field->term.word]);
		write_bit_ranges(&place, field->term.bits);
		cy_out_printf(out, row, field->term.name ?: "(unknown)",
			      cy_out_contents(&place).start);
		bool is_flag = field->term.name && __builtin_popcountll(field->term.bits) == 1;
		cy_out_printf(out, is_flag ? "%" PRIu64 "\n" : "%#" PRIx64 "\n", field->value);
	}
}

static struct cy_error *write_event(struct cy_out *out, struct cy_event_context *context,
				    const struct cy_event_spec *spec)
{
	write_pmu(out, spec);
	if (!spec->tool)
		write_codes(out, &spec->attr);
	write_flags(out, &spec->attr);
	if (*spec->unit)
		cy_out_printf(out, LABEL "%.9g %s\n", "one count", spec->scale, spec->unit);
	uint64_t legacy;
	if (cy_offcore_to_legacy(context, spec, &legacy))
		cy_out_printf(out, LABEL "r%016" PRIx64 "\n", "legacy raw", legacy);
	CY_SCOPED(cy_event_field_vec) fields = { 0 };
	CY_TRY(cy_event_fields(context, spec, &fields));
	if (fields.count) {
		write_as_terms(out, spec, &fields);
		write_field_table(out, &fields);
	}
	return NULL;
}

static void write_title(struct cy_out *out, const char *name)
{
	cy_out_printable(out, cy_text_of(name));
	cy_out_char(out, '\n');
}

struct cy_error *cy_render_encoded(struct cy_out *out, struct cy_event_context *context,
				   const struct cy_event_list *list)
{
	for (size_t i = 0; i < list->specs.count; i++) {
		const struct cy_event_spec *spec = &list->specs.items[i];
		if (i)
			cy_out_char(out, '\n');
		write_title(out, spec->name);
		if (spec->vendor_event && spec->vendor_event->brief)
			write_line(out, "counts", spec->vendor_event->brief);
		if (spec->leader != i)
			write_line(out, "led by", list->specs.items[spec->leader].name);
		else if (cy_event_group_size(list, i) > 1)
			cy_out_printf(out, LABEL "a group of %zu%s\n", "leads",
				      cy_event_group_size(list, i),
				      spec->implied ? ", whose top-down events need it" : "");
		CY_TRY(write_event(out, context, spec));
	}
	return NULL;
}

static void write_offcore_side(struct cy_out *out, const char *label,
			       const struct cy_offcore_spelling *side)
{
	cy_out_printf(out, "\n" LABEL "0x%" PRIx64, label, side->mask);
	if (side->name || !side->mask) {
		cy_out_string(out, ", ");
		cy_out_printable(out, cy_text_of(side->name ?: "none"));
	}
	cy_out_char(out, '\n');
	if (side->name && side->parts.count == 1)
		return;
	CY_FOR_EACH(part, &side->parts) {
		cy_out_printf(out, "    %#-12" PRIx64 "  ", part->mask);
		write_title(out, part->name);
	}
	if (side->unnamed) {
		cy_out_printf(out, "    %#-12" PRIx64 "  (no name) bits ", side->unnamed);
		write_bit_ranges(out, side->unnamed);
		cy_out_char(out, '\n');
	}
}

struct cy_error *cy_render_decoded(struct cy_out *out, struct cy_event_context *context,
				   const struct cy_decoded *decoded)
{
	CY_FOR_EACH(name, &decoded->matches)
		write_title(out, *name);
	CY_FOR_EACH(name, &decoded->aliases)
		write_title(out, *name);
	if (!decoded->matches.count && !decoded->aliases.count)
		write_title(out, context->vendor_list ? "(no name in the vendor's list)"
						      : "(no name; no vendor's list is installed)");
	CY_TRY(write_event(out, context, &decoded->spec));
	if (decoded->is_offcore) {
		write_offcore_side(out, "requests", &decoded->offcore[CY_OFFCORE_REQUEST]);
		write_offcore_side(out, "responses", &decoded->offcore[CY_OFFCORE_RESPONSE]);
	}
	return NULL;
}
