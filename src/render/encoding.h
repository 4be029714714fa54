// What `encode` and `decode` print: for people, with a table of bit fields, and as JSON.
#pragma once

#include "base/out.h"
#include "events/decode.h"

struct cy_error *cy_render_encoded(struct cy_out *out, struct cy_event_context *context,
				   const struct cy_event_list *list);
struct cy_error *cy_render_decoded(struct cy_out *out, struct cy_event_context *context,
				   const struct cy_decoded *decoded);

struct cy_error *cy_render_encoded_json(struct cy_out *out, struct cy_event_context *context,
					const struct cy_event_list *list);
struct cy_error *cy_render_decoded_json(struct cy_out *out, struct cy_event_context *context,
					const struct cy_decoded *decoded);
