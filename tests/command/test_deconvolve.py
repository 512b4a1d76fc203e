"""The answers of cpgd deconvolve, against closed forms and the conditions of optimality."""

import json
import math
import unittest
from xml.etree import ElementTree

from support import BACKGROUND, DECONVOLVE, LAMBDA, Case, gaussian, image, records, table


def dirichlet(length, x, cutoff=4):
    return [
        sum(math.cos(2 * math.pi * k * (j + 0.5 - x) / length) for k in range(-cutoff, cutoff + 1))
        / length
        for j in range(length)
    ]


def energy(profile):
    return sum(v * v for v in profile)


SIGNAL = [BACKGROUND + 500 * v for v in gaussian(30, 12.5)]
PIXELS = image(16, 22, [(15.5, 7.5, 900)])


class Answers(Case):
    def solve(self, text, *words):
        return records(self.call(*DECONVOLVE, *words, self.save(text))[0])

    def assert_atom(self, atoms, **wanted):
        self.assertEqual([list(atom) for atom in atoms], [list(wanted)])
        for name, value in wanted.items():
            self.assertAlmostEqual(atoms[0][name], value, delta=1e-3, msg=name)

    def test_one_source_shrinks_by_lambda_over_its_energy(self):
        size = energy(gaussian(16, 7.5)) * energy(gaussian(22, 15.5))
        mass = 900 - LAMBDA / size
        self.assert_atom(
            self.solve(table(PIXELS), "--report", "r"), frame=1, x=15.5, y=7.5, mass=mass
        )
        report = json.loads((self.folder / "r").read_text())
        self.assertEqual((report["outcome"], report["lambda"]), ("optimal", LAMBDA))
        self.assertAlmostEqual(report["objective"], LAMBDA * mass + LAMBDA**2 / size / 2, 3)
        self.assertTrue(report["gap"] <= 1e-6 and report["seconds"] > 0)

    def test_a_signal_is_a_row_a_column_or_a_field(self):
        mass = 500 - LAMBDA / energy(gaussian(30, 12.5))
        column = table([v] for v in SIGNAL)
        for text in [
            table([SIGNAL]),
            "counts\n" + column,
            "step,value\n" + table(enumerate(SIGNAL)),
            ",0\n" + table(enumerate(SIGNAL)),
        ]:
            self.assert_atom(self.solve(text), x=12.5, mass=mass)
        pairs = table(enumerate(SIGNAL))
        self.assert_refused([*DECONVOLVE, self.save(pairs)], "--image or --value")
        self.assert_atom(self.solve(pairs, "--value", 2), x=12.5, mass=mass)
        self.assert_refused([*DECONVOLVE, self.save("value\n-\n" + column)], "line 2.*a unit")
        commas = column.replace(".", ",")
        self.assert_atom(self.solve(commas, "--decimal", "comma"), x=12.5, mass=mass)

    def test_a_coordinate_places_the_samples(self):
        rows = [row for row in enumerate(SIGNAL) if row[0] not in (2, 3, 4, 12)]
        wanted = self.solve(table([dict(rows).get(k, math.nan)] for k in range(30)))
        self.assertAlmostEqual(wanted[0]["x"], 12.5, 3)
        for text in [
            "x,intensity\n" + table(rows[::-1]),
            "value,pixel\n" + table((v, k + 1) for k, v in rows),
            ",0\n" + table(rows),
        ]:
            self.assertEqual(self.solve(text), wanted)
        text = "nm,value\n" + table((round(700 - k / 3, 2), v) for k, v in rows)
        self.assert_refused([*DECONVOLVE, self.save(text)], "'nm' has units.*--x 1.*--x none")
        (atom,) = self.solve(text, "--x", "nm")
        self.assertAlmostEqual(atom["x"], 696, 2)
        self.assertEqual(self.solve(text, "--x=none"), self.solve(table([v] for _, v in rows)))
        for last in 29, 30.5, 9000, math.nan:
            name = self.save("x,value\n" + table([*rows, (last, 10)]))
            self.assert_refused([*DECONVOLVE, name], "line .*column 'x'.*--x none")

    def test_errors_are_in_the_coordinate_s_units(self):
        rows = [(k, v + math.sin(k * k)) for k, v in enumerate(SIGNAL)]
        words = [*DECONVOLVE[:3], "--x=1", "--value=2"]
        (plain,) = records(self.call(*words, self.save(table(rows)))[0])
        (scaled,) = records(self.call(*words, self.save(table((5 * k, v) for k, v in rows)))[0])
        self.assertAlmostEqual(plain["x"], 12, delta=0.02)
        for name, factor in ("x", 5), ("x_error", 5), ("mass", 1):
            self.assertAlmostEqual(scaled[name], factor * plain[name])

    def test_named_columns_are_not_an_image(self):
        results = self.call(*DECONVOLVE, self.save(table(PIXELS)))[0]
        self.assert_refused([*DECONVOLVE, self.save(results)], "lists sources")
        for names in "a,b,c", "id,frame,x [nm],y [nm],sigma [nm],intensity [photon]":
            text = names + "\n" + table(row[: names.count(",") + 1] for row in PIXELS)
            self.assert_refused([*DECONVOLVE, self.save(text)], "--value")
            self.assertEqual(self.solve(text, "--image"), [])

    def test_the_labels_of_pandas_and_r_are_not_pixels(self):
        numbered = table([i, *row] for i, row in enumerate(PIXELS))
        counting = table([range(22)])
        names = '""' + "".join(f',"V{j + 1}"' for j in range(22)) + "\n"
        clean = self.solve(table(PIXELS))
        for text in counting + table(PIXELS), "," + counting + numbered, names + numbered:
            self.assertEqual(self.solve(text), clean)

    def test_a_negative_source_across_the_seam(self):
        name = self.save(table(image(12, 15, [(14.9, 0.2, -80)], dirichlet)))
        out = self.call("deconvolve", "--cutoff", 4, *DECONVOLVE[3:], "--signed", name)[0]
        mass = -80 + LAMBDA / (9 / 12 * 9 / 15)
        self.assert_atom(records(out), frame=1, x=14.9, y=0.2, mass=mass)

    def test_a_missing_pixel_is_masked(self):
        peak = (gaussian(16, 7.5)[7] * gaussian(22, 15.5)[15]) ** 2
        size = energy(gaussian(16, 7.5)) * energy(gaussian(22, 15.5)) - peak
        text = table(PIXELS).replace(repr(PIXELS[7][15]), "")
        out, err = self.call(*DECONVOLVE, self.save(text))
        self.assert_atom(records(out), frame=1, x=15.5, y=7.5, mass=900 - LAMBDA / size)
        self.assertIn("masked 1 missing pixel", err)

    def test_nothing_but_background(self):
        out = self.call(*DECONVOLVE, self.save(table(image(5, 6, []))))[0]
        self.assertEqual(out, "frame,x,y,mass\n")

    def test_nanometres(self):
        (atom,) = self.solve(table(PIXELS), "--pixel-size", 100)
        self.assertEqual(
            (atom["x [nm]"], atom["y [nm]"]), (100 * atom["x_pixels"], 100 * atom["y_pixels"])
        )
        self.assertEqual((atom["sigma [nm]"], atom["intensity [ADU]"]), (120, atom["mass"]))

    def test_plots(self):
        for text, maps in (table([SIGNAL]), 0), (table(PIXELS), 8):
            self.call(*DECONVOLVE, "--plot", "p.svg", self.save(text, "a<b>&.csv"))
            root = ElementTree.parse(self.folder / "p.svg")
            self.assertIn("a<b>&.csv", [node.text for node in root.findall(".//{*}text")])
            self.assertEqual(len(root.findall(".//{*}image")), maps)

    def test_bad_usage(self):
        name = self.save(table(PIXELS))
        for words, cause in [
            (["--sigma", 0, name], "--sigma must be above 0"),
            (["--lambda", "nan", name], "--lambda needs a number"),
            (["--threads", -1, name], "--threads needs a whole number"),
            (["--cutoff", 3, name], "one of --sigma, --cutoff and --psf"),
            (["--frames", "3-2", name], "--frames needs a range"),
            (["--frames", 2, name], "has 1 frame,"),
            (["--colour", name], "--colour: unknown option"),
            (["--channel", 0, name], "--channel needs a number"),
            ([], "needs an input"),
            (["absent"], "absent: No such file"),
        ]:
            self.assert_refused([*DECONVOLVE, *words], cause)
        self.assert_refused(["deconvolve", "--cutoff", 8, *DECONVOLVE[3:], name], "at most 7")
        self.assert_refused(["spectrum", name, name], "one input")
        self.assert_refused(["convolve"], "not a subcommand")

    def test_help_and_version(self):
        self.assertRegex(self.call("--version")[0], r"^cpgd \d+\.\d+\.\d+\n$")
        self.assertIn("deconvolve", self.call("--help")[0])
        self.assertIn("--time-limit", self.call("deconvolve", "--help")[0])


unittest.main()
