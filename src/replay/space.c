#include "replay/space.h"

// The index of the first map that ends after the address, or the count.
static size_t first_ending_after(const struct cy_map_vec *maps, uint64_t address)
{
	size_t low = 0;
	for (size_t span = maps->count; span;) {
		size_t half = span / 2;
		bool before = maps->items[low + half].end <= address;
		low += before ? span - half : 0;
		span = half;
	}
	return low;
}

static const struct cy_map *find(const struct cy_map_vec *maps, uint64_t address)
{
	size_t at = first_ending_after(maps, address);
	bool holds = at < maps->count && maps->items[at].start <= address;
	return holds ? &maps->items[at] : NULL;
}

static bool add(struct cy_map_vec *maps, struct cy_map map)
{
	if (map.start >= map.end)
		return true;
	if (!cy_map_vec_reserve(maps, maps->count + 2))
		return false;
	size_t first = first_ending_after(maps, map.start), end = first;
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

static bool copy(struct cy_map_vec *to, const struct cy_map_vec *from)
{
	if (!from->count)
		return true;
	struct cy_map *maps = cy_map_vec_extend(to, from->count);
	if (maps)
		memcpy(maps, from->items, from->count * sizeof(*maps));
	return maps;
}

const struct cy_map *cy_space_find(const struct cy_space *space, uint64_t address)
{
	return find(&space->overlay, address) ?: find(&space->maps, address);
}

bool cy_space_add(struct cy_space *space, struct cy_map map)
{
	return add(&space->maps, map);
}

bool cy_space_overlay(struct cy_space *space, struct cy_map map)
{
	return add(&space->overlay, map);
}

bool cy_space_copy(struct cy_space *empty, const struct cy_space *from)
{
	empty->has_jit = from->has_jit;
	return copy(&empty->maps, &from->maps) && copy(&empty->overlay, &from->overlay);
}

void cy_space_deinit(struct cy_space *space)
{
	cy_map_vec_deinit(&space->maps);
	cy_map_vec_deinit(&space->overlay);
}
