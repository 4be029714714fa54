"""cyclops plan, with raw events and a made-up vendor list."""

import json

from support.program import ProgramTest

FIVE_LOADS = "r01d1,r02d1,r04d1,r08d1,r10d1"


def gp(first, last):
    return [f"gp{n}" for n in range(first, last + 1)]


def offcore(value, event=0xb7, umask=1):
    return f"cpu/event={event},umask={umask},offcore_rsp={value}/"


class PlanTest(ProgramTest):
    def run_plan(self, cpu, *words, smt="on", watchdog="off", status=0):
        return self.cyclops("plan", "--cpu", cpu, "--smt", smt, "--watchdog", watchdog, *words,
                            status=status)

    def plan(self, cpu, events, **state):
        return json.loads(self.run_plan(cpu, "--json", "-e", events, **state).stdout)

    def passes(self, cpu, events, **state):
        return self.plan(cpu, events, **state)["passes"]

    def refusal(self, cpu, events, **state):
        return self.run_plan(cpu, "-e", events, status=1, **state).stderr


class Constraints(PlanTest):
    def test_allowed_counters_with_smt_off(self):
        cases = {
            "nehalem": {"r0140": gp(0, 1), "r0144": gp(0, 3), "r0151:u": gp(0, 1),
                        "cycles:p": gp(0, 3), "r02c5:p": gp(0, 3), "r18001c2:p": gp(0, 3)},
            "westmere": {"r0140": gp(0, 3), "r0160": ["gp0"], "r01c5:p": gp(0, 3)},
            "sandybridge": {"r0248": ["gp2"], "r01cd": ["gp3"], "r05a3": gp(0, 3),
                            "r01c0": ["gp1"], "r02cd:p": ["gp3"], "r10081d0:p": gp(0, 3)},
            "ivybridge": {"r0248": gp(0, 7), "r0ca3": ["gp2"], "r019c": gp(0, 3),
                          "r01cd": gp(0, 7), "r01cd:p": ["gp3"], "cycles:ppp": ["gp1"]},
            "haswell": {"r01cd": ["gp3"], "r01cd:p": gp(0, 3), "r01d3": gp(0, 3),
                        "r30000003c": ["gp2"], "r10000003c": gp(0, 7), "r108001c2:p": gp(0, 3)},
            "broadwell": {"r0aa3": ["gp2"], "r04a3": gp(0, 7), "r01d3": gp(0, 7),
                          "r01c0": gp(0, 7), "r01c0:p": ["gp1"]},
            "skylake": {"r01c6": gp(0, 3), "r01d2": gp(0, 3), "r04d4": gp(0, 7),
                        "ref-cycles": ["fixed2"], "r20003c": gp(0, 7) + ["fixed1"],
                        "r100003c": gp(0, 7), "L1-dcache-loads": gp(0, 3)},
            "knightslanding": {"r00c4": gp(0, 1), "r00c4:p": ["gp0"], "cycles:pp": ["gp0"]},
            "icelake": {"r14a3": gp(0, 7), "r08a3": gp(0, 3), "r01c0": gp(0, 7) + ["fixed0"],
                        "r0100": ["fixed0"], "instructions:ppp": ["fixed0"], "r01f4": gp(0, 3)},
            "graniterapids": {"r412e": gp(0, 7), "r0124": gp(0, 3), "r04a4": ["gp0"],
                              "r01cd": gp(1, 7), "instructions:p": gp(1, 7), "r00c4:ppp": ["gp0"],
                              "ref-cycles": gp(0, 7) + ["fixed2"]},
            "zen4": {"cycles": gp(0, 5), "rff03": ["gp0", "gp2", "gp4"], "cycles:p": []},
            "neoverse-n1": {"cycles": gp(0, 5) + ["fixed0"], "instructions": gp(0, 5)},
        }
        for cpu, expected in cases.items():
            with self.subTest(cpu):
                events = self.plan(cpu, ",".join(expected), smt="off")["events"]
                self.assertEqual(dict(zip(expected, (e["allowed"] for e in events))), expected)

    def test_what_the_kernel_refuses(self):
        for cpu, event, words in (("sandybridge", "cycles:ppp", "no more precise than pp"),
                                  ("nehalem", "r0151:p", "cannot sample it precisely"),
                                  ("skylake", "r10001c2:p", "cmask"),
                                  ("skylake", "r1000000c4:p", "in_tx"),
                                  ("skylake", "r10020003c", "combine any"),
                                  ("haswell", "r3000001cd", "only counter 2"),
                                  ("skylake", offcore(0x7f11), "reserved on this CPU (0x7000)"),
                                  ("knightslanding", offcore(0x10800), "only the other offcore"),
                                  ("sapphirerapids", "r01cd:ppp", "only counter 0"),
                                  ("zen3", "instructions:p", "only cycles")):
            with self.subTest(cpu=cpu, event=event):
                self.assertIn(words, self.refusal(cpu, event))

    def test_memory_events_stay_on_the_bottom_four_of_eight(self):
        plan = self.plan("skylake", FIVE_LOADS, smt="off")
        self.assertEqual((plan["fits"], len(plan["passes"]), plan["proved"]), (False, 2, True))
        self.assertIn("these five events can only use counters 0-3", plan["reasons"][0])
        self.assertTrue(self.plan("skylake", "r01d1,r02d1,r04d1,r08d1,r00c4", smt="off")["fits"])

    def test_the_erratum_needs_smt(self):
        events = "r01d1,branches,branch-misses,instructions"
        self.assertIn("erratum", self.plan("haswell", events)["reasons"][0])
        self.assertTrue(self.plan("haswell", events, smt="off")["fits"])
        self.assertTrue(self.plan("broadwell", events)["fits"])
        self.assertTrue(self.plan("haswell", "r13d0:p,branches,branch-misses")["fits"])
        self.assertFalse(self.plan("haswell", "r81d0:p,branches,branch-misses")["fits"])

    def test_the_watchdog_takes_the_fixed_counter(self):
        group = "{cycles,branches,branch-misses,cache-references,cache-misses}"
        self.assertTrue(self.plan("skylake", group)["fits"])
        self.assertRegex(self.refusal("skylake", group, watchdog="on"), "never run.*watchdog")

    def test_offcore_registers_are_shared_by_value_and_given_in_order(self):
        one, also_one, two = offcore(1), offcore(1, event=0xbb), offcore(2)
        self.assertTrue(self.plan("skylake", f"{one},{two},{also_one}")["fits"])
        self.assertIn("order", self.plan("skylake", f"{one},{also_one},{two}")["reasons"][0])
        self.assertIn("two values", self.plan("skylake", f"{one},{two},{offcore(4)}")["reasons"][0])
        self.assertEqual(self.passes("nehalem", f"{one},{two}"), [[0], [1]])
        self.assertEqual(len(self.passes("haswell", "LLC-loads,LLC-load-misses,LLC-stores")), 2)

    def test_pinned_and_software_events_are_in_every_pass(self):
        self.assertEqual(self.passes("knl", "r00c4,r00c5,r412e:D,cs"), [[0, 2, 3], [1, 2, 3]])
        self.assertIn("pinned events hold two", self.refusal("knl", "r00c4:D,r00c5:D,r412e"))

    def test_an_exclusive_group_has_a_pass_to_itself(self):
        self.assertEqual(self.passes("skylake", "branches:e,cycles,instructions"), [[1, 2], [0]])

    def test_each_kind_of_core_has_its_own_counters(self):
        plan = self.plan("alderlake", ",".join(["branches"] * 7))
        self.assertEqual({e["pmu"]: len(e["allowed"]) for e in plan["events"]},
                         {"cpu_core": 8, "cpu_atom": 6})
        self.assertEqual([reason.split(":")[0] for reason in plan["reasons"]], ["cpu_atom"])

    def test_each_uncore_box_has_its_own_counters(self):
        for number in (0, 1):
            box = f"sys/bus/event_source/devices/uncore_imc_{number}"
            self.write(f"{box}/type", f"{20 + number}\n")
            self.write(f"{box}/format/event", "config:0-7\n")
        self.env["SYSFS_PATH"] = str(self.folder / "sys")
        four = ",".join(f"imc/event={code}/" for code in (1, 2, 3, 4))
        self.assertTrue(self.plan("skx", f"{four},imc/event=0xff/")["fits"])
        self.assertEqual([len(events) for events in self.passes("skx", f"{four},imc/event=5/")],
                         [8, 2])

    def test_two_top_down_groups_contend_for_the_slots_counter(self):
        plan = self.plan("icelake", "{slots,topdown-retiring},{slots,topdown-retiring}")
        self.assertEqual(plan["reasons"],
                         ["these two events can only use fixed counter 3: slots, slots"])

    def test_a_repeated_top_down_event_starts_another_group(self):
        plan = self.plan("icelake", "topdown-retiring,topdown-retiring")
        self.assertEqual(plan["passes"], [[0, 1], [2, 3]])

    def test_a_metric_brings_its_events(self):
        plan = json.loads(self.run_plan("skylake", "--json", "-M", "insn_per_cycle").stdout)
        self.assertEqual({e["counter"] for e in plan["events"]}, {"fixed0", "fixed1"})

    def test_an_unknown_cpu_gets_no_promise(self):
        self.assertIn("Whether everything fits at once is not known",
                      self.run_plan("GenuineIntel-6-FE", "-e", "cycles").stdout)


class Output(PlanTest):
    def test_the_grid(self):
        shown = self.run_plan("skylake", "-e", "cycles,r01d1,cs", smt="off", watchdog="on").stdout
        self.assertEqual(shown, """\
CPU: Skylake (GenuineIntel-6-5E), SMT off, NMI watchdog on

cpu              | general         | fixed |
                 | 0 1 2 3 4 5 6 7 | 0 1 2 | may use
  cycles         | . # . . . . . . |   .   | gp0-7, fixed1
  r01d1          | # . . .         |       | gp0-3
  (NMI watchdog) |                 |   #   |

  # assigned   . allowed

No counter is needed for cs

Everything fits at once.
""")

    def test_wrong_usage(self):
        for words, message in ((["--smt", "2", "-e", "cs"], "on or off"), ([], "-e"),
                               (["--audit", "-e", "cs"], "cannot be combined"),
                               (["--cpu", "skylak", "-e", "cs"], "skylake")):
            self.assertIn(message, self.cyclops("plan", *words, status=2).stderr)

    def test_an_audit_needs_a_list(self):
        self.assertIn("no vendor list",
                      self.cyclops("plan", "--cpu", "skylake", "--audit", status=1).stderr)


class VendorList(PlanTest):
    def setUp(self):
        super().setUp()
        events = [{"EventName": name, "EventCode": code, "UMask": "0x01", "Counter": "0,1,2,3",
                   "CounterHTOff": "0,1,2,3"} for name, code in (("KEPT.LOW", "0xd1"),
                                                                 ("LET.LOOSE", "0xd4"))]
        self.write("lists/core.json", json.dumps({"Header": {}, "Events": events}))
        self.write("lists/mapfile.csv", "Family-model,Version,Filename,EventType\n"
                                        "GenuineIntel-6-5E,V1,/core.json,core\n")
        self.env["CYCLOPS_EVENTS"] = str(self.folder / "lists")

    def test_a_plan_warns_where_the_kernel_allows_more(self):
        words = ("skylake", "-e", "KEPT.LOW,LET.LOOSE")
        self.assertRegex(self.run_plan(*words, smt="off").stderr,
                         "warning: LET.LOOSE may miscount.*counters 4-7")
        self.assertEqual(self.run_plan(*words, smt="on").stderr, "")

    def test_the_audit_lists_those_events(self):
        words = ("plan", "--cpu", "skylake", "--smt", "off", "--audit")
        audit = json.loads(self.cyclops(*words, "--json").stdout)
        self.assertEqual([(e["name"], e["forbidden"]) for e in audit["events"]],
                         [("LET.LOOSE", gp(4, 7))])
        self.assertRegex(self.cyclops(*words).stdout, r"gp0-7 +gp4-7 +LET.LOOSE\n\n.* 1 of 2 ")
