"""turbostat's figures on mock machines, whose true rates are in support/power_machines.py."""

from support.power_machines import (POWERCAP_RANGE, MockMachineTest, knights_landing, skylake,
                                    tables, with_hwmon, with_powercap, zen)

SOURCES = {"perf": {"msrs": False}, "MSRs": {"perf": False}}
NO_COUNTERS = {"msrs": False, "perf": False}
FREQUENCY = "CPU,Avg_MHz,Busy%,Bzy_MHz"
TRUE_FREQUENCY = ["- 544 22.50 2417",
                  "0 1500 50.00 3000", "2 500 25.00 2000", "1 100 10.00 1000", "3 75 5.00 1500"]
# Two intervals long enough for 1024 clocks to be lost in the rounding.
TWICE = ("-i", "10", "-n", "2")


class Turbostat(MockMachineTest):
    def intervals(self, machine, columns, *arguments, stream="stdout"):
        """Each interval's rows, as the named columns' cells with spaces between."""
        result = self.turbostat(machine, "--quiet", "--show", columns, *arguments)
        return [[" ".join(row[name] for name in columns.split(",") if name in row) for row in table]
                for table in tables(getattr(result, stream))]

    def rows(self, machine, columns, *arguments):
        """The rows of a machine whose load never changes."""
        first, second = self.intervals(machine, columns, *TWICE, *arguments)
        self.assertEqual(first, second)
        return first

    def columns(self, machine, *arguments):
        return set(tables(self.turbostat(machine, "-q", "-n", "1", *arguments).stdout)[0][0])


class Frequency(Turbostat):
    def test_every_processor_gives_the_true_figures_from_either_source(self):
        for build in (skylake, zen):
            for source, options in SOURCES.items():
                with self.subTest(machine=build.__name__, source=source):
                    self.assertEqual(self.rows(build(**options), FREQUENCY), TRUE_FREQUENCY)

    def test_knights_landing_and_mill_are_multiplied_from_either_source(self):
        for model in (0x57, 0x85):
            for source, options in SOURCES.items():
                with self.subTest(model=model, source=source):
                    machine = knights_landing(model, **options)
                    self.assertEqual(self.rows(machine, FREQUENCY), TRUE_FREQUENCY)

    def test_the_multiplier_reaches_ipc_and_c1_but_not_the_other_counters(self):
        rows = self.rows(knights_landing(), "CPU,TSC_MHz,IPC,CPU%c1,CPU%c6")
        self.assertEqual(rows[:2], ["- 1400 1.69 37.50 40.00", "0 1400 2.00 30.00 20.00"])

    def test_shared_counters_are_scaled_and_those_that_never_ran_are_not_zero(self):
        for share, expected in (0.25, "0 2.00 4 1500"), (0, "0 1500"):
            with self.subTest(share=share):
                machine = skylake()
                machine["pmus"]["cpu"]["share"] = share
                row = self.rows(machine, "CPU,IPC,LLCMRPS,Avg_MHz")[1]
                self.assertEqual(" ".join(row.split()), expected)

    def test_an_added_counter_is_not_multiplied(self):
        result = self.turbostat(knights_landing(), "-q", "-i", "1.024", "-n", "1",
                                "--add", "msr0xe8,steps")
        self.assertEqual(tables(result.stdout)[0][1]["steps"], "1500000")

    def test_an_unknown_model_gets_the_architectural_columns_alone(self):
        machine = skylake(model=0xFE, perf=False)
        self.assertEqual(self.rows(machine, FREQUENCY), TRUE_FREQUENCY)
        self.assertFalse(self.columns(machine) & {"CPU%c6", "Pkg%pc6", "RAMWatt"})


class Wraps(Turbostat):
    def test_energy_turns_several_times_in_one_interval(self):
        # A turn is 262,144 J on Skylake, and 65,536 J on Zen and in Knights Landing's memory.
        for machine, columns, joules in [
                (skylake(perf=False), "Pkg_J,Cor_J,Sys_J", "1200000.00 750000.00 2700000.00"),
                (knights_landing(perf=False), "RAM_J", "150000.00"),
                (zen(perf=False), "Pkg_J,Cor_J", "1200000.00 390000.00"),
                (with_powercap(skylake(**NO_COUNTERS)), "Pkg_J", "1200000.00")]:
            with self.subTest(columns):
                [rows] = self.intervals(machine, columns, "--Joules", "-i", "30000", "-n", "1")
                self.assertEqual(rows[0], joules)

    def test_energy_turns_several_times_during_a_command(self):
        [rows] = self.intervals(zen(perf=False), "PkgWatt", "sleep", "10000", stream="stderr")
        self.assertEqual(rows[0], "40.00")

    def test_the_platform_counter_wraps_in_a_short_interval(self):
        machine = skylake(perf=False)
        machine["msrs"]["0x64d"]["start"] = 2**32 - 5
        self.assertEqual(self.rows(machine, "SysWatt")[0], "90.00")

    def test_powercap_wraps_at_its_own_range(self):
        machine = with_powercap(skylake(**NO_COUNTERS))
        for path, content in machine["files"].items():
            if path.endswith("energy_uj"):
                content["start"] = POWERCAP_RANGE - 5
        self.assertEqual(self.rows(machine, "PkgWatt,RAMWatt")[0], "40.00 5.00")

    def test_interrupts_pass_31_and_32_bits(self):
        machine = skylake()
        machine["interrupts"]["LOC"]["start"] = [2**32 - 5, 2**31 - 5]
        self.assertEqual(self.rows(machine, "CPU,IRQ"),
                         ["- 12340", "0 10000", "2 300", "1 2000", "3 40"])

    def test_aperf_and_mperf_keep_their_precision_at_the_top_of_64_bits(self):
        machine = knights_landing(perf=False)
        for address in ("0xe7", "0xe8"):
            machine["msrs"][address]["start"] = 2**64 - 2**30
        self.assertEqual(self.rows(machine, FREQUENCY), TRUE_FREQUENCY)


class Summary(Turbostat):
    def test_each_column_is_summed_up_in_its_own_way(self):
        [table] = tables(self.turbostat(skylake(packages=2), "-q", "-i", "1", "-n", "1").stdout)
        expected = {
            "Package": "-", "Core": "-", "CPU": "-",
            "Avg_MHz": "544", "Busy%": "22.50", "TSC_MHz": "2400",  # means of CPUs
            "Bzy_MHz": "2417", "IPC": "1.69",  # from sums: the rows' means are 1875 and 1.25
            "CPU%c6": "40.00", "Pkg%pc6": "15.00",  # means of cores and of packages
            "CoreTmp": "64", "PkgTmp": "70",  # the highest
            "IRQ": "2468", "PkgWatt": "100.00", "CorWatt": "60.00", "RAMWatt": "12.00",  # sums
            "SysWatt": "90.00",  # once, though each package can read it
        }
        self.assertEqual({name: table[0].get(name) for name in expected}, expected)

    def test_a_cores_figures_stand_on_its_first_thread_and_a_packages_on_its_first_core(self):
        self.assertEqual(self.rows(zen(), "CPU,CorWatt,PkgWatt"),
                         ["- 13.00 40.00", "0 10.00 40.00", "2", "1 3.00", "3"])

    def test_a_list_of_cpus_limits_the_summary(self):
        self.assertEqual(self.rows(skylake(packages=2), "CPU,Busy%,PkgWatt", "--cpu", "2,3"),
                         ["- 15.00 60.00", "2 25.00 60.00", "3 5.00"])

    def test_thinning_out_the_rows_leaves_the_summary_whole(self):
        self.assertEqual(self.rows(skylake(), "CPU,Busy%", "--cpu", "core"),
                         ["- 22.50", "0 50.00", "1 10.00"])


class Hotplug(Turbostat):
    def test_a_core_goes_and_comes_back(self):
        for source, options in SOURCES.items():
            with self.subTest(source):
                machine = skylake(hotplug=[(1.5, [1, 3]), (4.5, [])], **options)
                found = self.intervals(machine, FREQUENCY, "-i", "1", "-n", "7")
                self.assertEqual([found[0], found[-1]], [TRUE_FREQUENCY] * 2)
                self.assertEqual(found[2], ["- 1000 37.50 2667", *TRUE_FREQUENCY[1:3]])
                self.assertLessEqual({row for rows in found for row in rows[1:]},
                                     set(TRUE_FREQUENCY))

    def test_a_cpu_goes_and_comes_back_within_one_interval(self):
        for source, options in SOURCES.items():
            with self.subTest(source):
                machine = skylake(hotplug=[(1.2, [3]), (1.6, [])], **options)
                found = self.intervals(machine, FREQUENCY, "-i", "1", "-n", "4")
                self.assertEqual(found[-1], TRUE_FREQUENCY)
                self.assertLessEqual({row for rows in found for row in rows[1:]},
                                     set(TRUE_FREQUENCY))

    def test_a_packages_counters_outlive_the_cpu_that_read_them(self):
        for source, options in SOURCES.items():
            with self.subTest(source):
                machine = skylake(packages=2, hotplug=[(1.5, [2])], **options)
                found = self.intervals(machine, "PkgWatt", "-i", "1", "-n", "4")
                self.assertEqual(found[-1], ["100.00", "40.00", "60.00"])

    def test_interrupts_stay_with_their_cpus(self):
        found = self.intervals(skylake(hotplug=[(1.5, [1])]), "CPU,IRQ", "-i", "1", "-n", "3")
        self.assertEqual(found[-1], ["- 1034", "0 1000", "2 30", "3 4"])
        self.assertLessEqual({row for rows in found for row in rows[1:]},
                             {"0 1000", "1 200", "2 30", "3 4"})

    def test_a_chosen_cpu_goes_and_comes_back(self):
        machine = skylake(hotplug=[(1.5, [1]), (3.5, [])])
        found = self.intervals(machine, "CPU,Busy%", "--cpu", "1", "-i", "1", "-n", "6")
        self.assertEqual(found[-1], ["- 10.00", "1 10.00"])

    def test_a_command_is_measured_on_the_cpus_that_stay(self):
        [rows] = self.intervals(skylake(hotplug=[(1, [1, 3])]), FREQUENCY, "sleep", "2",
                                stream="stderr")
        self.assertEqual(rows, ["- 1000 37.50 2667", *TRUE_FREQUENCY[1:3]])


class Sources(Turbostat):
    def test_powercap_gives_energy(self):
        machine = with_powercap(skylake(packages=2, **NO_COUNTERS))
        self.assertEqual(self.rows(machine, "PkgWatt,CorWatt,RAMWatt"),
                         ["100.00 60.00 12.00", "40.00 25.00 5.00", "60.00 35.00 7.00"])

    def test_coretemp_gives_an_ordinary_user_temperatures(self):
        machine = with_hwmon(skylake(packages=2, root=False))
        self.assertEqual(self.rows(machine, "CoreTmp,PkgTmp"),
                         ["64 70", "50 70", "64", "50 66", "64"])

    def test_k10temp_gives_the_packages_temperatures(self):
        self.assertEqual(self.rows(with_hwmon(zen(packages=2)), "PkgTmp"), ["70", "70", "66"])

    def test_perf_serves_an_ordinary_user_where_the_kernel_allows(self):
        self.assertEqual(self.rows(skylake(root=False, paranoid=0), FREQUENCY), TRUE_FREQUENCY)

    def test_estimates_never_take_the_names_of_counters(self):
        machine = with_powercap(skylake(root=False))
        self.assertFalse(self.columns(machine) & {"Busy%", "Bzy_MHz", "PkgWatt", "OS_Busy%"})
        self.assertEqual(self.rows(machine, "CPU,Busy%,OS_Busy%,OS_MHz", "--estimate")[1:],
                         ["0 50.00 3000", "2 25.00 2000", "1 10.00 1000", "3 5.00 1500"])


class Disturbance(Turbostat):
    def test_intervals_do_not_drift_when_the_program_is_held_up(self):
        # Work takes no time on the mock, so the delay comes from a full pipe. Time stands still
        # while standard output is blocked, hence --out.
        script = ('"$0" turbostat -q -i 1 -n 40 --enable all --out /dev/stdout'
                  " | { sleep 35.5; cat; }")
        result = self.execute(*self.on(skylake(cores=16)), "sh", "-c", script, self.program)
        times = [float(table[0]["Time_Of_Day_Seconds"]) for table in tables(result.stdout)]
        self.assertGreater(max(b - a for a, b in zip(times, times[1:])), 2)
        self.assertEqual(times[-1] % 1, times[0] % 1)

    def test_no_file_is_opened_for_an_interval(self):
        for source, options in (SOURCES | {"files": NO_COUNTERS}).items():
            with self.subTest(source):
                machine = with_hwmon(with_powercap(skylake(packages=2, **options)))
                self.turbostat(machine, "-q", "--estimate", "--show", "all", "-i", "1", "-n", "3")
                _, *later = self.costs()
                self.assertEqual([(cost["at_s"], cost["file_opens"]) for cost in later],
                                 [(1, 0), (2, 0), (3, 0)])
                self.assertLessEqual(max(cost["migrations"] for cost in later), 8)

    def test_only_the_requested_columns_are_read_and_a_group_at_once(self):
        for columns, reads in (("Avg_MHz,Busy%,Bzy_MHz,SMI", 4), ("PkgWatt,CorWatt,RAMWatt", 1)):
            with self.subTest(columns):
                self.rows(skylake(), columns)
                cost = self.costs()[-1]
                self.assertEqual((cost["perf_reads"], cost["msr_reads"]), (reads, 0))


class Telegraf(Turbostat):
    def test_standard_error_is_empty_and_every_header_the_same(self):
        for name, machine in [("everything", skylake()), ("nothing", zen(root=False)),
                              ("a package goes", skylake(packages=2, threads=1,
                                                         hotplug=[(1.5, [2, 3])]))]:
            with self.subTest(name):
                result = self.turbostat(machine, "--quiet", "--interval", "1", "--show", "all",
                                        "-n", "4")
                headers = [line for line in result.stdout.splitlines() if line[0].isalpha()]
                self.assertEqual(result.stderr, "")
                self.assertEqual(headers, headers[:1] * 4)
