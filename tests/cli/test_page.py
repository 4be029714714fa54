"""The HTML page, used in a browser as a person would, with its figures held against report's."""

import json
import stat

from support.abi import CONTEXT_KERNEL, Feature, Sample
from support.browser import Browser
from support.encoding import USUAL_FIELDS
from support.program import ProgramTest
from support.recording import KERNEL_START, PID, Recording

MARKUP = "</script><img src=x>"
FUNCTIONS = ["main", "parse", "lex", "emit", "write", "walk"]
MILLISECOND = 10**6
ROW_HEIGHT = 20
# One after the other, a sample each millisecond from second 1: stack, command, samples.
STACKS = [("main parse lex", "cc", 40), ("main parse", "cc", 10),
          ("main walk walk walk lex", "cc", 20), ("main emit write", "ld", 30)]


def address(name):
    return KERNEL_START + 0x100 * FUNCTIONS.index(name) + 4


def recording(event="cycles", commands=("cc", "ld"), stacks=True):
    rec = Recording()
    fields = USUAL_FIELDS | Sample.IDENTIFIER | (Sample.CALLCHAIN if stacks else 0)
    rec.event(event, fields)
    faults = rec.event("faults", fields)
    rec.kernel_map()
    pids = {"cc": PID, "ld": PID + 1}
    for name, pid in zip(commands, pids.values()):
        rec.comm(name, pid=pid, time=1)

    def add(stack, **values):
        chain = [address(name) for name in reversed(stack.split())]
        rec.sample(chain[0], **values, **({"chain": [CONTEXT_KERNEL, *chain]} if stacks else {}))

    add("main emit", event=faults, time=1000 * MILLISECOND, period=1)
    samples = [(stack, command) for stack, command, count in STACKS for _ in range(count)]
    for tick, (stack, command) in enumerate(samples, 1000):
        add(stack, pid=pids[command], time=tick * MILLISECOND, period=10)
    return rec


class WithRecording(ProgramTest):
    def setUp(self):
        super().setUp()
        self.name_functions(FUNCTIONS)
        self.write("perf.data", recording().file())

    def name_functions(self, names):
        lines = [f"{KERNEL_START + 0x100 * i:x} T {name}\n" for i, name in enumerate(names)]
        self.write("kallsyms", "".join(lines))

    def report(self, *arguments, **options):
        return self.cyclops("report", "--kallsyms", "kallsyms", *arguments, **options)


class Writing(WithRecording):
    def test_a_dash_is_standard_output(self):
        self.report("--html", "page.html")
        self.assertEqual(self.report("--html", "-").stdout, (self.folder / "page.html").read_text())

    def test_the_input_is_never_replaced(self):
        self.assertIn("is an input", self.report("--html", "./perf.data", status=2).stderr)
        self.assertEqual((self.folder / "perf.data").read_bytes(), recording().file())

    def test_a_failure_keeps_the_old_page(self):
        page = self.write("page.html", "old")
        self.report("--html", page, "-i", "missing", status=1)
        self.assertEqual(page.read_text(), "old")

    def test_profile_writes_one_as_private_as_its_recording(self):
        busy = "i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done"
        result = self.cyclops("profile", "-o", "run.data", "sh", "-c", busy, status=(0, 1))
        if not (self.folder / "run.data").exists():
            self.skipTest(f"cannot record here: {result.stderr}")
        self.assertIn("run.data.html", result.stdout)
        self.assertEqual(stat.S_IMODE((self.folder / "run.data.html").stat().st_mode), 0o600)


class InBrowser(WithRecording):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.errors, [])
        self.assertEqual([url for url in self.browser.requests[1:] if url[:5] != "data:"], [])

    def show(self, *arguments, fragment="", **options):
        self.report("--html", "page.html", *arguments, **options)
        self.browser.open(self.folder / "page.html", fragment)

    def text(self, selector):
        return " ".join(self.browser.texts(selector))

    def frame_at(self, across, depth):
        self.browser.hover("#flames", across, (depth + 0.5) * ROW_HEIGHT)
        return self.text("#tip b, #tip .name")

    def table(self):
        rows = [row.split() for row in self.browser.texts("#functions tbody tr")]
        return {name: (own, total) for own, total, name, *_ in rows}

    def reported(self, *arguments):
        report = json.loads(self.report("--json", "--children", "-s", "symbol", *arguments).stdout)
        return {row["keys"]["symbol"]: tuple(f"{row['shares'][0][figure]:.2f}%"
                                             for figure in ("self_percent", "children_percent"))
                for row in report["tables"][0]["rows"]}

    def test_functions_have_the_figures_of_report(self):
        self.show(fragment="tab=functions")
        self.assertEqual(self.table(), self.reported())
        self.assertEqual(self.table()["walk"], ("0.00%", "20.00%"))
        self.assertEqual(list(self.table())[:3], ["lex", "write", "parse"])
        self.browser.click("[data-column=name] button")
        self.assertEqual(list(self.table()), sorted(FUNCTIONS))
        self.browser.click("#functions tbody tr:nth-child(5)")
        self.assertEqual(self.browser.texts("#callers tr"), ["20.00% main", "20.00% walk"])
        self.assertCountEqual(self.browser.texts("#callees tr"), ["20.00% lex", "20.00% walk"])

    def test_a_click_zooms_and_the_link_keeps_it(self):
        self.show()
        self.assertEqual(self.frame_at(0.1, 3), f"{self.reported()['parse'][1]} parse")
        self.browser.click("#flames", 0.6, 3.5 * ROW_HEIGHT)
        self.assertEqual(self.frame_at(0.1, 3), "20.00% walk")
        self.browser.open(self.folder / "page.html", self.browser.fragment())
        self.assertEqual(self.frame_at(0.9, 6), "20.00% lex")
        self.browser.click("#reset")
        self.assertEqual(self.frame_at(0.9, 3), "30.00% emit")

    def test_a_search_counts_each_stack_once(self):
        self.show()
        plain = self.browser.evaluate("flames.toDataURL()")
        self.browser.press("/", *"lex")
        self.assertEqual(self.text("#matched"), f"{self.reported()['lex'][1]} matched")
        self.assertNotEqual(self.browser.evaluate("flames.toDataURL()"), plain)
        self.browser.press(*"|^pa")
        self.assertEqual(self.text("#matched"), "70.00% matched")
        self.browser.press("(")
        self.assertEqual(self.text("#matched"), "Not a regex")
        self.browser.press("Escape")
        self.assertEqual(self.browser.fragment(), "")

    def test_inverted_it_starts_from_self(self):
        self.show()
        self.browser.click("#invert")
        self.assertEqual(self.frame_at(0.1, 1), f"{self.reported()['lex'][0]} lex")
        self.assertEqual(self.frame_at(0.1, 2), "40.00% parse")
        self.assertEqual(self.frame_at(0.5, 2), "20.00% walk")

    def test_the_timeline_filters_by_time_and_thread(self):
        self.show(fragment="tab=functions")
        self.browser.drag(self.browser.point(".track", 0.3), self.browser.point(".track", 0.8))
        self.assertIn("from=0.03&to=0.08", self.browser.fragment())
        self.assertEqual(self.text("#selected b"), "50 samples")
        self.assertEqual(self.table(), self.reported("--time", "1.030,1.0795"))
        self.browser.click(".lane:nth-child(3) button")
        self.assertEqual(self.table(), self.reported("--time", "1.070,1.0795"))
        self.browser.press("1")
        self.assertEqual(self.frame_at(0.1, 3), "100.00% emit")

    def test_a_selection_takes_its_part_of_a_blocked_time(self):
        rec = recording(event="cpu-clock")
        blocked = rec.event("offcpu-time", USUAL_FIELDS | Sample.IDENTIFIER)
        rec.sample(address("write"), event=blocked, time=1099 * MILLISECOND,
                   period=80 * MILLISECOND)
        self.write("perf.data", rec.file())
        self.show(fragment="event=2&from=0.01&to=0.05")
        self.assertIn("30 ms", self.text("#frame"))

    def test_the_keyboard_is_enough(self):
        self.show(fragment="theme=light")
        self.browser.press(*["ArrowDown"] * 3, "ArrowRight", "Enter")
        self.assertEqual(self.frame_at(0.1, 3), "20.00% walk")
        self.browser.press("f")
        self.assertEqual(self.text("#neighbours h2"), "walk")
        self.browser.press("e", "t")
        self.assertEqual(self.table(), {"emit": ("100.00%",) * 2, "main": ("0.00%", "100.00%")})
        self.assertEqual(self.browser.evaluate("getComputedStyle(document.body).colorScheme"),
                         "dark")

    def test_a_wrong_fragment_does_no_harm(self):
        self.show(fragment="tab=x&event=9&from=x&to=%&thread=-1&zoom=7.x&sort=constructor&fn=1e9")
        self.assertEqual(self.frame_at(0.5, 0), "100.00% all")
        self.browser.press("2")
        self.assertEqual(self.table(), self.reported())

    def test_markup_in_names_is_text(self):
        rec = recording(event=MARKUP, commands=(MARKUP, "ld"))
        rec.features[Feature.HOSTNAME] = rec.string(MARKUP)
        rec.features[Feature.CMDLINE] = rec.counted([rec.string("perf"), rec.string(MARKUP)])
        rec.mmap("/bin/<img src=x>", 0x400000, 0x1000)
        rec.sample(0x400010, period=10, chain=[])
        self.write(f"in{MARKUP}", rec.file())
        self.show("-i", f"in{MARKUP}")
        self.assertIn(MARKUP, self.frame_at(0.1, 1))
        self.browser.press("2")
        for selector in ("#title", "#facts", "#event", "#selected", ".lanes"):
            self.assertIn(MARKUP, self.text(selector))
        self.assertIn("<img src=x>", self.text("#functions"))
        self.assertEqual(self.browser.evaluate("document.images.length"), 0)

    def test_folded_stacks_have_no_timeline_and_their_markup_is_text(self):
        self.write(f"in{MARKUP}", f"main;{MARKUP} 3\nmain;b 1\n")
        self.show("-i", f"in{MARKUP}")
        self.assertEqual(self.browser.texts("#timeline"), [])
        self.assertEqual(self.text("#title"), f"in{MARKUP}")
        self.assertIn(f"75.00% {MARKUP}", [self.frame_at(0.1, depth) for depth in (2, 3)])
        self.browser.press("2")
        self.assertEqual(self.text("#neighbours h2"), MARKUP)
        self.assertEqual(self.browser.evaluate("document.images.length"), 0)

    def test_the_policy_forbids_requests(self):
        self.show()
        fetch = "fetch('data:,x').then(() => 'fetched', () => 'refused')"
        self.assertEqual(self.browser.evaluate(fetch), "refused")
        self.assertIn("Content Security Policy", " ".join(self.browser.errors))
        self.browser.errors.clear()

    def test_many_recordings_add_up(self):
        other = recording(stacks=False)
        other.features[Feature.HOSTNAME] = other.string("second")
        other.lost(7)
        self.write("other.data", other.file())
        inputs = ("-i", "perf.data", "-i", "other.data")
        self.show(*inputs, fragment="tab=functions")
        self.assertEqual(self.table(), self.reported(*inputs))
        self.assertIn("testhost, second", self.text("#facts"))
        self.assertIn("7 samples lost", self.text("#notices"))

    def test_without_stacks_it_says_so(self):
        self.write("perf.data", recording(stacks=False).file())
        self.show()
        self.assertEqual(self.frame_at(0.1, 2), "60.00% lex")
        self.assertIn("no call stacks", self.text("#notices"))

    def test_without_samples_it_says_so(self):
        rec = Recording()
        rec.event()
        rec.comm("idle")
        self.write("perf.data", rec.file())
        self.show()
        self.assertIn("no samples", self.text("#notices"))

    def test_a_cut_recording_shows_what_is_whole(self):
        self.write("perf.data", recording().unfinished_file()[:-20])
        self.show(status=(0, 1))
        self.assertEqual(self.text("#selected b"), "99 samples")
