// Folded stacks, as flamegraph.pl reads them: "command;root;leaf FIGURE".
#include "render/export_cells.h"
#include "render/export_folding.h"

// The format has no escapes. A semicolon would split the name, and a number after its last space
// would pass for the first figure of a differential profile.
static const char *harmless(struct cy_arena *arena, const char *text)
{
	char *name = cy_arena_strdup(arena, text);
	if (!name)
		return NULL;
	for (char *at = name; (at = strchr(at, ';'));)
		*at = ':';
	char *space = strrchr(name, ' ');
	if (space && !space[1 + strspn(space + 1, "0123456789.")])
		*space = '_';
	return name;
}

static struct cy_error *write_folded(struct cy_out *out, const struct cy_profile *profile,
				     const struct cy_export_options *options)
{
	CY_SCOPED(cy_folding) folding = { 0 };
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_TRY(cy_fold(&folding, profile, options));
	CY_FOR_EACH(name, &folding.names)
		CY_TRY_ALLOC(name->text = harmless(&arena, name->text));
	CY_FOR_EACH(each, &folding.stacks.all) {
		const struct cy_tally *stack = *each;
		for (size_t i = CY_FOLDED_NAMES; i < stack->length; i++) {
			cy_out_string(out, folding.names.items[stack->words[i]].text);
			cy_out_char(out, i + 1 < stack->length ? ';' : ' ');
		}
		cy_out_decimal(out, cy_export_figure(options, stack), 0);
		cy_out_char(out, '\n');
	}
	return NULL;
}

const struct cy_export_format cy_folded_format = {
	.name = "folded",
	.summary = "a line for each stack, for flamegraph.pl and its kin",
	.keys = "comm",
	.has_one_event = true,
	.write = write_folded,
};
