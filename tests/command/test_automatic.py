"""cpgd deconvolve with no lambda: noise, background, cameras and their defects."""

import json
import math
import random
import unittest

from support import BACKGROUND, SIGMA, Case, gaussian, image, records, table, tiff

SOURCES = [(8.3, 6.6, 2000), (24.1, 15.2, 3000), (12.7, 25.9, 1500)]
CLEAN = image(32, 32, SOURCES)


def noisy(rows, deviation=lambda value: 2):
    rng = random.Random(1)
    return [[rng.gauss(value, deviation(value)) for value in row] for row in rows]


class Automatic(Case):
    def solve(self, content, *words):
        blur = [] if "--cutoff" in words else ["--sigma", SIGMA]
        out, self.notes = self.call("deconvolve", *blur, "--report=r", *words, self.save(content))
        self.report = json.loads((self.folder / "r").read_text())
        return records(out)

    def assert_sources(self, atoms, sources=SOURCES):
        self.assertEqual(len(atoms), len(sources))
        for atom, source in zip(atoms, sources, strict=True):
            for name, value in zip(["x", "y", "mass"], source, strict=True):
                self.assertAlmostEqual(atom[name], value, delta=4 * atom[name + "_error"])
            self.assertLess(atom["x_error"], 0.1)

    def test_noise_errors_and_columns(self):
        atoms = self.solve(table(noisy(CLEAN)))
        self.assert_sources(atoms)
        self.assertAlmostEqual(self.report["noise"], 2, delta=0.15)
        bound = 2 * math.sqrt(8 * math.pi) * (SIGMA**2 + 1 / 12) / 3000
        self.assertAlmostEqual(atoms[1]["x_error"] / bound, 1, delta=0.1)
        self.assertEqual(self.solve(table(noisy(image(32, 32, [])))), [])

    def test_a_background_that_needs_closer_knots(self):
        rows = [
            [v + 60 * math.exp(-((j - 20) ** 2 + (i - 30) ** 2) / 300) for j, v in enumerate(row)]
            for i, row in enumerate(image(56, 56, SOURCES))
        ]
        self.assert_sources(self.solve(table(noisy(rows))))

    def test_a_given_lambda_with_a_fitted_background(self):
        atoms = self.solve(table(CLEAN), "--lambda=0.01")
        self.assertEqual([list(atom) for atom in atoms], [["frame", "x", "y", "mass"]] * 3)
        for atom, source in zip(atoms, SOURCES, strict=True):
            self.assertTrue(source[2] - 1 < atom["mass"] < source[2] - 0.1)

    def test_a_frame_does_not_depend_on_the_ones_before(self):
        sloped = [[v + 40 * math.sin(j / 5) for j, v in enumerate(row)] for row in CLEAN]
        stack = tiff([noisy(sloped), noisy(CLEAN)], "d")
        atoms = [atom for atom in self.solve(stack, "--threads=1") if atom["frame"] == 2]
        self.assert_sources(atoms)
        self.assertEqual(atoms, self.solve(stack, "--frames=2"))

    def test_a_camera_with_pixels_below_its_offset(self):
        photons = noisy(CLEAN, lambda value: math.sqrt(value + 25))
        frame = [[round(100 + 3 * value) for value in row] for row in photons]
        self.assertLess(min(map(min, frame)), 100)
        words = ["--loss=poisson", "--offset=100", "--gain=3"]
        self.assert_sources(self.solve(tiff([frame]), *words))
        self.assertAlmostEqual(self.report["read_noise"], 5, delta=1)
        self.assert_sources(self.solve(tiff([frame]), *words, "--background", 100 + 3 * BACKGROUND))

    def test_hot_and_saturated_pixels(self):
        frame = [[min(max(round(value), 0), 255) for value in row] for row in noisy(CLEAN)]
        frame[20][5] = 200
        self.assert_sources(self.solve(tiff([frame], "B")))
        self.assertRegex(self.notes, r"masked \d saturated pixel(.|\n)*masked 1 hot")
        self.solve(tiff([frame], "B"), "--lambda=3")
        self.assertIn("1 hot or dead pixel may give false atoms", self.notes)

    def test_signed_signals_and_the_torus(self):
        def dirichlet(length, x):
            turns = [2 * math.pi * (j + 0.5 - x) / length for j in range(length)]
            return [sum(math.cos(k * t) for k in range(-20, 21)) / length for t in turns]

        for profile, words in (gaussian, []), (dirichlet, ["--cutoff", 20]):
            first, second = profile(99, 30.2), profile(99, 70.7)
            signal = [50 + 300 * first[j] - 200 * second[j] for j in range(99)]
            atoms = self.solve(table(noisy([signal])), "--signed", *words)
            self.assertEqual(list(atoms[0])[:4], ["x", "mass", "x_error", "mass_error"])
            self.assertEqual([round(atom["mass"], -2) for atom in atoms], [300, -200])

    def test_data_without_noise(self):
        atoms = self.solve(table(CLEAN))
        self.assertEqual([round(atom["mass"], 3) for atom in atoms], [s[2] for s in SOURCES])
        self.assertEqual(self.solve(table([[0.1] * 20] * 20)), [])
        self.assertEqual(self.solve("5\n"), [])
        self.assertIn("no source showed the blur", self.notes)

    def test_options_that_do_not_go_together(self):
        for words, cause in [
            (["--noise=2", "--read-variance=1"], "--read-variance cannot go"),
            (["--read-noise=2", "--read-variance=1"], "choose one"),
            (["--psf-step=10"], "--psf, which is not given"),
            (["--lambda=1", "--merge=1"], "minimiser itself"),
            (["--loss=poisson", "--offset=100", "--background=40"], "below --offset"),
            (["--false-alarms=2"], "probability"),
        ]:
            self.assert_refused(["deconvolve", "--sigma=1", *words, "absent"], cause)
        self.assert_refused(["deconvolve", "--hold-sigma", "absent"], "needs the --sigma")
        self.assert_refused(["deconvolve", "--lambda=1", "absent"], "blur is not learnt")


unittest.main()
