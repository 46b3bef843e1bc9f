"""A project that uses the packaged Opsmith, away from its source and build folders."""

import re
import shutil

from projects import BIN, BUILD, SOURCE, ProjectTest


class Package(ProjectTest):
    def create_package(self, generator):
        config = [] if BIN.name == "bin" else ["-C", BIN.name]
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, *config)

    def test_tarball(self):
        self.create_package("TGZ")
        [tarball] = self.folder.glob("*.tar.gz")
        shutil.unpack_archive(tarball, self.folder / "moved")
        [prefix] = (self.folder / "moved").iterdir()
        self.assertEqual([file.name for file in (prefix / "include").iterdir()], ["opsmith"])
        project = self.create("toy", prefix / "bin")
        self.assertEqual(len((project / "CMakeLists.txt").read_text().splitlines()), 5)
        self.configure(project, prefix=prefix)
        self.build_and_test(project)

        used = self.call("ninja", "-C", "build", "-t", "commands", cwd=project)
        used += self.call("ninja", "-C", "build", "-t", "deps", cwd=project)
        used += (project / "build/include/Toy.h.d").read_text()
        self.assertIn(f"{prefix.name}/share/opsmith/defs/opsmith/OpBase.td", used)
        for directory in [SOURCE, BUILD]:
            self.assertNotRegex(used, rf'([\s"=;]|-I){re.escape(str(directory))}/')

    def test_deb(self):
        if not shutil.which("dpkg-deb"):
            self.skipTest("there is no dpkg-deb")
        self.create_package("DEB")
        [package] = self.folder.glob("*.deb")
        listing = self.call("dpkg-deb", "--contents", package)
        self.assertIn("./usr/bin/opsmith-tblgen", listing)
        self.assertIn("./usr/lib/cmake/Opsmith/OpsmithConfig.cmake", listing)
