"""Files as editors save them and people name them, and output that cannot be finished."""

import os
import resource
import select
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np
from sanitizers import said

BIN = Path(os.environ["OPSMITH_BIN"])
ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "docs/examples/matmul_copy_permutation.mlir"
SUBJECT = ROOT / "tests/language/Lang.td"
WRITERS = [
    ["opt", EXAMPLE],
    ["cuda", EXAMPLE],
    ["tblgen", SUBJECT, "--gen-header"],
    ["reference", SUBJECT],
]
SAVED_AS = {
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "a byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "tabs": lambda data: data.replace(b"\n  ", b"\n\t"),
    "no final newline": bytes.rstrip,
    "a final comment": lambda data: data + "// café".encode(),
}
INCLUDED = b"""#ifndef BASE_TD
#define BASE_TD
include "opsmith/OpBase.td"
def D : Dialect { let name = "d"; let cppNamespace = "d"; }
#endif
"""
DIALECT = """include "la basé.td"
def D_NegateOp : Op<D, "negate"> {
  let description = [{Two
lines.}];
  let arguments = (ins I32:$x);
  let assemblyFormat = [{
    $x
    attr-dict
  }];
}
""".encode()


class Files(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="opsmith é 100% ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def call(self, tool, *arguments, **options):
        command = [BIN / f"opsmith-{tool}", *arguments]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.run(command, text=True, cwd=self.folder, **options)

    def convert(self, tool, name, *flags):
        output = self.folder / "résultat 1.out"
        done = self.call(tool, self.folder / name, *flags, "-o", output)
        self.assertEqual(done.returncode, 0, done.stderr)
        return output.read_bytes()

    def list_files(self):
        return {path.name: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def test_the_way_that_a_file_is_saved_changes_nothing(self):
        def outputs(save):
            (self.folder / "noyau é.mlir").write_bytes(save(EXAMPLE.read_bytes()))
            (self.folder / "la basé.td").write_bytes(save(INCLUDED))
            (self.folder / "mon dialecte.td").write_bytes(save(DIALECT))
            return [
                self.convert("opt", "noyau é.mlir"),
                self.convert("cuda", "noyau é.mlir"),
                self.convert("tblgen", "mon dialecte.td", "--gen-header"),
            ]

        plain = outputs(bytes)
        for way, save in SAVED_AS.items():
            with self.subTest(way):
                self.assertEqual(outputs(save), plain)

    def test_a_file_that_is_not_text_is_named_as_such(self):
        files = {EXAMPLE.read_text().encode(name): "UTF-16" for name in ["utf-16", "utf-16-be"]}
        for data, kind in {**files, b"ML\xefR\x0dMLIR22": "MLIR bytecode"}.items():
            (self.folder / "input").write_bytes(data)
            for tool in ["opt", "run", "cuda", "tblgen"]:
                done = self.call(tool, "input")
                self.assertEqual(done.returncode, 1)
                self.assertIn(f"input:1:1: error: the file is {kind}", done.stderr)

    def test_a_pasted_character_is_named(self):
        for data, name in [("\xa0".encode(), " U+00A0"), (b"\xe9", ", which is not UTF-8")]:
            (self.folder / "input").write_bytes(b"\n " + data + b"x\n")
            for tool in ["opt", "tblgen"]:
                said = self.call(tool, "input", errors="replace").stderr
                self.assertIn("input:2:2: error: unexpected character" + name, said)

    def test_a_full_disk_leaves_the_old_files(self):
        def fill_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        for name in ["old", "old.h", "result0.npy", "arg2.npy"]:
            (self.folder / name).write_text("precious")
        before = self.list_files()
        for command in [
            ["opt", EXAMPLE, "-o", "old"],
            ["cuda", EXAMPLE, "--header", "old.h", "-o", "old"],
            ["run", EXAMPLE, "--output-dir", "."],
            ["tblgen", SUBJECT, "--gen-source", "-o", "old"],
            ["reference", SUBJECT, "-o", "old"],
        ]:
            done = self.call(*command, preexec_fn=fill_disk)
            self.assertEqual(done.returncode, 1, done.stderr)
            self.assertIn("error: cannot write", done.stderr)
            self.assertEqual(self.list_files(), before)

    def test_a_full_disk_leaves_no_new_project(self):
        def fill_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))

        self.assertIn("error: cannot create", self.call("new", "toy", preexec_fn=fill_disk).stderr)
        self.assertEqual(os.listdir(self.folder), [])

    def test_outputs_that_are_not_plain_files(self):
        link, real, pipe = (self.folder / name for name in ["link", "real", "pipe"])
        link.symlink_to("real")
        os.mkfifo(pipe)
        for command in WRITERS:
            expected = self.call(*command).stdout
            self.call(*command, "-o", link)
            self.assertEqual((link.is_symlink(), real.read_text()), (True, expected))

            real.write_text("before\n")
            with real.open("a") as log:
                self.call(*command, "-o", "/dev/stdout", stdout=log)
                self.call(*command, "-o", "/dev/fd/2", stderr=log)
            self.assertEqual(real.read_text(), "before\n" + expected * 2)

            with real.open("w") as copy, subprocess.Popen(["cat", pipe], stdout=copy):
                self.call(*command, "-o", pipe)
            self.assertEqual((pipe.is_fifo(), real.read_text()), (True, expected))
            real.unlink()

    @unittest.skipIf(os.geteuid() == 0, "nothing is read-only to root")
    def test_a_read_only_file_is_refused(self):
        (self.folder / "old").write_text("precious")
        (self.folder / "old").chmod(0o444)
        for command in WRITERS:
            self.assertIn("Permission denied", self.call(*command, "-o", "old").stderr)
        self.assertEqual(self.list_files(), {"old": b"precious"})

    def test_no_output_replaces_an_input(self):
        (self.folder / "k.mlir").write_text(
            "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> { return %x : tensor<2xf32> }"
        )
        (self.folder / "la basé.td").write_bytes(INCLUDED)
        (self.folder / "d.td").write_bytes(DIALECT)
        np.save(self.folder / "result0.npy", np.ones(2, np.float32))
        os.mkdir(self.folder / "links")
        for command, input_name in [
            ("cuda k.mlir -o", "k.mlir"),
            ("cuda k.mlir -o new.cu --header", "k.mlir"),
            ("run k.mlir --report", "k.mlir"),
            ("run k.mlir --input result0.npy --report", "result0.npy"),
            ("tblgen d.td --gen-header -o", "d.td"),
            ("tblgen d.td --gen-header -o", "la basé.td"),
            ("tblgen d.td --gen-header -o new.h -d", "la basé.td"),
            ("reference d.td -o", "d.td"),
            ("reference d.td -o", "la basé.td"),
        ]:
            input_path = self.folder / input_name
            (self.folder / "symbolic").symlink_to(input_name)
            (self.folder / "hard").hardlink_to(input_path)
            before = self.list_files()
            for output in [f"links/../{input_name}", "symbolic", "hard", "/dev/stdout"]:
                with self.subTest(command, output=output), input_path.open("a") as stream:
                    stdout = stream if output == "/dev/stdout" else subprocess.PIPE
                    result = self.call(*command.split(), output, stdout=stdout)
                    self.assertEqual(result.returncode, 1)
                    self.assertRegex(result.stderr, f"it is the input '.*{input_name}'")
                    self.assertEqual(self.list_files(), before)
            (self.folder / "symbolic").unlink()
            (self.folder / "hard").unlink()

        before = self.list_files()
        result = self.call("run", "k.mlir", "--input", "result0.npy", "--output-dir", ".")
        self.assertIn("it is the input 'result0.npy'", result.stderr)
        with (self.folder / "k.mlir").open() as stream:
            result = self.call("cuda", "-o", "k.mlir", stdin=stream)
        self.assertIn("it is the input '<stdin>'", result.stderr)
        self.assertEqual(self.list_files(), before)

    def test_opt_rewrites_its_input_in_place(self):
        source = self.folder / "k.mlir"
        source.write_bytes(EXAMPLE.read_bytes())
        expected = self.call("opt", "k.mlir", "--mlir-print-op-generic").stdout
        with source.open("a") as stream:
            self.assertIn("it is the input", self.call("opt", "k.mlir", stdout=stream).stderr)
        self.call("opt", "k.mlir", "--mlir-print-op-generic", "-o", "k.mlir")
        self.assertEqual(source.read_text(), expected)

    def test_no_output_replaces_another(self):
        self.call("tblgen", SUBJECT, "--gen-header", "-o", "old")
        (self.folder / "hard").hardlink_to(self.folder / "old")
        (self.folder / "dangling").symlink_to("new")
        before = self.list_files()
        for command in [
            ["cuda", EXAMPLE, "--header", "new", "-o", "./new"],
            ["cuda", EXAMPLE, "--header", "new", "-o", "dangling"],
            ["cuda", EXAMPLE, "--header", "old", "-o", "hard"],
            ["cuda", EXAMPLE, "--header", "old"],
            ["run", EXAMPLE, "--output-dir", ".", "--report", "arg0.npy"],
            ["tblgen", SUBJECT, "--gen-header", "--write-if-changed", "-o", "old", "-d", "old"],
        ]:
            with self.subTest(command), (self.folder / "old").open("a") as stream:
                result = self.call(*command, stdout=stream)
                self.assertIn("it is named for two outputs", result.stderr)
                self.assertEqual(self.list_files(), before)

    def test_a_closed_pipe_leaves_no_file(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for command in [
            ["cuda", EXAMPLE, "--header", "k.h"],
            ["run", EXAMPLE, "--output-dir", "."],
            ["reference", SUBJECT],
        ]:
            done = self.call(*command, stdout=writer)
            self.assertEqual(said(done), "error: cannot write '-': Broken pipe\n")
            self.assertEqual((done.returncode, self.list_files()), (1, {}))

    def test_the_emulator_works_in_any_temporary_folder(self):
        # Clang itself fails in a folder whose name has a `%`.
        variables = {**os.environ, "TMPDIR": self.folder, "CXX": "g++"}
        if not shutil.which("g++"):
            self.skipTest("needs g++")
        done = self.call("run", EXAMPLE, "--backend=cuda-emulator", env=variables)
        self.assertEqual((done.returncode, said(done), os.listdir(self.folder)), (0, "", []))

    def test_an_interrupt_ends_the_compiler_and_leaves_no_folder(self):
        # Like a compiler's driver, it makes a file of its own and waits for a child.
        compiler, pipe, scratch = (self.folder / name for name in ["c++", "pipe", "scratch"])
        compiler.write_text('#!/bin/sh\ntouch "$TMPDIR/own"\nsleep 30 >pipe\nexit 1\n')
        compiler.chmod(0o755)
        os.mkfifo(pipe)
        scratch.mkdir()
        for number in [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]:
            with (
                subprocess.Popen(
                    [BIN / "opsmith-run", EXAMPLE, "--backend=cuda-emulator"],
                    cwd=self.folder,
                    env={**os.environ, "TMPDIR": scratch, "CXX": compiler},
                    preexec_fn=lambda number=number: signal.signal(number, signal.SIG_DFL),
                ) as child,
                pipe.open() as reader,
            ):
                child.send_signal(number)
                # The pipe ends once the compiler's child has.
                self.assertTrue(select.select([reader], [], [], 20)[0])
            self.assertEqual((child.returncode, os.listdir(scratch)), (-number, []))

    def test_a_timeout_ends_the_compiler_and_leaves_no_directory(self):
        compiler, scratch = self.folder / "c++", self.folder / "scratch"
        compiler.write_text("#!/bin/sh\nsleep 600\n")
        compiler.chmod(0o755)
        scratch.mkdir()
        variables = {**os.environ, "TMPDIR": scratch, "CXX": compiler}
        result = self.call("run", EXAMPLE, "--backend=cuda-emulator", "--timeout=1", env=variables)
        self.assertIn("error: timed out: the run exceeds --timeout=1 seconds", result.stderr)
        self.assertEqual((result.returncode, os.listdir(scratch)), (1, []))

    def test_a_failure_of_the_last_file_keeps_the_first(self):
        (self.folder / "old.h").write_text("precious")
        for command in [
            ["cuda", EXAMPLE, "--header", "old.h", "-o", "absent/kernel.cu"],
            ["run", EXAMPLE, "--output-dir", ".", "--report", "absent/report.json"],
        ]:
            self.assertIn("error: cannot write 'absent/", self.call(*command).stderr)
            self.assertEqual(self.list_files(), {"old.h": b"precious"})

    def test_an_interrupt_leaves_the_old_file(self):
        (self.folder / "old.h").write_text("precious")
        for number in [signal.SIGINT, signal.SIGTERM]:
            # With the header staged, the tool waits for a reader of the pipe that never comes.
            with tempfile.TemporaryDirectory() as elsewhere:
                os.mkfifo(pipe := Path(elsewhere) / "pipe")
                with subprocess.Popen(
                    [BIN / "opsmith-cuda", EXAMPLE, "--header", "old.h", "-o", pipe],
                    cwd=self.folder,
                    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                ) as child:
                    while len(os.listdir(self.folder)) == 1 and child.poll() is None:
                        time.sleep(0.005)
                    child.send_signal(number)
            self.assertEqual(child.returncode, -number)
            self.assertEqual(self.list_files(), {"old.h": b"precious"})
