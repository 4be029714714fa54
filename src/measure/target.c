#include "measure/target.h"

#include <limits.h>
#include <nss.h>
#include <pwd.h>
#include <unistd.h>

#include "base/ints.h"
#include "base/optional.h"
#include "machine/topology.h"
#include "measure/tasks.h"

static struct cy_error *choose_cpus(struct cy_target *target, const char *list)
{
	CY_TRY(cy_online_cpus(&target->online_cpus));
	if (!list)
		return cy_online_cpus(&target->cpus);
	CY_TRY(cy_parse_cpu_list(cy_text_of(list), &target->cpus));
	CY_FOR_EACH(cpu, &target->cpus)
		if (!cy_ints_contain(&target->online_cpus, *cpu))
			return cy_error_usage("CPU %d is offline or does not exist", *cpu);
	return target->cpus.count ? NULL : cy_error_usage("the list of CPUs is empty");
}

// An id that is given twice is measured once.
static struct cy_error *add_task(struct cy_target *target, struct cy_text word)
{
	bool whole_process = target->kind == CY_TARGET_PROCESSES;
	const char *noun = whole_process ? "process" : "thread";
	uint64_t id;
	if (!cy_text_to_number(word, &id) || id > INT_MAX)
		return cy_error_usage("'%.*s' is not the id of a %s", CY_TEXT_ARGS(word), noun);
	struct cy_task task;
	if (!cy_task_find((int)id, &task))
		return cy_error_new("there is no %s %d", noun, (int)id);
	if (!cy_ints_contain(&target->pids, task.pid)) {
		CY_TRY_ALLOC(cy_int_vec_push(&target->pids, task.pid));
		if (whole_process)
			return cy_list_threads(task.pid, &target->tids);
	}
	if (!whole_process && !cy_ints_contain(&target->tids, (int)id))
		CY_TRY_ALLOC(cy_int_vec_push(&target->tids, (int)id));
	return NULL;
}

static struct cy_error *add_all_threads(struct cy_target *target)
{
	target->kind = CY_TARGET_THREADS;
	CY_TRY(cy_list_processes(&target->pids));
	CY_FOR_EACH(pid, &target->pids)
		CY_TRY(cy_list_threads(*pid, &target->tids));
	cy_int_vec_sort(&target->tids, cy_compare_ints);
	return target->tids.count ? NULL : cy_error_new("/proc lists no threads");
}

static struct cy_error *add_tasks(struct cy_target *target, const char *list)
{
	for (struct cy_text rest = cy_text_of(list), word; cy_text_take_item(&rest, ',', &word);)
		CY_TRY(add_task(target, word));
	cy_int_vec_sort(&target->tids, cy_compare_ints);
	if (!target->pids.count)
		return cy_error_usage("'%s' names nothing that runs", list);
	return target->tids.count ? NULL
				  : cy_error_new("process %d has ended", *target->pids.items);
}

static struct cy_error *find_user(const char *name, uint64_t *ret)
{
	if (CY_IS_STATIC) // any other source of users is a shared library
		__nss_configure_lookup("passwd", "files");
	const struct passwd *user = getpwnam(name);
	if (user)
		*ret = user->pw_uid;
	else if (!cy_text_to_number(cy_text_of(name), ret))
		return cy_error_usage("there is no user '%s'", name);
	return NULL;
}

static struct cy_error *add_processes_of(struct cy_target *target, const char *user)
{
	target->kind = CY_TARGET_PROCESSES;
	target->skips_forbidden = true;
	uint64_t uid;
	CY_TRY(find_user(user, &uid));
	CY_SCOPED(cy_int_vec) pids = { 0 };
	CY_TRY(cy_list_processes(&pids));
	CY_FOR_EACH(pid, &pids) {
		struct cy_task task;
		if (*pid == getpid() || !cy_task_find(*pid, &task) || task.uid != uid)
			continue;
		CY_TRY_ALLOC(cy_int_vec_push(&target->pids, *pid));
		CY_TRY(cy_list_threads(*pid, &target->tids));
	}
	cy_int_vec_sort(&target->tids, cy_compare_ints);
	return target->tids.count ? NULL : cy_error_new("user %s has no processes", user);
}

static struct cy_error *choose_tasks(struct cy_target *target,
				     const struct cy_target_request *request, int workload_pid)
{
	if (request->user)
		return add_processes_of(target, request->user);
	if (request->pids || request->tids) {
		target->kind = request->pids ? CY_TARGET_PROCESSES : CY_TARGET_THREADS;
		return add_tasks(target, request->pids ?: request->tids);
	}
	if (request->all_threads)
		return add_all_threads(target);
	if (request->all_cpus || request->whole_cpus || request->cpus || !workload_pid) {
		target->kind = CY_TARGET_CPUS;
		CY_TRY_ALLOC(cy_int_vec_push(&target->tids, -1));
		return NULL;
	}
	target->kind = CY_TARGET_WORKLOAD;
	CY_TRY_ALLOC(cy_int_vec_push(&target->pids, workload_pid) &&
		     cy_int_vec_push(&target->tids, workload_pid));
	return NULL;
}

struct cy_error *cy_target_init(struct cy_target *target, const struct cy_target_request *request,
				int workload_pid)
{
	*target = (struct cy_target){ .no_children = request->no_children || request->per_thread,
				      .starts_later = request->starts_later,
				      .per_thread = request->per_thread };
	if (!!request->pids + !!request->tids + !!request->user + request->all_cpus > 1)
		return cy_error_usage("only one of -p, -t%s and -a can be given",
				      request->user ? ", -u" : "");
	CY_TRY(choose_cpus(target, request->cpus));
	CY_TRY(choose_tasks(target, request, workload_pid));
	if (!request->per_thread)
		return NULL;
	if (target->kind == CY_TARGET_CPUS || request->cpus)
		return cy_error_usage("--per-thread needs a command, -p, -t or -u, and no CPUs");
	target->cpus.items[0] = -1;
	target->cpus.count = 1;
	return NULL;
}

struct cy_error *cy_target_cpus_for(const struct cy_target *target, const struct cy_int_vec *served,
				    bool is_core, struct cy_int_vec *cpus)
{
	size_t before = cpus->count;
	CY_FOR_EACH(cpu, &target->cpus)
		if (!served->count || cy_ints_contain(served, *cpu))
			CY_TRY_ALLOC(cy_int_vec_push(cpus, *cpu));
	if (is_core || cpus->count > before)
		return NULL;
	CY_FOR_EACH(cpu, served)
		CY_TRY_ALLOC(cy_int_vec_push(cpus, *cpu));
	return NULL;
}

size_t cy_target_index_of(const struct cy_target *target, int tid)
{
	const int *found =
		bsearch(&tid, target->tids.items, target->tids.count, sizeof(tid), cy_compare_ints);
	return (size_t)(found - target->tids.items);
}

void cy_target_deinit(struct cy_target *target)
{
	cy_int_vec_deinit(&target->pids);
	cy_int_vec_deinit(&target->tids);
	cy_int_vec_deinit(&target->cpus);
	cy_int_vec_deinit(&target->online_cpus);
}
