#include "replay/space.h"

// The index of the first map that ends after the address, or the count.
static size_t first_ending_after(const struct cy_space *space, uint64_t address)
{
	size_t low = 0;
	for (size_t span = space->maps.count; span;) {
		size_t half = span / 2;
		bool before = space->maps.items[low + half].end <= address;
		low += before ? span - half : 0;
		span = half;
	}
	return low;
}

const struct cy_map *cy_space_find(const struct cy_space *space, uint64_t address)
{
	size_t at = first_ending_after(space, address);
	bool holds = at < space->maps.count && space->maps.items[at].start <= address;
	return holds ? &space->maps.items[at] : NULL;
}

bool cy_space_add(struct cy_space *space, struct cy_map map)
{
	if (map.start >= map.end)
		return true;
	struct cy_map_vec *maps = &space->maps;
	if (!cy_map_vec_reserve(maps, maps->count + 2))
		return false;
	size_t first = first_ending_after(space, map.start), end = first;
	while (end < maps->count && maps->items[end].start < map.end)
		end++;

	// The overlapped maps give way to the new one, and to what is left of them on either side.
	struct cy_map pieces[3];
	size_t count = 0;
	if (first < end && maps->items[first].start < map.start) {
		pieces[count] = maps->items[first];
		pieces[count++].end = map.start;
	}
	pieces[count++] = map;
	if (first < end && maps->items[end - 1].end > map.end) {
		pieces[count] = maps->items[end - 1];
		pieces[count++].start = map.end;
	}
	memmove(maps->items + first + count, maps->items + end, (maps->count - end) * sizeof(map));
	memcpy(maps->items + first, pieces, count * sizeof(map));
	maps->count += count - (end - first);
	return true;
}

bool cy_space_copy(struct cy_space *empty, const struct cy_space *from)
{
	if (!from->maps.count)
		return true;
	struct cy_map *maps = cy_map_vec_extend(&empty->maps, from->maps.count);
	if (maps)
		memcpy(maps, from->maps.items, from->maps.count * sizeof(*maps));
	return maps;
}

void cy_space_deinit(struct cy_space *space)
{
	cy_map_vec_deinit(&space->maps);
}
