"""Builds dialect projects in a scratch folder, as their authors would."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ["OPSMITH_BIN"])
# A multi-config build has its programs in bin/<Config>.
BUILD = BIN.parent if BIN.name == "bin" else BIN.parents[1]
SOURCE = Path(__file__).resolve().parents[2]
ENVIRONMENT = {
    **os.environ,
    "CMAKE_GENERATOR": "Ninja",
    "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count()),
    "CXXFLAGS": f"{os.environ.get('CXXFLAGS', '')} -Wall -Wextra",
}
WARNING = r"\bwarning: |CMake (Deprecation )?Warning"


class ProjectTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="opsmith é ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def call(self, *command, cwd=None, status=0, text=None, path=None):
        """What the command writes to either stream. `path` goes first on its PATH."""
        search = os.pathsep.join(filter(None, [path and str(path), os.environ["PATH"]]))
        done = subprocess.run(
            command,
            cwd=cwd or self.folder,
            env={**ENVIRONMENT, "PATH": search},
            input=text,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}")
        return done.stdout

    def create(self, name, bin_directory=BIN):
        self.call(bin_directory / "opsmith-new", name)
        return self.folder / name

    def configure(self, project, *arguments, prefix=BUILD):
        command = ["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", *arguments]
        self.assertNotRegex(self.call(*command, cwd=project), WARNING)

    def build(self, project, *arguments):
        output = self.call("cmake", "--build", "build", *arguments, cwd=project)
        self.assertNotRegex(output, WARNING)
        return output

    def build_and_test(self, project, config="Debug"):
        """Only a multi-config generator uses `config`."""
        self.build(project, "--config", config)
        command = ["ctest", "--test-dir", "build", "-C", config, "--no-tests=error"]
        self.call(*command, "--output-on-failure", cwd=project)

    def edit(self, file, old, new):
        text = file.read_text()
        self.assertIn(old, text)
        file.write_text(text.replace(old, new))
