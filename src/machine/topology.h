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

// One fact about one CPU, for those who need no more. Each is -1 if the kernel does not say.
int cy_cpu_domain_id(int cpu, enum cy_domain_level level);
int cy_cpu_cluster(int cpu);
int cy_cpu_node(int cpu);
// The lowest CPU of the same core, die or socket, which is the CPU itself if that is not known.
int cy_cpu_first_sibling(int cpu, enum cy_domain_level level);
// The id of its data cache of a level. A level of 0 asks for the last, and is set to it.
int cy_cpu_cache(int cpu, int *level);

// Needs cy_topology_deinit() even if it fails.
struct cy_error *cy_topology_init(struct cy_topology *topology);
void cy_topology_deinit(struct cy_topology *topology);
