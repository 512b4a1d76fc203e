"""The Python module, as it is laid out in the build folder."""

import _thread
import copy
import gc
import re
import threading
import unittest
from pathlib import Path

import cpgd
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

HEADERS = "".join(p.read_text() for p in (Path(__file__).parents[2] / "include/cpgd").glob("*.h"))
TIMES = np.arange(100.0)
POINTS, MASSES = np.array([[20.3], [61.7]]), np.array([5.0, 3.0])


def phi(x):
    return np.cosh((TIMES - x) / 2) ** -2


def grad_phi(x):
    return phi(x) * np.tanh((TIMES - x) / 2)


DATA = MASSES @ phi(POINTS)


def peaks(function=phi, gradient=grad_phi, loss=None, batch=0, **settings):
    model = cpgd.model(function, gradient, 1, len(TIMES), batch=batch)
    return cpgd.Solver(cpgd.box(0, 99), model, loss or cpgd.squared(DATA), 0.1, **settings)


def in_order(points, *others):
    order = np.argsort(points[:, 0])
    return [points[order], *(other[order] for other in others)]


class Mirrors(unittest.TestCase):
    """What the module repeats of the headers."""

    def test_enums(self):
        for prefix, names in {
            "CERTIFICATE": cpgd.solver.CERTIFICATES,
            "ESTIMATE": cpgd.solver.ESTIMATE_PARTS,
            "SETTING": cpgd.jobs.SETTINGS,
            "SUMMARY": cpgd.jobs.SUMMARIES,
        }.items():
            declared = re.findall(rf"CPGD_{prefix}_(\w+) = (\d+)", HEADERS)
            ours = [(name.upper().rstrip("_"), str(k)) for k, name in enumerate(names)]
            self.assertEqual(declared, ours)

    def test_tables(self):
        for kind in "manifold", "model", "loss":
            body = re.search(rf"struct cpgd_{kind}_ops {{(.*?)uint64_t flags", HEADERS, re.S)[1]
            members = tuple(re.findall(r"^ +(?:int|void) \(\*(\w+)\)", body, re.M))
            self.assertEqual(members, getattr(cpgd.parts, f"{kind.upper()}_OPS"))

    def test_the_types_of_steps_and_settings(self):
        settings = {f"set_{k.rstrip('_')}": (v,) for k, v in cpgd.solver._SETTINGS.items()}
        for name, kinds in {**cpgd.solver._STEPS, **settings}.items():
            rest = re.search(rf"cpgd_{name}\(cpgd_solver \*solver(.*?)\)", HEADERS, re.S)[1]
            self.assertNotIn("*", rest)
            declared = ["double" in argument for argument in rest.split(",")[1:]]
            self.assertEqual(declared, [kind is float for kind in kinds], name)


class Solving(unittest.TestCase):
    def assert_solves(self, solver):
        """Lone peaks shrink by lambda over the squared norm of phi, which is 8 / 3."""
        self.assertEqual(solver.solve(), "optimal")
        points, masses = in_order(*solver.particles())
        assert_allclose(points, POINTS, atol=1e-2)
        assert_allclose(masses, MASSES - 0.1 * 3 / 8, atol=1e-3)

    def test_the_minimiser_and_its_certificate(self):
        solver = peaks()
        solver.check()
        self.assert_solves(solver)
        gap, kind = solver.gap()
        self.assertTrue(gap <= 1e-6 and kind == "sampled")
        points, masses = solver.particles()
        assert_allclose(solver.fit(), masses @ phi(points), atol=1e-12)
        residual = solver.fit() - DATA
        assert_allclose(solver.objective(), residual @ residual / 2 + 0.1 * masses.sum())
        assert_allclose(solver.first_variation([30.0]), phi(30.0) @ residual + 0.1)

    def test_a_loss_of_ones_own(self):
        value, gradient = (lambda f: (f - DATA) @ (f - DATA) / 2), (lambda f: f - DATA)
        for curvature in None, np.ones_like:
            self.assert_solves(peaks(loss=cpgd.loss(value, gradient, len(DATA), curvature)))

    def test_batches_of_one_shape(self):
        shapes = set()

        def watch(function):
            return lambda x: shapes.add(x.shape) or function(x)

        self.assert_solves(peaks(watch(phi), watch(grad_phi), batch=64))
        self.assertEqual(shapes, {(64, 1)})

    def test_threads_and_the_lifetime_of_the_parts(self):
        solver = peaks(threads=2)
        gc.collect()
        self.assert_solves(solver)
        self.assertRaises(TypeError, copy.deepcopy, cpgd.box(0, 1))

    def test_steps_descend(self):
        solver = peaks()
        solver.start_grid([50], 1)
        before = solver.objective()
        solver.step_conic(*solver.suggest_steps())
        self.assertLess(solver.objective(), before)
        while solver.step() == "running":
            pass
        self.assert_solves(solver)

    def test_a_manifold_of_ones_own(self):
        def unit(x):
            return x / np.linalg.norm(x, axis=1, keepdims=True)

        circle = cpgd.manifold(
            1,
            2,
            project=lambda x, g: g - x * np.sum(x * g, axis=1, keepdims=True),
            retract=lambda x, v: unit(x + v),
            sample=lambda u: np.hstack([np.cos(2 * np.pi * u), np.sin(2 * np.pi * u)]),
        )
        identity = cpgd.model(lambda x: x, lambda x: np.tile(np.eye(2), (len(x), 1, 1)), 2, 2)
        solver = cpgd.Solver(circle, identity, cpgd.squared([3, 4]), 1)
        self.assertEqual(solver.solve(), "optimal")
        assert_allclose(np.append(*solver.particles()), [0.6, 0.8, 4], atol=1e-3)

    def test_an_estimate_with_an_offset(self):
        noise = np.random.default_rng(1).normal(0, 0.02, len(DATA))
        solver = peaks(loss=cpgd.squared(DATA + 7 + noise))
        solver.set_terms(np.ones(len(DATA)))
        found = solver.estimate()
        points, errors = in_order(found.points, found.point_errors)
        self.assertTrue(np.all(abs(points - POINTS) < 4 * errors) and errors.max() < 0.02)
        assert_allclose([found.noise, found.coefficients[0]], [0.02, 7], atol=0.007)

    def test_complex_amplitudes(self):
        k = np.arange(16)
        amplitudes = np.array([[1, 2j, -1], [1j, 1, 1 + 1j]])
        points = np.array([[1.0], [3.0]])
        wave = cpgd.model(
            lambda x: np.exp(1j * k * x), lambda x: 1j * k * np.exp(1j * k * x), 1, 2 * len(k)
        )
        data = cpgd.squared(amplitudes.T @ np.exp(1j * k * points))
        solver = cpgd.Solver(cpgd.torus(), wave, data, 0.01, snapshots=3, is_complex=True)
        self.assertEqual(solver.solve(), "optimal")
        found = in_order(solver.particles()[0], solver.amplitudes())
        assert_allclose(found[0], points, atol=1e-3)
        assert_allclose(found[1], amplitudes, atol=2e-3)
        solver.set_particles(points, amplitudes)
        assert_allclose(solver.objective(), 0.01 * np.linalg.norm(amplitudes, axis=1).sum())

    def test_constraints(self):
        """With a mean of 0.3 on [-1, 1], the second moment is least if all mass is at the mean."""
        square = cpgd.model(lambda x: x * x, lambda x: 2 * x, 1, 1)
        solver = cpgd.Solver(cpgd.box(-1, 1), square, cpgd.linear([1]), total_mass=1)
        solver.set_constraints([0.3], [0.3], cpgd.model(lambda x: x, np.ones_like, 1, 1))
        self.assertEqual(solver.solve(), "optimal")
        assert_allclose(solver.objective(), 0.09, atol=1e-5)
        assert_allclose(np.append(*solver.multipliers()), [-0.6, 0.09], atol=1e-2)
        solver.set_constraints([2], None, cpgd.model(lambda x: x, np.ones_like, 1, 1))
        self.assertEqual(solver.solve(), "infeasible")


class Failures(unittest.TestCase):
    def test_an_exception_comes_back_as_itself_from_any_call(self):
        for fault in ZeroDivisionError("mine"), KeyboardInterrupt(), SystemExit(3):
            for due in 1, 2, 3, 5, 8:
                calls = iter(range(due, -(10**6), -1))

                def failing(x, calls=calls, fault=fault):
                    if next(calls) == 1:
                        raise fault
                    return phi(x)

                solver = peaks(failing)
                solver.set_particles([[20.0]], [1.0])
                with self.assertRaises(type(fault)) as caught:
                    solver.solve()
                self.assertIs(caught.exception, fault)
                self.assertLessEqual(solver.objective(), ((phi(20) - DATA) ** 2).sum() / 2 + 0.11)
                self.assertEqual(solver.solve(), "optimal")

    def test_errors_carry_the_sentence(self):
        self.assertRaisesRegex(ValueError, "lower", cpgd.box, 1, 0)
        self.assertRaisesRegex(cpgd.NumericError, "phi", peaks(lambda x: phi(x) * np.nan).solve)
        self.assertRaisesRegex(cpgd.CallbackError, "grad", peaks(gradient=phi).check)
        self.assertRaisesRegex(ValueError, "shape", peaks(lambda x: phi(x).T).solve)
        self.assertRaisesRegex(ValueError, "no setting", peaks, tolerence=1)
        self.assertRaisesRegex(ValueError, "numbers", peaks().set_particles, [1, 2], [1])
        self.assertRaises(TypeError, cpgd.Solver, cpgd.squared([1]), cpgd.box(0, 1), None)

    def test_a_wrong_type_never_reaches_c(self):
        line, blur = cpgd.box(0, 1), cpgd.gaussian([3], 1)
        self.assertRaises(TypeError, lambda: line * blur)
        self.assertRaises(TypeError, peaks().set_constraints, [0], [1], line)
        self.assertRaises(TypeError, peaks().set, loss=blur)
        self.assertRaises(TypeError, cpgd.deconvolve, DATA, blur=line)
        self.assertRaises(TypeError, cpgd.minimise, phi, blur)
        self.assertRaises(ValueError, cpgd.deconvolve, DATA * 1j)
        self.assertRaises(ValueError, peaks, step_limit=-1)
        self.assertRaises(ValueError, cpgd.sphere, 1.5)
        self.assertEqual(cpgd.sphere(2.0).coordinates, 3)

    def test_another_thread_runs_during_a_solve_and_can_interrupt_it(self):
        """Built-in parts never call Python, and this solve would take minutes."""
        image = np.random.default_rng(1).normal(size=(400, 400))
        parts = cpgd.box([0, 0], [400, 400]), cpgd.gaussian(image.shape, 1), cpgd.squared(image)
        solver = cpgd.Solver(*parts, 1e-6, tolerance=1e-12)
        threading.Timer(0.2, _thread.interrupt_main).start()
        self.assertRaises(KeyboardInterrupt, solver.solve)
        self.assertLessEqual(solver.objective(), (image**2).sum() / 2 * (1 + 1e-12))

    def test_progress_can_cancel(self):
        self.assertEqual(peaks(progress=lambda step, j, violation: True).solve(), "cancelled")


class Jobs(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(2)

    def test_deconvolve(self):
        clean = cpgd.gaussian([24, 32], 1.3).forward([[9.2, 20.6]], [900]).reshape(24, 32)
        image = np.ma.array(clean + self.random.normal(10, 0.5, clean.shape))
        image[15:20, 2:7] += 500
        image[15:20, 2:7] = np.ma.masked
        answer = cpgd.deconvolve(image)
        assert_allclose([answer.rows["y"], answer.rows["x"]], [[9.2], [20.6]], atol=0.03)
        assert_allclose(answer.summary["sigma"], 1.3, atol=0.05)
        assert_allclose(answer.fit, clean + 10, atol=1.5)

    def test_spectrum(self):
        times = np.arange(300.0)
        line = np.exp((0.2j * np.pi - 0.01) * times) + self.random.normal(0, 0.01, 300)
        for values in line.real, line + 1j * self.random.normal(0, 0.01, 300):
            rows = cpgd.spectrum(times, values, damped=True).rows
            assert_allclose([rows["frequency"], rows["decay"]], [[0.1], [0.01]], atol=3e-4)

    def test_mixture(self):
        """Samples that spread less than their errors come from one point, their mean."""
        for family, scale in ("gaussian", 3), ("poisson", 1):
            answer = cpgd.mixture(family, [3, 4, 5, 4], scale)
            assert_allclose(np.ravel(list(answer.rows.values())[:2]), [4, 1], atol=1e-2)

    def test_network(self):
        x = self.random.uniform(-1, 1, (150, 1))
        answer = cpgd.network(x, abs(x[:, 0]), lambda_=1e-3)
        assert_allclose(answer.predict([[-0.5], [0.8]]), [0.5, 0.8], atol=0.02)
        answer = cpgd.network(x, np.digitize(x[:, 0], [-0.3, 0.3]), classes=3, lambda_=0.01)
        assert_array_equal(answer.predict([[-0.7], [0], [0.7]]).argmax(axis=1), [0, 1, 2])

    def test_minimise(self):
        answer = cpgd.minimise(
            lambda x: (x**4 - 2 * x * x + x, 4 * x**3 - 4 * x + 1), cpgd.box(-2, 2)
        )
        assert_allclose(next(iter(answer.rows.values())), min(np.roots([4, 0, -4, 1])), atol=1e-4)


unittest.main()
