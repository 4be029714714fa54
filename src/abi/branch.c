#include "abi/branch.h"

// The type that says: see the second type field.
enum {
	TYPE_EXTENDED = 15
};

static const char *const types[TYPE_EXTENDED] = {
	"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
	"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX",
};

static const struct extended_type {
	const char *name, *on_arm64;
} extended_types[] = {
	{ "FAULT_ALGN" },
	{ "FAULT_DATA" },
	{ "FAULT_INST" },
	{ "ARCH_1", "ARM64_FIQ" },
	{ "ARCH_2", "ARM64_DEBUG_HALT" },
	{ "ARCH_3", "ARM64_DEBUG_EXIT" },
	{ "ARCH_4", "ARM64_DEBUG_INST" },
	{ "ARCH_5", "ARM64_DEBUG_DATA" },
};

static const char *const speculations[] = {
	"-",
	"SPEC_WRONG_PATH",
	"NON_SPEC_CORRECT_PATH",
	"SPEC_CORRECT_PATH",
};

void cy_branch_write_prediction(struct cy_out *out, uint64_t flags)
{
	if (cy_branch_has_prediction(flags))
		cy_out_char(out, cy_branch_is_mispredicted(flags) ? 'M' : 'P');
	else if (!(flags & CY_BRANCH_NOT_TAKEN))
		cy_out_char(out, '-');
	if (flags & CY_BRANCH_NOT_TAKEN)
		cy_out_char(out, 'N');
}

static void write_extended_type(struct cy_out *out, unsigned number, struct cy_text architecture)
{
	if (number >= CY_COUNT(extended_types)) {
		cy_out_printf(out, "UNKNOWN_%u", number);
		return;
	}
	const struct extended_type *type = &extended_types[number];
	bool arm64 =
		cy_text_take_prefix(&architecture, "aarch64") || cy_text_is(architecture, "arm64");
	cy_out_string(out, arm64 && type->on_arm64 ? type->on_arm64 : type->name);
}

void cy_branch_write_type(struct cy_out *out, uint64_t flags, struct cy_text architecture)
{
	uint64_t type = cy_bits(flags, 20, 4);
	if (type == TYPE_EXTENDED)
		write_extended_type(out, (unsigned)cy_bits(flags, 26, 4), architecture);
	else
		cy_out_string(out, types[type]);
}

void cy_branch_write_speculation(struct cy_out *out, uint64_t flags)
{
	cy_out_string(out, speculations[cy_branch_speculation(flags)]);
}
