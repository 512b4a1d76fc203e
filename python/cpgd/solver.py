"""The solver, its steps and its estimates. Each method is the C call of the same name."""

import threading
from collections.abc import Callable
from ctypes import byref, c_char_p, c_double, c_int, c_size_t, c_uint64
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._library import (
    ArgumentError,
    Array,
    Handle,
    Interruption,
    ask,
    call,
    callback,
    doubles,
    expect,
    is_pending,
    library,
    optional,
    sizes,
    whole,
)
from .parts import Loss, Manifold, Model

CERTIFICATES = ("none", "sampled", "bounded")
_SETTINGS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("lambda_", "tolerance", "time_limit", "flow_tolerance"), float),
    **dict.fromkeys(("total_mass", "misfit_bound"), float),
    **dict.fromkeys(("step_limit", "proof", "cache_limit", "batch_size", "retraction"), whole),
    "seed": c_uint64,
}
# The types of each call's arguments.
_STEPS: dict[str, tuple[Callable[[Any], Any], ...]] = {
    **dict.fromkeys(("step_conic", "step_additive"), (float, float)),
    **dict.fromkeys(("step_delayed", "step_stochastic"), (float, float, whole)),
    **dict.fromkeys(("step_mirror", "merge", "prune"), (float,)),
    **dict.fromkeys(("step_adaptive", "step_sliding", "birth"), (whole,)),
    **dict.fromkeys(
        ("start_random", "start_low_discrepancy", "birth_random", "resample"), (whole, float)
    ),
    "step_flow": (float, float, float),
    "step_two_phase": (float, float, whole, whole),
    "step_frank_wolfe": (),
}


@dataclass
class Estimate:
    """The atoms that the data support, free of the penalty, with their standard errors."""

    outcome: str
    points: Array
    masses: Array
    point_errors: Array
    mass_errors: Array
    covariances: Array
    scores: Array
    coefficients: Array
    coefficient_errors: Array
    fit: Array
    noise: float
    threshold: float
    rivals: Array
    misfits: Array
    amplitudes: Any
    amplitude_errors: Any


ESTIMATE_PARTS = tuple(field.name for field in fields(Estimate))[1:]  # in the order of their enum


class Controls:
    """The settings of a solver or of a job's, and calls that Ctrl-C can end."""

    def __init__(self, solver: Any) -> None:
        self._solver, self._lock = solver, threading.RLock()
        self._interruption = Interruption(is_pending)
        self._held: dict[str, Any] = {}
        call("set_stop", solver, library.cpgd_python_stop, byref(self._interruption))

    def call(self, name: str, *arguments: Any) -> None:
        with self._lock:
            self._interruption.has_come = 0
            call(name, *arguments)

    def outcome_of(self, name: str, *arguments: Any) -> str:
        outcome = c_int()
        self.call(name, *arguments, byref(outcome))
        return str(ask("outcome_name", c_char_p, outcome).decode())

    def set(self, **settings: Any) -> None:
        """Any cpgd_set_NAME of one number, or `loss`, `threads`, or `progress`."""
        for name, value in settings.items():
            if name == "threads":
                self.call("set_pool", self._solver, Handle("pool", "pool_new", whole(value)))
            elif name == "progress":
                value = value and callback(value, c_size_t, c_double, c_double)
                self.call("set_progress", self._solver, value, None)
            elif name == "loss":
                self.call("set_loss", self._solver, expect(Loss, value))
            elif name in _SETTINGS:
                self.call(f"set_{name.rstrip('_')}", self._solver, _SETTINGS[name](value))
            else:
                raise ArgumentError(f"There is no setting `{name}`.")
            self._held[name] = value


class Solver(Controls):
    """Minimises R(f) + lambda |nu|. The last three arguments give atoms amplitudes."""

    def __init__(
        self,
        manifold: Manifold,
        model: Model,
        loss: Loss,
        lambda_: float = 0,
        *,
        rows: int = 1,
        snapshots: int = 1,
        is_complex: bool = False,
        **settings: Any,
    ) -> None:
        manifold, model, loss = expect(Manifold, manifold), expect(Model, model), expect(Loss, loss)
        shape = (whole(rows), whole(snapshots), 2 if is_complex else 1)
        name, form = ("solver_new", ()) if shape == (1, 1, 1) else ("solver_with_amplitudes", shape)
        super().__init__(Handle("solver", name, manifold, model, *form, loss, float(lambda_)))
        self._manifold, self._features, self._bounded = manifold, loss.features, 0
        self._number: Any = complex if is_complex else float
        self._shape = tuple(length for length in shape[1::-1] if length > 1)
        self.set(**{"batch_size": model.batch, **settings})

    def _do(self, name: str, *arguments: Any) -> None:
        self.call(name, self._solver, *arguments)

    def _numbers(self, name: str, count: int, *arguments: Any) -> list[float]:
        out = [c_double() for _ in range(count)]
        self._do(name, *arguments, *map(byref, out))
        return [number.value for number in out]

    def _array(self, name: str, count: int, width: int = 1) -> Array:
        out = np.empty(count * width)
        self._do(name, count, out)
        return out

    def _as_amplitudes(self, values: Array) -> Any:
        return values.view(self._number).reshape(-1, *self._shape)

    def solve(self) -> str:
        return self.outcome_of("solve", self._solver)

    def step(self) -> str:
        return self.outcome_of("step", self._solver)

    def fine_tune(self, steps: int) -> str:
        return self.outcome_of("fine_tune", self._solver, whole(steps))

    def __getattr__(self, name: str) -> Callable[..., None]:
        """The steps, starts and operations on particles that take only numbers."""
        if name not in _STEPS:
            raise AttributeError(name)
        return lambda *given: self._do(
            name, *(kind(x) for kind, x in zip(_STEPS[name], given, strict=True))
        )

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_STEPS]

    def start_grid(self, sides: ArrayLike, mass: float) -> None:
        self._do("start_grid", sizes(sides, self._manifold.dimension, "sides"), float(mass))

    def suggest_steps(self) -> list[float]:
        return self._numbers("suggest_steps", 2)

    def check(self) -> None:
        """Raises an error that names any of your functions that is wrong."""
        self._do("check_problem")

    def __len__(self) -> int:
        return int(ask("particle_count", c_size_t, self._solver))

    def particles(self) -> tuple[Array, Array]:
        points, masses = np.empty((len(self), self._manifold.coordinates)), np.empty(len(self))
        self._do("get_particles", len(masses), points, masses)
        return points, masses

    def amplitudes(self) -> Any:
        size = ask("amplitude_size", c_size_t, self._solver)
        return self._as_amplitudes(self._array("get_amplitudes", len(self), size))

    def set_particles(self, points: ArrayLike, amplitudes: ArrayLike) -> None:
        """Takes masses, or amplitudes where atoms have them."""
        given = np.asarray(amplitudes, self._number).reshape(-1, *self._shape)
        x = doubles(points, len(given) * self._manifold.coordinates, "points")
        self._do("set_amplitudes", len(given), x, doubles(given))

    def objective(self) -> float:
        return self._numbers("objective", 1)[0]

    def fit(self) -> Array:
        return self._array("get_fit", self._features)

    def coefficients(self) -> Array:
        return self._array("get_coefficients", ask("term_count", c_size_t, self._solver))

    def first_variation(self, points: ArrayLike) -> Array:
        x = doubles(points).reshape(-1, self._manifold.coordinates)
        values = np.empty(len(x))
        self._do("first_variation", len(x), x, values, None)
        return values

    def gap(self) -> tuple[float, str]:
        """The gap, and the kind of its certificate."""
        gap, kind = c_double(), c_int()
        self._do("gap", byref(gap), byref(kind))
        return gap.value, CERTIFICATES[kind.value]

    def explanation(self) -> str:
        with self._lock:
            return str(ask("explanation", c_char_p, self._solver).decode())

    @property
    def lambda_(self) -> float:
        return float(ask("lambda", c_double, self._solver))

    def largest_lambda(self) -> float:
        return self._numbers("largest_lambda", 1)[0]

    def set_terms(self, matrix: ArrayLike) -> None:
        """Unpenalised terms: the fit gains matrix[features, terms] times their coefficients."""
        columns = doubles(matrix).reshape(len(np.asarray(matrix)), -1)
        count = columns.shape[1]
        self._do("set_terms", count, None, None, doubles(columns, self._features * count, "matrix"))

    def set_constraints(
        self, lower: ArrayLike | None, upper: ArrayLike | None, psi: Model | None = None
    ) -> None:
        """Bounds on the integrals of `psi`, or without one on the fit."""
        count = self._features if psi is None else expect(Model, psi).features
        self._do(
            "set_constraints", psi, optional(lower, count, "lower"), optional(upper, count, "upper")
        )
        self._held["psi"], self._bounded = psi, 0 if lower is None and upper is None else count

    def multipliers(self) -> tuple[Array, float]:
        """Those of the constraints, and that of the total mass."""
        out = np.empty(self._bounded)
        return out, self._numbers("get_multipliers", 1, len(out), out)[0]

    def estimate(
        self, noise: float | None = None, false_alarms: float = 0.01, times: ArrayLike | None = None
    ) -> Estimate:
        """Chooses lambda, solves, and refits. With `times`, the noise may be correlated."""
        made = Handle("estimate", "estimate_new")
        call("estimate_set_false_alarms", made, float(false_alarms))
        if noise is not None:
            call("estimate_set_noise", made, float(noise), float(noise))
        if times is not None:
            call("estimate_set_times", made, np.size(times), doubles(times), None)
        outcome = self.outcome_of("estimate_solve", made, self._solver)
        parts: dict[str, Any] = {}
        for number, name in enumerate(ESTIMATE_PARTS):
            parts[name] = np.empty(ask("estimate_size", c_size_t, made, number))
            call("estimate_get", made, number, parts[name].size, parts[name])
        c = self._manifold.coordinates
        for name in ("points", "point_errors", "rivals"):
            parts[name] = parts[name].reshape(-1, c)
        for name in ("amplitudes", "amplitude_errors"):
            parts[name] = self._as_amplitudes(parts[name])
        parts["covariances"] = parts["covariances"].reshape(-1, c + 1, c + 1)
        parts["noise"], parts["threshold"] = parts["noise"].item(), parts["threshold"].item()
        return Estimate(outcome, **parts)
