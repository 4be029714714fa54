#include "events/name.h"

#include <inttypes.h>
#include <linux/hw_breakpoint.h>

#include "events/generic.h"

static void write_modifiers(struct cy_out *out, const struct cy_attr *attr)
{
	char letters[8];
	size_t count = 0;
	if (attr->exclude_kernel || attr->exclude_user || attr->exclude_hv) {
		if (!attr->exclude_kernel)
			letters[count++] = 'k';
		if (!attr->exclude_user)
			letters[count++] = 'u';
		if (!attr->exclude_hv)
			letters[count++] = 'h';
	}
	for (unsigned level = attr->precise_ip; level; level--)
		letters[count++] = 'p';
	if (attr->exclude_host != attr->exclude_guest)
		letters[count++] = attr->exclude_guest ? 'H' : 'G';
	if (count) {
		cy_out_char(out, ':');
		cy_out_bytes(out, letters, count);
	}
}

static void write_generic(struct cy_out *out, const struct cy_attr *attr, const char *kind)
{
	// On a hybrid machine, the upper half of the config says which core PMU is meant.
	bool names_pmu = attr->type != PERF_TYPE_SOFTWARE && attr->config >> 32;
	struct cy_event_code code = { attr->type,
				      names_pmu ? (uint32_t)attr->config : attr->config };
	bool in_slashes = names_pmu && attr->type == PERF_TYPE_HARDWARE;
	if (in_slashes)
		cy_out_string(out, "cpu/");
	if (!cy_generic_event_write_name(out, code))
		cy_out_printf(out, "unknown-%s-0x%" PRIx64, kind, code.config);
	if (in_slashes)
		cy_out_char(out, '/');
	write_modifiers(out, attr);
}

static void write_breakpoint(struct cy_out *out, const struct cy_attr *attr)
{
	cy_out_printf(out, "mem:0x%" PRIx64 ":%s%s%s", attr->config1,
		      attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
		      attr->bp_type & HW_BREAKPOINT_W ? "w" : "",
		      attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
	write_modifiers(out, attr);
}

void cy_event_write_name(struct cy_out *out, const struct cy_attr *attr)
{
	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		write_generic(out, attr, "hardware");
		break;
	case PERF_TYPE_SOFTWARE:
		write_generic(out, attr, "software");
		break;
	case PERF_TYPE_HW_CACHE:
		write_generic(out, attr, "cache");
		break;
	case PERF_TYPE_BREAKPOINT:
		write_breakpoint(out, attr);
		break;
	case PERF_TYPE_RAW:
		cy_out_printf(out, "raw 0x%" PRIx64, attr->config);
		write_modifiers(out, attr);
		break;
	case PERF_TYPE_TRACEPOINT:
		cy_out_printf(out, "unknown tracepoint id=0x%" PRIx64, attr->config);
		break;
	default:
		cy_out_printf(out, "unknown event PMU=%" PRIu32 " config=0x%" PRIx64, attr->type,
			      attr->config);
	}
}
