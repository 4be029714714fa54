"""An arm64 Linux machine under QEMU, whose emulated PMU the kernel's real driver runs on."""

import base64
import pathlib
import shutil
import subprocess
import threading

HERE = pathlib.Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build-arm64"
SYSROOT = BUILD / "system" / "sysroot"
LIBRARIES = "usr/lib/aarch64-linux-gnu"
TIMEOUT = 300

# Instructions are counted only with -icount, where each then takes 2**shift cycles.
CYCLES_PER_INSTRUCTION = 2
QEMU = """qemu-system-aarch64 -M virt -cpu neoverse-n1 -icount shift=1,sleep=off -m 512 -nic none
          -display none -monitor none -serial stdio -no-reboot""".split()


def _libraries_of(program):
    """The names of the shared libraries that a program loads at its start."""
    said = subprocess.check_output(["aarch64-linux-gnu-objdump", "-p", program], text=True)
    for line in said.splitlines():
        if line.split()[:1] == ["NEEDED"]:
            yield (name := line.split()[1])
            yield from _libraries_of(SYSROOT / LIBRARIES / name)


def _pack(programs):
    """Makes the guest's whole file system, with the programs in its /bin."""
    tree, archive = BUILD / "initrd", BUILD / "initrd.cpio"
    shutil.rmtree(tree, ignore_errors=True)
    for folder in ("bin", LIBRARIES):
        (tree / folder).mkdir(parents=True)
    (tree / "lib").symlink_to("usr/lib")
    shutil.copy(HERE / "init", tree)
    shutil.copy(SYSROOT / "lib" / "ld-linux-aarch64.so.1", tree / "lib")
    for program in (SYSROOT / "bin" / "busybox", *programs):
        shutil.copy(program, tree / "bin")
        for name in set(_libraries_of(program)):
            shutil.copy(SYSROOT / LIBRARIES / name, tree / LIBRARIES)
    names = "\n".join(str(path.relative_to(tree)) for path in sorted(tree.rglob("*")))
    subprocess.run(["cpio", "--quiet", "-o", "-H", "newc", "-R", "0:0", "-O", archive], cwd=tree,
                   input=names + "\n", text=True, check=True)
    return archive


class Guest:
    def __init__(self, programs):
        self.qemu = subprocess.Popen(
            [*QEMU, "-kernel", BUILD / "system" / "vmlinuz", "-initrd", _pack(programs),
             "-append", "console=ttyAMA0 loglevel=1 panic=-1"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, errors="replace", bufsize=1)
        self._answer()

    def close(self):
        self.qemu.kill()
        self.qemu.communicate()

    def run(self, command):
        """Runs one line of shell as root."""
        print(command, file=self.qemu.stdin)
        status, *streams = self._answer().split(",")
        return subprocess.CompletedProcess(
            command, int(status), *(base64.b64decode(stream).decode() for stream in streams))

    def _answer(self):
        watchdog = threading.Timer(TIMEOUT, self.qemu.kill)
        watchdog.start()
        console = ""
        try:
            for line in self.qemu.stdout:
                if line.startswith("guest: "):
                    return line.removeprefix("guest: ").strip()
                console += line
        finally:
            watchdog.cancel()
        raise RuntimeError(f"the guest stopped, or was silent for {TIMEOUT} s:\n{console}")
