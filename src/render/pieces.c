#include "render/pieces.h"

struct joiner {
	struct cy_work work;
	struct cy_pieces *pieces;
	struct cy_out *out;
	struct cy_out texts[CY_MAX_WORKERS];
};

static struct cy_error *write_piece(struct cy_work *work, size_t piece, size_t worker)
{
	struct joiner *joiner = CY_CONTAINER_OF(work, struct joiner, work);
	struct cy_out *text = &joiner->texts[worker];
	cy_out_clear(text);
	// The first waits for no other, and is often the largest, so it is not held in memory.
	CY_TRY(joiner->pieces->write(joiner->pieces, piece, worker, piece ? text : joiner->out));
	return cy_out_flush(text);
}

static struct cy_error *append_piece(struct cy_work *work, size_t piece, size_t worker)
{
	struct joiner *joiner = CY_CONTAINER_OF(work, struct joiner, work);
	cy_out_text(joiner->out, cy_out_contents(&joiner->texts[worker]));
	return NULL;
}

struct cy_error *cy_render_pieces(struct cy_out *out, struct cy_pieces *pieces)
{
	if (pieces->count == 1)
		return pieces->write(pieces, 0, 0, out);
	struct joiner joiner = { { pieces->count, write_piece, append_piece }, pieces, out };
	for (size_t i = 0; i < CY_MAX_WORKERS; i++)
		cy_out_init_memory(&joiner.texts[i]);
	struct cy_error *err = cy_work_run(&joiner.work);
	for (size_t i = 0; i < CY_MAX_WORKERS; i++)
		cy_out_deinit(&joiner.texts[i]);
	return err;
}
