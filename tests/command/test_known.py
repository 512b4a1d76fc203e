"""Published series and counts, where they are at hand, against their known answers."""

import json
import sys
import unittest

from support import DATA, SKIPPED, Case, records

# M2, K1, O1, S2, P1, N2 and K2 at Honolulu: cycles an hour, and amplitudes by least squares.
TIDES = [
    (0.080511, 175.7),
    (0.041781, 155.7),
    (0.038731, 86.4),
    (0.083333, 52.4),
    (0.041553, 42.3),
    (0.078999, 34.9),
    (0.083561, 17.8),
]


class Known(Case):
    def test_tide(self):
        words = ["spectrum", "--min-frequency=0.03", "--max-frequency=0.09", DATA / "tide.csv"]
        lines = records(self.call(*words)[0])
        for frequency, amplitude in TIDES:
            (line,) = (line for line in lines if abs(line["frequency"] - frequency) < 1e-4)
            self.assertAlmostEqual(line["frequency"], frequency, delta=2e-5)
            self.assertAlmostEqual(line["amplitude"], amplitude, delta=0.1 * amplitude)

    def test_star(self):
        lines = records(self.call("spectrum", "--max-frequency=12", DATA / "star.csv")[0])
        self.assertAlmostEqual(24 * lines[0]["period"], 2.58014, delta=4e-5)

    def test_the_star_needs_no_band(self):
        lines = records(self.call("spectrum", DATA / "star.csv")[0])
        self.assertAlmostEqual(24 * lines[0]["period"], 2.58014, delta=4e-5)

    def test_mixtures(self):
        for family, name, atoms, wanted in (
            ("binomial", "tacks.csv", 3, -640.27568),
            ("poisson", "claims.csv", 4, -5340.70346),
        ):
            words = ["mixture", "--family", family, "--tolerance=1e-9", "--report=-", "-o", "rows"]
            report = json.loads(self.call(*words, DATA / name)[0])
            self.assertEqual(report["atoms"], atoms)
            self.assertAlmostEqual(report["log_likelihood"], wanted, delta=1e-4)


if not (DATA / "tide.csv").exists():
    sys.exit(SKIPPED)
unittest.main()
