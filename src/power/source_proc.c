// Interrupts and the scheduler's times. Each is one file of /proc for all CPUs, read once a pass.
#include <errno.h>
#include <fcntl.h>

#include "power/source.h"

#define MOST_INTERRUPTS_A_SECOND 4e6

enum {
	READ_SIZE = 1 << 16
};

// The fields of a CPU's line in /proc/stat. The guest times that follow are part of the user times.
enum {
	STAT_IDLE = 3,
	STAT_IOWAIT,
	STAT_STEAL = 7,
};

struct totals {
	uint64_t interrupts, nmis, busy, idle;
};

// A row of /proc/interrupts, as it last stood. Each cell wraps by itself, at 32 bits.
struct row {
	char label[16];
	uint32_t *cells; // by CPU number
};

CY_DEFINE_VEC(row_vec, struct row);
CY_DEFINE_VEC(char_vec, char);

struct cy_proc_files {
	int interrupts_fd, stat_fd;
	struct char_vec buffer;
	struct row_vec rows;
	struct cy_int_vec columns; // the CPU of each
	size_t cpu_limit;
	struct totals totals[]; // by CPU number
};

static struct cy_text read_whole(struct cy_power_meter *meter, int fd)
{
	struct char_vec *buffer = &meter->proc->buffer;
	for (size_t size = 0; char_vec_reserve(buffer, size + READ_SIZE);) {
		ssize_t length =
			pread(fd, buffer->items + size, buffer->capacity - size, (off_t)size);
		if (length <= 0)
			return (struct cy_text){ buffer->items, length ? 0 : size };
		size += (size_t)length;
	}
	meter->out_of_memory = true;
	return cy_text_of("");
}

static bool take_count(struct cy_text *line, const char *prefix, uint64_t *ret)
{
	struct cy_text word;
	return cy_text_take_word(line, &word) && cy_text_take_prefix(&word, prefix) &&
	       cy_text_take_decimal(&word, ret) && !word.length;
}

// Rows come and go with devices, but mostly the one after the last is next.
static struct row *find_row(struct cy_power_meter *meter, struct cy_text label, size_t *next)
{
	struct row_vec *rows = &meter->proc->rows;
	for (size_t i = 0; i < rows->count; i++) {
		size_t index = (*next + i) % rows->count;
		if (cy_text_is(label, rows->items[index].label)) {
			*next = index + 1;
			return &rows->items[index];
		}
	}
	struct row row = {
		.cells = CY_ARENA_NEW(&meter->description.arena, uint32_t, meter->proc->cpu_limit),
	};
	memcpy(row.label, label.start, label.length);
	if (row.cells && row_vec_push(rows, row))
		return &rows->items[rows->count - 1];
	meter->out_of_memory = true;
	return NULL;
}

static void add_row(struct cy_proc_files *proc, struct row *row, struct cy_text line)
{
	bool is_nmi = strcmp(row->label, "NMI:") == 0;
	uint64_t count;
	CY_FOR_EACH(cpu, &proc->columns) {
		if (!take_count(&line, "", &count))
			return;
		if ((size_t)*cpu >= proc->cpu_limit)
			continue;
		uint32_t growth = (uint32_t)count - row->cells[*cpu];
		// No wrap, but a count that started again: its number went to another device.
		if (growth > INT32_MAX && count < row->cells[*cpu])
			growth = (uint32_t)count;
		row->cells[*cpu] = (uint32_t)count;
		proc->totals[*cpu].interrupts += growth;
		proc->totals[*cpu].nmis += is_nmi ? growth : 0;
	}
}

static void read_interrupts(struct cy_power_meter *meter)
{
	struct cy_proc_files *proc = meter->proc;
	struct cy_text rest = read_whole(meter, proc->interrupts_fd), line, label;
	if (!cy_text_take_line(&rest, &line))
		return;
	proc->columns.count = 0;
	for (uint64_t cpu; take_count(&line, "CPU", &cpu);)
		meter->out_of_memory |= !cy_int_vec_push(&proc->columns, (int)cpu);
	size_t next = 0;
	while (cy_text_take_line(&rest, &line) && cy_text_take_word(&line, &label)) {
		bool of_machine = cy_text_is_nocase(label, "ERR:") || cy_text_is(label, "MIS:");
		if (of_machine || label.length >= sizeof(proc->rows.items->label))
			continue;
		struct row *row = find_row(meter, label, &next);
		if (row)
			add_row(proc, row, line);
	}
}

static void read_stat(struct cy_power_meter *meter)
{
	struct cy_proc_files *proc = meter->proc;
	struct cy_text rest = read_whole(meter, proc->stat_fd), line;
	while (cy_text_take_line(&rest, &line)) {
		uint64_t cpu, ticks, busy = 0, idle = 0;
		if (!take_count(&line, "cpu", &cpu) || cpu >= proc->cpu_limit)
			continue;
		for (int field = 0; field <= STAT_STEAL && take_count(&line, "", &ticks); field++)
			*(field == STAT_IDLE || field == STAT_IOWAIT ? &idle : &busy) += ticks;
		// The kernel's idle times can step back by a tick.
		struct totals *totals = &proc->totals[cpu];
		totals->busy = CY_MAX(totals->busy, busy);
		totals->idle = CY_MAX(totals->idle, idle);
	}
}

static enum cy_tap_outcome read_tap(struct cy_power_meter *meter, struct cy_power_tap *tap)
{
	const struct totals *totals =
		&meter->proc->totals[meter->description.cpus.items[tap->cpu].number];
	tap->raw = tap->counter == CY_POWER_IRQ	      ? totals->interrupts
		   : tap->counter == CY_POWER_NMI     ? totals->nmis
		   : tap->counter == CY_POWER_OS_BUSY ? totals->busy
						      : totals->idle;
	return CY_TAP_READ;
}

static const struct cy_power_source interrupts = { false, NULL, read_interrupts, read_tap };
static const struct cy_power_source times = { false, NULL, read_stat, read_tap };

// Each file gives two counters, of which `first` is the first. Returns its descriptor, or -1.
static int offer(struct cy_power_meter *meter, const char *path, enum cy_power_kind first,
		 struct cy_power_route route)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	const char *failure = fd < 0 ? strerror(errno) : NULL;
	if (!failure && !read_whole(meter, fd).length) // containers mask files so
		failure = "it is empty";
	for (size_t counter = first; counter <= first + 1; counter++) {
		if (failure)
			cy_power_decline(meter, counter,
					 CY_POWER_TEXT(meter, "%s: %s", path, failure), NULL);
		else
			cy_power_claim(meter, counter, route, path, 1);
	}
	return fd;
}

void cy_power_probe_proc(struct cy_power_meter *meter)
{
	size_t cpu_limit = (size_t)meter->online.items[meter->online.count - 1] + 1;
	meter->proc = calloc(1, sizeof(*meter->proc) + cpu_limit * sizeof(struct totals));
	if (!meter->proc) {
		meter->out_of_memory = true;
		return;
	}
	meter->proc->cpu_limit = cpu_limit;
	struct cy_power_route wrapping = { &interrupts, .wrap = CY_BIT(32),
					   .fastest = MOST_INTERRUPTS_A_SECOND };
	meter->proc->interrupts_fd = offer(meter, "/proc/interrupts", CY_POWER_IRQ, wrapping);
	meter->proc->stat_fd =
		offer(meter, "/proc/stat", CY_POWER_OS_BUSY, (struct cy_power_route){ &times });
}

void cy_power_close_proc(struct cy_power_meter *meter)
{
	struct cy_proc_files *proc = meter->proc;
	if (!proc)
		return;
	cy_close_at(&proc->interrupts_fd);
	cy_close_at(&proc->stat_fd);
	char_vec_deinit(&proc->buffer);
	row_vec_deinit(&proc->rows);
	cy_int_vec_deinit(&proc->columns);
	free(proc);
}
