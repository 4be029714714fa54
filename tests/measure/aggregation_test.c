// Places on a made-up machine: two sockets of two cores of two threads, numbered as Linux does.
#include "measure/aggregation.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "support/unit.h"

enum {
	CPUS = 8
};

static char root[] = "/tmp/cyclops-test-XXXXXX";

static void put(int cpu, const char *file, int value)
{
	char path[256];
	snprintf(path, sizeof(path), "%s/devices/system/cpu/cpu%d/%s", root, cpu, file);
	for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	FILE *stream = fopen(path, "we");
	assert_non_null(stream);
	fprintf(stream, "%d\n", value);
	fclose(stream);
}

static int make_machine(void **state)
{
	assert_non_null(mkdtemp(root));
	for (int cpu = 0; cpu < CPUS; cpu++) {
		int socket = cpu % 2, core = cpu / 2 % 2;
		put(cpu, "topology/physical_package_id", socket);
		put(cpu, "topology/core_id", core * 10);
		put(cpu, socket ? "node1/cpulist" : "node0/cpulist", cpu);
		put(cpu, "cache/index0/level", 2);
		put(cpu, "cache/index0/id", socket * 2 + core);
		put(cpu, "cache/index1/level", 3);
		put(cpu, "cache/index1/shared_cpu_list", socket);
	}
	return setenv("SYSFS_PATH", root, 1);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	return remove(path);
}

static int remove_machine(void **state)
{
	return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static int all_cpus[CPUS] = { 0, 1, 2, 3, 4, 5, 6, 7 };
static const struct cy_target target = { .kind = CY_TARGET_CPUS,
					 .cpus = { all_cpus, CPUS },
					 .online_cpus = { all_cpus, CPUS } };

static void cpus_share_the_places_that_sysfs_gives_them(void **state)
{
	const struct {
		enum cy_aggregation_kind kind;
		int cache_level;
		size_t count, index_of_7;
		const char *label_of_7;
	} cases[] = {
		{ CY_AGGREGATE_ALL, 0, 1, 0, "" },
		{ CY_AGGREGATE_CPU, 0, 8, 7, "CPU7" },
		{ CY_AGGREGATE_CORE, 0, 4, 3, "S1-D0-C10" },
		{ CY_AGGREGATE_CACHE, 2, 4, 3, "S1-D0-L2-ID3" },
		{ CY_AGGREGATE_CACHE, 0, 2, 1, "S1-D0-L3-ID1" },
		{ CY_AGGREGATE_DIE, 0, 2, 1, "S1-D0" },
		{ CY_AGGREGATE_SOCKET, 0, 2, 1, "S1" },
		{ CY_AGGREGATE_NODE, 0, 2, 1, "N1" },
	};
	for (size_t i = 0; i < CY_COUNT(cases); i++) {
		CY_SCOPED(cy_places) places = { cases[i].kind, cases[i].cache_level };
		assert_null(cy_places_find(&places, &target));
		assert_int_equal(places.all.count, cases[i].count);
		assert_int_equal(cy_place_of(&places, 7, -1), cases[i].index_of_7);
		assert_string_equal(places.all.items[cases[i].index_of_7].label,
				    cases[i].label_of_7);
		assert_int_equal(cy_place_of(&places, 4, -1),
				 cases[i].kind == CY_AGGREGATE_CPU ? 4 : 0);
	}
}

static void a_level_of_cache_that_is_missing_is_an_error(void **state)
{
	CY_SCOPED(cy_places) places = { CY_AGGREGATE_CACHE, 4 };
	CY_AUTO(cy_error) *err = cy_places_find(&places, &target);
	assert_non_null(err);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cpus_share_the_places_that_sysfs_gives_them),
		cmocka_unit_test(a_level_of_cache_that_is_missing_is_an_error),
	};
	return cmocka_run_group_tests(tests, make_machine, remove_machine);
}
