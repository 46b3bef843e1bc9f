"""The loop of editing a .td file and building again."""

import re

from projects import BIN, BUILD, ProjectTest

REVERSE = """func.func @f(%x: tensor<2x3xf32>) {
  %r = first.reverse %x along 1 : tensor<2x3xf32>
  return
}"""
THREE_DIALECTS = """cmake_minimum_required(VERSION 4.4)
project(Three CXX)
find_package(Opsmith REQUIRED)
opsmith_add_dialect(First TD First.td)
opsmith_add_dialect(Second TD Second.td DEPENDS First)
opsmith_add_dialect(Third TD Third.td)
opsmith_add_opt(three-opt DIALECTS First Second Third)
"""


class Editing(ProjectTest):
    def compiled(self, project):
        return set(re.findall(r"Building CXX object .*/(.*)\.cpp\.o", self.build(project)))

    def test_edits_rebuild_what_depends_on_them(self):
        project = self.create("first")
        for name in ["Second", "Third"]:
            (self.create(name.lower()) / f"{name}.td").rename(project / f"{name}.td")
        first = project / "First.td"
        self.edit(project / "Second.td", "opsmith/OpBase.td", "First.td")
        (project / "CMakeLists.txt").write_text(THREE_DIALECTS)
        self.configure(project)
        self.build_and_test(project)
        self.assertEqual(self.compiled(project), set())
        opt = project / "build/three-opt"
        self.assertIn("first.reverse %arg0 along 1", self.call(opt, text=REVERSE))

        self.edit(first, '"axis < rank(input)", "axis', '"axis + 1 < rank(input)", "inner axis')
        self.assertEqual(self.compiled(project), {"First"})
        said = self.call(opt, text=REVERSE, status=1)
        self.assertIn("2:8: error: 'first.reverse' op inner axis 1 is out of range", said)

        self.edit(first, "$axis);", "$axis, UnitAttr:$fast);")
        self.assertEqual(self.compiled(project), {"First", "Second"})

        self.build(project, "--target", "First-reference")
        self.assertIn("## `first.reverse`", (project / "build/include/First.md").read_text())
        database = (project / "build/tablegen_compile_commands.yml").read_text()
        self.assertIn(f"filepath: '{first}'", database)

    def test_multi_config_generator(self):
        project = self.create("first")
        self.configure(project, "-G", "Ninja Multi-Config")
        for config in ["Debug", "Release"]:
            self.build_and_test(project, config)
            opt = project / "build" / config / "first-opt"
            self.assertIn("first.reverse %arg0 along 1", self.call(opt, text=REVERSE))

    def test_old_compiler_is_rejected(self):
        project = self.create("first")
        override = "set(CMAKE_CXX_COMPILER_VERSION 15.2)\nfind_package"
        self.edit(project / "CMakeLists.txt", "find_package", override)
        command = ["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={BUILD}"]
        self.assertIn("Opsmith needs GCC 16", self.call(*command, cwd=project, status=1))

    def test_new_refuses_what_would_not_build(self):
        (self.folder / "used").mkdir()
        for name, reason in [
            ("used", "File exists"),
            ("arith", "is taken"),
            ("class", "not a name that C++ allows"),
            ("2d", "must start with a letter"),
        ]:
            self.assertIn(reason, self.call(BIN / "opsmith-new", name, status=1))
        self.assertEqual([path.name for path in self.folder.rglob("*")], ["used"])
