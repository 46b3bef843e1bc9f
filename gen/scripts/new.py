#!/usr/bin/env python3
"""Create a dialect project that builds and passes its verifier suite."""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from string import Template

BIN = Path(__file__).resolve().parent

CMAKE_LISTS = Template("""\
cmake_minimum_required(VERSION 4.4)
project(${Name} CXX)
find_package(Opsmith REQUIRED)
opsmith_add_dialect(${Name} TD ${Name}.td)
opsmith_add_opt(${name}-opt DIALECTS ${Name})
""")

DEFINITIONS = Template("""\
include "opsmith/OpBase.td"

def ${Name}_Dialect : Dialect {
  let name = "${name}";
  let summary = "A new dialect";
  let cppNamespace = "::dialects::${name}";
}

def ${Name}_ReverseOp : Op<${Name}_Dialect, "reverse", [Pure, SameOperandsAndResultType]> {
  let summary = "Reverses a tensor along one axis";
  let description = "The last element along the axis becomes the first.";
  let arguments = (ins AnyRankedTensor:$$input, ConfinedAttr<I64Attr, [IntMinValue<0>]>:$$axis);
  let results = (outs AnyRankedTensor:$$result);
  let rules = [Rule<"axis < rank(input)", "axis {axis} is out of range for {type(input)}">];
  let assemblyFormat = "$$input `along` $$axis attr-dict `:` type($$input)";
  let examples = [[{
    func.func @example(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
      %r = ${name}.reverse %x along 1 : tensor<2x3xf32>
      return %r : tensor<2x3xf32>
    }
  }]];
}
""")


def check_name(name: str, definitions: str) -> None:
    """Exit unless the generator takes the name and no shipped dialect has it."""
    if not re.fullmatch("[a-z][a-z0-9_]*", name):
        sys.exit(f"error: '{name}' must start with a letter and have only letters, digits and '_'")
    shipped = (BIN.parent / "share/opsmith/defs").glob("opsmith/Dialect/*/*.td")
    if name == "opsmith" or any(f'let name = "{name}";' in f.read_text("utf-8") for f in shipped):
        sys.exit(f"error: the name '{name}' is taken")
    check = subprocess.run(
        [BIN / "opsmith-tblgen", "-"], input=definitions, capture_output=True, text=True
    )
    if check.returncode != 0:
        sys.exit("error: " + check.stderr.partition("error: ")[2].partition("\n")[0])


def create(folder: Path, files: dict[str, str]) -> None:
    """Make a new folder with all of its files, or none."""
    folder.mkdir(parents=True)
    try:
        for name, text in files.items():
            (folder / name).write_text(text)
    except BaseException:
        shutil.rmtree(folder)
        raise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", type=Path, help="the new folder; its last part names the dialect")
    folder: Path = parser.parse_args().name
    name = folder.name.lower().replace("-", "_")
    words = {"name": name, "Name": name.title().replace("_", "")}
    definitions = DEFINITIONS.substitute(words)
    check_name(name, definitions)
    files = {"CMakeLists.txt": CMAKE_LISTS.substitute(words), f"{words['Name']}.td": definitions}
    try:
        create(folder, files)
    except OSError as error:
        sys.exit(f"error: cannot create '{folder}': {error.strerror}")
    print(f"Created {folder}. Next:\n")
    print(f"  cd {shlex.quote(str(folder))}")
    # A multi-config build has its programs in bin/<Config>.
    prefix = BIN.parent if BIN.name == "bin" else BIN.parents[1]
    print(f"  cmake -B build -DCMAKE_PREFIX_PATH={shlex.quote(str(prefix))}")
    print("  cmake --build build && ctest --test-dir build --output-on-failure")


if __name__ == "__main__":
    main()
