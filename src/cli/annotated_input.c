#include "cli/annotated_input.h"
#include "cli/messages.h"

struct cy_error *cy_annotated_input_init(struct cy_annotated_input *annotated,
					 const struct cy_input_settings *settings,
					 bool with_progress, struct cy_function_choice *choice)
{
	*annotated = (struct cy_annotated_input){ 0 };
	struct cy_input *input = &annotated->input;
	CY_TRY(cy_input_init(input, settings, with_progress));
	CY_TRY(cy_annotator_create(input->replay, &input->filter, &annotated->annotator));
	cy_annotator_narrow(annotated->annotator, choice);
	struct cy_error *err =
		cy_replay_run(input->replay, cy_annotator_visitor(annotated->annotator));
	if (with_progress)
		cy_progress_end();
	return err;
}

void cy_annotated_input_deinit(struct cy_annotated_input *annotated)
{
	cy_annotator_destroy(annotated->annotator);
	cy_input_deinit(&annotated->input);
}
