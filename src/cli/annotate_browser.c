#include "cli/annotate_browser.h"

#include <stdio.h>

#include "cli/browsing.h"
#include "cli/messages.h"
#include "render/browser.h"

struct visit {
	const struct cy_code_tour *tour;
	struct cy_browser *browser; // null until there is something to show
	size_t at;
	ptrdiff_t steps; // that keys have asked for
};

static void visit_deinit(struct visit *visit)
{
	cy_browser_destroy(visit->browser);
}

static struct cy_error *annotate_callee(void *context, const struct cy_frame *frame, size_t unused,
					struct cy_annotation **ret)
{
	const struct visit *visit = context;
	const struct cy_code_tour *tour = visit->tour;
	return cy_annotate_frame(tour->annotator, frame, tour->functions->items[visit->at].event,
				 tour->options, ret);
}

static bool take_key(void *context, int key)
{
	((struct visit *)context)->steps += (key == '>') - (key == '<');
	return key == '>' || key == '<';
}

static struct cy_error *open_browser(struct visit *visit)
{
	struct cy_browser_options options = {
		.style.colour = visit->tour->colour,
		.utf8 = cy_locale_is_utf8(),
		.annotate = annotate_callee,
		.on_key = take_key,
		.more_help = "> <\tthe next function, or the previous\n",
		.context = visit,
	};
	return cy_browser_create(&options, &visit->browser);
}

// Shows the nearest function in that direction that is not to be skipped, if there is one.
static struct cy_error *go_to(struct visit *visit, size_t index, bool forward)
{
	const struct cy_code_tour *tour = visit->tour;
	for (; index < tour->functions->count; index = forward ? index + 1 : index - 1) {
		const struct cy_sampled_function *sampled = &tour->functions->items[index];
		CY_AUTO(cy_annotation) *annotation = NULL;
		CY_TRY(cy_annotator_annotate(tour->annotator, sampled->function, sampled->event,
					     tour->options, &annotation));
		if (annotation->problem && tour->skip_missing)
			continue;
		if (!visit->browser)
			CY_TRY(open_browser(visit));
		visit->at = index;
		char note[128];
		(void)snprintf(note, sizeof(note),
			       "Function %zu of %zu  > next  < previous  ? help  q quit", index + 1,
			       tour->functions->count);
		return cy_browser_show_code(visit->browser, CY_STEAL(annotation),
					    tour->functions->count > 1 ? note : "");
	}
	return NULL;
}

struct cy_error *cy_code_tour_browse(const struct cy_code_tour *tour)
{
	CY_SCOPED(visit) visit = { tour };
	CY_TRY(go_to(&visit, 0, true));
	for (bool left = !visit.browser; !left;) {
		visit.steps = 0;
		CY_TRY(cy_browser_answer(visit.browser, -1, &left));
		ptrdiff_t wanted = CY_MIN((ptrdiff_t)visit.at + visit.steps,
					  (ptrdiff_t)tour->functions->count - 1);
		if (visit.steps && !left)
			CY_TRY(go_to(&visit, (size_t)CY_MAX(wanted, 0), visit.steps > 0));
	}
	return NULL;
}
