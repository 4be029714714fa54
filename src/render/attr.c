#include "render/attr.h"

#include <inttypes.h>

#include "abi/attr_fields.h"
#include "events/generic.h"

// Returns the name of the next bit that is set and clears that bit, or returns null.
static const char *take_bit_name(const struct cy_attr_field *field, uint64_t *mask)
{
	for (const struct cy_attr_bit *known = field->bits; known->name; known++) {
		if (*mask & CY_BIT(known->bit)) {
			*mask &= ~CY_BIT(known->bit);
			return known->name;
		}
	}
	return NULL;
}

static void write_bits(struct cy_out *out, const struct cy_attr_field *field, uint64_t mask)
{
	for (const char *name; (name = take_bit_name(field, &mask));)
		cy_out_printf(out, "%s%s", name, mask ? "|" : "");
	if (mask)
		cy_out_printf(out, "%#" PRIx64, mask);
}

static void write_value(struct cy_out *out, const struct cy_attr_field *field, uint64_t value)
{
	switch (field->notation) {
	case CY_ATTR_DECIMAL:
		cy_out_decimal(out, value, 0);
		break;
	case CY_ATTR_SIGNED:
		cy_out_signed(out, (int32_t)value, 0);
		break;
	case CY_ATTR_HEX:
		cy_out_printf(out, "%#" PRIx64, value);
		break;
	case CY_ATTR_BITS:
		write_bits(out, field, value);
		break;
	}
}

static void write_remark(struct cy_out *out, struct cy_text remark)
{
	if (!remark.length)
		return;
	cy_out_string(out, " (");
	cy_out_printable(out, remark);
	cy_out_char(out, ')');
}

static void explain_type(struct cy_out *out, uint32_t type, struct cy_text pmu)
{
	const char *fixed = cy_attr_type_name(type);
	bool pmu_says_more = !fixed || (type == PERF_TYPE_RAW && pmu.length);
	write_remark(out, pmu_says_more ? pmu : cy_text_of(fixed));
}

static void explain_config(struct cy_out *out, const struct cy_attr *attr)
{
	CY_SCOPED(cy_out) name;
	cy_out_init_memory(&name);
	// The upper half, if any, is a hybrid machine's PMU.
	cy_generic_event_write_name(&name,
				    (struct cy_event_code){ attr->type, (uint32_t)attr->config });
	write_remark(out, cy_out_contents(&name));
}

void cy_render_attr(struct cy_out *out, const struct cy_attr *attr, struct cy_text pmu,
		    const char *equals, const char *separator)
{
	for (const struct cy_attr_field *field = cy_attr_fields; field->name; field++) {
		uint64_t value = cy_attr_field_value(field, attr);
		bool is_type = strcmp(field->name, "type") == 0;
		bool is_config = strcmp(field->name, "config") == 0;
		if (!value && !is_type && !is_config)
			continue;
		cy_out_printf(out, "%s%s%s", field == cy_attr_fields ? "" : separator,
			      field->label ?: field->name, equals);
		write_value(out, field, value);
		if (is_type)
			explain_type(out, attr->type, pmu);
		if (is_config)
			explain_config(out, attr);
	}
}

static void write_bits_json(struct cy_json *json, const struct cy_attr_field *field, uint64_t mask)
{
	cy_json_begin_array(json, field->name);
	for (const char *name; (name = take_bit_name(field, &mask));)
		cy_json_string(json, NULL, name);
	if (mask)
		cy_json_hex(json, NULL, mask);
	cy_json_end_array(json);
}

void cy_render_attr_json(struct cy_json *json, const char *key, const struct cy_attr *attr)
{
	cy_json_begin_object(json, key);
	for (const struct cy_attr_field *field = cy_attr_fields; field->name; field++) {
		uint64_t value = cy_attr_field_value(field, attr);
		switch (field->notation) {
		case CY_ATTR_DECIMAL:
			cy_json_unsigned(json, field->name, value);
			break;
		case CY_ATTR_SIGNED:
			cy_json_signed(json, field->name, (int32_t)value);
			break;
		case CY_ATTR_HEX:
			cy_json_hex(json, field->name, value);
			break;
		case CY_ATTR_BITS:
			write_bits_json(json, field, value);
			break;
		}
	}
	cy_json_end_object(json);
}
