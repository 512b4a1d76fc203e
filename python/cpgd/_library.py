"""Calls into the C library and back, with arrays, errors and exceptions carried across."""

import ctypes
import sys
import threading
from collections.abc import Callable
from ctypes import byref, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

library = ctypes.CDLL(str(Path(__file__).with_name("_cpgd.so")))


class Error(Exception):
    """The library's own objection, as a sentence."""


class ArgumentError(Error, ValueError):
    """An argument is invalid or past a limit."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class CallbackError(Error):
    """A check found a function wrong, or one rejected a point that had no alternative."""


class NumericError(Error, ArithmeticError):
    """A function's output, or a step's result, is not finite."""


class StateError(Error, RuntimeError):
    """The call does not fit the solver's state."""


class Rejected(Exception):
    """Raise this in one of your functions to refuse a trial point."""


_ERRORS = (ArgumentError, OutOfMemoryError, CallbackError, NumericError, StateError)
_ALL_MEMORY: Any = c_double * (sys.maxsize // 8)


class _Pending(threading.local):
    exception: BaseException | None = None


_pending = _Pending()


def doubles(values: ArrayLike, size: int | None = None, name: str = "") -> Array:
    """A contiguous array, in which a complex number is two doubles and a masked one is NaN."""
    kind = complex if np.iscomplexobj(values) else float
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(values.mask, np.nan, values.data)
    array = np.ascontiguousarray(values, kind).view(float)
    if size is not None and array.size != size:
        raise ArgumentError(f"`{name}` has {array.size} numbers, where {size} are needed.")
    return array


def optional(values: ArrayLike | None, size: int, name: str) -> Array | None:
    return None if values is None else doubles(values, size, name)


def sizes(values: ArrayLike, size: int, name: str) -> NDArray[np.uintp]:
    return np.array([whole(x) for x in doubles(values, size, name).flat], np.uintp)


def whole(number: Any) -> int:
    if not (0 <= number <= sys.maxsize and number == int(number)):
        raise ArgumentError(f"{number} is not a whole number from 0 up.")
    return int(number)


def expect(kind: type, value: Any) -> Any:
    """C would take any pointer."""
    if not isinstance(value, kind):
        raise TypeError(f"A {kind.__name__} is needed, not {type(value)}.")
    return value


def view(address: int, *shape: int) -> Array:
    """The library's own memory."""
    return np.ndarray(shape, float, _ALL_MEMORY.from_address(address or 0))


def _convert(argument: Any) -> Any:
    """The Python type decides the C type, so a user's argument first goes through float, whole,
    doubles or expect."""
    if isinstance(argument, np.ndarray):
        return argument.ctypes.data_as(c_void_p)
    if isinstance(argument, float):
        return c_double(argument)
    if isinstance(argument, int | np.integer):
        return c_size_t(int(argument))
    return argument.address if isinstance(argument, Handle) else argument


def ask(name: str, returns: Any, *arguments: Any) -> Any:
    """Calls a function that cannot fail."""
    function = library[f"cpgd_{name}"]
    function.restype = returns
    return function(*map(_convert, arguments))


def call(name: str, *arguments: Any) -> None:
    """Calls a function that returns a status, without the interpreter's lock.

    A signal handler can raise as a callback begins, before any `try`. ctypes reports that as
    unraisable, and only ever on the main thread."""
    usual_hook = sys.unraisablehook

    def hook(unraisable: Any) -> None:
        if "ctypes callback" in (unraisable.err_msg or ""):
            _pending.exception = _pending.exception or unraisable.exc_value
        else:
            usual_hook(unraisable)

    is_main = threading.current_thread() is threading.main_thread()
    try:
        if is_main:
            sys.unraisablehook = hook
        status = ask(name, c_int, *arguments)
    finally:
        if is_main:
            sys.unraisablehook = usual_hook
        exception, _pending.exception = _pending.exception, None
    if exception:
        raise exception
    if status:
        raise _ERRORS[status - 1](ask("last_error", ctypes.c_char_p).decode())


def callback(function: Callable[..., object], *types: Any) -> Any:
    """A C function whose first argument is ignored. An exception aborts the library's call."""

    def guarded(_: int, *arguments: Any) -> int:
        try:
            return -1 if _pending.exception else int(bool(function(*arguments)))
        except Rejected:
            return 1
        except BaseException as exception:
            _pending.exception = exception
            return -1

    return ctypes.CFUNCTYPE(c_int, c_void_p, *types)(guarded)


def table(members: tuple[str, ...], flags: int = 0, **callbacks: Any) -> Any:
    """A table of callbacks with these members after `struct_size`, and `flags` last."""
    fields = [("size", c_size_t), *((name, c_void_p) for name in members)]
    kind = type("Table", (ctypes.Structure,), {"_fields_": [*fields, ("flags", ctypes.c_uint64)]})
    pointers = {name: ctypes.cast(given, c_void_p) for name, given in callbacks.items() if given}
    return ctypes.pointer(kind(size=ctypes.sizeof(kind), flags=flags, kept=callbacks, **pointers))


class Interruption(ctypes.Structure):
    """The state of cpgd_python_stop."""

    _fields_ = (("is_pending", ctypes.CFUNCTYPE(c_int)), ("has_come", c_int))


is_pending = ctypes.CFUNCTYPE(c_int)(lambda: _pending.exception is not None)


class Handle:
    """An object of the library. It keeps its arguments, whose callbacks the library still calls."""

    def __init__(self, kind: str, constructor: str, *arguments: Any) -> None:
        self.address = c_void_p()
        self._free = library[f"cpgd_{kind}_free"]
        call(constructor, *arguments, byref(self.address))
        self._kept = [argument for argument in arguments if not isinstance(argument, np.ndarray)]

    def __del__(self) -> None:
        if getattr(self, "address", None):
            self._free(self.address)

    def __reduce__(self) -> Any:
        raise TypeError(f"A {type(self).__name__} cannot be copied or pickled.")
