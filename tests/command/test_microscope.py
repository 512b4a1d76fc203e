"""cpgd deconvolve on a microscope's files: learnt and measured blurs, camera maps and regions."""

import json
import math
import random
import statistics
import unittest
from xml.etree import ElementTree

from support import DECONVOLVE, Case, camera_frames, gaussian, records, table, tiff

SIDE, PHOTONS, HAZE = 40, 4000, 20
CAMERA = ["--offset=100", "--gain=2"]
STEP, SLICES = 50, 17


def astigmatic(z):
    """The widths along x and y."""
    return 1.1 * math.hypot(1, (z - 200) / 400), 1.1 * math.hypot(1, (z + 200) / 400)


def light(rng, side, sources):
    """Photons with shot noise, from (x, y, mass, width along x, width along y)."""
    parts = [(gaussian(side, y, b), gaussian(side, x, a), m) for x, y, m, a, b in sources]
    means = [
        [HAZE + sum(down[i] * along[j] * m for down, along, m in parts) for j in range(side)]
        for i in range(side)
    ]
    return [[rng.gauss(v, math.sqrt(v)) for v in row] for row in means]


def counts(photons):
    return [[round(100 + 2 * v) for v in row] for row in photons]


def places(rng):
    """Four that lie well apart, in the order of the rows."""
    corners = (9, 7), (29, 13), (11, 27), (30, 32)
    return [(x + rng.random(), y + rng.random()) for x, y in corners]


def film(count, widths=(1.5, 1.5), seed=1):
    rng = random.Random(seed)
    sources = [[(*place, PHOTONS, *widths) for place in places(rng)] for _ in range(count)]
    return [counts(light(rng, SIDE, some)) for some in sources]


def bead(depths):
    rng = random.Random(2)
    return [counts(light(rng, 21, [(10.5, 10.5, 2e5, *astigmatic(z))])) for z in depths]


def crop(rows, x, y, width, height):
    return [row[x : x + width] for row in rows[y : y + height]]


def median(atoms, name):
    return statistics.median(atom[name] for atom in atoms)


FILM = film(20)
BEAD = tiff(bead(STEP * (k - SLICES // 2) for k in range(SLICES)))


class Microscope(Case):
    def text(self, *words, **how):
        out, self.notes = self.call("deconvolve", "--report=report", *words, **how)
        self.report = json.loads((self.folder / "report").read_text())
        return out

    def solve(self, frames, *words, **how):
        return records(self.text(*words, self.save(tiff(frames, "f")), **how))

    def drawn(self):
        return [node.text for node in ElementTree.parse(self.folder / "p").findall(".//{*}text")]


class Learning(Microscope):
    def test_the_blur_is_learnt_unless_it_is_held(self):
        for words in [], ["--sigma=1.2"]:
            atoms = self.solve(FILM, *CAMERA, *words)
            self.assertEqual(len(atoms), 80)
            self.assertAlmostEqual(self.report["sigma"], 1.5, delta=0.03)
            self.assertAlmostEqual(median(atoms, "sigma"), 1.5, delta=0.03)
            self.assertAlmostEqual(median(atoms, "background"), HAZE, delta=1)
            self.assertAlmostEqual(median(atoms, "misfit"), 1, delta=0.2)
            self.assertIs(self.report["model_fits"], True)
            self.assertRegex(self.notes, r"learnt from \d+ sources, has a sigma of 1\.[45]")
            self.assertNotIn("does not fit", self.notes)
        atoms = self.solve(FILM[:2], "--sigma=1.49", "--hold-sigma")
        self.assertEqual({round(atom["sigma"], 9) for atom in atoms}, {1.49})
        self.assertNotIn("learnt", self.notes)

    def test_a_model_that_does_not_fit_is_told_apart_from_the_outcome(self):
        atoms = self.solve(film(4, (1.1, 1.9)), "--sigma=1.45", "--hold-sigma")
        self.assertEqual((self.report["outcome"], self.report["model_fits"]), ("optimal", False))
        self.assertIn("the model does not fit the data", self.notes)
        self.assertEqual(self.report["doubtful"], sum(atom["doubtful"] for atom in atoms))
        self.solve(FILM[:1], "--sigma=1.5", "--lambda=50")
        self.assertEqual([self.report[k] for k in ("model_fits", "misfits")], [None, None])

    def test_parts_files_pipes_and_threads_give_the_same_bytes(self):
        name = self.save(tiff(FILM))
        whole = self.text(name, "--threads=1")
        parts = [self.text(name, "--frames", part) for part in ("1-3", "4", "5-18", "19-")]
        self.assertEqual(parts[0] + "".join(part.split("\n", 1)[1] for part in parts[1:]), whole)
        self.assertEqual(self.text("-", "--threads=3", feed=tiff(FILM, deflate=True)), whole)
        names = [
            self.save(tiff(FILM[:2], text="ImageJ=1.11a\nimages=2\nchannels=2\n"), "a"),
            self.save(table(FILM[2]), "b"),
            "-",
            self.save(tiff(FILM[5:], block=(16, 16)), "d"),
        ]
        self.assertEqual(self.text(*names, feed=tiff(FILM[3:5])), whole)
        self.assertEqual(self.text(*names, "--frames=1-3", feed=tiff(FILM[3:5])), parts[0])
        self.assertEqual(self.notes.count("planes channels"), 1)

    def test_damage_outside_the_part_is_passed_over(self):
        hole = [[math.nan] * SIDE] * SIDE
        for content, like in [
            (tiff(FILM[:6])[:-9], [*FILM[:5], hole]),
            (tiff(FILM[:6])[: len(tiff(FILM[:5])) + 9], FILM[:5]),
            (tiff(FILM[:6], text="ImageJ=1.54f\nimages=6\n")[:-9], FILM[:5]),
            (tiff([FILM[0][:9], *FILM[1:6]]), [hole, *FILM[1:6]]),
        ]:
            atoms = records(self.text(self.save(content), "--frames=2-5"))
            self.assertEqual(len(atoms), 16)
            self.assertEqual(atoms, self.solve(like, "--frames=2-5"))

    def test_a_stop_while_learning(self):
        self.assertEqual(self.solve(FILM, "--time-limit=1e-9", "--threads=2", status=1), [])
        self.assertIn("--frames 1-20 does the rest", self.notes)
        for frames in FILM[:2], [FILM[0][:1]]:
            self.solve(frames, "--time-limit=1e-9", "--frames=1", "--plot=p", status=1)
            self.assertIn("0 atoms: budget spent", self.drawn())
            self.assertNotIn("nan", " ".join(self.drawn()))

    def test_a_signal_s_plot(self):
        self.solve([FILM[0][7:8]], "--plot=p")
        self.assertLessEqual({"background", "Residuals", "threshold"}, set(self.drawn()))


class MeasuredBlur(Microscope):
    def setUp(self):
        super().setUp()
        rng = random.Random(3)
        self.truth = [(*p, z) for p, z in zip(places(rng), (-300, -90, 120, 310), strict=True)]
        sources = [(x, y, PHOTONS, *astigmatic(z)) for x, y, z in self.truth]
        self.frame = counts(light(rng, SIDE, sources))
        self.words = ["--psf", self.save(BEAD, "bead"), "--psf-step", STEP, *CAMERA]

    def test_depth_is_in_nanometres(self):
        atoms = self.solve([self.frame], *self.words, "--plot=p")
        for atom, source in zip(atoms, self.truth, strict=True):
            for name, value in zip("xyz", source, strict=True):
                self.assertAlmostEqual(atom[name], value, delta=5 * atom[name + "_error"])
            self.assertTrue(3 < atom["z_error"] < 30)
        self.assertRegex(" ".join(self.drawn()), "threshold, [345]")

    def test_a_minimiser_keeps_its_certificate(self):
        words = ["--lambda=10", "--background=140", "--roi=2,0,16,16", "--plot=p"]
        atoms = self.solve([self.frame], *self.words, *words)
        self.assertEqual(list(atoms[0]), ["frame", "x", "y", "z", "mass"])
        self.assertLess(max(atoms, key=lambda atom: atom["mass"])["z"], -100)
        self.assertTrue(0.8 < sum(atom["mass"] for atom in atoms) / PHOTONS < 1)  # it shrinks
        self.assertLessEqual(self.report["gap"], 1e-6)
        self.assertIn("Certificate J", " ".join(self.drawn()))

    def test_one_slice_has_no_depth(self):
        atoms = self.solve(film(2, astigmatic(300)), "--psf", self.save(tiff(bead([300])), "one"))
        self.assertEqual(len(atoms), 8)
        self.assertNotIn("z", atoms[0])

    def test_bad_files(self):
        name = self.save(tiff([self.frame]))
        many = tiff([[[1] * 7] * 7] * 1025, "B", text="ImageJ=1\nimages=1025\n")
        two = tiff(bead([0] * 4), text="ImageJ=1\nimages=4\nchannels=2\nslices=2\n")
        for content, cause in [
            (many, "up to 1024 slices"),
            (two, "several channels; save one"),
            (BEAD[:-9], "bad, frame 17: the file is truncated$"),
            (tiff([[[1, 2, 3]] * 3]), "bad: .*7"),
            (table([range(9, 30)]), "both be images"),
        ]:
            words = ["--psf", self.save(content, "bad"), "--psf-step=9"]
            self.assert_refused(["deconvolve", *words, name], cause)
        self.assert_refused(["deconvolve", "--psf=bead", name], "17 slices.*--psf-step")
        self.assert_refused(["deconvolve", *self.words, "-o", "bead", name], "bead is the input")

    def test_columns_for_importers(self):
        """Picasso looks these up, and ThunderSTORM knows a column by its name without the unit."""
        needed = {"frame", "x [nm]", "y [nm]", "intensity [photon]", "offset [photon]"}
        needed |= {"uncertainty_xy [nm]"}
        deep = {"z [nm]", "sigma1 [nm]", "sigma2 [nm]", "uncertainty_z [nm]"}
        name = self.save(tiff([self.frame]))
        for words, more in (CAMERA, {"sigma [nm]"}), (self.words, deep):
            plain = records(self.text(*words, name))[0]
            atom = records(self.text(*words, "--pixel-size=80", name))[0]
            self.assertLessEqual(needed | more, set(atom))
            self.assertEqual(len({column.split(" [")[0] for column in atom}), len(atom))
            self.assertEqual(
                (atom["x [nm]"], atom.get("z [nm]")), (80 * plain["x"], plain.get("z"))
            )
            self.assertEqual(atom["offset [photon]"], plain["background"])
            error = math.hypot(plain["x_error"], plain["y_error"]) / math.sqrt(2)
            self.assertAlmostEqual(atom["uncertainty_xy [nm]"], 80 * error)
        self.assertAlmostEqual(atom["intensity [photon]"] / PHOTONS, 1, delta=0.1)
        self.assertNotIn("[photon]", self.text("--pixel-size=80", name))

    def test_numbers_for_importers_have_no_exponent(self):
        for gain in 1e12, 1e-20:
            words = ["--gain", gain, self.save(tiff(FILM[:1]))]
            plain, out = records(self.text(*words)), self.text("--pixel-size=80", *words)
            self.assertRegex(out.split("\n", 1)[1], r"\A[-\d.,\n]+\Z")
            self.assertEqual([a["mass"] for a in records(out)], [a["mass"] for a in plain])
            self.assertEqual(len(plain), 4)


class Cameras(Microscope):
    def setUp(self):
        """Each pixel has its own offset and gain, and one in twenty is noisy."""
        super().setUp()
        rng = random.Random(5)
        self.maps = {
            name: [[draw() for _ in range(SIDE)] for _ in range(SIDE)]
            for name, draw in [
                ("offset", lambda: rng.uniform(50, 250)),
                ("gain", lambda: rng.uniform(1, 4)),
                ("read-noise", lambda: 25 if rng.random() < 0.05 else 1),
            ]
        }
        pixels = [list(zip(*rows, strict=True)) for rows in zip(*self.maps.values(), strict=True)]
        self.maps["read-variance"] = [[(g * r) ** 2 for _, g, r in row] for row in pixels]
        self.frames = [
            [
                [o + g * rng.gauss((v - 100) / 2, r) for v, (o, g, r) in zip(*rows, strict=True)]
                for rows in zip(frame, pixels, strict=True)
            ]
            for frame in FILM[:4]
        ]

    def options(self, noise="read-variance", part=(0, 0, SIDE, SIDE)):
        return [
            f"--{name}={self.save(tiff([crop(self.maps[name], *part)], 'd'), name)}"
            for name in ("offset", "gain", noise)
        ]

    def test_maps_with_either_loss(self):
        for loss in "squared", "poisson":
            atoms = self.solve(self.frames, *self.options(), "--loss", loss)
            self.assertEqual(len(atoms), 16)
            self.assertAlmostEqual(median(atoms, "mass") / PHOTONS, 1, delta=0.04)
            self.assertAlmostEqual(median(atoms, "background"), HAZE, delta=1)
            others = self.solve(self.frames, *self.options("read-noise"), "--loss", loss)
            for atom, other in zip(atoms, others, strict=True):
                self.assertAlmostEqual(atom["x_error"], other["x_error"], 5)

    def test_a_variance_as_a_number(self):
        wanted = self.solve(FILM[:1], *CAMERA, "--read-noise=3")
        self.assertEqual(self.solve(FILM[:1], *CAMERA, "--read-variance=36"), wanted)
        self.assertEqual(self.report["read_noise"], 3)

    def test_a_region_with_maps_and_several_files(self):
        part = 3, 20, 35, 19
        cropped = [crop(frame, *part) for frame in self.frames]
        wanted = self.solve(cropped, *self.options(part=part))
        wanted = [{**atom, "x": atom["x"] + 3, "y": atom["y"] + 20} for atom in wanted]
        self.assertEqual(len(wanted), 8)
        names = [self.save(tiff(self.frames[k : k + 2], "f"), f"part{k}") for k in (0, 2)]
        for size in part, (0, 0, SIDE, SIDE):
            out = self.text("--roi=3,20,35,19", *self.options(part=size), *names, "--threads=2")
            self.assertEqual(records(out), wanted)

    def test_a_region_of_every_kind_of_file(self):
        def solve(content, *words):
            return records(self.call(*DECONVOLVE, *words, self.save(content))[0])

        frames = camera_frames(2, 36, 37)
        wanted = solve(tiff([crop(frame, 14, 7, 20, 26) for frame in frames]))
        wanted = [{**atom, "x": atom["x"] + 14, "y": atom["y"] + 7} for atom in wanted]
        self.assertTrue(wanted)
        packed = {"text": "ImageJ=1\nimages=2\n", "order": ">"}
        for how in {"block": 5, "deflate": True}, {"block": (16, 16)}, packed:
            self.assertEqual(solve(tiff(frames, **how), "--roi=14,7,20,26"), wanted)
        first = [atom for atom in wanted if atom["frame"] == 1]
        self.assertEqual(solve(table(frames[0]), "--roi=14,7,20,26"), first)
        signal = [10 + 500 * v for v in gaussian(40, 25.5)]
        for text, words, x in [
            (table([signal]), [], 25.5),
            (table([v] for v in signal), [], 25.5),
            ("nm,value\n" + table((400 + 2 * k, v) for k, v in enumerate(signal)), ["--x=nm"], 450),
        ]:
            (atom,) = solve(text, "--roi=15,20", *words)
            self.assertAlmostEqual(atom["x"], x, 3)

    def test_impossible_pixels_of_a_map_are_masked(self):
        self.maps["gain"][2][3], self.maps["read-noise"][20][20] = 0, -1
        self.solve(self.frames[:1], *self.options("read-noise"))
        self.assertEqual(self.report["masked"], 2)

    def test_a_map_as_a_table(self):
        wanted = self.solve(self.frames[:1], *self.options())
        text = table(self.maps["gain"]).replace(",", ";").replace(".", ",")
        words = [*self.options(), "--gain", self.save(text, "table"), "--decimal=comma"]
        self.assertEqual(self.solve(self.frames[:1], *words), wanted)

    def test_bad_maps_and_regions(self):
        name = self.save(tiff(FILM[:1]))
        zeros = self.save(tiff([[[0] * SIDE] * SIDE]), "zeros")
        for words, cause in [
            (["--gain=1,5"], "--gain needs a number.*no file '1,5'"),
            (["--gain=0"], "--gain must be above 0"),
            (["--gain", zeros], "no pixel of this map"),
            (["--offset", zeros, "-o", zeros], "zeros is the input"),
            (["--offset", self.save(tiff(FILM[:2]), "two")], "2 frames, but a map"),
            (["--offset", self.save(tiff([FILM[0][:9]]), "small")], "40 x 9 .* 40 x 40$"),
            (["--roi=1,2,3"], "a corner and a size"),
            (["--roi=1,2,0,4"], "a corner and a size"),
            (["--roi=1,2"], "four numbers"),
            (["--roi=30,0,11,5"], "outside the 40 x 40"),
            ([f"--roi=1,1,{2**64 - 1},5"], "outside"),
        ]:
            self.assert_refused(["deconvolve", *words, name], cause)


unittest.main()
