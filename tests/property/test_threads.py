"""A module that is large enough for threads gives what it gives on one thread."""

import random
import subprocess
import unittest

from running import RUN, optimize

FUNCTIONS = 400


def chain(index):
    """Its folds make new constants, and several functions make the same ones."""
    rng = random.Random(index % 50)
    lines = [
        f"func.func @f{index}(%x: i32) -> i32 {{",
        f"%v0 = arith.constant {rng.randrange(99)} : i32",
    ]
    for i in range(1, 20):
        op = rng.choice(["addi", "muli", "xori"])
        lines.append(f"%v{i} = arith.{op} %v{i - 1}, %v{rng.randrange(i)} : i32")
    lines += [f"%{name} = arith.subi %v19, %x : i32" for name in "ab"]
    lines.append("%c = arith.muli %a, %b : i32")
    lines.append(f"%r = call @f{(index + 7) % FUNCTIONS}(%c) : (i32) -> i32")
    return "\n".join([*lines, "return %r : i32", "}\n"])


class Threads(unittest.TestCase):
    def test_passes(self):
        text = "".join(map(chain, range(FUNCTIONS)))
        passes = ["--canonicalize", "--cse"]
        alone = optimize(text, *passes, "--mlir-disable-threading")
        self.assertEqual(alone.count("arith.muli"), FUNCTIONS)
        self.assertEqual(optimize(text, *passes), alone)
        nested = "--pass-pipeline=builtin.module(func.func(canonicalize,cse))"
        self.assertEqual(optimize(text, nested), alone)
        # An op that is no function keeps the module from being split into its functions.
        whole = optimize(
            text + '"keep.whole"() : () -> ()', *passes, "--allow-unregistered-dialect"
        )
        self.assertEqual(whole.replace('  "keep.whole"() : () -> ()\n', ""), alone)

    def test_errors_come_in_the_order_of_the_text(self):
        text = "".join(map(chain, range(FUNCTIONS))).replace("call @f1", "call @missing1")
        command = [RUN.with_name("opsmith-opt")]
        alone, shared = (
            subprocess.run(command + flags, input=text, text=True, capture_output=True)
            for flags in (["--mlir-disable-threading"], [])
        )
        self.assertEqual(alone.stderr.count("error:"), text.count("@missing"))
        self.assertEqual((shared.returncode, shared.stderr), (1, alone.stderr))
