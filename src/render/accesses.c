#include "render/accesses.h"

#include "abi/page_size.h"

struct lister {
	struct cy_visitor visitor;
	struct cy_out *out;
	const struct cy_filter *filter;
	const struct cy_access_style *style;
	struct cy_text separator;
};

static void write_hex(const struct lister *lister, uint64_t value, unsigned width)
{
	struct cy_out *out = lister->out;
	cy_out_string(out, "0x");
	out->at = cy_put_hex(cy_out_room(out, CY_DIGITS_ROOM), value, width, '0');
	cy_out_text(out, lister->separator);
}

static void write_decimal(const struct lister *lister, int64_t value)
{
	cy_out_signed(lister->out, value, 0);
	cy_out_text(lister->out, lister->separator);
}

static struct cy_error *write_access(struct cy_visitor *visitor, struct cy_replay *replay,
				     const struct cy_hit *hit)
{
	const struct lister *lister = CY_CONTAINER_OF(visitor, struct lister, visitor);
	const struct cy_sample *sample = &hit->sample;
	struct cy_out *out = lister->out;
	if (!(hit->event->attr.sample_type & PERF_SAMPLE_DATA_SRC))
		return NULL;
	struct cy_place leaf = cy_replay_leaf(replay, hit);
	if (cy_filter_judge(lister->filter, hit, &leaf) != CY_KEEP)
		return NULL;
	write_decimal(lister, sample->pid);
	write_decimal(lister, sample->tid);
	write_hex(lister, sample->ip, 0);
	write_hex(lister, sample->addr, 0);
	if (lister->style->with_physical_address)
		write_hex(lister, sample->phys_addr, 16);
	if (lister->style->with_page_size) {
		cy_write_page_size(out, sample->data_page_size);
		cy_out_text(out, lister->separator);
	}
	write_decimal(lister, (int64_t)sample->weight);
	write_hex(lister, sample->data_src, 0);
	cy_out_text(out, leaf.map ? leaf.map->object->path : cy_text_of("???"));
	cy_out_char(out, ':');
	cy_out_text(out, leaf.function ? leaf.function->name : cy_text_of("???"));
	cy_out_char(out, '\n');
	return out->errnum ? cy_out_flush(out) : NULL;
}

struct cy_error *cy_render_accesses(struct cy_out *out, struct cy_replay *replay,
				    const struct cy_filter *filter,
				    const struct cy_access_style *style)
{
	struct lister lister = {
		{ .sample = write_access }, out, filter, style, cy_text_of(style->separator ?: " ")
	};
	cy_out_printf(out, "# PID, TID, IP, ADDR, %s%sLOCAL WEIGHT, DSRC, SYMBOL\n",
		      style->with_physical_address ? "PHYS ADDR, " : "",
		      style->with_page_size ? "DATA PAGE SIZE, " : "");
	return cy_replay_run(replay, &lister.visitor);
}
