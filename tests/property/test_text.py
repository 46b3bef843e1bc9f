"""The parser and printer on generated, damaged and oversized text."""

import os
import random
import re
import struct
import subprocess
import unittest
from pathlib import Path

import numpy as np

OPT = Path(os.environ["OPSMITH_BIN"]) / "opsmith-opt"
SAMPLES = sorted((Path(__file__).parents[1] / "lit/Asm").glob("*.mlir"))
MARKER = "// -----\n"


def opt(text, *flags):
    data = text if isinstance(text, bytes) else text.encode()
    command = [OPT, "--allow-unregistered-dialect", *flags]
    return subprocess.run(command, input=data, capture_output=True, timeout=120, check=False)


def holding(attribute):
    return f"module attributes {{x.a = {attribute}}} {{}}"


class TextTest(unittest.TestCase):
    def printed(self, text, *flags):
        result = opt(text, *flags)
        self.assertEqual(result.returncode, 0, result.stderr[:2000])
        return result.stdout.decode()

    def test_floats_keep_their_bits(self):
        rng = random.Random(1)
        for name, code, width in [("f16", "e", 2), ("f32", "f", 4), ("f64", "d", 8)]:
            short = [struct.pack(f">{code}", rng.randint(-9999, 9999) / 100) for _ in range(300)]
            patterns = [rng.randbytes(width) for _ in range(2000)] + short
            items = ", ".join(f"0x{bits.hex()}" for bits in patterns)
            text = self.printed(holding(f"array<{name}: {items}>"))
            read = [
                int(item, 16).to_bytes(width, "big")
                if item.startswith("0x")
                else struct.pack(f">{code}", float(item))
                for item in re.search(r": (.*)>", text)[1].split(", ")
            ]
            self.assertEqual(read, patterns)

    def test_long_lists_become_the_bytes_that_numpy_has(self):
        rng = np.random.default_rng(2)
        for name, array in [
            ("i16", rng.integers(-(2**15), 2**15, (3, 5, 7), dtype="<i2")),
            ("ui64", rng.integers(0, 2**64, (3, 5, 7), dtype="<u8")),
            ("f32", (rng.integers(-999, 999, (3, 5, 7)) / 7).astype("<f4")),
            ("i1", rng.integers(0, 2, (3, 5, 7))),
        ]:
            data = np.packbits(array, bitorder="little") if name == "i1" else array
            text = self.printed(holding(f"dense<{array.tolist()}> : tensor<3x5x7x{name}>"))
            self.assertIn(f'dense<"0x{data.tobytes().hex().upper()}">', text)

    def test_line_ends_and_byte_order_mark_change_nothing(self):
        flags = ["--split-input-file", "--verify-diagnostics"]
        for name in ["ops.mlir", "attributes-invalid.mlir", "resources.mlir"]:
            clean = (SAMPLES[0].parent / name).read_bytes()
            wanted = self.printed(clean, *flags)
            for text in [clean.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + clean, clean.rstrip()]:
                self.assertEqual(self.printed(text, *flags), wanted)

    def test_damaged_text_is_refused_or_round_trips(self):
        rng = random.Random(3)
        token = re.compile(r'"[^"\n]*"|[%^#!@]?[\w.$]+|->|\S|\s+')
        parts = [
            token.findall(re.sub(r"//.*\n", "", part))
            for sample in SAMPLES
            for part in re.split(r"// -----\n|\n\n", sample.read_text(encoding="utf-8"))
        ]
        parts = [tokens for tokens in parts if len(tokens) > 4]
        mutants = []
        for _ in range(3000):
            tokens = list(rng.choice(parts))
            at = rng.randrange(len(tokens))
            tokens[at : at + rng.choice([0, 1, 1, 2, len(tokens)])] = rng.choices(
                tokens, k=rng.randrange(2)
            )
            mutants.append("".join(tokens) + "\n")

        result = opt(MARKER.join(mutants), "--split-input-file")
        self.assertEqual(result.returncode, 1)
        outputs = result.stdout.decode().split(MARKER)
        self.assertEqual(len(outputs), len(mutants))
        errors = re.findall(rb"^<stdin>:\d+:\d+: error: ", result.stderr, re.MULTILINE)
        self.assertGreaterEqual(len(errors), outputs.count(""))
        accepted = MARKER.join(filter(None, outputs))
        self.assertGreater(accepted.count(MARKER), 100)
        generic = self.printed(accepted, "--split-input-file", "--mlir-print-op-generic")
        self.assertEqual(self.printed(generic, "--split-input-file"), accepted)

    def test_input_at_the_limits_is_kept(self):
        for text in [
            '"x.y"() ({' * 511 + "}) : () -> ()" * 511,
            holding("[" * 1000 + "]" * 1000),
            holding("tensor<" + "1x" * 1024 + "f32>"),
            holding(f"{2**4095 - 1} : i4096"),
        ]:
            once = self.printed(text)
            self.assertEqual(self.printed(once), once)

    def test_input_past_the_limits_is_refused(self):
        many = 200_000

        def aliases(first, step, count):
            return f"#a0 = {first}\n" + "".join(
                f"#a{i + 1} = {step.replace('_', f'#a{i}')}\n" for i in range(count)
            )

        for text, message in [
            ('"x.y"() ({' * many, "regions may nest at most 512"),
            ("module {" * many, "regions may nest at most 512"),
            (holding("[" * many), "at most 1024 deep"),
            (holding("tuple<" * many), "at most 1024 deep"),
            (holding("(" * many), "at most 1024 deep"),
            (holding("dense<" + "[" * many), "at most 1024 deep"),
            (holding("loc(" + '"a"(' * many), "at most 1024 deep"),
            (holding("affine_map<(i) -> (" + "(" * many), "at most 1024 deep"),
            (holding("affine_map<(i) -> (" + "- " * many), "at most 1024 deep"),
            (holding("affine_map<(i, j) -> (" + "i + j + " * many), "at most 1024 deep"),
            (aliases("1", "[_]", 2000), "at most 1024 deep"),
            (aliases("loc(unknown)", "loc(fused[_, _])", 64), "at most 16777216 parts"),
            (aliases(f'"{"a" * many}"', "[_, _]", 20), "at most 512 MiB"),
            (holding("tensor<" + "1x" * many + "f32>"), "at most 1024 dimensions"),
            (holding("1 : i4097"), "at most 4096 bits"),
            (holding("9" * 10 * many), "out of range"),
        ]:
            with self.subTest(text=text[:60]):
                result = opt(text)
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr[:200].decode(), rf"\d+:\d+: error: .*{message}")
