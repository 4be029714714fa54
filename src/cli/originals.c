#include "cli/originals.h"

// "mem" and "c2c" have the flags of their reports, as cyclops's commands of those names do.
static const struct cy_original originals[] = {
	{ "", "buildid-dir debug debug-file debugfs-dir exec-path h/help html-path list-cmds "
	      "list-opts no-pager p/paginate v/version" },
	{ "annotate",
	  "addr2line asm-raw code-with-type C/cpu data-type demangle demangle-kernel "
	  "M/disassembler-style d/dsos D/dump-raw-trace f/force P/full-paths group "
	  "ignore-vmlinux i/input insn-stat itrace m/modules objdump percent-limit percent-type "
	  "prefix prefix-strip l/print-line q/quiet n/show-nr-samples show-total-period "
	  "skip-empty skip-missing source stdio stdio-color stdio2 s/symbol symfs tui type-stat "
	  "v/verbose k/vmlinux" },
	{ "archive", "all unpack" },
	{ "buildid-cache",
	  "a/add debuginfod f/force k/kcore l/list M/missing p/purge P/purge-all r/remove "
	  "target-ns u/update v/verbose" },
	{ "buildid-list", "f/force i/input k/kernel m/kernel-maps v/verbose H/with-hits" },
	{ "c2c",
	  "g/call-graph c/coalesce M/disassembler-style d/display double-cl f/force "
	  "full-symbols i/input no-source N/node-info objdump show-all stats stdio stitch-lbr "
	  "v/verbose k/vmlinux" },
	{ "c2c record", "k/all-kernel u/all-user e/event l/ldlat v/verbose", "record" },
	{ "diff",
	  "b/baseline-only C/comms c/compute cpu cycles-hist d/dsos D/dump-raw-trace "
	  "t/field-separator f/force F/formula kallsyms m/modules o/order percentage p/period "
	  "pid q/quiet s/sort stream S/symbols symfs tid time v/verbose" },
	{ "evlist", "f/force F/freq g/group i/input trace-fields v/verbose" },
	{ "inject",
	  "aslr b/build-ids buildid-all convert-callchain f/force guest-data guestmount "
	  "ignore-vmlinux i/input itrace j/jit kallsyms known-build-ids mmap2-buildid-all "
	  "B/mmap2-buildids o/output s/sched-stat strip unwind-style v/verbose "
	  "vm-time-correlation k/vmlinux" },
	{ "list",
	  "cputype debug deprecated d/desc details j/json v/long-desc o/output raw-dump unit" },
	{ "mem",
	  "C/cpu data-page-size D/dump-raw-samples x/field-separator f/force U/hide-unresolved "
	  "i/input p/phys-data s/sort t/type T/type-profile v/verbose",
	  "report" },
	{ "mem record",
	  "K/all-kernel U/all-user C/cpu data-page-size e/event f/force ldlat p/phys-data "
	  "t/type v/verbose",
	  "record" },
	{ "record",
	  "affinity aio all-cgroups a/all-cpus all-kernel all-user aux-sample b/branch-any "
	  "j/branch-filter buildid-all buildid-mmap call-graph G/cgroup k/clockid "
	  "code-page-size z/compression-level control c/count C/cpu d/data data-mmap "
	  "data-page-size debuginfod D/delay dry-run e/event exclude-perf filter F/freq g/ "
	  "I/intr-regs kcore kernel-callchains latency max-size mmap-flush m/mmap-pages "
	  "namespaces no-bpf-event no-buffering B/no-buildid N/no-buildid-cache i/no-inherit "
	  "n/no-samples num-thread-synthesize off-cpu off-cpu-thresh o/output overwrite "
	  "per-thread P/period phys-data p/pid proc-map-timeout q/quiet R/raw-samples "
	  "r/realtime running-time sample-cpu sample-identifier sample-mem-info setup-filter "
	  "S/snapshot s/stat strict-freq switch-events switch-max-files switch-output "
	  "switch-output-event synth tail-synthesize threads t/tid T/timestamp "
	  "timestamp-boundary timestamp-filename transaction u/uid user-callchains user-regs "
	  "v/verbose vmlinux W/weight" },
	{ "report",
	  "addr2line addr2line-style asm-raw branch-history b/branch-stack g/call-graph "
	  "children w/column-widths c/comms C/cpu demangle demangle-kernel disable-order "
	  "M/disassembler-style d/dsos D/dump-raw-trace x/exclude-other t/field-separator "
	  "F/fields f/force full-source-path group group-sort-idx header header-only "
	  "U/hide-unresolved H/hierarchy ignore-callees ignore-vmlinux inline i/input "
	  "G/inverted itrace kallsyms latency max-stack mem-mode mmaps m/modules ns objdump "
	  "parallelism p/parent percent-limit percent-type percentage pid prefix prefix-strip "
	  "pretty q/quiet raw-trace samples show-cpu-utilization I/show-info n/show-nr-samples "
	  "show-on-off-events show-ref-call-graph show-total-period showcpuutilization "
	  "skip-empty socket-filter s/sort source stats stdio stdio-color stitch-lbr switch-off "
	  "switch-on symbol-filter S/symbols symfs tasks T/threads tid time time-quantum "
	  "total-cycles tui unwind-style v/verbose k/vmlinux" },
	{ "script",
	  "addr-range addr2line a/all-cpus call-ret-trace call-trace c/comms C/cpu d/debug-mode "
	  "deltatime demangle demangle-kernel dlarg dlfilter dsos D/dump-raw-trace "
	  "dump-unsorted-raw-trace F/fields f/force full-source-path g/gen-script "
	  "graph-function guest-code guestkallsyms guestmodules guestmount guestvmlinux header "
	  "header-only G/hide-call-graph inline i/input insn-trace itrace kallsyms L/Latency "
	  "l/list list-dlfilters max-blocks max-stack merge-callchains ns per-event-dump pid "
	  "reltime s/script show-bpf-events show-cgroup-events I/show-info show-kernel-path "
	  "show-lost-events show-mmap-events show-namespace-events show-on-off-events "
	  "show-round-events show-switch-events show-task-events show-text-poke-events "
	  "stitch-lbr stop-bt switch-off switch-on S/symbols symfs tid time unwind-style "
	  "v/verbose k/vmlinux xed" },
	{ "stat",
	  "affinity a/all-cpus all-kernel all-user append B/big-num G/cgroup control C/cpu "
	  "cputype D/delay d/detailed e/event x/field-separator filter for-each-cgroup "
	  "hide-zero-events hybrid-merge interval-clear interval-count I/interval-print iostat "
	  "j/json-output log-fd metric-no-group metric-no-merge metric-no-threshold metric-only "
	  "M/metrics A/no-aggr no-csv-summary i/no-inherit no-merge n/null o/output per-cache "
	  "per-cluster per-core per-die per-node per-socket per-thread percore-show-thread "
	  "p/pid pmu-filter post pre quiet record-tpebs r/repeat scale smi-cost summary S/sync "
	  "table td-level t/tid timeout topdown tpebs-mode T/transaction v/verbose" },
	{ "stat record", "", "stat" },
	{ "stat report",
	  "i/input A/no-aggr per-cache per-cluster per-core per-die per-node per-socket "
	  "per-thread" },
	{ "top",
	  "addr2line all-cgroups a/all-cpus asm-raw b/branch-any j/branch-filter branch-history "
	  "call-graph G/cgroup children w/column-widths comms c/count f/count-filter C/cpu "
	  "d/delay demangle-kernel M/disassembler-style dsos D/dump-symtab E/entries e/event "
	  "fields filter force F/freq g/ group-sort-idx K/hide_kernel_symbols "
	  "U/hide_user_symbols H/hierarchy ignore-callees ignore-vmlinux kallsyms max-stack "
	  "m/mmap-pages namespaces no-bpf-event i/no-inherit num-thread-synthesize objdump "
	  "overwrite percent-limit percentage p/pid prefix prefix-strip proc-map-timeout "
	  "raw-trace r/realtime n/show-nr-samples show-on-off-events show-total-period s/sort "
	  "source stdio stitch-lbr switch-off switch-on sym-annotate symbols t/tid tui u/uid "
	  "v/verbose k/vmlinux z/zero" },
	{ "version", "build-options" },
	{ "turbostat",
	  "a/add c/cpu d/debug D/Dump e/enable f/force N/header_iterations H/hide i/interval "
	  "J/Joules l/list M/no-msr P/no-perf n/num_iterations o/out q/quiet s/show S/Summary "
	  "T/TCC v/version" },
};

const struct cy_original *cy_original_find(const char *command)
{
	for (size_t i = 0; command && i < CY_COUNT(originals); i++)
		if (strcmp(originals[i].command, command) == 0)
			return &originals[i];
	return NULL;
}

bool cy_original_take_flag(struct cy_text *rest, struct cy_original_flag *ret)
{
	struct cy_text word;
	if (!cy_text_take_word(rest, &word))
		return false;
	if (word.length >= 2 && word.start[1] == '/')
		*ret = (struct cy_original_flag){ word.start[0],
						  { word.start + 2, word.length - 2 } };
	else
		*ret = (struct cy_original_flag){ .name = word };
	return true;
}
