// The inside of a set of metrics: what the names in formulas stand for. All metrics of a set are
// compiled into one program. Its first input is the time, and the others are the distinct events
// that formulas name.
#pragma once

#include "events/expression_program.h"
#include "events/metrics.h"
#include "events/vendor.h"

enum {
	CY_INPUT_SECONDS,
	CY_INPUT_FIRST_EVENT
};

struct cy_metric_event {
	struct cy_event_spec spec; // its `item` is an index among these
	uint32_t leader;	   // the `slots` that it can only be read through, or itself
	uint32_t step;
};

CY_DEFINE_VEC(cy_metric_event_vec, struct cy_metric_event);

struct cy_metric_definition {
	struct cy_vendor_metric text;
	bool builtin;
	struct cy_pmu *core; // of a built-in metric; null if the machine has none
	enum {
		CY_DEFINITION_UNTOUCHED,
		CY_DEFINITION_COMPILING,
		CY_DEFINITION_COMPILED
	} state;
	uint32_t step;
};

struct cy_metric_definitions {
	struct cy_metric_definition *items;
	size_t count;
};

struct cy_metric_compiler {
	struct cy_event_context *context;
	struct cy_metric_machine machine;
	struct cy_arena arena;
	struct cy_event_list parsed; // keeps the events' strings
	struct cy_metric_definitions builtin, listed;
	struct cy_program program;
	struct cy_metric_event_vec events;
	double *inputs; // made when the events are put into a list
};

// One chosen metric.
struct cy_metric_program {
	const struct cy_metric_definition *definition;
	struct cy_u32_vec value, threshold; // traces
	// The compiler's events that the value needs, in the order of the metric's `events`. It is
	// shown on the first.
	struct cy_u32_vec needs;
};

// metric_compiler.c. Both give the step that holds the result.
struct cy_error *cy_metric_compile(struct cy_metric_compiler *compiler,
				   struct cy_metric_definition *definition, uint32_t *ret);
struct cy_error *cy_metric_compile_threshold(struct cy_metric_compiler *compiler,
					     struct cy_metric_definition *definition,
					     uint32_t *ret);

// metric_events.c. Answers a formula's question about an event.
struct cy_error *cy_metric_ask_event(struct cy_metric_compiler *compiler,
				     const struct cy_metric_definition *asker,
				     const struct cy_expression *name, uint32_t *ret);
// The index of duration_time among the compiler's events.
struct cy_error *cy_metric_duration_event(struct cy_metric_compiler *compiler, uint32_t *ret);
bool cy_event_specs_count_alike(const struct cy_event_spec *a, const struct cy_event_spec *b);

// metric_constants.c. The name is without its '#'.
struct cy_error *cy_metric_constant(struct cy_metric_compiler *compiler, const char *name,
				    double *ret);
struct cy_error *cy_metric_is_cpu(struct cy_metric_compiler *compiler, const char *id, bool *ret);

// metric_perfmon.c. What a name in one of perfmon's formulas means, as a formula in Linux's
// language.
struct cy_error *cy_perfmon_translate(struct cy_arena *arena, const struct cy_vendor_metric *metric,
				      const char *name, const char **ret);

// metric_definitions.c. Each loads on its first call.
struct cy_error *cy_metric_load_builtin(struct cy_metric_compiler *compiler);
struct cy_error *cy_metric_load_listed(struct cy_metric_compiler *compiler);
// The core PMU of a hybrid CPU that the metric is about, or null.
const char *cy_metric_hybrid_pmu(const struct cy_metric_definition *definition);

// metric_entry.c. Compiles a metric and appends it to the set, unless it is there already.
struct cy_error *cy_metrics_add(struct cy_metrics *set, struct cy_metric_definition *definition,
				bool by_default);
bool cy_metric_uses_a_core(const struct cy_metric_compiler *compiler,
			   const struct cy_metric *metric);

// metrics.c
int cy_metric_decimals(const struct cy_metric *metric);
void cy_metric_deinit(struct cy_metric *metric);
