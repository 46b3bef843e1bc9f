"""Every shipped op is declared and documented, and its examples work."""

import re
import unittest

from batches import GENERIC, OPSMITH, read_back, run
from definitions import ROOT, definitions


class DefinitionsTest(unittest.TestCase):
    def test_every_op_is_documented(self):
        for name, op in definitions().items():
            with self.subTest(name):
                self.assertTrue(op.summary.strip())
                self.assertTrue(op.description.strip())
                self.assertTrue(op.examples)

    def test_examples_use_their_op_and_round_trip(self):
        cases = [(name, text) for name, op in definitions().items() for text in op.examples]
        texts = [text for _, text in cases]
        generic = run(OPSMITH, texts, GENERIC)
        from_generic = read_back(OPSMITH, generic, GENERIC)
        from_custom = read_back(OPSMITH, run(OPSMITH, texts), GENERIC)
        for i, (name, _) in enumerate(cases):
            with self.subTest(name):
                self.assertIn(f'"{name}"(', generic[i].output, generic[i].message)
                self.assertEqual(from_generic[i], generic[i])
                self.assertEqual(from_custom[i], generic[i])

    def test_no_op_has_a_verifier_in_cpp(self):
        self.assertEqual([name for name, op in definitions().items() if op.has_verifier], [])
        files = (ROOT / "defs/opsmith/Dialect").glob("*/*.td")
        native = re.compile(r"\b(Native|Core)Function\b")
        self.assertEqual([f.name for f in files if native.search(f.read_text("utf-8"))], [])

    def test_the_manual_names_the_few_ops_with_a_directive_of_their_own(self):
        names = {name for name, op in definitions().items() if "custom<" in op.assembly_format}
        self.assertLessEqual(len(names), 8)
        page = (ROOT / "docs/mlir-compatibility.md").read_text(encoding="utf-8")
        row = re.search(r"\| Ops with a format directive of their own \| (\d+): (.*) \|", page)
        self.assertEqual(int(row[1]), len(names))
        self.assertEqual(set(re.findall(r"`(.*?)`", row[2])), names)
