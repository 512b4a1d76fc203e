"""cpgd spectrum, on series whose lines are known."""

import cmath
import datetime
import json
import math
import os
import random
import signal
import subprocess
import unittest
from itertools import accumulate
from time import sleep
from xml.etree import ElementTree

from support import Case, records, table

TURN = 2 * math.pi
LINES = [(0.31, 2.0, 1.0), (0.123, 1.0, -2.0)]  # frequency, amplitude, phase


def waves(time, lines):
    return sum(a * math.cos(TURN * f * time + phase) for f, a, phase in lines)


def series(lines=LINES, count=200, noise=0.2, even=False, drift=lambda x: 0):
    """Rows of time and value. The times start at 1000 and span about `count`."""
    rng = random.Random(1)
    times = range(count) if even else [0, *sorted(rng.uniform(0, count) for _ in range(count - 1))]
    return [(1000 + t, 5 + waves(t, lines) + drift(t / count) + rng.gauss(0, noise)) for t in times]


class Spectrum(Case):
    def solve(self, rows, *words, header="", status=0):
        text = header + (rows if isinstance(rows, str) else table(rows))
        words = ["spectrum", "--report=report", *words, "-"]
        out, self.err = self.call(*words, feed=text.encode(), status=status)
        self.report = json.loads((self.folder / "report").read_text())
        return records(out)

    def assert_lines(self, found, wanted=LINES):
        """Within four of their own standard errors."""
        self.assertEqual(len(found), len(wanted), found)
        for line, truth in zip(found, wanted, strict=True):
            for name, value in zip(("frequency", "amplitude", "phase"), truth, strict=True):
                self.assertAlmostEqual(line[name], value, delta=4 * line[name + "_error"] + 1e-7)
            self.assertEqual(line["period"], 1 / line["frequency"])

    def assert_same(self, found, wanted):
        self.assertEqual(len(found), len(wanted))
        for line, other in zip(found, wanted, strict=True):
            for name, value in other.items():
                self.assertAlmostEqual(line[name], value, delta=1e-4 * abs(value or 0))

    def test_with_lambda_the_rows_are_the_minimiser(self):
        rows = [(t, v + 9 * (k % 2), 1 + k % 3, k % 2) for k, (t, v) in enumerate(series(count=60))]
        words = ["--lambda=1", "--min-frequency=0.05", "--max-frequency=0.5", "--tolerance=1e-8"]
        found = self.solve(rows, *words, "--residuals=fit", header="time,value,error,group\n")
        lines = [(line["frequency"], line["amplitude"], line["phase"]) for line in found]
        offsets = {int(term["group"]): term["value"] for term in self.report["offsets"]}
        misfit = [offsets[g] + waves(t - 1000, lines) - v for t, v, _, g in rows]
        slopes = [(t - 1000, d / e**2) for (t, _, e, _), d in zip(rows, misfit, strict=True)]
        for group in 0, 1:
            self.assertAlmostEqual(sum(s for _, s in slopes[group::2]), 0)
        for j in range(50, 501):
            pull = sum(s * cmath.exp(1j * TURN * j / 1000 * t) for t, s in slopes)
            self.assertLess(abs(pull), 1 + 1e-6)
        for f, _, phase in lines:
            self.assertAlmostEqual(sum(s * waves(t, [(f, 1, phase)]) for t, s in slopes), -1, 6)
        squares = sum(d * s for d, (_, s) in zip(misfit, slopes, strict=True))
        self.assertAlmostEqual(self.report["objective"], squares / 2 + sum(a for _, a, _ in lines))
        for row, d in zip(records((self.folder / "fit").read_text()), misfit, strict=True):
            self.assertAlmostEqual(row["residual"], -d)

    def test_errors_are_the_cramer_rao_bound(self):
        count, noise = 1000, 0.2
        found = self.solve(series(count=count, even=True), "--false-alarms=1e-6")
        self.assert_lines(found)
        self.assertEqual((self.report["max_frequency"], self.report["trend"]), (0.5, []))
        for line in found:
            unit = noise * math.sqrt(2 / count)
            bounds = {
                "amplitude_error": unit,
                "frequency_error": unit * math.sqrt(12) / (TURN * count * line["amplitude"]),
                "phase_error": 2 * unit / line["amplitude"],
            }
            for name, bound in bounds.items():
                self.assertAlmostEqual(line[name] / bound, 1, delta=0.1)

    def test_one_real_cosine_is_one_line(self):
        for even in True, False:
            for noise in 0, 0.1:
                rows = series(LINES[:1], noise=noise, even=even)
                self.assert_lines(self.solve(rows), LINES[:1])

    def test_pure_noise_has_no_lines(self):
        self.assertEqual(self.solve(series([]), "--plot=plot"), [])
        self.assertAlmostEqual(self.report["noise"], 0.2, delta=0.03)

    def test_the_scale_of_the_error_bars_does_not_matter(self):
        rows = [(t, v, 0.2 + k % 2 / 10) for k, (t, v) in enumerate(series())]
        wanted = self.solve(rows)
        self.assert_lines(wanted)
        for factor in 1e-6, 1e6:
            self.assert_same(self.solve([(t, v, e * factor) for t, v, e in rows]), wanted)

    def test_order_and_a_large_offset_do_not_matter(self):
        rows = series()
        wanted = self.solve(rows)
        self.assertEqual(self.solve(rows[::-1]), wanted)
        self.assert_same(self.solve([(t, v + 1e9) for t, v in rows]), wanted)

    def test_dates_are_days(self):
        rows = [row for row in series(count=600, even=True) if row[0] % 100 < 80]
        day = datetime.datetime(2020, 1, 1, tzinfo=datetime.timezone.utc)
        text = "".join(f"{day + datetime.timedelta(hours=t)},{v!r}\n" for t, v in rows)
        self.assert_lines(self.solve(text, "--plot=plot"), [(24 * f, a, p) for f, a, p in LINES])
        self.assertAlmostEqual(self.report["nyquist"], 12)

    def test_a_label_of_its_own_is_named(self):
        text = "".join(
            f"{t},{v},{'ab'[k % 2] if k else 'A'}\n" for k, (t, v) in enumerate(series())
        )
        self.assert_lines(self.solve(text, "--quiet", header="time,value,group\n"))
        self.assertIn("line 2: no other row", self.err)

    def test_a_drift_outside_the_band_does_not_hide_lines(self):
        self.assert_lines(self.solve(series(drift=lambda x: 300 * x), "--min-frequency=0.1"))

    def test_a_drift_is_a_trend_and_not_lines(self):
        drifts = (lambda x: 300 * x), (lambda x: 2 * x), (lambda x: 20 * math.cos(2 * x + 1))
        for drift in drifts:
            self.assert_lines(self.solve(series(drift=drift)))
            self.assertIn("trend of degree", self.err)
        self.assertEqual(self.solve(series([], noise=0, drift=drifts[2])), [])

    def test_a_slow_line_is_not_a_trend(self):
        lines = [(1.4 / 200, 3.0, 0.5), *LINES]
        self.assert_lines(self.solve(series(lines)), lines)
        self.assertEqual(self.report["trend"], [])

    def test_a_fraction_of_a_cycle_does_not_blow_up(self):
        rows = series([(0.2 / 200, 1.0, 1.0)], noise=0.05)
        found = self.solve(rows, "--trend=0", "--min-frequency=0")
        self.assertLess(max(line["amplitude"] for line in found), 4)
        self.assertIn("less than one cycle", self.err)

    def test_close_lines_are_merged_only_on_request(self):
        lines = [(0.2, 2.0, 0.0), (0.2 + 0.7 / 200, 1.5, -2.2)]
        rows = series(lines, noise=0.02)
        self.assert_lines(self.solve(rows), lines)
        (line,) = self.solve(rows, "--merge=1")
        self.assertGreater(line["wander"], 0.1)

    def test_close_lines_without_noise(self):
        lines = [(0.2, 1.2, 1.0), (0.2 + 0.5 / 200, 1.1, 0.5), (0.2 + 1 / 200, 1.0, 0.0)]
        self.assert_lines(self.solve(series(lines, noise=0, even=True)), lines)

    def test_lines_that_are_each_others_noise(self):
        lines = [(0.03 + 0.029 * k, 1 - k / 50, k % 5 - 2) for k in range(16)]
        self.assert_lines(self.solve(series(lines, count=128, noise=0.005, even=True)), lines)

    def test_a_fading_line_is_one_that_wanders_and_hides_nothing(self):
        faint = (0.37, 0.01, 1.0)
        rows = series(
            [faint], 400, 1e-3, True, lambda x: math.exp(-2 * x) * math.cos(TURN * 40 * x)
        )
        fading, other = self.solve(rows)
        self.assertAlmostEqual(fading["frequency"], 0.1, delta=1e-4)
        self.assertAlmostEqual(fading["wander"], 0.56, delta=0.03)  # by integration
        self.assertIn("wanders", self.err)
        self.assert_lines([other], [faint])
        self.assertEqual(other["wander"], 0)

    def test_a_phase_that_drifts_at_random_is_not_taken_for_noise(self):
        rng = random.Random(2)
        phases = accumulate(rng.gauss(0, 0.04) for _ in range(1000))
        line = self.solve(
            [(t, math.cos(t + p) + rng.gauss(0, 0.05)) for t, p in enumerate(phases)]
        )[0]
        self.assertAlmostEqual(line["frequency"], 1 / TURN, delta=1e-3)
        self.assertGreater(line["wander"], 0)

    def test_an_alias_is_named_and_a_clear_line_has_none(self):
        rng = random.Random(3)
        seasons = [start + rng.uniform(0, 10) for start in (0, 365) for _ in range(60)]
        rows = [(t, waves(t, [(0.21, 1, 0)]) + rng.gauss(0, 1)) for t in seasons]
        (line,) = self.solve(rows, "--max-frequency=1")
        self.assertAlmostEqual(
            abs(line["alias_frequency"] - line["frequency"]), 1 / 365, delta=2e-4
        )
        self.assertIn("may be an alias", self.err)
        self.assertEqual([line["alias_frequency"] for line in self.solve(series())], [None, None])

    def test_a_period_under_the_interval_needs_no_band(self):
        rng = random.Random(4)
        nights = [night + rng.uniform(-0.08, 0.08) for night in rng.sample(range(300), 60)]
        (line,) = self.solve([(t, waves(t, [(1.8, 1, 0)]) + rng.gauss(0, 0.1)) for t in nights])
        self.assertAlmostEqual(line["frequency"], 1.8, delta=4 * line["frequency_error"])

    def test_each_group_has_its_own_jitter(self):
        rng = random.Random(5)
        quiet = series(LINES[:1], count=300, noise=0.1, even=True)
        rows = [(t, v + k % 2 * rng.gauss(0, 3), 0.1, k % 2) for k, (t, v) in enumerate(quiet)]
        found = self.solve(rows, header="time,value,error,group\n")
        self.assert_lines(found, LINES[:1])
        self.assertAlmostEqual(found[0]["amplitude_error"], 0.1 * math.sqrt(2 / 150), delta=0.003)

    def test_damped_complex_lines(self):
        lines = [(-0.31, 2.0, 1.0, 0.05), (0.31, 1.0, -2.0, 0.004)]  # and the decay
        for even in True, False:
            rng = random.Random(6)
            rows = []
            for t, _ in series(even=even):
                z = sum(
                    a * cmath.exp(1j * p + (1j * TURN * f - d) * (t - 1000)) for f, a, p, d in lines
                )
                rows.append((t, z.real + rng.gauss(0, 0.02), z.imag + rng.gauss(3, 0.02)))
            words = ["--damped", "--imaginary=im", "--residuals=fit", "--plot=plot"]
            found = self.solve(rows, *words, header="time,value,im\n")
            self.assert_lines(found, [line[:3] for line in lines])
            for line, truth in zip(found, lines, strict=True):
                self.assertAlmostEqual(line["decay"], truth[3], delta=4 * line["decay_error"])
            self.assertEqual(self.report["certificate"], "bounded")
            self.assertEqual(self.report["atoms"], len(lines))
            self.assertAlmostEqual(self.report["offsets"][0]["imaginary"], 3, delta=0.01)
            for row in records((self.folder / "fit").read_text()):
                self.assertLess(math.hypot(row["residual"], row["imaginary_residual"]), 0.1)

    def test_a_sum_of_decays(self):
        rng = random.Random(7)
        decays = [(0.1, 3), (3, -2), (100, 1)]
        times = [0, *(10 ** (k / 30 - 3) for k in range(150))]
        rows = [
            (t, sum(a * math.exp(-d * t) for d, a in decays) + rng.gauss(0, 0.01)) for t in times
        ]
        for line, (d, a) in zip(self.solve(rows, "--decays", "--plot=plot"), decays, strict=True):
            self.assertAlmostEqual(line["decay"], d, delta=4 * line["decay_error"])
            self.assertAlmostEqual(line["amplitude"], a, delta=4 * line["amplitude_error"])
            self.assertEqual((line["frequency"], line["frequency_error"]), (0, 0))

    def test_equal_values_have_no_lines(self):
        for words in [], ["--lambda=1"]:
            self.assertEqual(self.solve([(t, 0.1) for t in range(20)], "--plot=plot", *words), [])
            self.assertIn("all equal", self.err)

    def test_a_band_may_lie_between_aliases(self):
        found = self.solve(series(LINES[:1], even=True), "--min-frequency=1", "--max-frequency=1.5")
        self.assert_lines(found, [(1.31, *LINES[0][1:])])

    def test_stopping_short_writes_the_answer_so_far(self):
        self.assert_lines(self.solve(series(), "--tolerance=1e-18", status=1))
        self.assertIn("--tolerance", self.err)
        self.solve(series(), "--time-limit=1e-9", "--plot=plot", status=1)
        self.assertEqual(self.report["outcome"], "budget spent")

    def test_a_wild_value_is_named(self):
        rows = series(count=100)
        rows[7] = (rows[7][0], 12)
        self.solve(rows)
        self.assertRegex(self.err, "line 8 is .* times the noise")

    def test_a_terminal_shows_progress_and_ctrl_c_writes_the_lines_so_far(self):
        words = ["spectrum", "--lambda=1e-9", "--tolerance=1e-300", "--report=report"]
        screen, terminal = os.openpty()
        self.addCleanup(os.close, screen)
        with self.start(
            *words,
            "-",
            stdin=subprocess.PIPE,
            stderr=terminal,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            os.close(terminal)
            process.stdin.write(table(series(count=400)).encode())
            sleep(0.5)  # a short run shows no bar
            process.stdin.close()
            shown = b""
            while b"J = " not in shown:
                shown += os.read(screen, 1000)
            process.send_signal(signal.SIGINT)
            out = process.stdout.read()
        self.assertEqual(process.returncode, 1)
        self.assertEqual(json.loads((self.folder / "report").read_text())["outcome"], "cancelled")
        self.assertTrue(records(out.decode()))

    def test_the_plot_keeps_names_as_text(self):
        self.solve(series(), "--plot=plot", header="t,<R&D>\n")
        texts = set(ElementTree.parse(self.folder / "plot").getroot().itertext())
        self.assertLessEqual({"<R&D>", "Lines", "Periodogram", "threshold"}, texts)

    def test_refusals_name_the_cause(self):
        even = table(series(even=True))
        hours = "".join(f"{k / 24:.4f},{k % 7}\n" for k in range(500) if k % 90 < 60)
        for words, text, cause in (
            ([], "1,2\n", "only one sample"),
            ([], "1,2\n1,3\n", "same time"),
            ([], "1,2\n2,3\n4,1\n", "3 samples cannot"),
            ([], "1,2,1\n2,3,0\n", "line 2.*standard error"),
            ([], "1,2,1\n2,3,inf\n", "line 2.*infinite"),
            (["--max-frequency=0.8"], even, "aliases.*Nyquist frequency is 0.5"),
            (["--max-frequency=20"], hours, "aliases.*Nyquist frequency is 1[12]"),
            (["--max-frequency=5e9"], table(series()), "resolution cells; the limit"),
            (["--min-frequency=2", "--max-frequency=1"], even, "above --max-frequency"),
            (["--min-frequency=-1"], even, "real samples it must not be negative"),
            (["--max-frequency=0"], even, "must be above 0"),
            (["--max-decay=1"], even, "needs --damped"),
            (["--decays", "--max-frequency=1"], even, "no range"),
            (
                ["--imaginary=3", "--trend=1"],
                table((t, t % 3, t % 5) for t in range(20)),
                "no --trend",
            ),
            (["--lambda=1", "--merge=2"], even, "do not apply"),
        ):
            self.assert_refused(["spectrum", *words, "-"], cause, feed=text.encode())


unittest.main()
