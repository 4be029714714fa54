"""inject, archive, buildid-cache and stat's files, which scripts written for perf call."""

import platform
import shutil
import tarfile
import unittest

from support import abi
from support.program import ProgramTest
from support.recording import Recording

RECORD = ("record", "-e", "cpu-clock:u", "-F", "1000")
BUSY_SHELL = ("sh", "-c", "while [ $((i+=1)) -lt 20000 ]; do :; done")
needs_tar = unittest.skipUnless(shutil.which("tar") and shutil.which("bzip2"),
                                "tar or bzip2 is not installed")


class Names(ProgramTest):
    def setUp(self):
        super().setUp()
        if platform.machine() not in ("x86_64", "aarch64"):
            self.skipTest("the workload has no code for this processor")
        self.jit = self.compile("tiny_jit.c")

    def forget_files(self):
        for path in self.folder.glob("jit*"):
            path.unlink()
        shutil.rmtree(self.home)
        self.home.mkdir()

    def names(self, *arguments, **options):
        return {line.split()[1] for line in self.lines("script", "-F", "ip,sym", *arguments,
                                                       **options)}

    @needs_tar
    def test_injected_code_travels_in_an_archive(self):
        self.cyclops(*RECORD, "-k", "1", self.jit, "dump", "30")
        self.cyclops("inject", "-j", "-i", "perf.data", "-o", "G")
        self.cyclops("archive", "G")
        self.forget_files()
        self.assertNotIn("first", self.names("-i", "G"))
        self.assertIn("jitted-", self.cyclops("buildid-cache", "-M", "G").stdout)
        self.cyclops("archive", "--unpack", "G.tar.bz2")
        self.assertLessEqual({"first", "second"}, self.names("-i", "G"))
        self.assertNotIn("jitted-", self.cyclops("buildid-cache", "-M", "G").stdout)

    def test_a_negated_path_is_the_standard_stream(self):
        said = self.cyclops("inject", "-i", "x", "--no-input", "--no-output", status=1).stderr
        self.assertIn("standard input", said)

    def test_a_pipe_keeps_its_samples_and_gains_ids(self):
        piped = self.cyclops(*RECORD, "-o", "-", *BUSY_SHELL, binary=True).stdout
        again = self.cyclops("inject", "-b", input=piped, binary=True).stdout
        self.cyclops("inject", "-o", "G", input=again)
        self.assertEqual(self.lines("script", "-i", "G"), self.lines("script", input=piped))
        self.assertRegex(self.cyclops("buildid-list", "-i", "G").stdout, r"[0-9a-f]{40} /.*sh\n")

    def test_a_file_gains_the_ids_of_what_was_hit(self):
        def listed(flag):
            self.cyclops("inject", flag, "-i", "F", "-o", "G")
            self.assertEqual(self.lines("script", "-i", "G"), self.lines("script", "-i", "F"))
            return self.lines("buildid-list", "-i", "G")

        recording = Recording()
        recording.event()
        recording.mmap2(str(self.jit), 0x400000, 0x1000)
        recording.mmap2("/unhit", 0x500000, 0x1000, build_id="ab" * 20)
        recording.sample(0x400010)
        self.write("F", recording.file())
        hit = f"{self.lines('buildid-list', '-i', self.jit)[0]} {self.jit}"
        self.assertEqual(listed("-b"), [hit])
        self.assertCountEqual(listed("--buildid-all"), [hit, "ab" * 20 + " /unhit"])

    def test_each_build_of_a_path_gets_its_id(self):
        recording = Recording()
        recording.event()
        for pid, build in enumerate(("aa", "bb", "cc", "aa"), 1):
            recording.mmap2("/app", 0x400000, 0x1000, build_id=build * 20, pid=pid)
            if build != "bb":
                recording.sample(0x400010, pid=pid)
        self.write("F", recording.file())
        for flag, builds in ("-b", ["aa", "cc"]), ("--buildid-all", ["aa", "bb", "cc"]):
            self.cyclops("inject", flag, "-i", "F", "-o", "G")
            self.assertEqual(self.lines("buildid-list", "-i", "G"),
                             [f"{build * 20} /app" for build in builds])

    def test_the_next_process_with_a_compilers_pid_keeps_its_anonymous_code(self):
        self.cyclops(*RECORD, "-k", "1", self.jit, "dump", "1")
        dump, = self.folder.glob("jit-*.dump")
        pid = int(dump.stem[4:])
        recording = Recording()
        recording.event()
        recording.mmap2(str(dump), 0x100000, 0x1000, pid=pid)
        recording.sample(0x100000, pid=pid, time=10**11)
        recording.mmap2("//anon", 0x200000, 0x1000, pid=pid)
        recording.fork(pid, pid + 1, parent=pid)
        recording.mmap2("//anon", 0x300000, 0x1000, pid=pid)
        recording.fork(pid, parent=1)
        recording.mmap2("//anon", 0x400000, 0x1000, pid=pid)
        self.cyclops("inject", "-j", "-i", self.write("F", recording.file()), "-o", "G")
        anonymous, = [line for line in self.lines("script", "--show-mmap-events", "-i", "G")
                      if "//anon" in line]
        self.assertIn("0x400000", anonymous)

    @needs_tar
    def test_a_modules_symbols_travel_in_an_archive(self):
        start = 0xffffffffc0000000
        for path in "[made_up]", "/lib/modules/made_up.ko.xz":
            recording = Recording()
            recording.event()
            recording.build_id(path, "ab" * 20, abi.KERNEL)
            recording.kernel_map(path, start, 0x1000)
            recording.sample(start + 0x10)
            self.write("perf.data", recording.file())
            self.write(f"home/.cache/cyclops/objects-v1/{'ab' * 20}/kallsyms",
                       f"{0:016x} t in_module\n{0x80:016x} t next\n")
            self.assertNotIn("left out", self.cyclops("archive").stderr)
            self.forget_files()
            self.assertNotIn("in_module", self.names())
            self.cyclops("archive", "--unpack")
            self.assertEqual(self.names(), {"in_module"})
            self.forget_files()
            (self.folder / "home/.debug").mkdir(parents=True)
            self.execute("tar", "xf", "perf.data.tar.bz2", "-C", "home/.debug")
            self.assertEqual(self.names(), {"in_module"})

    def unpack(self, build_id, folder, status):
        """Unpacks an archive of one entry, whose folder is a copy of another or a link."""
        link = tarfile.TarInfo(f".build-id/{build_id[:2]}/{build_id[2:]}")
        link.type, link.linkname = tarfile.SYMTYPE, f"../../app/{build_id}"
        with tarfile.open(self.folder / "A", "w") as archive:
            archive.addfile(link)
            archive.add(self.folder / folder, f"app/{build_id}")
        return self.cyclops("archive", "--unpack", "A", status=status).stderr

    @needs_tar
    def test_an_archive_gives_only_what_it_truly_holds(self):
        build_id, = self.lines("buildid-list", "-i", self.jit)
        entry = self.write("entry/elf", self.jit.read_bytes()).parent
        (self.folder / "link").symlink_to(entry)
        self.env["TMPDIR"] = str(self.folder / "link")
        self.assertIn("not the build", self.unpack("ab" * 20, "entry", 1))
        self.assertIn("link out of the archive", self.unpack(build_id, "link", 1))
        self.assertEqual(self.lines("buildid-cache", "-l"), [])
        self.assertIn("binaries: 1", self.unpack(build_id, "entry", 0))
        self.assertEqual(self.lines("buildid-cache", "-l"), [f"{build_id} /app"])

    def test_a_containers_file_is_not_taken_for_the_hosts(self):
        if self.execute("sh", "-c", "unshare -rm true", status=tuple(range(128))).returncode:
            self.skipTest("this user cannot make a mount namespace")
        host = shutil.copy(shutil.which("sh"), self.folder / "app")
        inside = self.start("unshare", "-rm", "sh", "-c",
                            "mount --bind tiny_jit app && echo && exec sleep 60")
        self.assertEqual(inside.stdout.readline(), b"\n")
        added, = self.lines("buildid-cache", "-a", f"/proc/{inside.pid}/root{host}", "-l")
        self.assertEqual(added.split()[:1], self.lines("buildid-list", "-i", self.jit))

    def test_the_input_is_not_lost_to_the_backup(self):
        self.write("G", "earlier")
        self.write("G.old", "input")
        self.cyclops("inject", "-i", "G.old", "-o", "G", status=2)
        self.assertEqual((self.folder / "G.old").read_text(), "input")

    def test_adding_and_dropping(self):
        entry = f"{self.lines('buildid-list', '-i', self.jit)[0]} {self.jit}"
        for drop in ("-r", "tiny_jit"), ("-p", "tiny_jit"), ("-P",):
            self.cyclops("buildid-cache", "-a", "nothing,tiny_jit", status=1)
            self.assertEqual(self.lines("buildid-cache", "-u", "tiny_jit", "-l"), [entry])
            self.assertEqual(self.lines("buildid-cache", *drop, "-l"), [])


class Counts(ProgramTest):
    def test_a_report_repeats_what_was_printed(self):
        for when in (), ("-I", "20"):
            live = self.cyclops("stat", "record", "-x,", *when, "-e", "task-clock,faults", "-o",
                                "F", "sleep", "0.05")
            self.assertIn("task-clock", live.stderr)
            self.assertEqual(self.cyclops("stat", "-x,", "report", "-i", "F").stderr, live.stderr)

    def test_whole_cpus_are_added_up_as_the_file_allows(self):
        live = self.cyclops("stat", "record", "-x,", "-a", "--per-node", "-e", "faults", "-o",
                            "perf.data", "true", status=(0, 1))
        if live.returncode:
            self.skipTest(live.stderr)
        self.assertRegex(live.stderr, r"^N\d")
        for flags in [], ["--per-node"]:
            self.assertEqual(self.cyclops("stat", "report", "-x,", *flags).stderr, live.stderr)

    def test_what_no_file_has_is_refused(self):
        for flag in "--per-cache", "--per-cluster":
            self.assertIn(f"{flag}: this", self.cyclops("stat", "report", flag, status=2).stderr)
            self.assertNotIn(flag, self.cyclops("stat", "report", "--help").stdout)

    def test_through_a_pipe(self):
        piped = self.cyclops("stat", "record", "-e", "faults", "echo", "word", binary=True)
        self.assertRegex(self.cyclops("stat", "report", input=piped.stdout).stderr, r"\d +faults")
        self.assertIn("for each cpu",
                      self.cyclops("stat", "report", "-A", input=piped.stdout, status=1).stderr)
