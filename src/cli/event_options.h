// The option that chooses whose events are meant. Its settings are the context itself:
//
//	struct settings { struct cy_event_context context; };
//	{ "Processor", cy_cpu_options, offsetof(struct settings, context) },
//
//	CY_SCOPED(settings) settings = { .context = CY_EVENT_CONTEXT };
#pragma once

#include "cli/messages.h"
#include "cli/options.h"
#include "events/context.h"

// A context for this machine that warns on standard error.
#define CY_EVENT_CONTEXT { .warnings = &cy_stderr_warnings }

// --cpu ID. An ID that names no processor is refused at once.
extern const struct cy_option cy_cpu_options[];
