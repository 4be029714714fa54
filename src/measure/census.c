#include "measure/census.h"

#include <limits.h>
#include <sys/mman.h>

#include "measure/holdings.h"
#include "symbols/jit_file.h"

enum {
	KERNEL_PID = -1,
	PAGE_BITS = 12,
	PAGES_BEFORE_MATCHING = 1 << 15,
	MOST_ANCESTORS = 64, // reused pids can make a loop
	SHORTEST_SLEEP_MS = 5,
	SLEEP_AMONG_CONTAINERS_MS = 20,
};

struct page {
	uint64_t number;
	int64_t pid;
};

struct mapping {
	uint64_t first_page, last_page;
	bool *sampled; // shared by all mappings of a binary
};

CY_DEFINE_VEC(mapping_vec, struct mapping);

struct process {
	int32_t parent; // 0 if its maps do not matter
	struct mapping_vec mappings;
};

CY_INLINE uint64_t hash_page(struct page page)
{
	return cy_hash_integer(page.number ^ (uint64_t)page.pid << 40);
}

CY_INLINE bool equal_pages(struct page a, struct page b)
{
	return a.number == b.number && a.pid == b.pid;
}

CY_DEFINE_MAP(page_set, struct page, bool, hash_page, equal_pages);
CY_DEFINE_MAP(process_map, uint32_t, struct process, cy_hash_integer, cy_equal_integer);
CY_DEFINE_MAP(binary_map, struct cy_binary, bool *, cy_hash_binary, cy_equal_binaries);

struct cy_census {
	const struct cy_header *header;
	struct cy_tally tally;
	bool takes_all_code;
	bool saw_stack_dumps; // their frames may be in anything that the process has mapped
	uint64_t began_ms;
	struct cy_holdings *holdings;
	struct cy_strings paths;
	struct binary_map binaries;
	struct process_map processes;
	// A page's map may still be in another ring, so a set waits for a round before matching.
	struct page_set pages, earlier_pages;
	struct cy_sample sample;
	struct cy_sample_scratch scratch;
};

struct cy_error *cy_census_create(const struct cy_header *header, struct cy_census **ret)
{
	CY_AUTO(cy_census) *census = calloc(1, sizeof(*census));
	CY_TRY_ALLOC(census);
	census->header = header;
	census->began_ms = cy_jit_clock_ms();
	CY_TRY(cy_holdings_create(&census->holdings));
	*ret = CY_STEAL(census);
	return NULL;
}

void cy_census_destroy(struct cy_census *census)
{
	if (!census)
		return;
	CY_MAP_FOR_EACH(slot, &census->processes)
		mapping_vec_deinit(&slot->value.mappings);
	cy_holdings_destroy(census->holdings);
	process_map_deinit(&census->processes);
	binary_map_deinit(&census->binaries);
	page_set_deinit(&census->pages);
	page_set_deinit(&census->earlier_pages);
	cy_strings_deinit(&census->paths);
	free(census);
}

void cy_census_take_all_code(struct cy_census *census)
{
	census->takes_all_code = true;
}

// Nothing says whose such an address is, but the kernel has the upper half.
static bool note_address(struct cy_census *census, int32_t pid, uint64_t address)
{
	struct page page = { address >> PAGE_BITS, address >> 63 ? KERNEL_PID : pid };
	return !address || page_set_claim(&census->pages, page);
}

static struct cy_error *note_pages(struct cy_census *census, const struct cy_sample *sample,
				   bool in_kernel)
{
	struct page last = { sample->ip >> PAGE_BITS, in_kernel ? KERNEL_PID : sample->pid };
	CY_TRY_ALLOC(page_set_claim(&census->pages, last));
	for (uint32_t i = 0; i < sample->chain_length; i++) {
		uint64_t address = sample->chain[i];
		if (address >= PERF_CONTEXT_MAX) {
			in_kernel = address == PERF_CONTEXT_KERNEL;
			continue;
		}
		struct page page = { address >> PAGE_BITS, in_kernel ? KERNEL_PID : sample->pid };
		if (!equal_pages(page, last))
			CY_TRY_ALLOC(page_set_claim(&census->pages, page));
		last = page;
	}
	for (size_t i = 0; i < sample->branch_count; i++)
		CY_TRY_ALLOC(note_address(census, sample->pid, sample->branches[i].from) &&
			     note_address(census, sample->pid, sample->branches[i].to));
	CY_TRY_ALLOC(note_address(census, sample->pid, sample->addr));
	return NULL;
}

static struct cy_error *note_sample(struct cy_census *census, const struct cy_record *record)
{
	const struct cy_event *event = cy_header_event_of(census->header, record);
	struct cy_sample *sample = &census->sample;
	sample->chain_length = 0;
	sample->branch_count = 0;
	sample->addr = 0;
	if (!event || !cy_sample_decode(sample, &event->attr, record, &census->scratch))
		return NULL;
	struct cy_tally *tally = &census->tally;
	if (!tally->samples++ || sample->time < tally->first_time)
		tally->first_time = sample->time;
	tally->last_time = CY_MAX(tally->last_time, sample->time);
	if (event->attr.sample_type & PERF_SAMPLE_STACK_USER) {
		census->saw_stack_dumps = true;
		CY_TRY_ALLOC(page_set_claim(&census->pages, (struct page){ 0, sample->pid }));
	}
	return note_pages(census, sample, cy_record_mode(record) == CY_MODE_KERNEL);
}

// Leaves the binary's path null if the record is malformed.
static struct cy_error *hold_mapped(struct cy_census *census, const struct cy_record *record,
				    struct cy_mmap_record *map, struct cy_binary *binary)
{
	if (!cy_mmap_decode(record, map))
		return NULL;
	*binary = (struct cy_binary){ cy_strings_intern(&census->paths, map->path),
				      cy_record_mode(record), map->build_id, map->inode };
	CY_TRY_ALLOC(binary->path);
	if (binary->mode != CY_MODE_USER || !(map->prot & PROT_EXEC))
		return NULL;
	return cy_holdings_note(census->holdings, map, binary);
}

struct cy_error *cy_census_preview(struct cy_census *census, const struct cy_record *record)
{
	if (record->type != PERF_RECORD_MMAP2)
		return NULL;
	struct cy_mmap_record map;
	struct cy_binary binary;
	return hold_mapped(census, record, &map, &binary);
}

static struct cy_error *note_map(struct cy_census *census, const struct cy_record *record)
{
	struct cy_mmap_record map;
	struct cy_binary binary = { 0 };
	CY_TRY(hold_mapped(census, record, &map, &binary));
	if (!binary.path || cy_text_is(map.path, "//anon"))
		return NULL;
	bool **sampled = binary_map_at(&census->binaries, binary);
	CY_TRY_ALLOC(sampled);
	*sampled = *sampled ?: CY_ARENA_NEW(&census->paths.arena, bool, 1);
	struct process *process = process_map_at(&census->processes, (uint32_t)map.pid);
	CY_TRY_ALLOC(*sampled && process);
	**sampled |= census->takes_all_code && map.prot & PROT_EXEC;
	struct mapping mapping = { map.start >> PAGE_BITS,
				   (map.start + map.length - 1) >> PAGE_BITS, *sampled };
	CY_TRY_ALLOC(**sampled || mapping_vec_push(&process->mappings, mapping));
	return NULL;
}

static struct cy_error *note_fork(struct cy_census *census, const struct cy_record *record)
{
	struct cy_task_record task;
	if (!cy_task_decode(record, &task) || task.pid == task.parent_pid ||
	    record->misc & PERF_RECORD_MISC_FORK_EXEC)
		return NULL;
	struct process *process = process_map_at(&census->processes, (uint32_t)task.pid);
	CY_TRY_ALLOC(process);
	process->parent = task.parent_pid;
	return NULL;
}

static bool is_truncated(const struct cy_record *aux)
{
	struct cy_cursor body = aux->body;
	cy_cursor_bytes(&body, 2 * sizeof(uint64_t)); // the offset and the size
	return cy_cursor_u64(&body) & PERF_AUX_FLAG_TRUNCATED;
}

struct cy_error *cy_census_note(struct cy_census *census, const struct cy_record *record)
{
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return note_sample(census, record);
	case PERF_RECORD_MMAP2:
		return note_map(census, record);
	case PERF_RECORD_FORK:
		return note_fork(census, record);
	case PERF_RECORD_AUX:
		census->tally.trace_gaps += is_truncated(record);
		return NULL;
	case PERF_RECORD_LOST:
		census->tally.lost += cy_record_lost_count(record);
		return NULL;
	case PERF_RECORD_LOST_SAMPLES:
		census->tally.dropped += cy_record_lost_count(record);
		return NULL;
	default:
		return NULL;
	}
}

static void match_page(const struct cy_census *census, struct page page)
{
	uint32_t pid = (uint32_t)page.pid;
	bool matches_all = census->saw_stack_dumps && !page.number && page.pid != KERNEL_PID;
	for (int generation = 0; pid && generation < MOST_ANCESTORS; generation++) {
		const struct process *process = process_map_find(&census->processes, pid);
		if (!process)
			return;
		CY_FOR_EACH(mapping, &process->mappings)
			if (matches_all || (page.number >= mapping->first_page &&
					    page.number <= mapping->last_page))
				*mapping->sampled = true;
		pid = (uint32_t)process->parent;
	}
}

static void match_earlier_pages(struct cy_census *census)
{
	CY_MAP_FOR_EACH(slot, &census->earlier_pages)
		match_page(census, slot->key);
	page_set_deinit(&census->earlier_pages);
	census->earlier_pages = census->pages;
	census->pages = (struct page_set){ 0 };
}

void cy_census_end_round(struct cy_census *census)
{
	cy_holdings_look_again(census->holdings);
	if (census->pages.count >= PAGES_BEFORE_MATCHING)
		match_earlier_pages(census);
}

int cy_census_longest_sleep_ms(const struct cy_census *census)
{
	// A command that makes a container does so at its start.
	uint64_t age = cy_jit_clock_ms() - census->began_ms;
	uint64_t most =
		cy_holdings_saw_containers(census->holdings) ? SLEEP_AMONG_CONTAINERS_MS : INT_MAX;
	return (int)CY_MIN(SHORTEST_SLEEP_MS + age / 2, most);
}

struct cy_tally cy_census_tally(const struct cy_census *census)
{
	return census->tally;
}

struct cy_error *cy_census_sampled(struct cy_census *census, struct cy_binary_vec *binaries)
{
	while (census->pages.count || census->earlier_pages.count)
		match_earlier_pages(census);
	CY_MAP_FOR_EACH(slot, &census->binaries)
		if (slot->value && *slot->value)
			CY_TRY_ALLOC(cy_binary_vec_push(binaries, slot->key));
	return cy_holdings_list(census->holdings, binaries);
}
