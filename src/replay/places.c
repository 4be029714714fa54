// From addresses to places.
#include "replay/state.h"

static const struct cy_function *find_function(struct cy_replay *replay, const struct cy_map *map,
					       uint64_t address)
{
	const struct cy_function *function = NULL;
	struct cy_error *err = cy_objects_find_function(replay->objects, map->object,
							address - map->bias, &function);
	if (CY_UNLIKELY(err))
		cy_replay_fail(replay, err);
	return function;
}

// The kernel's map ends with its text. Its data, and the start-up code at the root of the first
// CPU's idle stack, lie beyond; there a symbol shows that an address is the kernel's.
static void look_in_kernel_image(struct cy_replay *replay, struct cy_place *place)
{
	const struct cy_map *image = &replay->kernel_image;
	if (!image->object || place->address < image->start)
		return;
	place->function = find_function(replay, image, place->address);
	if (place->function || place->address < image->end)
		place->map = image;
}

struct cy_place cy_replay_look_up(struct cy_replay *replay, const struct cy_hit *hit,
				  struct cy_pin pin)
{
	struct cy_place place = { pin.address, .mode = (uint8_t)cy_pin_mode(pin),
				  .is_return = cy_pin_role(pin) == CY_PIN_RETURN };
	// The maps of guests and hypervisors are not known.
	if (place.mode != CY_MODE_USER && place.mode != CY_MODE_KERNEL)
		return place;
	place.map = cy_space_find(cy_replay_space(replay, hit, place.mode), pin.address);
	if (place.map)
		place.function = find_function(replay, place.map, pin.address);
	else if (place.mode == CY_MODE_KERNEL)
		look_in_kernel_image(replay, &place);
	place.function_number = place.function ? place.function->id + 1 : 0;
	return place;
}

bool cy_thread_pin_in_object(const struct cy_thread *thread, uint64_t address, struct cy_pin *ret)
{
	const struct cy_map *map = cy_space_find(thread->space, address);
	if (!map || map->object->is.kind != CY_OBJECT_FILE)
		return false;
	uint32_t id = map->object->id;
	uint64_t offset = address - map->bias;
	*ret = (struct cy_pin){ offset, cy_pin_view(id, CY_MODE_USER, CY_PIN_IN_OBJECT),
				cy_pin_hash((int32_t)id, offset) };
	return true;
}

__attribute__((noinline)) static void get_to_know(struct cy_replay *replay,
						  const struct cy_hit *hit, struct cy_pin pin)
{
	struct cy_place place = cy_replay_look_up(replay, hit, pin);
	struct cy_known_pair *pair = cy_known_pair_of(replay, pin.hash);
	pair->ways[1] = pair->ways[0];
	pair->ways[0] = (struct cy_known_place){ pin.address, pin.view, place.function_number,
						 place.map, place.function };
}

CY_INLINE struct cy_place place_of(struct cy_replay *replay, const struct cy_hit *hit,
				   struct cy_pin pin)
{
	enum cy_pin_role role = cy_pin_role(pin);
	pin.view -= role;
	const struct cy_known_pair *pair = cy_known_pair_of(replay, pin.hash);
	// Choosing by arithmetic leaves one branch, which is nearly always taken.
	const struct cy_known_place *known = &pair->ways[pair->ways[0].address != pin.address];
	if (CY_UNLIKELY((known->address ^ pin.address) | (known->view ^ pin.view))) {
		get_to_know(replay, hit, pin);
		known = &pair->ways[0];
	}
	return (struct cy_place){ pin.address,
				  known->map,
				  known->function,
				  known->function_number,
				  (uint8_t)cy_pin_mode(pin),
				  role == CY_PIN_RETURN };
}

CY_INLINE struct cy_place locate(struct cy_replay *replay, const struct cy_hit *hit,
				 enum cy_mode mode, uint64_t address)
{
	return place_of(replay, hit, cy_replay_pin(replay, hit, mode, CY_PIN_ALONE, address));
}

struct cy_place cy_replay_pinned(struct cy_replay *replay, const struct cy_hit *hit,
				 struct cy_pin pin)
{
	return place_of(replay, hit, pin);
}

void cy_replay_find_places(struct cy_replay *replay, const struct cy_hit *hit, struct cy_pins pins,
			   struct cy_place *ret)
{
	for (size_t i = 0; i < pins.count; i++)
		__builtin_prefetch(cy_known_pair_of(replay, pins.items[i].hash));
	for (size_t i = 0; i < pins.count; i++)
		ret[i] = place_of(replay, hit, pins.items[i]);
}

void cy_replay_find_leaf(struct cy_replay *replay, const struct cy_hit *hit, struct cy_place *ret)
{
	*ret = locate(replay, hit, hit->mode, hit->sample.ip);
}

struct cy_place cy_replay_data(struct cy_replay *replay, const struct cy_hit *hit, uint64_t address)
{
	// Most data is on a heap or a stack, whose many addresses would only crowd out the code's.
	const struct cy_map *map =
		hit->mode == CY_MODE_USER ? cy_space_find(hit->thread->space, address) : NULL;
	if (map && map->object->is.kind == CY_OBJECT_ANONYMOUS)
		return (struct cy_place){ .address = address, .map = map, .mode = CY_MODE_USER };
	return locate(replay, hit, hit->mode, address);
}

struct cy_place cy_replay_place(struct cy_replay *replay, const struct cy_hit *hit,
				uint64_t address)
{
	// An address that is asked for in both modes would drive itself out of the known places.
	if ((int64_t)address < 0 && !cy_space_find(hit->thread->space, address))
		return locate(replay, hit, CY_MODE_KERNEL, address);
	struct cy_place user = locate(replay, hit, CY_MODE_USER, address);
	if (user.map)
		return user;
	struct cy_place kernel = locate(replay, hit, CY_MODE_KERNEL, address);
	return kernel.map ? kernel : user;
}

struct cy_objects *cy_replay_objects(struct cy_replay *replay)
{
	return replay->objects;
}
