// Arm's SPE makes no samples: it writes packets to an AUX ring on each CPU, and a reader makes
// samples of those. This is that side of a recording. Without an SPE event, no call does anything.
#pragma once

#include "measure/aux_ring.h"
#include "measure/sampler.h"

struct cy_spe_stream {
	struct cy_aux_ring ring;
	const struct cy_counter *counter;
};

CY_DEFINE_VEC(cy_spe_stream_vec, struct cy_spe_stream);

struct cy_spe_trace {
	struct cy_spe_stream_vec streams;
	struct cy_u64_vec pieces; // where in the file each AUXTRACE record is
	uint64_t bytes;
};

// A size of 0 is the default. Needs cy_spe_trace_deinit(), before the sampler's, even if it fails.
struct cy_error *cy_spe_trace_init(struct cy_spe_trace *trace, const struct cy_sampler *sampler,
				   size_t size);
void cy_spe_trace_deinit(struct cy_spe_trace *trace);

// Writes what a decoder must know first: TIME_CONV and AUXTRACE_INFO.
struct cy_error *cy_spe_trace_begin(const struct cy_spe_trace *trace, struct cy_writer *writer);
// The kernel stops an event whose ring is full; `resume` starts it again.
struct cy_error *cy_spe_trace_drain(struct cy_spe_trace *trace, struct cy_writer *writer,
				    bool resume);
// Adds the AUXTRACE feature, by which perf finds all pieces before it decodes any.
struct cy_error *cy_spe_trace_add_index(const struct cy_spe_trace *trace, struct cy_header *header);
