"""The figure is well-formed, keeps text as text, and has round ticks."""

import unittest
from xml.etree import ElementTree

from support import Case


class Plot(Case):
    def test_figure(self):
        svg = self.call()[0]
        root = ElementTree.fromstring(svg)
        texts = {node.text for node in root.findall(".//{*}text")}
        self.assertIn("<b>R&D</b> \ufffd\ufffd é", texts)
        self.assertLessEqual({"10⁻¹⁰", "20000", "52650.432", "-2e-09", "stems"}, texts)
        self.assertFalse({"-0", "-0.0", "nan", "inf"} & texts)
        for node in root.findall(".//{*}path"):
            self.assertRegex(node.get("d"), r"^M[-0-9. MLVhv]*$")
        self.assertEqual(len(root.findall(".//{*}image")), 2)
        self.assertLess(len(svg), 400_000)


unittest.main()
