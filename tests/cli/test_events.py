"""`cyclops events import` and `fetch`. Downloads come from the test's own server on loopback."""

import ctypes.util
import http.server
import io
import shutil
import tarfile
import threading
import unittest

from support.event_lists import AMD, HYBRID, INTEL, LINUX, PLAIN, under
from support.program import ProgramTest

KERNEL = "linux-source-9.9/tools/perf/pmu-events"
NOT_LISTS = {f"{KERNEL}/jevents.py": "code", f"{KERNEL}/arch/x86/toy/notes.c": "code",
             "linux-source-9.9/arch/x86/other.json": "[]"}


class InstallTest(ProgramTest):
    def installed(self):
        root = self.home / ".local/share/cyclops/events"
        return {str(path.relative_to(root)): path.read_text()
                for path in root.rglob("*") if not path.is_dir()}

    def import_folder(self, name, files, **options):
        for path, text in under(name, files).items():
            self.write(path, text)
        return self.cyclops("events", "import", name, **options)


class Folders(InstallTest):
    def test_both_layouts_are_installed_and_used(self):
        self.import_folder("a", INTEL | {"scripts/unlisted.json": "[]"})
        self.import_folder("b", under(KERNEL, LINUX) | NOT_LISTS, status=1)
        self.cyclops("events", "import", "b/linux-source-9.9")
        self.assertEqual(self.installed(), under("perfmon", INTEL) | under("pmu-events", LINUX))
        self.assertIn("TEA.FAR", self.lines("list", "--cpu", PLAIN, "pmu"))
        self.assertIn("cocoa.stirred", self.lines("list", "--cpu", AMD, "pmu"))

    def test_an_import_replaces_its_layout(self):
        self.import_folder("a", INTEL)
        fewer = {path: INTEL[path] for path in ("mapfile.csv", "DUO/big.json")}
        self.import_folder("b", fewer)
        self.assertEqual(self.installed(), under("perfmon", fewer))

    def test_a_failure_changes_nothing(self):
        self.import_folder("good", INTEL)
        for name, files, expected in (
            ("broken", INTEL | {"DUO/big.json": "[\n}"}, "broken/DUO/big.json:2:1"),
            ("bare", {"mapfile.csv": INTEL["mapfile.csv"]}, "none of its lists"),
            ("other", {"README": ""}, "holds no event lists"),
        ):
            self.assertIn(expected, self.import_folder(name, files, status=1).stderr)
            self.assertEqual(self.installed(), under("perfmon", INTEL))

    def test_wrong_usage(self):
        for words in ([], ["export"], ["import"], ["import", "a", "--cpu", PLAIN]):
            self.assertIn("events", self.cyclops("events", *words, status=2).stderr)


@unittest.skipUnless(ctypes.util.find_library("archive"), "libarchive is not installed")
class Tarballs(InstallTest):
    def pack(self, files, links=(), compression="xz"):
        with tarfile.open(self.folder / "lists.tar", f"w:{compression}") as tarball:
            for path, kind, target in links:
                member = tarfile.TarInfo(path)
                member.type, member.linkname = kind, str(target)
                tarball.addfile(member)
            for path, text in files.items():
                member = tarfile.TarInfo(path)
                member.size = len(text)
                tarball.addfile(member, io.BytesIO(text.encode()))
        return self.folder / "lists.tar"

    def test_only_the_lists_leave_a_kernel_tarball(self):
        self.cyclops("events", "import", self.pack(NOT_LISTS | under(KERNEL, LINUX)))
        self.assertEqual(self.installed(), under("pmu-events", LINUX))

    def test_intels_map_may_come_last(self):
        files = under("./perfmon-main", dict(reversed(INTEL.items())) | {"x.json": "[]"})
        self.cyclops("events", "import", self.pack(files, compression="gz"))
        self.assertEqual(self.installed(), under("perfmon", INTEL))

    def test_links_are_not_followed(self):
        outside = self.write("outside/kept.json", "[]")
        links = [(f"{KERNEL}/arch/x86/toy", tarfile.SYMTYPE, outside.parent),
                 (f"{KERNEL}/arch/x86/soft.json", tarfile.SYMTYPE, outside),
                 (f"{KERNEL}/arch/x86/hard.json", tarfile.LNKTYPE, outside)]
        result = self.cyclops("events", "import", self.pack(under(KERNEL, LINUX), links))
        self.assertEqual(result.stderr.count("not a regular file"), 2)
        self.assertEqual(self.installed(), under("pmu-events", LINUX))
        self.assertEqual(list(outside.parent.iterdir()), [outside])

    def test_a_failure_changes_nothing(self):
        self.import_folder("good", LINUX)

        def refused(path, expected):
            self.assertIn(expected, self.cyclops("events", "import", path, status=1).stderr)
            self.assertEqual(self.installed(), under("pmu-events", LINUX))

        files = under(KERNEL, LINUX | {"arch/x86/toy/new.json": "[]"})
        refused(self.pack(files | {f"{KERNEL}/arch/x86/../../../up.json": "[]"}), "leads out")
        large = {f"{KERNEL}/arch/x86/large.json": " " * (17 << 20)}
        refused(self.pack(files | large, compression=""), "16 MiB")
        whole = self.pack(files).read_bytes()
        refused(self.write("cut.tar.xz", whole[:len(whole) // 2]), "cut.tar.xz")
        refused(self.write("text", "words " * 200), "as a tarball")


@unittest.skipUnless(shutil.which("curl"), "curl is not installed")
class Fetch(InstallTest):
    def setUp(self):
        super().setUp()
        served = self.served = under("/lists", INTEL)

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200 if self.path in served else 404)
                self.end_headers()
                self.wfile.write(served.get(self.path, "").encode())

            def log_message(self, *arguments):
                pass

        server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.base = f"http://127.0.0.1:{server.server_port}/lists"
        self.env["CYCLOPS_EVENTS_URL"] = self.base

    def fetch(self, cpu, *words, status=0):
        return self.cyclops("events", "fetch", "--cpu", cpu, *words, status=status).stderr

    def test_each_fetch_adds_one_cpus_files(self):
        self.fetch(HYBRID)
        self.assertEqual(set(self.installed()),
                         {"perfmon/mapfile.csv", "perfmon/DUO/big.json", "perfmon/DUO/small.json"})
        self.env["CYCLOPS_EVENTS_URL"] += "/wrong"
        self.fetch(PLAIN, "--base", self.base + "/")
        self.assertEqual(self.installed(), under("perfmon", INTEL))

    def test_a_failure_changes_nothing(self):
        self.fetch(HYBRID)
        before = self.installed()
        self.assertIn("no lists for " + AMD, self.fetch(AMD, status=1))
        self.served["/lists/TOY/metrics.json"] = "<html>"
        self.assertIn("metrics.json:1:1: not valid JSON", self.fetch(PLAIN, status=1))
        del self.served["/lists/TOY/uncore.json"]
        self.assertRegex(self.fetch(PLAIN, status=1), "uncore.json: .*404")
        self.served["/lists/mapfile.csv"] = "GenuineIntel-6-4E,V1,/a?b.json,core"
        self.assertIn("cannot be part of an address", self.fetch(PLAIN, status=1))
        self.assertEqual(self.installed(), before)

    def test_the_base_is_a_web_address(self):
        self.assertIn("https://", self.fetch(PLAIN, "--base", f"file://{self.folder}", status=2))

    def test_a_missing_curl_is_named(self):
        self.env["PATH"] = str(self.home)
        self.assertIn("cannot run curl", self.fetch(PLAIN, status=1))
