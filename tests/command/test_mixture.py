"""cpgd mixture, against the conditions of optimality and Bayes's rule written out afresh."""

import json
import math
import random
import unittest
from xml.etree import ElementTree

from support import Case, records, table


def normal(row, x):
    return math.exp(-(((row[0] - x) / row[1]) ** 2) / 2) / (row[1] * math.sqrt(2 * math.pi))


def poisson(row, x):
    return math.exp(row[0] * math.log(x) - x - math.lgamma(row[0] + 1)) if x else row[0] == 0


def exposed(row, x):
    return poisson(row, x * row[1])


def binomial(row, x):
    return math.comb(row[1], row[0]) * x ** row[0] * (1 - x) ** (row[1] - row[0])


def cases():
    """Each family's likelihood, header and rows. The last field of a row is its count."""
    rng = random.Random(1)
    errors = [rng.uniform(0.5, 1.5) for _ in range(60)]
    effects = [(rng.gauss(rng.choice([-3, 0, 4]), e), e, rng.randint(1, 3)) for e in errors]
    yield "gaussian", normal, "value,error,count", effects
    yield "poisson", poisson, "value,count", [(k, rng.randint(1, 90)) for k in range(15)]
    large = [(round(rng.gauss(rng.choice([9500, 10_300]), 100)), 1) for _ in range(60)]
    yield "poisson", poisson, "value,count", large
    rolls = [(rng.randint(0, n), n, rng.randint(1, 5)) for n in range(1, 30)]
    yield "binomial", binomial, "value,trials,count", rolls
    claims = [(rng.randint(0, n), n * rng.uniform(0.5, 2), 1) for n in range(1, 30)]
    yield "poisson", exposed, "value,exposure,count", claims
    yield "gaussian", normal, "value,error,count", [(0.25, 1e-7, 1), *effects]


class Mixture(Case):
    def solve(self, family, text, *words, status=0):
        words = ["mixture", "--family", family, "--report=report", *words, "-"]
        out, self.err = self.call(*words, feed=text.encode(), status=status)
        self.report = json.loads((self.folder / "report").read_text())
        return [(atom["location"], atom["mass"]) for atom in records(out)]

    def assert_optimal(self, likelihood, rows, atoms):
        density = [sum(m * likelihood(row, x) for x, m in atoms) for row in rows]
        total = sum(row[-1] for row in rows)
        ends = [row[0] / (row[1] if likelihood in (binomial, exposed) else 1) for row in rows]
        for j in range(201):
            x = min(ends) + (max(ends) - min(ends)) * j / 200
            pull = sum(
                row[-1] * likelihood(row, x) / f for row, f in zip(rows, density, strict=True)
            )
            self.assertLess(pull / total, 1 + 2e-6)
        self.assertAlmostEqual(sum(m for _, m in atoms), 1, delta=2e-6)
        wanted = sum(row[-1] * math.log(f) for row, f in zip(rows, density, strict=True))
        self.assertAlmostEqual(self.report["log_likelihood"], wanted, delta=2e-6 * total)
        self.assertAlmostEqual(self.report["objective"], 1 - wanted / total, delta=4e-6)

    def assert_posterior(self, likelihood, rows, atoms):
        found = records((self.folder / "posterior").read_text())
        self.assertEqual([row["line"] for row in found], list(range(2, len(rows) + 2)))
        for row, got in zip(rows, found, strict=True):
            weights = [(x, m * likelihood(row, x)) for x, m in atoms]
            total = sum(w for _, w in weights)
            mean = sum(x * w for x, w in weights) / total
            spread = math.sqrt(sum((x - mean) ** 2 * w for x, w in weights) / total)
            self.assertAlmostEqual(got["mean"], mean, places=6)
            self.assertAlmostEqual(got["deviation"], spread, places=6)

    def test_each_family(self):
        for family, likelihood, header, rows in cases():
            with self.subTest(family):
                text = header + "\n" + table(rows)
                atoms = self.solve(family, text, "--posterior=posterior", "--plot=plot")
                self.assertEqual(atoms, sorted(atoms))
                self.assert_optimal(likelihood, rows, atoms)
                self.assert_posterior(likelihood, rows, atoms)
                self.assertIn("Certificate", "".join(self.figure("plot").itertext()))

    def figure(self, name):
        return ElementTree.parse(self.folder / name).getroot()

    def test_counts_are_repeated_rows(self):
        counted = self.solve("poisson", "claims,freq\n0,3\n7,2\n9,0\n")
        self.assertIn("count from column 'freq'", self.err)
        self.assertEqual(self.solve("poisson", "count\n0\n7\n0\n7\n0\n"), counted)

    def test_labels_and_identifiers_are_not_fitted(self):
        events = list(enumerate([3, 2, 4, 3], 101))
        for header, row, words in [
            ("period,claims", "2020 Q{},{}", []),
            ("id,count", "{},{}", []),
            ("site,count", "#{},{}", []),
            ('"claims"', '"{}" {}', []),
            ("year,count", "{},{}", ["--value=count"]),
        ]:
            text = header + "\n" + "".join(row.format(*pair) + "\n" for pair in events)
            ((rate, _),) = self.solve("poisson", text, *words)
            self.assertAlmostEqual(rate, 3, places=3, msg=header)
        for first in 0, 1:
            name = self.save("day,count\n" + table(enumerate([3, 2, 4, 3], first)))
            self.assert_refused(["mixture", "--family=poisson", name], "--value 2 or --value 1")
        self.solve("poisson", "deaths,count\n" + table(enumerate([109, 65, 22, 3, 1])))
        self.assertEqual(self.report["observations"], 200)

    def test_a_count_beside_an_exposure_is_the_value(self):
        for text, words in ("count,exposure", []), ("count,years", ["--exposure=years"]):
            ((rate, _),) = self.solve("poisson", text + "\n3,2\n11,5\n", *words)
            self.assertAlmostEqual(rate, 2, places=2)

    def test_sigma_is_a_column_of_errors(self):
        wanted = self.solve("gaussian", "0,2\n1,2\n9,2\n")
        self.assertEqual(self.solve("gaussian", "0\n1\n9\n", "--sigma=2"), wanted)
        self.assertEqual(self.solve("gaussian", "0,5\n1,1\n9,3\n", "--sigma=2"), wanted)
        self.assertIn("not used: 2", self.err)

    def test_one_observation_or_all_equal(self):
        for family, row, location in (
            ("gaussian", "2.5,1\n", 2.5),
            ("poisson", "0\n", 0),
            ("poisson", "10000\n", 10_000),
            ("binomial", "4,4\n", 1),
        ):
            for copies in 1, 5:
                ((x, mass),) = self.solve(family, row * copies, "--plot=plot")
                self.assertEqual(x, location)
                self.assertAlmostEqual(mass, 1, places=6)
                self.assertNotIn("nan", ElementTree.tostring(self.figure("plot")).decode())

    def test_a_far_outlier_gets_its_own_atom(self):
        atoms = self.solve("gaussian", "0,1\n0.5,1\n-0.5,1\n1e9,1\n")
        self.assertEqual([(round(x, 4), round(m, 4)) for x, m in atoms], [(0, 0.75), (1e9, 0.25)])

    def test_units_do_not_matter(self):
        rows = next(cases())[3]
        wanted = self.solve("gaussian", table(rows), "--tolerance=1e-9")
        for unit in 1e-9, 1e9:
            scaled = table([(v * unit, e * unit, n) for v, e, n in rows])
            atoms = self.solve("gaussian", scaled, "--tolerance=1e-9")
            self.assertEqual(len(atoms), len(wanted))
            for (x, mass), (x0, mass0) in zip(atoms, wanted, strict=True):
                self.assertAlmostEqual(x / unit, x0, places=4)
                self.assertAlmostEqual(mass, mass0, places=4)

    def test_stopping_short_writes_the_answer_so_far(self):
        rows = next(cases())[3]
        atoms = self.solve("gaussian", table(rows), "--tolerance=1e-18", status=1)
        self.assertIn("--tolerance", self.err)
        self.assert_optimal(normal, rows, atoms)
        self.assertTrue(self.solve("gaussian", table(rows), "--time-limit=1e-9", status=1))
        self.assertEqual(self.report["outcome"], "budget spent")

    def test_refusals_name_the_cause(self):
        for words, text, cause in (
            (["gaussian"], "1,1\n2,0\n", "line 2.*standard error"),
            (["gaussian"], "1,1\n2,inf\n", "line 2.*infinite"),
            (["gaussian"], "1\n2\n", "--sigma"),
            (["gaussian", "--sigma=1", "--error=2"], "1,1\n", "either"),
            (["poisson"], "1\n2.5\n", "line 2.*whole number"),
            (["poisson"], "1,1\n2,-1\n", "line 2.*negative count"),
            (["poisson"], "k,exposure\n1,2\n0,0\n", "line 3.*exposure"),
            (["binomial", "--exposure=2"], "1,2\n", "only for"),
            (["gaussian"], "1,1\n2,1e-20\n", "the limit is 1e-14"),
            (["poisson"], "1,0\n2,0\n", "count of 0"),
            (["poisson", "--sigma=1"], "1\n", "only for"),
            (["binomial"], "1,2\n5,4\n", "line 2.*more than"),
            (["binomial"], "1,2\n0,0\n", "line 2.*trials"),
            (["cauchy"], "1\n", "gaussian, poisson or binomial"),
        ):
            self.assert_refused(["mixture", "--family", *words, "-"], cause, feed=text.encode())


unittest.main()
