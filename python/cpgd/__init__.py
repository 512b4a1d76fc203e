"""Sparse optimisation over measures: minimise R(integral of phi d nu) + lambda |nu|."""

from ctypes import c_char_p

from . import _library
from ._library import ArgumentError, CallbackError, Error, NumericError, Rejected, StateError
from .jobs import Answer, deconvolve, minimise, mixture, network, spectrum
from .parts import (
    Loss,
    Manifold,
    Model,
    axes,
    box,
    gaussian,
    linear,
    log_likelihood,
    logistic,
    loss,
    manifold,
    model,
    poisson,
    sphere,
    squared,
    torus,
)
from .solver import Estimate, Solver

__all__ = [
    "Answer",
    "ArgumentError",
    "CallbackError",
    "Error",
    "Estimate",
    "Loss",
    "Manifold",
    "Model",
    "NumericError",
    "Rejected",
    "Solver",
    "StateError",
    "axes",
    "box",
    "deconvolve",
    "gaussian",
    "linear",
    "log_likelihood",
    "logistic",
    "loss",
    "manifold",
    "minimise",
    "mixture",
    "model",
    "network",
    "poisson",
    "spectrum",
    "sphere",
    "squared",
    "torus",
]
__version__: str = _library.ask("version", c_char_p).decode()
