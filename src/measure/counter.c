#include "measure/counter.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "machine/access.h"
#include "measure/allowances.h"

enum {
	MOST_PRECISE = 3
};

#define PAGE_SIZES (PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE)

// What an event can do without: bits of its attr, and those to ask for instead.
struct feature {
	struct cy_attr bits;
	uint64_t sample_type_instead;
};

// Newest first: a kernel that lacks one of these lacks those before it too.
static const struct feature features[] = {
	{ .bits.read_format = CY_FORMAT_LOST },				      // 6.0
	{ .bits.build_id = true },					      // 5.12
	{ { .sample_type = PERF_SAMPLE_WEIGHT_STRUCT }, PERF_SAMPLE_WEIGHT }, // 5.12
	{ .bits.sample_type = PAGE_SIZES },				      // 5.11
	{ .bits.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX },	      // 5.7
	{ .bits.ksymbol = true },					      // 5.1
	{ .bits.exclude_guest = true }, // which some PMUs lack to this day
};

// Returns whether the attr had it.
static bool drop(struct cy_attr *attr, const struct feature *feature)
{
	const struct cy_attr *bits = &feature->bits;
	if (!(attr->read_format & bits->read_format) && !(attr->flags & bits->flags) &&
	    !(attr->sample_type & bits->sample_type) &&
	    !(attr->branch_sample_type & bits->branch_sample_type))
		return false;
	attr->read_format &= ~bits->read_format;
	attr->flags &= ~bits->flags;
	attr->sample_type = (attr->sample_type & ~bits->sample_type) | feature->sample_type_instead;
	attr->branch_sample_type &= ~bits->branch_sample_type;
	return true;
}

// The kernel does not say what it dislikes. So the last that had to go is given up for good, and
// the search begins again with all the others.
struct search {
	struct cy_attr wanted;
	size_t next;	// of the features
	size_t dropped; // since `wanted`
};

static bool give_up_a_feature(struct cy_attr *attr, struct search *search)
{
	if (!search->dropped)
		search->wanted = *attr;
	while (search->next < CY_COUNT(features)) {
		if (drop(attr, &features[search->next++])) {
			search->dropped++;
			return true;
		}
	}
	return false;
}

static bool take_features_back(struct cy_attr *attr, struct search *search)
{
	if (search->dropped < 2)
		return false;
	drop(&search->wanted, &features[search->next - 1]);
	*attr = search->wanted;
	*search = (struct search){ 0 };
	return true;
}

static bool give_up_the_kernel(struct cy_counter *counter)
{
	struct cy_attr *attr = &counter->spec.attr;
	if (counter->spec.levels_chosen || attr->exclude_kernel)
		return false;
	attr->exclude_kernel = attr->exclude_hv = true;
	counter->denied_kernel = true;
	return true;
}

// Whether something was changed that makes another try worthwhile.
static bool make_way(struct cy_counter *counter, int errnum, struct search *search)
{
	if (errnum == EMFILE)
		return cy_allow_more_files();
	if (counter->descriptors.count) // all of them must have the same attr
		return false;
	if (errnum == EACCES || errnum == EPERM) {
		search->wanted.exclude_kernel = search->wanted.exclude_hv = true;
		return give_up_the_kernel(counter);
	}
	return errnum == EINVAL && give_up_a_feature(&counter->spec.attr, search);
}

// Descriptors are in the order of threads and then of CPUs, so the leader's is rarely far from the
// member's own position. Where the leader is not open, the member stands alone.
static int group_of(const struct cy_counter *counter, int tid, int cpu)
{
	const struct cy_descriptor_vec *all =
		counter->leader ? &counter->leader->descriptors : NULL;
	for (size_t i = 0; all && i < all->count; i++) {
		struct cy_descriptor found =
			all->items[(counter->descriptors.count + i) % all->count];
		if (found.tid == tid && found.cpu == cpu)
			return found.fd;
	}
	return -1;
}

// IBS cannot leave out a privilege level, but its driver can drop samples if it is asked to.
static void filter_ibs_in_software(struct cy_event_spec *spec)
{
	const struct cy_pmu_term *filter = cy_pmu_find_term(spec->pmu, cy_text_of("swfilt"));
	if (filter && filter->word == 2 && (spec->attr.exclude_kernel || spec->attr.exclude_user))
		spec->attr.config2 |= filter->bits;
}

void cy_counter_aim(struct cy_counter *counter, const struct cy_target *target)
{
	struct cy_attr *attr = &counter->spec.attr;
	attr->enable_on_exec = target->kind == CY_TARGET_WORKLOAD && !target->starts_later;
	attr->inherit = cy_target_follows_children(target);
}

void cy_counter_complete(struct cy_counter *counter, bool leads)
{
	struct cy_attr *attr = &counter->spec.attr;
	// Linux 7.3 takes a call chain without this as a request to see the kernel.
	if (attr->exclude_kernel && attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		attr->exclude_callchain_kernel = true;
	if (counter->spec.pmu && cy_pmu_is_ibs(counter->spec.pmu))
		filter_ibs_in_software(&counter->spec);
	attr->size = cy_attr_smallest_size(attr);
	attr->disabled = leads;
}

static int open_as_it_is(struct cy_counter *counter, int tid, int cpu)
{
	struct cy_attr *attr = &counter->spec.attr;
	int group = group_of(counter, tid, cpu);
	cy_counter_complete(counter, group < 0);
	unsigned long flags = PERF_FLAG_FD_CLOEXEC | (counter->cgroup ? PERF_FLAG_PID_CGROUP : 0);
	return (int)syscall(SYS_perf_event_open, attr, counter->cgroup ? *counter->cgroup : tid,
			    cpu, group, flags);
}

static int open_most_precisely(struct cy_counter *counter, int tid, int cpu)
{
	struct cy_attr *attr = &counter->spec.attr;
	for (attr->precise_ip = MOST_PRECISE;; attr->precise_ip--) {
		int fd = open_as_it_is(counter, tid, cpu);
		if (fd >= 0 || !attr->precise_ip)
			return fd;
	}
}

static int open_one(struct cy_counter *counter, int tid, int cpu)
{
	bool choose_precision = counter->spec.most_precise && !counter->descriptors.count;
	struct search search = { 0 };
	for (;;) {
		int fd = choose_precision ? open_most_precisely(counter, tid, cpu)
					  : open_as_it_is(counter, tid, cpu);
		int errnum = errno;
		if (fd >= 0 && take_features_back(&counter->spec.attr, &search))
			close(fd);
		else if (fd >= 0 || !make_way(counter, errnum, &search))
			return fd >= 0 ? fd : -errnum;
	}
}

// If a thread ends once its group's leader is open, Linux 7.3 says that there is no such device.
static bool has_ended(const struct cy_counter *member, int tid, int cpu)
{
	struct cy_counter alone = { .spec = member->spec, .cgroup = member->cgroup };
	CY_AUTO_CLOSE int fd = open_as_it_is(&alone, tid, cpu);
	return fd < 0 && errno == ESRCH;
}

static struct cy_error *give_up(struct cy_counter *counter, int tid, int errnum)
{
	cy_counter_deinit(counter);
	counter->errnum = errnum;
	counter->absent =
		errnum == ENOENT || errnum == ENODEV || errnum == ENXIO || errnum == EOPNOTSUPP;
	struct cy_access access = cy_access_of_this_process();
	return cy_access_explain(&access, &counter->spec.attr, tid, errnum);
}

struct cy_error *cy_counter_open(struct cy_counter *counter, const struct cy_target *target,
				 const struct cy_int_vec *cpus)
{
	cy_counter_aim(counter, target);
	counter->errnum = 0;
	uint64_t fields = counter->spec.attr.sample_type;
	int errnum = ESRCH;
	struct cy_descriptor_vec *descriptors = &counter->descriptors;
	CY_TRY_ALLOC(cy_descriptor_vec_reserve(descriptors, target->tids.count * cpus->count));
	CY_FOR_EACH(tid, &target->tids) {
		CY_FOR_EACH(cpu, cpus) {
			int fd = open_one(counter, *tid, *cpu);
			if (fd == -ESRCH) // it ended since it was listed
				break;
			if (fd == -ENODEV && counter->leader && has_ended(counter, *tid, *cpu))
				break;
			if (fd == -EACCES && target->skips_forbidden) {
				errnum = EACCES;
				break;
			}
			if (fd < 0)
				return give_up(counter, *tid, -fd);
			descriptors->items[descriptors->count++] =
				(struct cy_descriptor){ fd, *cpu, *tid };
		}
	}
	counter->lacks_page_sizes = fields & ~counter->spec.attr.sample_type & PAGE_SIZES;
	if (!descriptors->count)
		return give_up(counter, target->tids.items[0], errnum);
	struct cy_descriptor last = descriptors->items[descriptors->count - 1];
	return cy_leaves_spare_files(last.fd) ? NULL : give_up(counter, last.tid, EMFILE);
}

bool cy_counter_needs_the_kernel(const struct cy_counter *counter)
{
	const struct cy_event_spec *spec = &counter->spec;
	if (spec->attr.type == PERF_TYPE_TRACEPOINT)
		return !cy_starts_with(spec->name, "syscalls:");
	return spec->attr.type == PERF_TYPE_SOFTWARE &&
	       (spec->attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		spec->attr.config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		spec->attr.config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

void cy_counter_switch(const struct cy_counter *counter, bool on)
{
	CY_FOR_EACH(descriptor, &counter->descriptors)
		ioctl(descriptor->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void cy_counter_deinit(struct cy_counter *counter)
{
	CY_FOR_EACH(descriptor, &counter->descriptors)
		close(descriptor->fd);
	cy_descriptor_vec_deinit(&counter->descriptors);
}
