"""Calls the installed libcpgd through ctypes, to find two peaks in a blurred signal."""

import sys
from collections.abc import Iterable
from contextlib import ExitStack
from ctypes import CDLL, Array, byref, c_char_p, c_double, c_int, c_size_t, c_void_p

OPTIMAL = 1

library = CDLL("libcpgd.so.1")
library.cpgd_last_error.restype = c_char_p
library.cpgd_particle_count.restype = c_size_t


def call(name: str, *arguments: object) -> None:
    """Calls a function that returns a status. Sizes and doubles must be ctypes values."""
    if library[f"cpgd_{name}"](*arguments) != 0:
        raise RuntimeError(library.cpgd_last_error().decode())


def new(owner: ExitStack, name: str, *arguments: object) -> c_void_p:
    """Calls a constructor, and leaves it to `owner` to free the object."""
    handle = c_void_p()
    call(name, *arguments, byref(handle))
    owner.callback(library[f"cpgd_{name.split('_')[0]}_free"], handle)
    return handle


def doubles(values: Iterable[float]) -> "Array[c_double]":
    items = list(values)
    return (c_double * len(items))(*items)


def main() -> int:
    places, heights = [20.25, 26.5], [3.0, 2.0]
    one, length = c_size_t(1), c_size_t(64)
    with ExitStack() as owner:
        line = new(owner, "manifold_box", one, doubles([0]), doubles([length.value]))
        blur = new(owner, "model_gaussian", one, byref(length), doubles([2]))
        signal = doubles([0] * length.value)
        call("model_forward", blur, c_size_t(2), doubles(places), doubles(heights), signal)

        misfit = new(owner, "loss_squared", length, signal)
        solver = new(owner, "solver_new", line, blur, misfit, c_double(1e-3))
        outcome = c_int()
        call("solve", solver, byref(outcome))

        count = library.cpgd_particle_count(solver)
        points, masses = doubles([0] * count), doubles([0] * count)
        call("get_particles", solver, c_size_t(count), points, masses)

    for point, mass in sorted(zip(points, masses, strict=True)):
        print(f"mass {mass:.3f} at {point:.3f}")
    found = all(any(abs(point - place) < 0.01 for point in points) for place in places)
    return 0 if outcome.value == OPTIMAL and found else 1


if __name__ == "__main__":
    sys.exit(main())
