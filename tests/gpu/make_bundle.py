"""Makes a folder that checks and times Opsmith's kernels on a GPU, with only nvcc and Python."""

import argparse
import itertools
import json
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
FILES = [HERE / name for name in ["run.py", "time_torch.py", "measure.cu", "checks.cuh"]]
FILES.append(HERE.parents[1] / "lib/Target/CUDA/Runtime/Prelude.cuh")


def list_cases():
    """The cases of a group are summed up together."""
    table = (HERE / "permutations-57.tsv").read_text().splitlines()
    rows = [[json.loads(f"[{text}]") for text in row.split()] for row in table if row[0] != "#"]
    for element, share in [
        ("f32", rows),
        ("f16", rows[::10]),
        ("i8", rows[::10]),
        ("f64", rows[::10]),
    ]:
        for shape, order in share:
            name = f"{'x'.join(map(str, shape))}x{element}:{','.join(map(str, order))}"
            group = f"permute {element}"
            yield {"name": name, "group": group, "type": element, "shape": shape, "order": order}
    layouts = ["nn", "nt", "tn", "tt"]
    problems = [("", [4096] * 3, layout) for layout in layouts]
    problems += [(", small", [1024] * 3, "nt"), (", ragged", [4097, 2050, 1001], "nn")]
    for element, (kind, sizes, layout) in itertools.product(["f32", "f16", "bf16"], problems):
        name = f"{'x'.join(map(str, sizes))}x{element}:{layout}"
        group = f"matmul {element}{kind}"
        yield {"name": name, "group": group, "type": element, "sizes": sizes, "layout": layout}


def write_matmul(case):
    """A function that transposes the inputs whose letter is t, and multiplies."""
    (m, n, k), element = case["sizes"], case["type"]
    arguments, types, body = [], [], ""
    for name, letter, (rows, columns) in zip("ab", case["layout"], [(m, k), (k, n)], strict=True):
        plain, flipped = (
            f"tensor<{i}x{j}x{element}>" for i, j in [(rows, columns), (columns, rows)]
        )
        types.append(plain)
        arguments.append(f"%{name}t: {flipped}" if letter == "t" else f"%{name}: {plain}")
        if letter == "t":
            body += f"  %{name}e = tensor.empty() : {plain}\n"
            body += f"  %{name} = linalg.transpose ins(%{name}t : {flipped})"
            body += f" outs(%{name}e : {plain}) permutation = [1, 0]\n"
    result = f"tensor<{m}x{n}x{element}>"
    return f"""func.func @matmul({", ".join(arguments)}) -> {result} {{
{body}  %zero = arith.constant dense<0.0> : {result}
  %c = linalg.matmul ins(%a, %b : {", ".join(types)}) outs(%zero : {result}) -> {result}
  return %c : {result}
}}
"""


def make(compiler, folder, arch, cases):
    (folder / "kernels").mkdir(parents=True, exist_ok=True)
    for file in FILES:
        shutil.copy(file, folder)
    for number, case in enumerate(cases):
        kind = "permute" if "order" in case else "matmul"
        case |= {"file": f"kernels/{kind}{number}.cu", "launcher": f"launch_{kind}"}
        command = [compiler, "--arch", arch, "-o", folder / case["file"]]
        if kind == "permute":
            subprocess.run([*command, "--permute", case["name"]], check=True)
        else:
            subprocess.run(command, input=write_matmul(case), text=True, check=True)
    (folder / "cases.json").write_text(json.dumps({"arch": arch, "cases": cases}, indent=1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", type=Path, help="opsmith-cuda")
    parser.add_argument("folder", type=Path, nargs="?", default=Path("build/gpu-bundle"))
    parser.add_argument("--arch", default="sm_90", help="the GPU to compile for (default sm_90)")
    options = parser.parse_args()
    make(options.compiler, options.folder, options.arch, list(list_cases()))
    print(f"Copy {options.folder} to a machine with a GPU and nvcc, and run python3 run.py in it.")


if __name__ == "__main__":
    main()
