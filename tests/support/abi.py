"""The numbers of <linux/perf_event.h> and of perf.data, for tests that build recordings."""

import enum

Sample = enum.IntFlag("Sample", """
    IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER STACK_USER
    WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP DATA_PAGE_SIZE
    CODE_PAGE_SIZE WEIGHT_STRUCT""")
Format = enum.IntFlag("Format", "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST")
BranchKind = enum.IntFlag("BranchKind", """
    USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK IND_JUMP
    CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS""")

Record = enum.IntEnum("Record", {
    **{name: number for number, name in enumerate("""
        MMAP LOST COMM EXIT THROTTLE UNTHROTTLE FORK READ SAMPLE MMAP2 AUX ITRACE_START
        LOST_SAMPLES SWITCH SWITCH_CPU_WIDE NAMESPACES KSYMBOL BPF_EVENT CGROUP TEXT_POKE
        AUX_OUTPUT_HW_ID CALLCHAIN_DEFERRED""".split(), 1)},
    **{name: number for number, name in enumerate("""
        ATTR EVENT_TYPE TRACING_DATA BUILD_ID FINISHED_ROUND ID_INDEX AUXTRACE_INFO AUXTRACE
        AUXTRACE_ERROR THREAD_MAP CPU_MAP STAT_CONFIG STAT STAT_ROUND EVENT_UPDATE TIME_CONV
        FEATURE COMPRESSED FINISHED_INIT COMPRESSED2""".split(), 64)},
})
Feature = enum.IntEnum("Feature", """
    TRACING_DATA BUILD_ID HOSTNAME OSRELEASE VERSION ARCH NRCPUS CPUDESC CPUID TOTAL_MEM CMDLINE
    EVENT_DESC CPU_TOPOLOGY NUMA_TOPOLOGY BRANCH_STACK PMU_MAPPINGS GROUP_DESC AUXTRACE STAT CACHE
    SAMPLE_TIME MEM_TOPOLOGY CLOCKID DIR_FORMAT BPF_PROG_INFO BPF_BTF COMPRESSED CPU_PMU_CAPS
    CLOCK_DATA HYBRID_TOPOLOGY PMU_CAPS""")

HARDWARE, SOFTWARE, TRACEPOINT, HW_CACHE, RAW = range(5)  # an attr's type
KERNEL, USER, HYPERVISOR, GUEST_KERNEL, GUEST_USER = range(1, 6)  # the mode in a header's misc
MISC_MMAP_DATA = MISC_COMM_EXEC = MISC_FORK_EXEC = MISC_SWITCH_OUT = 1 << 13
MISC_MMAP_BUILD_ID = 1 << 14
MISC_BUILD_ID_SIZE = 1 << 15

CONTEXT_HV, CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_USER_DEFERRED = (
    2**64 - n for n in (32, 128, 512, 640))


def _widths(fields):
    return {name: int(width or 1) for name, _, width in (f.partition(":") for f in fields.split())}


# Bit fields, in the order of their declaration.
ATTR_FLAGS = _widths("""
    disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap comm
    freq inherit_stat enable_on_exec task watermark precise_ip:2 mmap_data sample_id_all
    exclude_host exclude_guest exclude_callchain_kernel exclude_callchain_user mmap2 comm_exec
    use_clockid context_switch write_backward namespaces ksymbol bpf_event aux_output cgroup
    text_poke build_id inherit_thread remove_on_exec sigtrap defer_callchain defer_output""")
BRANCH_FLAGS = _widths("mispred predicted in_tx abort cycles:16 type:4 spec:2 new_type:4 priv:3 "
                       "not_taken")
