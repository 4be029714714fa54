// What crosses between the public functions and the layers behind them: errors, options, warnings.
#pragma once

#include "base/error.h"
#include "base/warnings.h"
#include "cyclops/base.h"

// A public error is one of ours under another name.
static inline struct cyclops_error *cy_api_error(struct cy_error *err)
{
	return (struct cyclops_error *)err;
}

// Copies a caller's options, which may be null or of another release, over zeroed ones of ours.
// No struct of options may have padding, where a later field would find an old caller's rubbish.
struct cy_error *cy_api_copy_options(void *ours, size_t size, const void *theirs);
struct cy_error *cy_api_check_flags(uint64_t flags, uint64_t known);

struct cy_api_warnings {
	struct cy_warnings sink;
	cyclops_warn_fn *warn;
	void *context;
};

// Returns the sink, which is null if nobody listens.
struct cy_warnings *cy_api_warnings_init(struct cy_api_warnings *warnings, cyclops_warn_fn *warn,
					 void *context);
