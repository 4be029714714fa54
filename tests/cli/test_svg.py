"""report --svg: the shape of the graph, and a file that any XML reader accepts."""

import collections
import random
from xml.etree import ElementTree

from support.abi import Sample
from support.program import ProgramTest
from support.recording import KERNEL_START, USUAL_FIELDS, Recording

SVG = "{http://www.w3.org/2000/svg}"
KERNEL_CONTEXT = 2**64 - 128
LEFT, WIDTH = 16, 1168
Box = collections.namedtuple("Box", "x y width label")


def address(function):
    return KERNEL_START + 0x100 * (function + 1) + 8


class SvgTest(ProgramTest):
    def begin(self, names, events=("cycles",), fields=USUAL_FIELDS | Sample.CALLCHAIN):
        self.rec = Recording()
        self.events = [self.rec.event(name, fields | Sample.IDENTIFIER) for name in events]
        self.rec.kernel_map()
        self.rec.comm("app")
        self.write("kallsyms", b"".join(
            b"%x T %s\n" % (KERNEL_START + 0x100 * at, name)
            for at, name in enumerate([b"_text", *names, b"_etext"])))

    def stack(self, *outermost_first, **values):
        chain = [address(function) for function in reversed(outermost_first)]
        self.rec.sample(chain[0], chain=[KERNEL_CONTEXT, *chain], **values)

    def draw(self, *options):
        self.write("perf.data", self.rec.file())
        self.cyclops("report", "--kallsyms", "kallsyms", "--svg", "out.svg", *options)
        return ElementTree.parse(self.folder / "out.svg").getroot()

    def boxes(self, *options):
        """Each frame, by its tooltip."""
        return {g.findtext(SVG + "title").replace(" in [kernel.kallsyms]", ""):
                Box(*(float(g.find(SVG + "rect").get(key)) for key in ("x", "y", "width")),
                    g.findtext(SVG + "text"))
                for g in self.draw(*options).iter(SVG + "g") if g.findtext(SVG + "title")}

    def test_callees_stand_on_their_caller_by_name_and_as_wide_as_their_periods(self):
        self.begin([b"main", b"zip", b"add"])
        self.stack(0, 1, period=50)
        self.stack(0, 2, period=10)
        self.stack(0, 2, period=15)
        self.stack(0, period=25)
        boxes = self.boxes()
        main, add, pack = (boxes[title] for title in (
            "main (100.00%, 4 samples)", "add (25.00%, 2 samples)", "zip (50.00%, 1 sample)"))
        self.assertEqual((main.x, add.x, pack.x), (LEFT, LEFT, LEFT + WIDTH / 4))
        self.assertAlmostEqual(pack.width, WIDTH / 2, delta=1)
        self.assertEqual(add.y, pack.y)
        self.assertLess(add.y, main.y)
        self.assertLess(main.y, boxes["app (100.00%, 4 samples)"].y)

    def test_a_chain_that_starts_elsewhere_gets_the_sampled_function(self):
        self.begin([b"main", b"caller", b"sampled"])
        self.rec.sample(address(2), chain=[KERNEL_CONTEXT, address(1), address(0)])
        boxes = self.boxes()
        self.assertLess(boxes["sampled (100.00%, 1 sample)"].y,
                        boxes["caller (100.00%, 1 sample)"].y)

    def test_each_event_with_samples_has_a_graph(self):
        self.begin([b"one", b"two"], events=("cycles", "idle", "faults"))
        self.stack(0, event=self.events[0])
        self.stack(1, event=self.events[2])
        boxes = self.boxes()
        self.assertLess(boxes["one (100.00%, 1 sample)"].y, boxes["two (100.00%, 1 sample)"].y)
        words = set(self.draw().itertext())
        self.assertEqual(words & {"cycles", "idle", "faults"}, {"cycles", "faults"})

    def test_filters_apply_and_may_leave_nothing(self):
        self.begin([b"one", b"two"])
        self.stack(0)
        self.stack(1)
        self.assertIn("two (100.00%, 1 sample)", self.boxes("-S", "two"))
        self.assertIn("No samples", self.draw("-S", "three").itertext())

    def test_without_stacks_functions_are_one_row(self):
        self.begin([b"one"], fields=USUAL_FIELDS)
        self.rec.sample(address(0))
        self.assertEqual([box.label for box in self.boxes().values()], ["all", "app", "one"])

    def test_any_name_stays_text(self):
        shown = {b"</title><script>a&b]]>": "</title><script>a&b]]>",
                 b"a\x01\xff\xef\xbf\xbfz": "a\\x01\\xff\ufffd\ufffd\ufffdz",
                 "größe_関数".encode(): "größe_関数"}
        self.begin([*shown, "é".encode() * 5000])
        for function in range(4):
            self.stack(function)
        titles = {title.split(" (")[0] for title in self.boxes()}
        self.assertEqual(titles, {"all", "app", "é" * 199 + "…", *shown.values()})
        self.assertEqual({node.tag.removeprefix(SVG) for node in self.draw().iter()},
                         {"svg", "g", "title", "rect", "text", "tspan"})

    def test_the_widest_4000_frames_are_kept(self):
        chance = random.Random(1)
        self.begin([b"f%d" % number for number in range(51)])
        for _ in range(600):
            self.stack(*chance.choices(range(50), k=20), period=1)
        self.stack(*[50] * 100, period=600)
        titles = [title.text for title in self.draw().iter(SVG + "title")]
        self.assertEqual(len(titles), 4000)
        self.assertEqual(sum(title.startswith("f50 ") for title in titles), 100)

    def test_a_spire_too_thin_for_labels_is_cut(self):
        self.begin([b"wide", b"thin"])
        self.stack(0, period=99)
        self.stack(0, *[1] * 50, period=1)
        titles = [title.text for title in self.draw().iter(SVG + "title")]
        self.assertEqual(sum(title.startswith("thin ") for title in titles), 8)
