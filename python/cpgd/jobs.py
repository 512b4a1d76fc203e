"""Whole jobs, with the answers of the `cpgd` command. Further keywords are settings."""

from collections.abc import Callable
from ctypes import c_char_p, c_double, c_size_t, c_void_p
from dataclasses import dataclass
from math import isnan, nan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._library import (
    ArgumentError,
    Array,
    Handle,
    ask,
    call,
    callback,
    doubles,
    expect,
    optional,
    sizes,
    table,
    view,
    whole,
)
from .parts import Function, Manifold, Model, output
from .solver import Controls

SETTINGS = tuple(
    "lambda_ noise false_alarms merge background background_spacing saturation loss offset gain "
    "read_noise trend hold_sigma".split()
)
SUMMARIES = tuple(
    "objective lambda noise threshold read_noise missing saturated hot blank log_likelihood sigma "
    "sigma_x sigma_y tilt wings sigma_spread blur_error witnesses shot_noise misfits".split()
)
_ROWS, _FIT = 0, 1


@dataclass
class Answer:
    """`rows` has an array for each column, so that pandas.DataFrame(answer.rows) is the table."""

    outcome: str
    rows: dict[str, Array]
    fit: Array
    summary: dict[str, float]
    predict: Callable[[ArrayLike], Array] | None = None  # for a network


def _choice(name: str, options: tuple[str, ...]) -> int:
    if name not in options:
        raise ArgumentError(f"{name!r} is not one of {', '.join(options)}.")
    return options.index(name)


def _part(job: Handle, number: int) -> Array:
    out = np.empty(ask("job_size", c_size_t, job, number))
    if out.size:
        call("job_get", job, number, out.size, out)
    return out


def _run(settings: dict[str, Any], constructor: str, *arguments: Any) -> Answer:
    job = Handle("job", constructor, *arguments)
    solver = c_void_p(ask("job_solver", c_void_p, job))
    controls = Controls(solver)
    try:
        for name, value in settings.items():
            if name in SETTINGS:
                number = _choice(value, ("squared", "poisson")) if name == "loss" else value
                call("job_set", job, SETTINGS.index(name), float(number))
            else:
                controls.set(**{name: value})
        outcome = controls.outcome_of("job_run", job)
    finally:  # a learner's solver outlives these
        call("set_stop", solver, None, None)
        controls.set(progress=None)
    count = ask("job_column_count", c_size_t, job)
    names = [ask("job_column_name", c_char_p, job, k).decode() for k in range(count)]
    summary = {name: ask("job_summary", c_double, job, k) for k, name in enumerate(SUMMARIES)}
    rows = dict(zip(names, _part(job, _ROWS).reshape(-1, count).T, strict=True))
    return Answer(
        outcome, rows, _part(job, _FIT), {k: v for k, v in summary.items() if not isnan(v)}
    )


def deconvolve(
    pixels: ArrayLike,
    sigma: float = nan,
    *,
    cutoff: float = nan,
    blur: Model | None = None,
    signed: bool = False,
    **settings: Any,
) -> Answer:
    """Point sources in a signal or an image. The blur is learnt unless it is given."""
    data = doubles(pixels, np.size(pixels), "pixels")
    image = (data.ndim, sizes(data.shape, data.ndim, "shape"), data)
    if blur is not None:
        answer = _run(settings, "image_job_with_blur", *image, expect(Model, blur), int(signed))
    else:
        answer = _run(settings, "image_job", *image, float(sigma), float(cutoff), int(signed))
    answer.fit = answer.fit.reshape(data.shape)
    return answer


def spectrum(
    times: ArrayLike,
    values: ArrayLike,
    errors: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
    low: float = nan,
    high: float = nan,
    damped: bool = False,
    **settings: Any,
) -> Answer:
    """Sinusoids in a real or complex series."""
    n, y = np.size(times), np.asanyarray(values)
    parts = doubles(y.real, n, "values"), doubles(y.imag) if np.iscomplexobj(y) else None
    labels = (
        None if groups is None else sizes(np.unique(groups, return_inverse=True)[1], n, "groups")
    )
    band = float(low), float(high), nan if damped else 0.0
    series = Handle(
        "spectrum",
        "spectrum_new_general",
        n,
        doubles(times, n, "times"),
        *parts,
        optional(errors, n, "errors"),
        labels,
        *band,
    )
    return _run(settings, "spectrum_job", series)


def mixture(
    family: str,
    values: ArrayLike,
    scales: ArrayLike | None = None,
    *,
    counts: ArrayLike | None = None,
    **settings: Any,
) -> Answer:
    """A mixing distribution. `scales` are standard errors, numbers of trials, or exposures."""
    n = np.size(values)
    kind = ("gaussian", "binomial", "poisson_exposed")[
        _choice(family, ("gaussian", "binomial", "poisson"))
    ]
    given = doubles(np.broadcast_to(1 if scales is None else scales, n))
    samples = Handle(
        "mixture",
        f"mixture_{kind}",
        n,
        doubles(values, n, "values"),
        given,
        optional(counts, n, "counts"),
    )
    return _run(settings, "mixture_job", samples)


def network(
    x: ArrayLike, y: ArrayLike, *, classes: int = 0, activation: str = "relu", **settings: Any
) -> Answer:
    """A sparse network for x[samples, inputs]. To classify, number y from 0 to `classes` - 1."""
    (n, inputs), classes = np.shape(x), whole(classes)
    kind, data = (
        _choice(activation, ("relu", "sigmoid")),
        (doubles(x, n * inputs, "x"), doubles(y, n, "y")),
    )
    form = ("new", kind, classes // 2) if classes in (0, 2) else ("with_classes", kind, classes)
    learner = Handle("learner", f"learner_{form[0]}", *form[1:], n, inputs, *data)
    answer = _run(settings, "learner_job", learner)
    predictor = Handle("predictor", "learner_predictor", learner)

    def predict(rows: ArrayLike) -> Array:
        count = len(np.atleast_2d(rows))
        out = np.empty((count, classes) if classes > 2 else count)
        call("predict", predictor, count, doubles(rows, count * inputs, "rows"), out)
        return out

    answer.predict = predict
    return answer


def minimise(function: Function, domain: Manifold, **settings: Any) -> Answer:
    """The global minimum of a function of points that gives its values and its gradients."""
    c = expect(Manifold, domain).coordinates

    def evaluate(count: int, points: int, values: int, gradients: int | None) -> None:
        heights, slopes = function(view(points, count, c).copy())
        view(values, count)[...] = output(heights, "function", count)
        if gradients:
            view(gradients, count, c)[...] = output(slopes, "function", count, c)

    ops = table(("destroy", "evaluate"), evaluate=callback(evaluate, c_size_t, *[c_void_p] * 3))
    return _run(settings, "function_job", ops, None, domain)
