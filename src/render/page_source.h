// The page's source view: annotations of the hottest functions, cut to what a reader can take in.
#pragma once

#include "profile/annotator.h"
#include "render/page.h"

struct cy_page_listing {
	struct cy_annotation *annotation;
	size_t event;
	uint64_t start; // the function's offset, which tells it from its namesakes
};

CY_DEFINE_VEC(cy_page_listing_vec, struct cy_page_listing);

struct cy_source_panel {
	struct cy_page_panel panel;
	struct cy_page_listing_vec listings;
};

void cy_source_panel_init(struct cy_source_panel *source);
void cy_source_panel_deinit(struct cy_source_panel *source);
// Annotates the hottest functions of each event. The annotator is not needed afterwards.
struct cy_error *cy_source_panel_fill(struct cy_source_panel *source,
				      struct cy_annotator *annotator);
