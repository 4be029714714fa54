// c2c's two tables, laid out as perf's: the contended lines, and the rows of each.
#include <inttypes.h>

#include "profile/keys.h"
#include "render/sharing.h"

enum {
	ADDRESS_WIDTH = 18,
	SYMBOL_WIDTH = 30, // without --full-symbols
};

// A column without an upper heading shares that of the column before it.
struct column {
	const char *upper, *lower;
	int width;
	enum cy_access_counter counter;
};

static void write_upper_headings(struct cy_out *out, const struct column *columns, size_t count)
{
	for (size_t first = 0, end; first < count; first = end) {
		int width = columns[first].width;
		for (end = first + 1; end < count && !columns[end].upper; end++)
			width += 2 + columns[end].width;
		const char *text = columns[first].upper;
		cy_out_string(out, first ? "  " : "# ");
		if (end == first + 1) {
			cy_out_printf(out, "%*s", columns[first].width, text);
			continue;
		}
		int dashes = width - (int)strlen(text) - 2;
		cy_out_repeat(out, '-', dashes / 2);
		cy_out_printf(out, " %s ", text);
		cy_out_repeat(out, '-', dashes - dashes / 2);
	}
}

static void write_headings(struct cy_out *out, const struct column *columns, size_t count)
{
	cy_out_string(out, "#\n");
	write_upper_headings(out, columns, count);
	for (size_t i = 0; i < count; i++)
		cy_out_printf(out, "%s%*s", i ? "  " : "\n# ", columns[i].width, columns[i].lower);
	for (size_t i = 0; i < count; i++) {
		cy_out_string(out, i ? "  " : "\n# ");
		cy_out_repeat(out, '.', columns[i].width);
	}
	cy_out_string(out, "\n#\n");
}

static void write_count(struct cy_out *out, uint64_t count, int width)
{
	cy_out_string(out, "  ");
	cy_out_decimal(out, count, (unsigned)width);
}

static void write_address(struct cy_out *out, uint64_t address)
{
	int digits = (67 - __builtin_clzll(address | 1)) / 4;
	cy_out_repeat(out, ' ', ADDRESS_WIDTH - digits);
	cy_out_string(out, "0x");
	cy_out_hex(out, address, 0);
}

static void write_homes(struct cy_out *out, const struct cy_homes *homes)
{
	CY_SCOPED(cy_out) nodes;
	cy_out_init_memory(&nodes);
	cy_render_numbers(&nodes, homes->nodes);
	cy_out_printf(out, "  %4s", homes->nodes.count ? cy_out_contents(&nodes).start : "N/A");
	write_count(out, homes->addresses, 6);
}

void cy_render_sharing_lines(struct cy_out *out, const struct cy_sharing *sharing)
{
	const struct cy_ranking *by = sharing->options.ranking;
	enum {
		FIRST_COUNTER = 6
	};
	const struct column columns[] = {
		{ "", "Index", 5 },
		{ sharing->options.double_lines ? "Double-Cacheline" : "Cacheline", "Address",
		  ADDRESS_WIDTH },
		{ NULL, "Node", 4 },
		{ NULL, "PA cnt", 6 },
		{ by->heading[0], by->heading[1], 7 },
		{ by->by_peer ? "Load Peer" : "Load Hitm", "Total", 7 },
		[FIRST_COUNTER] = { NULL, by->by_peer ? "Local" : "LclHitm", 7, by->local },
		{ NULL, by->by_peer ? "Remote" : "RmtHitm", 7, by->remote },
		{ "Total", "records", 7, CY_ACCESSES },
		{ "Total", "Loads", 7, CY_LOADS },
		{ "Total", "Stores", 7, CY_STORES },
		{ "Stores", "L1Hit", 7, CY_STORES_L1_HIT },
		{ NULL, "L1Miss", 7, CY_STORES_L1_MISS },
		{ NULL, "N/A", 7, CY_STORES_WITHOUT_LEVEL },
		{ "Core Load Hit", "FB", 7, CY_LOADS_FILL_BUFFER },
		{ NULL, "L1", 7, CY_LOADS_L1 },
		{ NULL, "L2", 7, CY_LOADS_L2 },
		{ "LLC Load Hit", "LclHit", 8, CY_LOADS_LLC },
		{ NULL, "LclHitm", 7, CY_LOADS_LOCAL_HITM },
		{ "RMT Load Hit", "RmtHit", 8, CY_LOADS_REMOTE_HIT },
		{ NULL, "RmtHitm", 7, CY_LOADS_REMOTE_HITM },
		{ "Load Dram", "Lcl", 8, CY_LOADS_LOCAL_DRAM },
		{ NULL, "Rmt", 8, CY_LOADS_REMOTE_DRAM },
	};
	write_headings(out, columns, CY_COUNT(columns));
	CY_FOR_EACH(line, &sharing->lines) {
		write_count(out, (uint64_t)(line - sharing->lines.items), 5);
		write_address(out, line->is.address);
		write_homes(out, &line->homes);
		cy_out_printf(out, "  %6.2f%%", cy_shared_line_percent(sharing, line));
		write_count(out, line->counts.of[by->local] + line->counts.of[by->remote], 7);
		for (size_t i = FIRST_COUNTER; i < CY_COUNT(columns); i++)
			write_count(out, line->counts.of[columns[i].counter], columns[i].width);
		cy_out_char(out, '\n');
	}
}

// The columns of the second table that are as wide as their texts.
enum text {
	THREAD,
	SYMBOL,
	OBJECT,
	SOURCE,
	TEXTS
};

enum {
	SHARES = 5
};

struct pareto {
	struct cy_out *out;
	const struct cy_sharing *sharing;
	const struct cy_sharing_style *style;
	const struct cy_key *symbol;
	enum cy_access_counter shares[SHARES];
	int widths[TEXTS]; // 0 for a column that is not shown
	struct cy_out scratch;
};

// The result is valid until the next call.
static struct cy_text text_of(struct pareto *table, const struct cy_sharing_row *row,
			      enum text which)
{
	struct cy_out *text = &table->scratch;
	cy_out_clear(text);
	if (which == THREAD) {
		cy_out_printf(text, "%7d:%s", row->tid, row->comm);
	} else if (which == SYMBOL) {
		table->symbol->write(text, &table->sharing->frames, row->frame);
	} else {
		cy_out_string(text, row->object ?: "[unknown]");
		if (which == SOURCE)
			cy_out_printf(text, "[%" PRIx64 "]", row->object_offset);
	}
	return cy_out_contents(text);
}

static void measure(struct pareto *table)
{
	unsigned by = table->sharing->options.coalescing;
	int *widths = table->widths;
	widths[THREAD] = by & CY_BY_TID ? (int)strlen("    Tid") : 0;
	widths[SYMBOL] = by & CY_BY_CODE ? (int)strlen("Symbol") : 0;
	widths[OBJECT] = by & (CY_BY_CODE | CY_BY_OBJECT) ? (int)strlen("Object") : 0;
	widths[SOURCE] =
		by & CY_BY_CODE && !table->style->without_source ? (int)strlen("Source:Line") : 0;
	CY_FOR_EACH(line, &table->sharing->lines)
		CY_FOR_EACH(row, &line->rows)
			for (enum text which = 0; which < TEXTS; which++) {
				int length =
					widths[which] ? (int)text_of(table, row, which).length : 0;
				widths[which] = CY_MAX(widths[which], length);
			}
	if (!table->style->full_symbols)
		widths[SYMBOL] = CY_MIN(widths[SYMBOL], SYMBOL_WIDTH);
}

static const char *nodes_heading(const struct pareto *table)
{
	if (table->style->node_detail != 1)
		return table->style->node_detail ? "Node{cpu list}" : "Node";
	return table->sharing->options.ranking->by_peer ? "Node{cpus %peers %stores}"
							: "Node{cpus %hitms %stores}";
}

static void write_row_headings(const struct pareto *table)
{
	bool peer = table->sharing->options.ranking->by_peer;
	unsigned by = table->sharing->options.coalescing;
	const struct column all[] = {
		{ "", "Num", 5 },
		{ peer ? "Peer Snoop" : "HITM", peer ? "Rmt" : "RmtHitm", 7 },
		{ NULL, peer ? "Lcl" : "LclHitm", 7 },
		{ "Store Refs", "L1 Hit", 7 },
		{ NULL, "L1 Miss", 7 },
		{ NULL, "N/A", 7 },
		{ "Data address", "Offset", ADDRESS_WIDTH },
		{ NULL, "Node", 4 },
		{ NULL, "PA cnt", 6 },
		{ "", "Pid", by & CY_BY_PID ? 7 : 0 },
		{ "", "Tid", table->widths[THREAD] },
		{ "", "Code address", by & CY_BY_CODE ? ADDRESS_WIDTH : 0 },
		{ "cycles", peer ? "rmt peer" : "rmt hitm", 8 },
		{ NULL, peer ? "lcl peer" : "lcl hitm", 8 },
		{ NULL, "load", 8 },
		{ "Total", "records", 7 },
		{ "cpu", "cnt", 8 },
		{ "", "Symbol", table->widths[SYMBOL] },
		{ "Shared", "Object", table->widths[OBJECT] },
		{ "", "Source:Line", table->widths[SOURCE] },
		{ "", nodes_heading(table), 4 },
	};
	struct column shown[CY_COUNT(all)];
	size_t count = 0;
	for (size_t i = 0; i < CY_COUNT(all); i++)
		if (all[i].width)
			shown[count++] = all[i];
	write_headings(table->out, shown, count);
}

static void write_text(struct pareto *table, const struct cy_sharing_row *row, enum text which)
{
	size_t width = (size_t)table->widths[which];
	if (!width)
		return;
	struct cy_text text = text_of(table, row, which);
	// The cut falls between characters.
	text.length =
		cy_printable_length((struct cy_text){ text.start, CY_MIN(text.length, width) });
	cy_out_printf(table->out, "  %-*.*s", (int)width, CY_TEXT_ARGS(text));
}

static void write_node_share(struct cy_out *out, uint64_t part, uint64_t whole)
{
	if (whole)
		cy_out_printf(out, " %5.1f%%", cy_sharing_percent(part, whole));
	else
		cy_out_string(out, "    n/a");
}

static void write_nodes(const struct pareto *table, const struct cy_sharing_row *row)
{
	struct cy_out *out = table->out;
	cy_out_char(out, ' ');
	CY_FOR_EACH(share, &row->nodes) {
		if (share->node == CY_NO_NODE)
			cy_out_string(out, "  ?");
		else
			cy_out_printf(out, " %2d", share->node);
		if (!table->style->node_detail)
			continue;
		cy_out_char(out, '{');
		if (table->style->node_detail == 1) {
			cy_out_decimal(out, share->cpus.count, 2);
			write_node_share(out, share->ranked, row->ranked);
			write_node_share(out, share->stores, row->counts.of[CY_STORES]);
		} else {
			cy_render_numbers(out, share->cpus);
		}
		cy_out_char(out, '}');
	}
}

static void write_row(struct pareto *table, const struct cy_shared_line *line,
		      const struct cy_sharing_row *row)
{
	struct cy_out *out = table->out;
	unsigned by = table->sharing->options.coalescing;
	cy_out_repeat(out, ' ', 7);
	for (size_t i = 0; i < SHARES; i++)
		cy_out_printf(out, "  %6.2f%%",
			      cy_sharing_percent(row->counts.of[table->shares[i]],
						 line->counts.of[table->shares[i]]));
	write_address(out, row->offset);
	write_homes(out, &row->homes);
	if (by & CY_BY_PID)
		cy_out_printf(out, "  %7d", row->pid);
	write_text(table, row, THREAD);
	if (by & CY_BY_CODE)
		write_address(out, row->ip);
	write_count(out, row->remote_cycles, 8);
	write_count(out, row->local_cycles, 8);
	write_count(out, row->other_cycles, 8);
	write_count(out, row->counts.of[CY_ACCESSES], 7);
	write_count(out, row->cpu_count, 8);
	for (enum text which = SYMBOL; which < TEXTS; which++)
		write_text(table, row, which);
	write_nodes(table, row);
	cy_out_char(out, '\n');
}

static void write_line(struct pareto *table, const struct cy_shared_line *line)
{
	static const char rule[] =
		"  ----------------------------------------------------------------------\n";
	struct cy_out *out = table->out;
	size_t index = (size_t)(line - table->sharing->lines.items);
	cy_out_printf(out, "%s%s  %5zu", index ? "\n" : "", rule, index);
	for (size_t i = 0; i < SHARES; i++)
		write_count(out, line->counts.of[table->shares[i]], 7);
	write_address(out, line->is.address);
	cy_out_printf(out, "\n%s", rule);
	CY_FOR_EACH(row, &line->rows)
		write_row(table, line, row);
}

struct cy_error *cy_render_sharing_rows(struct cy_out *out, const struct cy_sharing *sharing,
					const struct cy_sharing_style *style)
{
	const struct cy_ranking *by = sharing->options.ranking;
	struct pareto table = {
		out,
		sharing,
		style,
		.symbol = cy_key_find(cy_text_of("symbol")),
		.shares = { by->remote, by->local, CY_STORES_L1_HIT, CY_STORES_L1_MISS,
			    CY_STORES_WITHOUT_LEVEL },
	};
	cy_out_init_memory(&table.scratch);
	measure(&table);
	write_row_headings(&table);
	CY_FOR_EACH(line, &sharing->lines)
		write_line(&table, line);
	struct cy_error *err = cy_out_flush(&table.scratch);
	cy_out_deinit(&table.scratch);
	return err;
}
