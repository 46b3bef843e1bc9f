"""A project that builds Opsmith itself, from a git URL."""

import shutil

from projects import SOURCE, ProjectTest

FETCH = """include(FetchContent)
FetchContent_Declare(Opsmith GIT_REPOSITORY "{url}" GIT_TAG main)
FetchContent_MakeAvailable(Opsmith)"""


class FetchContent(ProjectTest):
    def test_local_repository(self):
        repository = self.folder / "opsmith"
        for name in ["defs", "gen", "include", "lib", "tools"]:
            shutil.copytree(SOURCE / name, repository / name)
        shutil.copy(SOURCE / "CMakeLists.txt", repository)
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test"]
        self.call(*git, "init", "--initial-branch=main")
        self.call(*git, "add", ".")
        self.call(*git, "commit", "--no-gpg-sign", "-m", "Everything")

        project = self.create("toy")
        fetch = FETCH.format(url=repository.as_uri())
        self.edit(project / "CMakeLists.txt", "find_package(Opsmith REQUIRED)", fetch)
        # This also tests Opsmith's own build with a multi-config generator.
        self.configure(project, "-G", "Ninja Multi-Config", "-DCMAKE_CXX_FLAGS_DEBUG=-O0")
        self.build_and_test(project)
        self.build(project, "--target", "Toy-reference")
        self.assertIn("## `toy.reverse`", (project / "build/include/Toy.md").read_text())
