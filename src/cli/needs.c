#include "cli/needs.h"

#include "cli/messages.h"

// Without a table, the ids are in the records. Hits inside a hardware trace are not known.
struct cy_error *cy_needs_find(struct cy_needs *needs, bool only_hit)
{
	const struct cy_header *header = needs->input.header;
	bool has_table =
		header->layout != CY_LAYOUT_PIPE && cy_header_has(header, CY_FEATURE_BUILD_ID);
	if (!has_table || (only_hit && !cy_header_has(header, CY_FEATURE_AUXTRACE)))
		return cy_dependencies_hit(needs->input.replay, &needs->binaries);
	return cy_dependencies_listed(header, &needs->binaries);
}

struct cy_error *cy_needs_init(struct cy_needs *needs, const char *path)
{
	struct cy_input_settings settings = { path, .symbols.nameless = true };
	CY_TRY(cy_input_init(&needs->input, &settings, false));
	CY_AUTO(cy_error) *err = cy_needs_find(needs, false);
	if (!err || err->kind != CY_ERROR_DAMAGED)
		return CY_STEAL(err);
	cy_say("%s", err->message);
	return NULL;
}

void cy_needs_deinit(struct cy_needs *needs)
{
	cy_dependency_vec_deinit(&needs->binaries);
	cy_input_deinit(&needs->input);
}
