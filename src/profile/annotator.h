// An annotator counts a replay's samples by the address that each was taken at. A profile does not
// keep those, nor the binaries that are needed to explain them, so this is a visitor of its own:
// run it alone, or call it beside a profiler's. The replay and the filter must outlive it.
#pragma once

#include "profile/annotation.h"
#include "profile/filter.h"

// A function that has samples of an event.
struct cy_sampled_function {
	const struct cy_function *function;
	size_t event;
	struct cy_cost cost;
};

CY_DEFINE_VEC(cy_sampled_function_vec, struct cy_sampled_function);

struct cy_annotator;

struct cy_error *cy_annotator_create(struct cy_replay *replay, const struct cy_filter *filter,
				     struct cy_annotator **ret);
void cy_annotator_destroy(struct cy_annotator *annotator);
CY_DEFINE_AUTO(cy_annotator);

struct cy_visitor *cy_annotator_visitor(struct cy_annotator *annotator);

// Callers embed this in their own state. It is asked once about each function that is hit.
struct cy_function_choice {
	bool (*wants)(struct cy_function_choice *choice, const struct cy_function *function);
};

// Before the first sample. Counting only a few functions is much faster; totals stay whole.
void cy_annotator_narrow(struct cy_annotator *annotator, struct cy_function_choice *choice);

// The calls below may come between any two samples. Events go by their index in the header.
//
// Appends them by event, and the heaviest of each first.
struct cy_error *cy_annotator_list(const struct cy_annotator *annotator,
				   struct cy_sampled_function_vec *functions);
// Of all its samples, those that the filter hides too.
struct cy_cost cy_annotator_total(const struct cy_annotator *annotator, size_t event);
// The sampled function that a profile's frame stands for, given its `object`, `function` and
// `offset`, which only tells namesakes apart. Null if it has no samples of its own.
const struct cy_function *cy_annotator_find(const struct cy_annotator *annotator,
					    const char *object, const char *name, uint64_t offset);
// Code that cannot be had is no error: see the result's `problem`.
struct cy_error *cy_annotator_annotate(struct cy_annotator *annotator,
				       const struct cy_function *function, size_t event,
				       const struct cy_annotation_options *options,
				       struct cy_annotation **ret);

// An object that has samples outside any known function.
struct cy_nameless_object {
	struct cy_object *object;
	uint64_t samples;
};

CY_DEFINE_VEC(cy_nameless_object_vec, struct cy_nameless_object);

// By the objects' ids; the others' places are zero.
const struct cy_nameless_object_vec *cy_annotator_nameless(const struct cy_annotator *annotator);
