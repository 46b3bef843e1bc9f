"""The README and docs/ are true: commands run, and quoted code, links, names and flags exist."""

import re
import shutil
import tempfile
from functools import cache
from pathlib import Path

from pages import BLOCK, EXAMPLES, PageTest
from projects import BIN, BUILD, SOURCE

PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
FOLDERS = ["defs", "docs", "gen", "include", "lib", "tests", "tools"]

# Each tool's page, and the heading from which that page is about the tool.
TOOLS = {
    "opsmith-opt": ("opsmith-opt.md", "# opsmith-opt"),
    "opsmith-run": ("opsmith-run.md", "# opsmith-run"),
    "opsmith-cuda": ("cuda.md", "# opsmith-cuda"),
    "opsmith-tblgen": ("definition-language.md", "## opsmith-tblgen"),
}
LLVM_FLAGS = {"--help", "--help-list", "--version"}


def read(file):
    return file.read_text("utf-8", errors="replace")


def prose(page):
    return BLOCK.sub("", page)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """The relative ones, each as a path and an anchor."""
    targets = re.findall(r"\]\(([^)]+)\)", re.sub(r"(`+).+?\1", "", prose(page), flags=re.S))
    return [target.partition("#")[::2] for target in targets if "://" not in target]


def broken_links(file, page):
    def exists(path, anchor):
        target = file.parent / path if path else file
        return target.exists() and (not anchor or anchor in anchors(read(target) if path else page))

    return [link for link in links(page) if not exists(*link)]


@cache
def source_files():
    files = [file for folder in FOLDERS for file in (SOURCE / folder).rglob("*") if file.is_file()]
    return [file for file in files if file.suffix not in [".md", ".pyc"]]


@cache
def source_words():
    others = (file for file in source_files() if file != Path(__file__).resolve())
    text = " ".join([*map(read, others), *(file.stem for file in source_files())])
    return {*re.findall(r"\w+", text), *re.findall(r"\w[\w-]*", text)}


def unknown_names(page):
    """The paths, flags, variables, functions and tests that the page names and the source lacks."""
    spans = [span[2] for span in re.finditer(r"(`+)(.+?)\1", prose(page), re.S)]
    code = "\n".join(spans + [text for language, text in BLOCK.findall(page) if language == "sh"])
    paths = re.findall(rf"(?<![\w/-])(?:{'|'.join(FOLDERS)})/[\w./-]*", code)
    # A header may be named from any folder above it, and may be generated.
    files = [*source_files(), *(BUILD / "include").rglob("*.h")]
    tails = re.findall(r"^(?!X\.|.*Toy)[\w/]+\.(?:h|cpp|cuh|td|def|py)$", "\n".join(spans), re.M)
    words = re.findall(r"(?<=--)\w[\w-]*|\bOPSMITH_\w+|\btest_\w+|\b[a-z]+[A-Z][a-z]\w*", code)
    commands = re.findall(r"tools/dev ([\w-]+)", code)
    return [
        *(path for path in paths if not (SOURCE / path).exists()),
        *(tail for tail in tails if not any(file.match(tail) for file in files)),
        *(word for word in words if word not in source_words()),
        *(name for name in commands if f"\n{name}) " not in read(SOURCE / "tools/dev")),
    ]


class Manual(PageTest):
    def follow_in_checkout(self, page):
        root = Path(tempfile.mkdtemp(dir=self.folder))
        shutil.copytree(EXAMPLES, root / "docs/examples")
        (root / "tests").symlink_to(SOURCE / "tests")
        (root / "build").mkdir()
        (root / "build/bin").symlink_to(BIN)
        self.follow(page, root)

    def test_commands_run_and_blocks_are_real(self):
        for file in PAGES:
            if file.name != "tutorial.md":  # It has a test of its own.
                with self.subTest(file.name):
                    self.follow_in_checkout(read(file))

    def test_links_and_names_exist(self):
        for file in [*PAGES, SOURCE / "docs/ops/README.md"]:
            with self.subTest(file.name):
                self.assertEqual(broken_links(file, read(file)), [])
                self.assertEqual(unknown_names(read(file)), [])

    def test_every_page_and_example_is_reached(self):
        listed = {SOURCE / path for path, _ in links(read(PAGES[0]))}
        self.assertEqual([file for file in PAGES[1:] if file not in listed], [])
        blocks = [block for file in PAGES for block in BLOCK.findall(read(file))]
        commands = "".join(text for language, text in blocks if language == "sh")
        examples = [str(file.relative_to(SOURCE)) for file in EXAMPLES.rglob("*.mlir")]
        self.assertEqual([name for name in examples if name not in commands], [])

    def test_pages_have_the_flags_of_their_tools(self):
        for tool, (name, heading) in TOOLS.items():
            with self.subTest(tool):
                offered = set(re.findall(r"^ +(-[\w-]+)", self.call(BIN / tool, "--help"), re.M))
                section = read(SOURCE / "docs" / name).partition(heading)[2]
                rows = "".join(re.findall(r"^\| `-.*", section, re.M))
                self.assertEqual(set(re.findall(r"`(--?\w[\w-]*)", rows)), offered - LLVM_FLAGS)

    def test_planted_mistakes_are_found(self):
        good = "opsmith-opt docs/examples/matmul.mlir"
        self.follow_in_checkout(f"```sh\n{good}\n```\n```text\nfunc.func @main(...\n```")
        for page in [
            f"```sh\n{good} --no-such-flag\n{good}\n```",
            "```sh\nopsmith-opt docs/examples/absent.mlir | cat\n```",
            f"```sh\n{good}\n```\n```text\nfunc.func @other(...\n```",
            "```sh\necho error: none\n```\n```text\nerror: none\n```",
            "```cpp\nrewriter.stopAt(fma);\n```",
        ]:
            with self.subTest(page), self.assertRaises(AssertionError):
                self.follow_in_checkout(page)
        page = "# Here\n[a](absent.md) [b](docs/cuda.md#absent) [c](#absent) [d](#here)"
        self.assertEqual(len(broken_links(PAGES[0], page)), 3)
        page = "`lib/Absent` `IR/Absent.h` `--absent-flag` `absentFunction` `tools/dev absent`"
        self.assertEqual(len(unknown_names(page)), 5)
