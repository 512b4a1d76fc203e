"""The three parts of a problem. Your functions take a whole batch of points[count, coordinates]."""

from collections.abc import Callable
from ctypes import c_size_t, c_void_p
from math import prod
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

Function = Callable[..., Any]

MANIFOLD_OPS = ("destroy", "project", "retract", "sample", "difference", "frame", "walls")
MODEL_OPS = tuple(
    "destroy workspace_new workspace_free phi grad_phi forward adjoint hessian select resolution "
    "reach interaction patch scan_start scan bound crop".split()
)
LOSS_OPS = ("destroy", "value", "gradient", "curvature", "pointwise")
_NONSMOOTH = 2
_BATCH = (c_size_t, c_void_p, c_void_p)


def output(values: ArrayLike, name: str, *shape: int) -> Array:
    """Axes of length 1 may be missing, and the last may be split, but none may be out of order."""
    array = doubles(values)
    leading = tuple(length for length in shape[:-1] if length != 1)
    found = tuple(length for length in array.shape if length != 1)
    if found[: len(leading)] != leading or array.size != prod(shape):
        raise ArgumentError(f"`{name}` returned the shape {np.shape(values)}, not {shape}.")
    return array.reshape(shape)


class Manifold(Handle):
    """A domain. `a * b` is a product."""

    def __init__(self, constructor: str, *arguments: Any) -> None:
        super().__init__("manifold", f"manifold_{constructor}", *arguments)
        self.dimension: int = ask("manifold_dimension", c_size_t, self)
        self.coordinates: int = ask("manifold_coordinates", c_size_t, self)

    def __mul__(self, other: "Manifold") -> "Manifold":
        return Manifold("product", self, expect(Manifold, other))

    def signed(self) -> "Manifold":
        return Manifold("signed", self)


def box(lower: ArrayLike, upper: ArrayLike) -> Manifold:
    low = doubles(lower)
    return Manifold("box", low.size, low, doubles(upper, low.size, "upper"))


def torus(periods: ArrayLike = 2 * np.pi) -> Manifold:
    return Manifold("torus_periods", np.size(periods), doubles(periods))


def sphere(dimension: int) -> Manifold:
    return Manifold("sphere", whole(dimension))


def axes(dimension: int, signed: bool = False) -> Manifold:
    """The sphere for a phi that is even, or if it is `signed`, odd."""
    return Manifold("signed_axes" if signed else "axes", whole(dimension))


def manifold(
    dimension: int, coordinates: int, project: Function, retract: Function, sample: Function
) -> Manifold:
    """Your own: project(points, gradients), retract(points, vectors) and sample(uniform)."""
    dimension, c = whole(dimension), whole(coordinates)

    def on_project(count: int, points: int, vectors: int) -> None:
        out = view(vectors, count, c)
        out[...] = output(project(view(points, count, c).copy(), out.copy()), "project", count, c)

    def on_retract(count: int, points: int, vectors: int) -> None:
        out = view(points, count, c)
        out[...] = output(retract(out.copy(), view(vectors, count, c).copy()), "retract", count, c)

    def on_sample(count: int, uniform: int, points: int) -> None:
        drawn = sample(view(uniform, count, dimension).copy())
        view(points, count, c)[...] = output(drawn, "sample", count, c)

    given = {"project": on_project, "retract": on_retract, "sample": on_sample}
    ops = table(MANIFOLD_OPS, **{name: callback(f, *_BATCH) for name, f in given.items()})
    return Manifold("custom", ops, None, dimension, c)


class Model(Handle):
    """What a unit mass at a point adds to each feature."""

    batch = 0

    def __init__(self, constructor: str, *arguments: Any) -> None:
        super().__init__("model", f"model_{constructor}", *arguments)
        self.coordinates: int = ask("model_coordinates", c_size_t, self)
        self.features: int = ask("model_features", c_size_t, self)

    def forward(self, points: ArrayLike, masses: ArrayLike) -> Array:
        count, f = np.size(masses), np.empty(self.features)
        x = doubles(points, count * self.coordinates, "points")
        call("model_forward", self, count, x, doubles(masses, count, "masses"), f)
        return f


def model(
    phi: Function,
    grad_phi: Function,
    coordinates: int,
    features: int,
    *,
    batch: int = 0,
    resolution: ArrayLike | None = None,
    smooth: bool = True,
) -> Model:
    """Your own: phi gives [count, features] and grad_phi [count, coordinates, features].

    A complex number counts as two features. A `batch` fixes the count of every call."""
    coordinates, features, batch = whole(coordinates), whole(features), whole(batch)
    lengths = optional(resolution, coordinates, "resolution")

    def rows(function: Function, name: str, *shape: int) -> Any:
        def fill(count: int, points: int, out: int) -> None:
            given, filled = view(points, count, coordinates), view(out, count, *shape)
            size = batch or count
            for first in range(0, count, size):
                x = given.take(np.arange(first, first + size), 0, mode="clip")  # pads with the last
                filled[first : first + size] = output(function(x), name, size, *shape)[
                    : count - first
                ]

        return callback(fill, *_BATCH)

    def on_resolution(out: int) -> None:
        view(out, coordinates)[...] = lengths

    ops = table(
        MODEL_OPS,
        0 if smooth else _NONSMOOTH,
        phi=rows(phi, "phi", features),
        grad_phi=rows(grad_phi, "grad_phi", coordinates, features),
        resolution=lengths is not None and callback(on_resolution, c_void_p),
    )
    made = Model("custom", ops, None, coordinates, features)
    made.batch = batch
    return made


def gaussian(shape: ArrayLike, sigma: ArrayLike) -> Model:
    """A Gaussian blur on pixels."""
    d = np.size(shape)
    return Model("gaussian", d, sizes(shape, d, "shape"), doubles(np.broadcast_to(sigma, d)))


class Loss(Handle):
    """A smooth convex function of the fit."""

    def __init__(self, constructor: str, features: int, *arguments: Any) -> None:
        super().__init__("loss", f"loss_{constructor}", *arguments)
        self.features = features

    def weighted(self, weights: ArrayLike) -> "Loss":
        return Loss("weighted", self.features, self, doubles(weights, self.features, "weights"))


def _on_data(name: str, data: ArrayLike, *more: Any) -> Loss:
    array = doubles(data)
    return Loss(name, array.size, array.size, array, *more)


def squared(target: ArrayLike) -> Loss:
    return _on_data("squared", target)


def linear(costs: ArrayLike) -> Loss:
    return _on_data("linear", costs)


def logistic(labels: ArrayLike) -> Loss:
    return _on_data("logistic", labels)


def log_likelihood(counts: ArrayLike) -> Loss:
    return _on_data("log_likelihood", counts)


def poisson(
    counts: ArrayLike, background: ArrayLike | None = None, read_variance: float = 0
) -> Loss:
    rates = optional(background, doubles(counts).size, "background")
    return _on_data("poisson", counts, rates, float(read_variance))


def loss(
    value: Function, gradient: Function, features: int, curvature: Function | None = None
) -> Loss:
    """Your own, from functions of f[features]. `curvature` is the Hessian, if that is diagonal."""
    features = whole(features)

    def wrap(function: Function, name: str, size: int) -> Any:
        def fill(f: int, out: int) -> None:
            view(out, size)[...] = output(function(view(f, features).copy()), name, size)

        return callback(fill, c_void_p, c_void_p)

    ops = table(
        LOSS_OPS,
        value=wrap(value, "value", 1),
        gradient=wrap(gradient, "gradient", features),
        curvature=curvature and wrap(curvature, "curvature", features),
    )
    return Loss("custom", features, ops, None, features)
