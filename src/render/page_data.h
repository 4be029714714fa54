// The page's data before it is compressed: a line of JSON, and then columns of numbers.
// render/page/data.js reads it.
#pragma once

#include "render/page.h"
#include "render/page_tables.h"

struct cy_error *cy_render_page_data(struct cy_out *out, const struct cy_page_tables *tables,
				     struct cy_page_panel *const *panels);
