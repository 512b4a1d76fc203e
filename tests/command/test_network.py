"""cpgd network and cpgd predict, against the formula of the model file."""

import csv
import io
import json
import math
import random
import unittest
from itertools import pairwise
from operator import itemgetter
from pathlib import Path
from xml.etree import ElementTree

from support import DATA, Case, records, table

ODD = 'größe <"&\\>'
HEADER = 'a,"größe <""&\\>",fixed,y\n'
TRAIN = ["network", "--target", "y", "-o", "model.json"]
FIT = [*TRAIN, "--lambda", 1]
PREDICT = ["predict", "--model", "model.json"]
MODELS = Path(__file__).resolve().parent / "models"
DIABETES = DATA / "diabetes.csv"


def creased(count):
    rng = random.Random(count)
    points = [(rng.gauss(0, 1), rng.gauss(0, 1)) for _ in range(count)]
    return [[a, 100 + 10 * b, 5, abs(a) + b + rng.gauss(0, 0.2)] for a, b in points]


def encode(model, row):
    for i in model["inputs"]:
        cell = row[i["column"] - 1]
        known = [j.get("category") for j in model["inputs"] if j["column"] == i["column"]]
        if cell == "" or (any(known) and cell not in known):
            yield i["fill"]
        else:
            yield {"number": cell, "category": cell == i.get("category"), "missing": 0}[i["kind"]]


def output(model, row, own=float):
    inputs = model["inputs"]
    pairs = zip(inputs, encode(model, row), strict=True)
    z = [(x - i["centre"]) / i["scale"] if i["scale"] else 0 for i, x in pairs]
    f = own(model["intercept"]) + sum(own(i["linear"]) * v for i, v in zip(inputs, z, strict=True))
    for unit in model["units"]:
        t = unit["bias"] + sum(w * v for w, v in zip(unit["weights"], z, strict=True))
        f += own(unit["mass"]) * (
            max(t, 0) if model["activation"] == "relu" else 1 / (1 + math.exp(-t))
        )
    return f


def by_formula(model, row):
    f = output(model, row)
    return 1 / (1 + math.exp(-f)) if model["classes"] else f


def shares_by_formula(model, row):
    odds = [math.exp(output(model, row, itemgetter(c))) for c in range(len(model["classes"]))]
    return [own / sum(odds) for own in odds]


class Network(Case):
    rows = creased(80)

    def setUp(self):
        super().setUp()
        self.save(HEADER + table(self.rows))

    def load(self, name="model.json"):
        return json.loads((self.folder / name).read_text(encoding="utf-8"))

    def predictions(self, name="input"):
        return [row["prediction"] for row in records(self.call(*PREDICT, name)[0])]

    def check_formula(self):
        model, found = self.load(), self.predictions()
        self.assertEqual(len(found), len(self.rows))
        for row, value in zip(self.rows, found, strict=True):
            self.assertAlmostEqual(value, by_formula(model, row), 11)
        return found

    def test_defaults_fit_and_report(self):
        words = ["--report", "report.json", "--plot", "plot.svg", "-o", "model.json", "input"]
        self.assertRegex(self.call("network", "--target", "Y", *words)[1], "constant.*'fixed'")
        errors = [
            value - row[3] for row, value in zip(self.rows, self.check_formula(), strict=True)
        ]
        self.assertLess(math.hypot(*errors) / math.sqrt(len(errors)), 0.25)
        report = self.load("report.json")
        self.assertEqual(report["outcome"], "stationary")
        self.assertIn("phi has kinks", report["explanation"])
        self.assertEqual(report["lambda"], min(report["path"], key=lambda p: p["loss"])["lambda"])
        self.assertEqual(self.load()["inputs"][1]["name"], ODD)
        self.assertIn(
            "Hidden units",
            "".join(ElementTree.parse(self.folder / "plot.svg").getroot().itertext()),
        )

    def test_sigmoid(self):
        self.call(*FIT, "--activation", "sigmoid", "--ignore", "fixed", "input")
        self.assertEqual(len(self.load()["inputs"]), 2)
        self.check_formula()

    def test_classes_as_words(self):
        lines = [f"{a!r},{b!r},5,{'yes' if abs(a) < 0.7 else 'no'}\n" for a, b, _, _ in self.rows]
        self.save(HEADER + "".join(lines))
        self.assert_refused([*FIT, "input"], "--classify")
        self.call(*FIT, "--classify", "input")
        self.assertEqual(self.load()["classes"], ["no", "yes"])
        right = [
            (p > 0.5) == (abs(r[0]) < 0.7)
            for r, p in zip(self.rows, self.check_formula(), strict=True)
        ]
        self.assertGreater(sum(right), 72)
        self.assertEqual(self.load()["version"], 2)

    def classified(self, *words):
        """The header, and each row's label and probabilities."""
        header, *rows = csv.reader(io.StringIO(self.call(*words)[0], newline=""))
        return header, [(label, [float(p) for p in rest]) for label, *rest in rows]

    def check_classes(self, name="input", rows=None):
        model = self.load()
        header, found = self.classified(*PREDICT, name)
        self.assertEqual(header, ["prediction", *(f"probability_{c}" for c in model["classes"])])
        for row, (_, shares) in zip(rows or self.rows, found, strict=True):
            for share, wanted in zip(shares, shares_by_formula(model, row), strict=True):
                self.assertAlmostEqual(share, wanted, 11)
        return [label for label, _ in found]

    def test_many_classes_keep_their_text(self):
        words = ["=1+1", 'a, "b"\nc', ODD, "-"]
        wanted = [words[2 * (a > 0) + (b > 100)] for a, b, _, _ in self.rows]
        text = io.StringIO()
        csv.writer(text).writerows([*r[:3], w] for r, w in zip(self.rows, wanted, strict=True))
        self.save(HEADER + text.getvalue() + "0,100,5,lone\n")
        said = self.call(*TRAIN, "--classify", "--plot", "plot.svg", "input")[1]
        self.assertRegex(said, "(?s)5 classes.*too few.*'lone'.*held-out rows: log loss")
        self.assertEqual(self.load()["classes"], sorted([*words, "lone"]))
        self.assertIn(ODD, ElementTree.parse(self.folder / "plot.svg").getroot().itertext())
        self.save(HEADER + table(self.rows))  # whose targets are of no known class
        pairs = zip(self.check_classes(), wanted, strict=True)
        self.assertGreater(sum(found == w.replace("=", "'=") for found, w in pairs), 74)

    def test_numbers_as_classes_go_by_size(self):
        self.rows = [[k + shift, k] for k in range(-2, 11) for shift in (-0.2, -0.1, 0, 0.1, 0.2)]
        self.save("x,y\n" + table(self.rows) + "10,1e1\n3,\n")
        self.call(*FIT, "--classify", "--plot", "plot.svg", "input")
        self.assertEqual(self.load()["classes"], [str(k) for k in range(-2, 11)])
        self.assertIn("others", ElementTree.parse(self.folder / "plot.svg").getroot().itertext())
        self.assertEqual(self.check_classes(self.save("x\n-9\n19\n"), [[-9], [19]]), ["-2", "10"])

    def test_measurements_are_not_classes(self):
        self.assert_refused([*FIT, "--classify", "input"], "80 of its 80.*leave out --classify")
        self.save("x,y\n" + table([k, k // 2] for k in range(202)))
        self.assert_refused([*FIT, "--classify", "input"], "line 202.*'100'.*limit of 100")
        self.save("x,y\n" + table([k, k // 2] for k in range(200)))
        self.call("network", "--target", "y", "--classify", "--lambda", 99, "input")

    def test_a_stored_model_of_many_classes_predicts_the_same(self):
        model, rows = MODELS / "version_3.json", MODELS / "version_3.csv"
        _, found = self.classified("predict", "--model", model, rows)
        _, *stored = csv.reader(rows.read_text().splitlines())
        for (label, shares), (_, _, wanted, *rest) in zip(found, stored, strict=True):
            self.assertEqual(label, wanted)
            self.assertEqual([f"{p:.10g}" for p in shares], [f"{float(p):.10g}" for p in rest])
        good = json.loads(model.read_text())
        unit, first = good["units"][0], good["inputs"][0]
        for change, cause in [
            ({"version": 2}, "in version 2, 'classes'"),
            ({"classes": ["a"] * 101}, "at most 100"),
            ({"classes": ["a", "b", 3]}, "'classes': Expected string"),
            ({"classes": ["a", "b"]}, "Expected real"),
            ({"intercept": [0, 0]}, "'intercept' must list"),
            ({"units": [{**unit, "mass": [1, 2, 3, 4]}]}, "unit 1: 'mass' must list"),
            ({"units": [], "inputs": [{**first, "linear": 0}]}, "input 1: 'linear' must list"),
        ]:
            self.save(json.dumps({**good, **change}), "model.json")
            self.assert_refused([*PREDICT, rows], cause)
        self.save(
            json.dumps({**good, "units": [], "inputs": [{**first, "fill": None}]}), "model.json"
        )
        self.assertIn("\nNaN,NaN,NaN,NaN\n", self.call(*PREDICT, rows)[0])

    def test_a_prediction_depends_on_its_row_alone(self):
        self.call(*FIT, "input")
        wanted = self.predictions()
        self.save(json.dumps(self.load(), sort_keys=True), "model.json")
        moved = '"größe <""&\\>",A\n' + table([r[1], r[0]] for r in self.rows[:2:-1]) + "NA,1\n"
        found = self.predictions(self.save(moved, "moved"))
        self.assertEqual(found[:-1], wanted[:2:-1])
        self.assertAlmostEqual(found[-1], by_formula(self.load(), [1, "", 5]), 11)
        self.assertEqual(self.predictions(self.save(table(self.rows[5:6]), "bare")), wanted[5:6])
        self.assert_refused([*PREDICT, self.save("a,y\n1,2\n", "short")], "no column 'gr")

    def test_missing_targets_and_threads_change_nothing(self):
        self.call(*FIT, "--threads", 1, "input")
        wanted = self.load()
        self.save(HEADER + "1,,5,\n" + table(self.rows) + "1,2,5,NA\n")
        self.assertIn("skipped 2 rows", self.call(*FIT, "--threads", 2, "input")[1])
        self.assertEqual(self.load(), wanted)

    def test_truths_categories_and_gaps_are_inputs(self):
        rng, self.rows = random.Random(2), []
        for k in range(150):
            x, flag = rng.random(), rng.random() < 0.5
            kind, dose = rng.choice(["red", "sea green", "blue", "none"]), rng.choice(["", 1, 2])
            y = x + 10 * flag + {"sea green": 5, "none": -2}.get(kind, 0) + (dose or 7)
            self.rows.append([f"#{k}", x, flag, kind, dose, y + rng.gauss(0, 0.01)])
        text = "".join(",".join(map(str, row)) + "\n" for row in self.rows)
        self.save("who,x,flag,kind,dose,y\n" + text)
        self.assertIn("not used: 'who'", self.call(*FIT, "input")[1])
        found = self.check_formula()
        self.assertLess(max(abs(p - r[-1]) for p, r in zip(found, self.rows, strict=True)), 0.05)
        self.save("kind,flag,x,dose\nblue,TRUE,0.5,1\nblue,1,0.5,1\npink,1,0.5,1\n,1,0.5,1\n")
        true, one, unknown, missing = self.predictions()
        self.assertAlmostEqual(true, 11.5, delta=0.05)
        self.assertEqual((true, unknown), (one, missing))
        self.assertRegex(self.call(*PREDICT, "input")[1], "2 values.*'pink' on line 4")
        self.assertEqual(self.predictions(self.save("0.5,true,blue,1\n")), [true])

    def test_a_table_of_words_alone(self):
        self.save("sky,y\n" + "clear,dry\ndark grey,wet\n" * 10)
        self.call(*FIT, "--classify", "input")
        dry, wet = self.predictions(self.save("sky\nclear\ndark grey\n"))
        self.assertTrue(dry < 0.2 and wet > 0.8)

    def test_bands_are_categories(self):
        self.save("rooms,y\n" + "1,5\n2,9\n3+,4\n" * 10)
        self.call(*FIT, "input")
        for found, wanted in zip(self.predictions(), [5, 9, 4] * 10, strict=True):
            self.assertAlmostEqual(found, wanted, delta=0.2)

    def test_each_row_gets_a_prediction(self):
        self.call(*FIT, "input")
        header = "id," + HEADER.replace(",fixed,y", "")
        for rows in [
            [["x", "", ""], ["y", 1, 90], ["z", 2, 95]],
            [["x", "", ""]],
            [["#1", 1, 90], ["A2", 1, ""], ["#3", 2, 95]],
        ]:
            text = "".join(",".join(str(cell or "NA") for cell in row) + "\n" for row in rows)
            found = self.predictions(self.save(header + text))
            for row, value in zip(rows, found, strict=True):
                self.assertAlmostEqual(value, by_formula(self.load(), [*row[1:], 5]), 11)
        self.assert_refused([*PREDICT, self.save(header + "x,tbd,NA\ny,1,1\n")], "line 2.*'tbd'")
        self.assert_refused([*PREDICT, self.save(header + ",-,-\ny,1,1\n")], "line 2.*a unit")

    def test_stored_models_of_each_version_predict_the_same(self):
        for version in 1, 2:
            stored = MODELS / f"version_{version}"
            model, rows = stored.with_suffix(".json"), stored.with_suffix(".csv")
            found = records(self.call("predict", "--model", model, rows)[0])
            wanted = [float(line.split(",")[-1]) for line in rows.read_text().splitlines()[1:]]
            for row, value in zip(found, wanted, strict=True):
                self.assertEqual(f"{row['prediction']:.10g}", f"{value:.10g}")

    def test_one_row(self):
        self.call(
            "network", "--target", 2, "-o", "model.json", "--plot", "p.svg", self.save("3,7\n")
        )
        self.assertEqual(self.predictions(), [7])

    def test_damaged_models_are_refused(self):
        self.call(*FIT, "input")
        good = self.load()
        unit, first = good["units"][0], good["inputs"][0]
        for change, cause in [
            ({"version": 4}, "version 4"),
            ({"format": "other"}, "format"),
            ({"activation": "tanh"}, "activation"),
            ({"classes": ["one"]}, "classes"),
            ({"intercept": "0"}, "Expected real"),
            ({"columns": 1e300}, "columns"),
            ({"inputs": []}, "at least one input"),
            ({"units": [{**unit, "weights": [1]}]}, "unit 1: 'weights'"),
            ({"units": [], "inputs": [{**first, "scale": -1}]}, "input 1: 'scale'"),
            ({"units": [], "inputs": [{**first, "column": 9}]}, "input 1: 'column'"),
            ({"units": [], "inputs": [first, first]}, "input 2: 'column'"),
            ({"units": [], "inputs": [{**first, "kind": "date"}]}, "input 1: 'kind'"),
            ({"units": [], "inputs": [{**first, "kind": "category"}]}, "input 1: .*category"),
            ({"units": [], "inputs": [{**first, "kind": "missing"}]}, "input 1: .*must follow"),
            ({"intercept": math.nan}, "not a model in JSON"),
        ]:
            self.save(json.dumps({**good, **change}), "model.json")
            self.assert_refused([*PREDICT, "input"], cause)

    def test_bad_usage(self):
        self.assert_refused(["network", "input"], "--target")
        self.assert_refused(["network", "--target", "z", "input"], "no column 'z'.*'fixed'")
        self.assert_refused([*FIT, self.save("a,A,y\n1,2,3\n")], "both named")
        self.assert_refused([*FIT, self.save("a,y\n1,2\n2,3\nx,4\n")], "line 4")
        self.assert_refused([*FIT, "--classify", self.save("a,y\n1,2\n2,2\n")], "only class")

    def test_stopping_short_writes_a_model(self):
        self.save(HEADER + table(creased(3000)))
        words = ["network", "--target", "y", "-o", "model.json", "input"]
        self.assertIn("time limit", self.call(*words, "--time-limit", 1e-3, status=1)[1])
        self.assertEqual(len(self.predictions()), 3000)

    @unittest.skipUnless(DIABETES.exists(), "the data are not there")
    def test_diabetes_beats_linear_regression(self):
        header, *lines = DIABETES.read_text().splitlines(keepends=True)
        edges, scores = [0, 89, 178, 266, 354, 442], []
        for start, end in pairwise(edges):
            self.save(header + "".join(lines[:start] + lines[end:]))
            self.call("network", "--target", "target", "--threads", 1, "-o", "model.json", "input")
            found = self.predictions(self.save(header + "".join(lines[start:end])))
            y = [float(line.split(",")[-1]) for line in lines[start:end]]
            spread = math.dist(y, [sum(y) / len(y)] * len(y))
            scores.append(1 - (math.dist(y, found) / spread) ** 2)
        self.assertGreaterEqual(sum(scores) / 5, 0.49)


if __name__ == "__main__":
    unittest.main()
