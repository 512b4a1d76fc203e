"""Two frames of a dense single-molecule stack, where that is at hand, against their truth."""

import math
import sys
import unittest

from support import DATA, SKIPPED, Case, records


class Tubes(Case):
    def test_atoms_lie_on_true_molecules(self):
        camera = ["--loss=poisson", "--offset=100", "--gain=3.2"]
        for words in ["--lambda=15", "--background=140"], [], camera:
            self.check(["deconvolve", "--sigma=1.1", "--frames=50-51", *words])

    def check(self, words):
        atoms = records(self.call(*words, DATA / "tubes.tif")[0])
        truth = records((DATA / "tubes_truth.csv").read_text())
        for frame in 50, 51:
            real = [(t["x_nm"] / 100, t["y_nm"] / 100) for t in truth if t["frame"] == frame]
            found = [(a["x"], a["y"]) for a in atoms if a["frame"] == frame]
            near = sum(min(math.dist(f, r) for r in real) < 1 for f in found)
            self.assertGreater(near, 0.5 * len(real))
            self.assertGreater(near, 0.8 * len(found))


if not (DATA / "tubes.tif").exists():
    sys.exit(SKIPPED)
unittest.main()
