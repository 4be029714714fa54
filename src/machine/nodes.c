#include "machine/nodes.h"

#include "base/shortage.h"
#include "machine/sysfs.h"

#define SYSTEM "%s/devices/system/"

// Appends the number of each entry such as "node3". A folder that is missing has none.
static struct cy_error *list_numbered(const char *folder, const char *prefix,
				      struct cy_int_vec *numbers)
{
	CY_SCOPED(cy_arena) arena = { 0 };
	CY_SCOPED(cy_string_vec) names = { 0 };
	CY_TRY_ALLOC(folder);
	CY_TRY(cy_only_shortage(cy_list_folder(&arena, folder, &names)));
	CY_FOR_EACH(name, &names) {
		struct cy_text rest = cy_text_of(*name);
		uint64_t number;
		if (cy_text_take_prefix(&rest, prefix) && cy_text_to_number(rest, &number) &&
		    number <= INT32_MAX)
			CY_TRY_ALLOC(cy_int_vec_push(numbers, (int)number));
	}
	return NULL;
}

// From a line such as "Node 0 MemTotal:  8148204 kB".
static uint64_t kilobytes(const char *meminfo, const char *label)
{
	const char *found = strstr(meminfo, label);
	struct cy_text rest = cy_text_trim(cy_text_of(found ? found + strlen(label) : ""));
	uint64_t value;
	return cy_text_take_decimal(&rest, &value) ? value : 0;
}

static struct cy_error *read_node(struct cy_arena *arena, struct cy_node *node)
{
	const char *folder = cy_arena_printf(arena, SYSTEM "node/node%d", cy_sysfs(), node->number);
	CY_SCOPED(cy_int_vec) blocks = { 0 };
	CY_TRY(list_numbered(folder, "memory", &blocks));
	CY_FOR_EACH(block, &blocks) {
		uint64_t *word = cy_u64_vec_reach(&node->blocks, (size_t)*block / 64);
		CY_TRY_ALLOC(word);
		*word |= CY_BIT(*block % 64);
	}
	const char *meminfo = cy_read_setting(arena, "%s/meminfo", folder) ?: "";
	node->total_kb = kilobytes(meminfo, "MemTotal:");
	node->free_kb = kilobytes(meminfo, "MemFree:");
	node->cpus = cy_read_setting(arena, "%s/cpulist", folder) ?: "";
	return NULL;
}

struct cy_error *cy_nodes_init(struct cy_nodes *nodes)
{
	*nodes = (struct cy_nodes){ 0 };
	struct cy_arena *arena = &nodes->arena;
	CY_SCOPED(cy_int_vec) numbers = { 0 };
	CY_TRY(list_numbered(cy_arena_printf(arena, SYSTEM "node", cy_sysfs()), "node", &numbers));
	struct cy_node *all = cy_node_vec_extend(&nodes->all, numbers.count ?: 1);
	CY_TRY_ALLOC(all);
	if (!numbers.count) {
		all->cpus = cy_read_setting(arena, SYSTEM "cpu/online", cy_sysfs()) ?: "";
		return NULL;
	}
	for (size_t i = 0; i < numbers.count; i++) {
		all[i].number = numbers.items[i];
		CY_TRY(read_node(arena, &all[i]));
	}
	struct cy_text size = cy_text_of(
		cy_read_setting(arena, SYSTEM "memory/block_size_bytes", cy_sysfs()) ?: "");
	cy_text_take_hex(&size, &nodes->block_size);
	return NULL;
}

void cy_nodes_deinit(struct cy_nodes *nodes)
{
	CY_FOR_EACH(node, &nodes->all)
		cy_u64_vec_deinit(&node->blocks);
	cy_node_vec_deinit(&nodes->all);
	cy_arena_deinit(&nodes->arena);
}
