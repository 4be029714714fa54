"""Tracepoints in `script`: through libtraceevent, without it, and with formats that are wrong."""

import struct

from support import abi
from support.abi import Feature, Sample
from support.encoding import USUAL_FIELDS
from support.program import ProgramTest
from support.recording import KERNEL_START, Recording

ID = 42
FORMAT = f"""name: open
ID: {ID}
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;

\tfield:void * caller;\toffset:8;\tsize:8;\tsigned:0;
\tfield:int result;\toffset:16;\tsize:4;\tsigned:1;
\tfield:__data_loc char[] path;\toffset:20;\tsize:4;\tsigned:0;

print fmt: """
EXPRESSION = '"%s from %pS: %d", __get_str(path), REC->caller, REC->result'
PLAIN = "caller=0xffffffff81000104 result=-2 path=/etc"


def tracing_data(text):
    def sized(size, data=b""):
        return struct.pack("<" + size, len(data)) + data

    return (b"\x17\x08\x44tracing0.6\0" + struct.pack("<BBI", 0, 8, 4096)
            + b"header_page\0" + sized("Q") + b"header_event\0" + sized("Q")
            + struct.pack("<II", 0, 1) + b"fs\0" + struct.pack("<I", 1) + sized("Q", text.encode())
            + sized("I") + sized("I") + sized("Q"))


def raw(path=b"/etc\0", at=24):
    return struct.pack("<H2xiQiHH", ID, 100, KERNEL_START + 0x104, -2, at, len(path)) + path


class Tracepoints(ProgramTest):
    def script(self, *arguments, expression=EXPRESSION, data=raw(), fields=0, **options):
        rec = Recording()
        rec.event("fs:open", USUAL_FIELDS | Sample.RAW | fields, type=abi.TRACEPOINT, config=ID)
        if expression:
            rec.features[Feature.TRACING_DATA] = tracing_data(FORMAT + expression + "\n")
        rec.kernel_map()
        rec.comm("app")
        rec.sample(KERNEL_START, time=2 * 10**9, raw=data, chain=[abi.CONTEXT_KERNEL, KERNEL_START])
        self.write("perf.data", rec.file())
        self.write("kallsyms", f"{KERNEL_START:x} T _text\n{KERNEL_START + 0x100:x} T do_open\n")
        return self.cyclops("script", "-i", "perf.data", "--kallsyms", "kallsyms", *arguments,
                            **options)

    def test_the_format_prints_the_data(self):
        self.assertEqual(self.script().stdout,
                         "             app     100     2.000000: fs:open: "
                         "/etc from do_open+0x4: -2\n")

    def test_a_recorded_chain_is_shown(self):
        self.assertEqual(self.script(fields=Sample.CALLCHAIN).stdout.splitlines()[1:],
                         ["\tffffffff81000000 _text+0x0 ([kernel.kallsyms])", ""])

    def test_text_stays_text(self):
        result = self.script("-F", "trace", data=raw(b"a\n\x1b[2J\0"))
        self.assertEqual(result.stdout, "a\\x0a\\x1b[2J from do_open+0x4: -2\n")

    def test_without_the_library_the_fields_are_listed(self):
        broken = self.write("lib/libtraceevent.so.1", "not a library")
        result = self.script("-F", "trace", env={"LD_LIBRARY_PATH": str(broken.parent)})
        self.assertEqual(result.stdout, PLAIN + "\n")
        self.assertIn("cannot load libtraceevent", result.stderr)

    def test_an_expression_that_cannot_be_read_costs_only_the_pretty_text(self):
        result = self.script("-F", "trace", expression='"%d", ((REC->result')
        self.assertEqual(result.stdout, PLAIN + "\n")
        self.assertIn("format of 'fs:open'", result.stderr)

    def test_a_division_by_zero_is_survived(self):
        for value in ("REC->caller / 0", "REC->caller / (REC->result + 2)",
                      "REC->result ? (REC->caller / 0) : 1"):
            result = self.script("-F", "event,trace", expression=f'"%d", {value}')
            self.assertEqual(result.stdout, f"fs:open: {PLAIN}\n")

    def test_a_field_outside_the_data_is_not_read(self):
        self.assertEqual(self.script("-F", "trace", data=raw(at=60000)).stdout,
                         PLAIN.replace("/etc", "[missing]") + "\n")

    def test_without_a_format_the_bytes_are_shown(self):
        result = self.script("-F", "trace", expression=None, data=b"\1\2\3\xff")
        self.assertEqual(result.stdout, "ARRAY[01, 02, 03, ff]\n")
        self.assertIn("lacks the format", result.stderr)
