"""Each job of the library gives exactly the numbers of its subcommand."""

import json
import math
import random
import struct
import subprocess
import sys
import unittest
from pathlib import Path

from support import SIGMA, Case, image, records, table

RUN_JOB, EXAMPLE = sys.argv.pop(1), sys.argv.pop(1)
# The options, in the order of cpgd_setting.
SETTINGS = ["lambda", "noise", "false-alarms", "merge", "background", "background-spacing"]
SETTINGS += ["saturation", "loss", "offset", "gain", "read-noise", "trend"]


def run(words, numbers):
    feed = struct.pack(f"{len(numbers)}d", *numbers)
    return subprocess.run(words, input=feed, stdout=subprocess.PIPE, check=True).stdout.decode()


def found(text):
    return [[(k, v) for k, v in row.items() if k != "frame"] for row in records(text)]


class Jobs(Case):
    def setUp(self):
        super().setUp()
        self.rng = random.Random(4)

    def frame(self, height, width):
        """Five sources under shot noise, and a hot pixel."""
        spots = [(self.rng.uniform(3, width - 3), height * (i + 1) / 6, 900) for i in range(5)]
        rows = [
            [self.rng.gauss(v, math.sqrt(v)) for v in row] for row in image(height, width, spots)
        ]
        rows[0][1] = 3000
        return rows

    def both(self, kind, arrays, words, text, settings):
        """The job's CSV and the command's output, once their summaries agree."""
        pairs = [str(x) for name, value in settings.items() for x in (SETTINGS.index(name), value)]
        numbers = [len(arrays), len(arrays[0]), *(v for array in arrays for v in array)]
        summary, rows = run([RUN_JOB, kind, *pairs], numbers).split("\n", 1)
        options = [f"--{k}={'poisson' if k == 'loss' else v}" for k, v in settings.items()]
        out = self.call(*words, *options, "--report=report", self.save(text))[0]
        report = json.loads((self.folder / "report").read_text())
        self.assertEqual(
            [None if "nan" in word else float(word) for word in summary.split()],
            [report.get(key) for key in ("objective", "lambda", "noise")],
        )
        self.assertTrue(records(rows))
        return rows, out

    def compare(self, kind, arrays, words, text, *choices):
        """The numbers of rows, by default and with each choice of settings."""
        counts = []
        for settings in {}, *choices:
            rows, out = self.both(kind, arrays, words, text, settings)
            self.assertEqual(found(rows), found(out), settings)
            counts.append(len(found(rows)))
        return counts

    def test_the_example_gives_the_rows_of_deconvolve(self):
        source = Path(__file__).resolve().parents[2] / "docs" / "examples" / "point_sources.c"
        self.assertLessEqual(len(source.read_text().splitlines()), 25)
        frame = self.frame(48, 64)
        rows = found(run([EXAMPLE], [v for row in frame for v in row]))
        self.assertEqual(len(rows), 5)
        out = self.call("deconvolve", "--sigma", SIGMA, self.save(table(frame)))[0]
        self.assertEqual(rows, found(out))

    def test_image(self):
        frame = self.frame(24, 20)
        self.compare(
            "image",
            frame,
            ["deconvolve", "--sigma", SIGMA],
            table(frame),
            {"lambda": 9, "background": 10},
            {"noise": 4, "false-alarms": 0.2, "merge": 5, "background-spacing": 9},
            {"saturation": 90, "loss": 1, "offset": 2, "gain": 1.5, "read-noise": 1},
        )

    def test_signal(self):
        signal = [sum(column) for column in zip(*self.frame(20, 90), strict=True)]
        words = ["deconvolve", "--sigma", SIGMA]
        self.compare("image", [signal], words, table([v] for v in signal), {"lambda": 20})

    def test_spectrum(self):
        """The growing line is one row by default, and the drift is a trend."""
        times = [self.rng.uniform(0, 100) for _ in range(150)]
        values = [t / 20 + (1 + t / 200) * math.sin(2 * t) + self.rng.gauss(0, 0.1) for t in times]
        text = "time,value\n" + table(zip(times, values, strict=True))
        choices = {"lambda": 20, "trend": 1}, {"noise": 0.1, "merge": 3}
        counts = self.compare("spectrum", [times, values], ["spectrum"], text, *choices)
        self.assertEqual((counts[0], counts[2]), (1, 1))

    def test_mixture(self):
        errors = [self.rng.uniform(0.5, 1) for _ in range(200)]
        values = [self.rng.gauss(self.rng.choice([-3, 0, 4]), error) for error in errors]
        text = "value,error\n" + table(zip(values, errors, strict=True))
        self.compare("mixture", [values, errors], ["mixture", "--family=gaussian"], text)

    def test_network(self):
        x = [self.rng.uniform(-2, 2) for _ in range(60)]
        y = [abs(v) + self.rng.gauss(0, 0.1) for v in x]
        text = "x,y\n" + table(zip(x, y, strict=True))
        for settings in {}, {"lambda": 0.5}:
            rows, out = self.both("network", [x, y], ["network", "--target=y"], text, settings)
            units, model = records(rows), json.loads(out)
            self.assertEqual([{"weights": [u.pop("weight_1")], **u} for u in units], model["units"])


unittest.main()
