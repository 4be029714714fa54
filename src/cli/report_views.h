// The views of `report` that are no table of sort keys. Each reads the whole input and writes text
// or, if the settings ask, JSON. After an error of kind CY_ERROR_DAMAGED, it has shown what was
// whole.
#pragma once

#include "cli/report.h"

// --branch-summary: how often each branch was seen, taken, not taken and mispredicted.
struct cy_error *cy_show_branch_summary(struct cy_out *out, struct cy_input *input,
					const struct cy_report_settings *settings);
// --total-cycles: the cycles of each block of code between two branches.
struct cy_error *cy_show_total_cycles(struct cy_out *out, struct cy_input *input,
				      const struct cy_report_settings *settings);
// --branch-history: the branches that led to each place.
struct cy_error *cy_show_branch_history(struct cy_out *out, struct cy_input *input,
					const struct cy_report_settings *settings);
// -D: every record, with its bytes and its fields.
struct cy_error *cy_show_dump(struct cy_out *out, struct cy_input *input,
			      const struct cy_report_settings *settings);
