"""What a report says of how its stacks end, and of time off the CPU."""

import json

from support.abi import CONTEXT_KERNEL, CONTEXT_USER, USER, Sample
from support.program import ProgramTest
from support.recording import PID, USUAL_FIELDS, Recording

CODE = 0xffffffff81000000
ROOT, SHORT_DUMP, NO_BINARY = 1, 2, 4
END_SHIFT = 4


class ReportNotesTest(ProgramTest):
    def report(self, rec, *options):
        """The text with single spaces, and the JSON."""
        self.write("perf.data", rec.file())
        text = self.cyclops("report", *options).stdout
        return " ".join(text.split()), json.loads(self.cyclops("report", "--json", *options).stdout)

    def test_cut_stacks_have_reasons_and_advice(self):
        rec = Recording()
        rec.event(fields=USUAL_FIELDS | Sample.CALLCHAIN)
        for end in [ROOT] * 5 + [SHORT_DUMP] * 2 + [NO_BINARY]:
            rec.sample(0x1000, mode=USER | end << END_SHIFT, chain=[CONTEXT_USER, 0x1000])
        text, report = self.report(rec)
        self.assertIn("Stacks: 62.50% of 8 reached the root", text)
        self.assertRegex(text, r"25.00% \(2\) were deeper[^#]*live,65528")
        self.assertRegex(text, r"12.50% \(1\) met a binary[^#]*--symfs")
        stacks = report["stacks"]
        self.assertEqual((stacks["unwound"], stacks["whole"]), (8, 5))
        self.assertEqual((stacks["cut"]["short_dump"], stacks["cut"]["no_binary"]), (2, 1))
        self.assertNotIn("Stacks", self.report(rec, "--no-children", "-g", "none")[0])

    def test_plain_chains_are_judged_by_their_last_function(self):
        self.write("kallsyms", f"{CODE:x} T work\n{CODE + 0x100:x} T ret_from_fork\n")
        rec = Recording()
        rec.event(fields=USUAL_FIELDS | Sample.CALLCHAIN)
        rec.kernel_map()
        for callers in [CODE + 0x104], [], [], []:
            rec.sample(CODE + 4, chain=[CONTEXT_KERNEL, CODE + 4, *callers])
        text, report = self.report(rec, "--kallsyms", "kallsyms")
        self.assertRegex(text, "25.00% of 4 call chains end .* --call-graph live")
        self.assertEqual((report["stacks"]["chains"], report["stacks"]["chains_at_root"]), (4, 1))

    def test_hiding_unresolved_frames_does_not_change_how_chains_end(self):
        self.write("kallsyms", f"{CODE:x} T work\n{CODE + 0x100:x} T ret_from_fork\n")
        rec = Recording()
        rec.event(fields=USUAL_FIELDS | Sample.CALLCHAIN)
        rec.kernel_map()
        rec.mmap("/none/app", 0x1000, 0x1000)
        root, nameless = [CONTEXT_KERNEL, CODE + 0x104], [CONTEXT_USER, 0x1004]
        for chain in root + [CONTEXT_USER, 0x10], root + nameless, nameless:
            rec.sample(CODE + 4, chain=chain)
        for flags in [], ["-U"]:
            stacks = self.report(rec, "--kallsyms", "kallsyms", *flags)[1]["stacks"]
            self.assertEqual((stacks["chains"], stacks["chains_at_root"]), (3, 1))

    def test_the_kernel_without_lines_goes_by_offset(self):
        self.write("kallsyms", f"{CODE:x} T work\n{CODE + 0x100:x} T rest\n")
        rec = Recording()
        rec.event()
        rec.kernel_map()
        rec.sample(CODE + 20)
        text, _ = self.report(rec, "--kallsyms", "kallsyms", "-s", "srcline")
        self.assertIn("100.00% work+20", text)

    def test_each_thread_has_its_share_on_and_off_the_cpu(self):
        rec = Recording()
        fields = USUAL_FIELDS | Sample.IDENTIFIER
        running, blocked = rec.event(fields=fields), rec.event("offcpu-time", fields=fields)
        rec.comm("app")
        rec.sample(0x1000, event=running, period=250_000_000)
        rec.sample(0x1000, event=blocked, period=750_000_000)
        rec.sample(0x1000, event=blocked, period=10**9, tid=PID + 1)
        text, report = self.report(rec)
        self.assertIn(f"25.00% 75.00% 0.250 s 0.750 s {PID}:app", text)
        self.assertIn(f"0.00% 100.00% 0.000 s 1.000 s {PID + 1}:", text)
        self.assertEqual(report["threads"][0],
                         {"pid": PID, "tid": PID, "comm": "app",
                          "on_cpu_ns": 250_000_000, "off_cpu_ns": 750_000_000})
