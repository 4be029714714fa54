// The rule for each address of each object, worked out when first asked for and then kept. It comes
// from .eh_frame, from .debug_frame in the binary or its debug file, or from what the code is known
// to be: a return from a signal, a PLT or a program's entry.
#pragma once

#include "symbols/object.h"
#include "symbols/unwind_machine.h"

enum cy_rule_kind {
	CY_RULE_NONE,
	CY_RULE_NO_BINARY,
	CY_RULE_STUB, // a PLT that its linker did not describe
	CY_RULE_ROOT,
	CY_RULE_CALL,
	CY_RULE_SIGNAL,
};

// A row of call frame information, less the registers that stay the same.
struct cy_rule {
	uint8_t kind; // enum cy_rule_kind; the rest is for calls and signals
	uint8_t count;
	// Nearly every rule has its CFA at a register and all else in words below that, at most
	// this many bytes down. 0 in the others.
	uint16_t plain_depth;
	const struct cy_cfi *cfi; // holds the expressions
	struct cy_cfi_location cfa, pc;
	struct cy_cfi_location saved[];
};

struct cy_rules;

// Null if memory runs out.
struct cy_rules *cy_rules_create(struct cy_objects *objects,
				 const struct cy_unwind_machine *machine);
void cy_rules_destroy(struct cy_rules *rules);

// Null if memory runs out. Rules never move.
const struct cy_rule *cy_rules_find(struct cy_rules *rules, struct cy_object *object,
				    uint64_t offset);
// Whether an x86-64 call would return to this offset.
bool cy_rules_follows_call(struct cy_rules *rules, struct cy_object *object, uint64_t offset);

// The `plain_depth` of a rule that has all else.
uint16_t cy_rule_plain_depth(const struct cy_rule *rule);
// Turns a frame into its caller's. After a failure its registers are of no use.
bool cy_rule_apply(const struct cy_rule *rule, const struct cy_unwind_machine *machine,
		   struct cy_cfi_frame *frame);
