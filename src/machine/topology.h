// Which CPUs this machine has, and where each one sits.
#pragma once

#include "base/arena.h"
#include "base/text.h"

// A core, a die or a socket.
struct cy_domain {
	int id;		  // -1 if unknown, as for a CPU that is offline
	const char *cpus; // all that share it, as in "0-3,8", or null
};

enum cy_domain_level {
	CY_DOMAIN_CORE,
	CY_DOMAIN_DIE,
	CY_DOMAIN_SOCKET,
	CY_DOMAIN_LEVELS
};

struct cy_cpu {
	struct cy_domain domains[CY_DOMAIN_LEVELS];
};

CY_DEFINE_VEC(cy_cpu_vec, struct cy_cpu);

struct cy_topology {
	struct cy_arena arena;
	struct cy_int_vec online;
	struct cy_cpu_vec cpus; // by number, up to the highest that is present
};

// Appends their numbers, in order.
struct cy_error *cy_online_cpus(struct cy_int_vec *cpus);

// Needs cy_topology_deinit() even if it fails.
struct cy_error *cy_topology_init(struct cy_topology *topology);
void cy_topology_deinit(struct cy_topology *topology);
