// `--call-graph live`: the kernel gives stack dumps, and the file gets ordinary call chains.
//
// The recorder hands over every record that it would have written, its own start-up records and
// FINISHED_INIT too, and writes what it takes back instead: the same records, in time order, with
// FINISHED_ROUND marks of their own. A thread does the unwinding, so that the rings are emptied
// while it opens a large binary. If it falls too far behind, the recorder is made to wait, and the
// kernel counts what is lost meanwhile.
#pragma once

#include "base/out.h"
#include "base/warnings.h"
#include "perfdata/header.h"

enum {
	// A record comes back two or three rounds after it went in. So end a round, and take, at
	// least this often, even if the rings were empty.
	CY_LIVE_ROUND_MS = 100
};

struct cy_live;

// The header has its events, ids and host features, and the attrs that the kernel got. This changes
// those to the file's, which have no stack dumps: call it before cy_census_create() and
// cy_writer_begin(). The header is not used afterwards.
struct cy_error *cy_live_create(struct cy_header *header, struct cy_warnings *warnings,
				struct cy_live **ret);
void cy_live_destroy(struct cy_live *live);
CY_DEFINE_AUTO(cy_live);

// Copies the record, which is in one piece, as from cy_ring_span_take().
struct cy_error *cy_live_add(struct cy_live *live, const struct cy_record *record);
// Every ring was emptied once more.
struct cy_error *cy_live_end_round(struct cy_live *live);
// No more records will come. Waits until all of them can be taken.
struct cy_error *cy_live_finish(struct cy_live *live);
// The whole records that are ready, perhaps none. They are valid until the next call.
struct cy_error *cy_live_take(struct cy_live *live, struct cy_text *ret);
