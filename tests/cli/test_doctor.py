"""cyclops doctor, on this machine and on mock ones."""

import json
import pathlib

from support import machines
from support.power_machines import MockMachineTest, skylake
from support.program import ProgramTest


def checks(result):
    return {check["name"]: check for check in json.loads(result.stdout)["checks"]}


class Here(ProgramTest):
    def doctor(self, **options):
        return checks(self.cyclops("doctor", "--json", **options))

    def assert_agrees_with_record(self):
        found = self.doctor()
        for name, flags in [("sampling", "-e cpu-clock:u"), ("kernel", "-e cpu-clock:k"),
                            ("all-cpus", "-a -e cpu-clock"), ("branches", "-b")]:
            result = self.cyclops("record", "-N", *flags.split(), "true", status=(0, 1))
            self.assertEqual(found[name]["available"], result.returncode == 0, name)

    def test_it_agrees_with_record(self):
        self.assert_agrees_with_record()

    def test_it_agrees_for_an_ordinary_user(self):
        self.become_ordinary_user()
        self.assert_agrees_with_record()

    def test_an_ordinary_user_is_given_the_setting(self):
        if int(pathlib.Path("/proc/sys/kernel/perf_event_paranoid").read_text()) < 2:
            self.skipTest("this machine lets users see the kernel")
        self.become_ordinary_user()
        found = self.doctor()
        for name, level in ("kernel", 1), ("all-cpus", 0), ("kernel-symbols", 1):
            self.assertRegex(found[name]["remedy"], f"sudo sysctl .*paranoid={level}$")

    def test_a_machine_without_counters(self):
        found = self.doctor(env=machines.install(self.folder / "sys", machines.machine()))
        for name in "counters", "precise", "branches", "memory":
            self.assertFalse(found[name]["available"])
            self.assertIn("hardware counters", found[name]["detail"])

    def test_text_gives_the_cause_and_the_command(self):
        text = self.cyclops("doctor", env={"PERF_CPUID": "GenuineIntel-6-55-4"}).stdout
        self.assertRegex(text, r"event-lists +NO .*\n +why: .*6-55-4\n +fix: cyclops events fetch")


class Mock(MockMachineTest):
    def doctor(self, machine):
        return checks(self.execute(*self.on(machine), self.program, "doctor", "--json"))

    def test_root_has_counters_and_power(self):
        found = self.doctor(skylake())
        for name in "counters", "frequency", "power":
            self.assertTrue(found[name]["available"], found[name])

    def test_a_user_is_told_how_to_get_power(self):
        power = self.doctor(skylake(root=False))["power"]
        self.assertFalse(power["available"])
        self.assertIn("kernel.perf_event_paranoid=0", power["remedy"])
