"""Recording memory accesses and branches: the attrs on mock machines, and the data path live."""

import os
import pathlib
import re
import shutil
import subprocess
import tempfile

from cli.test_record import IS_ROOT, PARANOID, RecordTest
from support import machines
from support.program import ProgramTest

SEES_THE_KERNEL = IS_ROOT or (PARANOID or 0) <= 1
MEM, C2C = ("mem", "record"), ("c2c", "record")
FAULTS = ("record", "-e", "page-faults", "-c", "1", "-d")
PAGE = os.sysconf("SC_PAGE_SIZE")
PERIOD, CONFIG1, CONFIG2 = "sample_freq", "config1", "config2"


def mock(test, tree):
    return machines.install(pathlib.Path(tempfile.mkdtemp(dir=test.folder)), tree)


def fields(attr):
    return set(attr["sample_type"].split("|"))


class DryRun(ProgramTest):
    def attrs(self, tree, *arguments):
        """{event: {field: first word of its value}}; a union goes by its last name."""
        text = self.cyclops(*arguments, "--dry-run", "touch", "ran", env=mock(self, tree)).stdout
        self.assertFalse((self.folder / "ran").exists() or (self.folder / "perf.data").exists())
        return {block.split("\n")[0]: dict(re.findall(r"(\w+)(?: })?: (\S+)", block))
                for block in text.split("\n\n")}

    def only(self, tree, *arguments):
        attrs = self.attrs(tree, *arguments)
        attrs.pop("dummy:u", None)
        (attr,) = attrs.values()
        return attr

    def refusal(self, tree, *arguments, status=2):
        return self.cyclops(*arguments, "--dry-run", "true", env=mock(self, tree),
                            status=status).stderr

    def test_intel_samples_loads_and_stores_precisely(self):
        loads, stores = self.attrs(machines.SKYLAKE, *MEM).values()
        self.assertEqual((loads["config"], loads[CONFIG1], stores["config"]),
                         ("0x1cd", "0x1e", "0x82d0"))
        self.assertEqual(loads["mmap_data"], "1")
        for attr in loads, stores:
            self.assertEqual(attr["precise_ip"], "3")
            self.assertLessEqual({"ADDR", "DATA_SRC"}, fields(attr))
            self.assertIn("WEIGHT", attr["sample_type"])
            self.assertNotIn("leader", attr)

    def test_loads_get_the_auxiliary_leader_where_it_is_listed(self):
        found = self.attrs(machines.SAPPHIRE_RAPIDS, *MEM).values()
        self.assertEqual([(attr["config"], attr.get("leader")) for attr in found],
                         [("0x8203", None), ("0x1cd", "cpu/mem-loads-aux/"), ("0x2cd", None)])

    def test_each_kind_of_core_gets_its_own_events(self):
        found = self.attrs(machines.ALDER_LAKE, *MEM).values()
        self.assertEqual([(attr["type"], attr["config"], "leader" in attr) for attr in found],
                         [("4", "0x8203", False), ("4", "0x1cd", True), ("10", "0x5d0", False),
                          ("4", "0x2cd", False), ("10", "0x6d0", False), ("1", "0x9", False)])
        self.assertEqual(list(self.attrs(machines.ALDER_LAKE, *MEM, "-C", "1", "-t", "store")),
                         ["cpu_atom/mem-stores/P", "dummy:u"])

    def test_what_perf_takes_around_the_verb(self):
        for arguments in ("mem", "-f", "-v", "record", "-f"), (*C2C, "-f"):
            self.assertTrue(self.attrs(machines.SKYLAKE, *arguments))
        self.assertEqual(self.attrs(machines.ALDER_LAKE, "mem", "-C", "1", "record"),
                         self.attrs(machines.ALDER_LAKE, *MEM, "-C", "1"))

    def test_file_options_are_taken_before_or_after_the_dashes(self):
        for arguments in (*MEM, "-z", "--overwrite"), (*C2C, "--", "-z", "--overwrite"):
            with self.subTest(arguments):
                attrs = self.attrs(machines.SKYLAKE, *arguments).values()
                self.assertEqual({attr["write_backward"] for attr in attrs}, {"1"})

    def test_options_choose_the_accesses_before_or_after_the_word_record(self):
        for arguments in [(*MEM, "-t", "load", "--ldlat", "100", "-p", "-U"),
                          ("mem", "-t", "LOAD", "-p", "record", "--ldlat=100", "--all-user"),
                          (*C2C, "-e", "ldlat-loads", "-l", "100", "-u", "--", "--phys-data")]:
            with self.subTest(arguments):
                attr = self.only(machines.SKYLAKE, *arguments)
                self.assertEqual((attr[CONFIG1], attr["exclude_kernel"]), ("0x64", "1"))
                self.assertIn("PHYS_ADDR", fields(attr))
        stores = self.only(machines.SKYLAKE, *MEM, "-t", "store")
        self.assertNotIn("WEIGHT", stores["sample_type"])

    def test_options_without_effect_are_named(self):
        said = self.refusal(machines.SKYLAKE, *MEM, "-e", "ldlat-stores", "-t", "load",
                            "--ldlat", "50", status=0)
        self.assertIn("--type has no effect", said)
        self.assertIn("--ldlat has no effect", said)

    def test_c2c_adds_cpus_and_physical_addresses(self):
        added = fields(self.only(machines.amd(), *C2C)) - fields(self.only(machines.amd(), *MEM))
        self.assertEqual(added, {"CPU", "PHYS_ADDR"} if SEES_THE_KERNEL else {"CPU"})

    def test_amd_uses_ibs(self):
        attr = self.only(machines.amd(), *MEM)
        self.assertEqual((attr["type"], attr["config"], attr[PERIOD]), ("11", "0", "4000"))
        self.assertFalse({"precise_ip", "exclude_guest", CONFIG1, CONFIG2} & set(attr))
        attr = self.only(machines.amd(ldlat=1), *MEM, "--ldlat", "256", "-U")
        self.assertEqual((attr[CONFIG1], attr[CONFIG2]), ("0x100", "0x1"))
        self.assertIn("only together", self.refusal(machines.amd(), *MEM, "-t", "load", status=0))

    def test_arm_uses_spe_with_a_dummy_for_the_rest(self):
        spe, dummy = self.attrs(machines.arm(), *MEM, "-p").values()
        self.assertEqual((spe["config"], spe[CONFIG2], spe[PERIOD]),
                         ("0x600000003", "0x1e", "1024"))
        self.assertLessEqual({"CPU", "DATA_SRC", "PHYS_ADDR", "WEIGHT"}, fields(spe))
        self.assertFalse({"freq", "mmap"} & set(spe))
        self.assertLessEqual({"mmap", "mmap_data", "task", "context_switch"}, set(dummy))
        for tags, config in ("spe-load", 2), ("spe-store", 4), ("spe-load,spe-store", 6):
            attr = self.only(machines.arm(), *MEM, "-e", tags, "-c", "5000")
            self.assertEqual((int(attr["config"], 16) >> 32, attr[PERIOD]), (config, "5000"))

    def test_the_list_has_this_machines_tags(self):
        for tree, tags in [(machines.ALDER_LAKE, ["ldlat-loads", "ldlat-stores"]),
                           (machines.amd(), ["mem-ldst"]),
                           (machines.arm(), ["spe-load", "spe-store", "spe-ldst"])]:
            lines = self.lines(*MEM, "-e", "list", env=mock(self, tree))
            self.assertEqual([line.split()[0] for line in lines], tags)

    def test_a_machine_without_the_means_is_told_what_it_lacks(self):
        counters = machines.machine(machines.pmu("cpu", 4))
        for cpu, tree, lack in [
            ("GenuineIntel-6-55-4", machines.machine(), "no hardware counters"),
            ("GenuineIntel-6-55-4", machines.machine(machines.intel_core(precise=0)), "hide PEBS"),
            ("AuthenticAMD-25-1-1", counters, "no ibs_op"),
            ("0x00000000410fd4f1", counters, "arm_spe_pmu"),
        ]:
            self.env["PERF_CPUID"] = cpu
            self.assertRegex(self.refusal(tree, *MEM, status=1),
                             f"no PMU supports the memory events\n.*{lack}.*\n.*page-faults -d")

    def test_branch_filters(self):
        for arguments, expected in [
            (["-b"], "ANY"),
            (["-j", "u"], "USER|ANY"),  # perf drops the privilege
            (["-j", "k"], "KERNEL|ANY"),
            (["-j", "save_type"], "ANY|TYPE_SAVE"),
            (["-j", "ANY_CALL, u,cond"], "USER|ANY_CALL|COND"),
            (["--call-graph", "lbr"], "USER|CALL_STACK|NO_FLAGS|NO_CYCLES|HW_INDEX"),
        ]:
            with self.subTest(arguments):
                attr = self.only(machines.SKYLAKE, "record", *arguments)
                self.assertEqual(attr["branch_sample_type"], expected)
                self.assertIn("BRANCH_STACK", fields(attr))
        dummy = self.attrs(machines.ALDER_LAKE, "record", "-b")["dummy:u"]
        self.assertNotIn("branch_sample_type", dummy)

    def test_what_cannot_be_is_refused(self):
        for tree, arguments, status, reason in [
            (machines.SKYLAKE, ["record", "-j", "any_cal"], 2, "did you mean 'any_call'"),
            (machines.SKYLAKE, ["record", "-b", "-j", "u"], 2, "only one -b or -j"),
            (machines.SKYLAKE, ["record", "-b", "--call-graph", "lbr"], 2, "needs the registers"),
            (machines.SKYLAKE, [*MEM, "-U", "-K"], 2, "only one of"),
            (machines.SKYLAKE, [*MEM, "-t", "fetch"], 2, "neither load nor store"),
            (machines.SKYLAKE, [*MEM, "-e", "spe-load"], 2, "-e list"),
            (machines.SKYLAKE, [*MEM, "--ldlat", "70000"], 2, "ldlat"),
            (machines.amd(), [*MEM, "--ldlat", "256"], 1, "cannot filter IBS"),
            (machines.amd(ldlat=1), [*MEM, "--ldlat", "30"], 2, "from 128 to 2048"),
            (machines.arm(), [*MEM, "-F", "99"], 2, "with -c"),
            (machines.arm(), ["record", "-e", "arm_spe_0//,arm_spe_0//"], 2, "only one event"),
        ]:
            with self.subTest(arguments):
                self.assertIn(reason, self.refusal(tree, *arguments, status=status))


class Live(RecordTest):
    def assert_touched(self, start, script):
        addresses = [int(line.split()[0], 16) for line in script.splitlines()]
        self.assertEqual([at for at in addresses if start <= at < start + 64 * PAGE],
                         [start + page * PAGE + page for page in range(64)])

    def need_perf(self):
        if not shutil.which("perf") or subprocess.run(["perf", "version"],
                                                      capture_output=True).returncode:
            self.skipTest("perf is not installed")

    def record_touches(self, *options):
        return int(self.cyclops(*FAULTS, *options, self.compile("touch_pages.c")).stdout, 16)

    def test_page_faults_have_their_addresses(self):
        start = self.record_touches("-W", "--data-page-size", "--code-page-size", "--sample-cpu")
        self.assert_touched(start, self.cyclops("script", "-F", "addr").stdout)
        self.assertIn(f"{PAGE >> 10}K", self.lines("script", "-F", "code_page_size"))

    def test_perf_reads_them(self):
        self.need_perf()
        start = self.record_touches("-W", "--sample-cpu")
        self.assert_touched(start, self.execute("perf", "script", "-F", "addr").stdout)
        self.assertIn("# node0 cpu list", self.execute("perf", "report", "--header-only",
                                                       "-I").stdout)

    def test_a_running_process_has_its_data_maps(self):
        process = self.start(self.compile("touch_pages.c"), stdin=subprocess.PIPE)
        process.stdout.readline()
        for options, expected in (["-d"], True), ([], False):
            self.cyclops("record", "-e", "page-faults", *options, "-p", process.pid, "true")
            self.assertEqual(b"[stack]" in (self.folder / "perf.data").read_bytes(), expected)

    def test_physical_addresses_need_leave_to_see_the_kernel(self):
        if PARANOID != 2:
            self.skipTest("kernel.perf_event_paranoid is not 2")
        self.become_ordinary_user()
        self.assertIn("seeing physical addresses",
                      self.cyclops(*FAULTS, "--phys-data", "true", status=1).stderr)

    def test_a_software_event_has_no_branch_stack(self):
        self.assertIn("branch stacks", self.cyclops(*FAULTS, "-j", "u", "true", status=1).stderr)

    def test_only_a_recording_of_memory_describes_the_nodes(self):
        node = "devices/system/node/node1"
        env = mock(self, machines.ALDER_LAKE | {
            f"{machines.CPUS}/online": min(os.sched_getaffinity(0)),
            "devices/system/memory/block_size_bytes": "8000000",
            f"{node}/cpulist": "0-1", f"{node}/memory2/online": 1, f"{node}/memory70/online": 1,
            f"{node}/meminfo": "Node 1 MemTotal:   4096 kB\nNode 1 MemFree:  1024 kB"})
        details = ["node1 meminfo  : total = 4096 kB, free = 1024 kB", "node1 cpu list : 0-1",
                   "block size 0x8000000", ": 2,70", "cpu_atom pmu capabilities: branches=32"]
        for options, expected in (["-d"], details), ([], []):
            self.cyclops("record", "-e", "page-faults", *options, "true", env=env)
            header = self.cyclops("report", "--header-only", "-I").stdout
            self.assertEqual([text for text in details if text in header], expected)
            self.assertIn("cpu_atom cpu list : 1", header)

    def record_mock_spe(self, *arguments):
        """The mock PMU has the software events' type, so the kernel opens it, as cpu-clock."""
        env = mock(self, machines.arm(type=1, cpu=min(os.sched_getaffinity(0)))) | {
            "LD_PRELOAD": str(self.compile("mock_spe.c", "-shared", "-fPIC", "-ldl")),
            "ASAN_OPTIONS": self.env["ASAN_OPTIONS"] + ":verify_asan_link_order=0"}
        said = self.cyclops("record", "-e", "arm_spe_0//u", *arguments or ("-c", 10**12, "true"),
                            env=env).stderr
        self.assertIn("wrote an SPE trace", said)

    def test_emptying_an_spe_buffer_does_not_end_a_pause(self):
        self.record_mock_spe("-D", "-1", "-c", 10**6, "-C", min(os.sched_getaffinity(0)),
                             "taskset", "-c", min(os.sched_getaffinity(0)),
                             self.compile("spin.c"), 50)
        self.assertNotIn("SAMPLE events", self.cyclops("report", "--stats").stdout)

    def test_an_spe_trace_is_read_back(self):
        self.record_mock_spe()
        # Nobody looks for the trace of a software event, so it gets a type such as SPE's is.
        data = bytearray((self.folder / "perf.data").read_bytes())
        first_attr = int.from_bytes(data[24:32], "little")
        data[first_attr] = 9
        self.write("perf.data", data)
        self.assertEqual(self.lines("script", "--itrace=M", "-F", "time,addr,weight,ip"),
                         ["1.000000: 612340 42 401000"] * 5)

    def test_perf_reads_an_spe_trace(self):
        self.need_perf()
        self.record_mock_spe()
        self.assertEqual(self.execute("perf", "report", "-D").stdout.count("VA 0x612340"), 5)
