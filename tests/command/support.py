"""Runs the program under test on files that the tests make, with independent formulas."""

import csv
import io
import math
import random
import struct
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path

PROGRAM = str(Path(sys.argv.pop(1)).resolve())
DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
SKIPPED = 77  # the exit status of a test that needs DATA, where that is absent
SIGMA, LAMBDA, BACKGROUND = 1.2, 2.0, 10.0
DECONVOLVE = ["deconvolve", "--sigma", SIGMA, "--lambda", LAMBDA, "--background", BACKGROUND]


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def save(self, content, name="input"):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def start(self, *words, **how):
        how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **how}
        return subprocess.Popen([PROGRAM, *map(str, words)], cwd=self.folder, **how)

    def call(self, *words, status=0, feed=b"", **how):
        """Standard output and standard error, after checking the exit status."""
        process = self.start(*words, stdin=subprocess.PIPE, **how)
        out, err = process.communicate(feed)
        self.assertEqual(process.returncode, status, err)
        return (out or b"").decode(), err.decode(errors="replace")

    def assert_refused(self, words, cause, **how):
        self.assertRegex(self.call(*words, status=2, **how)[1], cause)


def records(text):
    """NaN becomes None, which equals itself."""
    rows = csv.DictReader(io.StringIO(text))
    return [{k: None if v == "nan" else float(v) for k, v in row.items()} for row in rows]


def gaussian(length, x, sigma=SIGMA):
    edges = [math.erf((j - x) / (sigma * math.sqrt(2))) / 2 for j in range(length + 1)]
    return [edges[j + 1] - edges[j] for j in range(length)]


def image(height, width, sources, profile=gaussian):
    """Rows of the background plus the (x, y, mass) sources."""
    parts = [(profile(height, y), profile(width, x), mass) for x, y, mass in sources]
    return [
        [BACKGROUND + sum(a[i] * b[j] * mass for a, b, mass in parts) for j in range(width)]
        for i in range(height)
    ]


def camera_frames(count, height=18, width=20):
    """Whole numbers that fit every type of pixel."""
    rng = random.Random(1)
    frames = []
    for _ in range(count):
        sources = [(rng.uniform(0, width), rng.uniform(0, height), 300) for _ in range(3)]
        rows = image(height, width, sources)
        frames.append([[round(v + rng.uniform(-2, 2)) for v in row] for row in rows])
    return frames


def table(rows):
    return "".join(",".join(map(repr, row)) + "\n" for row in rows)


def tiff(
    frames,
    kind="H",
    order="<",
    big=False,
    block=None,
    deflate=False,
    text="",
    tags=(),
    packed=False,
):
    """A stack of struct's type `kind`. `block` is a strip's height or a tile's (height, width).

    `text` is the description. Unless it is OME's, or with `packed`, only the first frame gets a
    directory.
    """

    def pack(form, *values):
        return struct.pack(order + form, *values)

    packed = packed or (text and "<OME" not in text)
    word, size = ("Q", 8) if big else ("I", 4)
    out = bytearray(b"II" if order == "<" else b"MM")
    out += pack("HHH", 43, 8, 0) if big else pack("H", 42)
    link = len(out)
    out += bytes(size)
    for frame in frames[:1] if packed else frames:
        height, width = len(frame), len(frame[0])
        tiled = isinstance(block, tuple)
        rows, columns = block if tiled else (block or height, width)
        padded = [row + [0] * columns for row in frame] + [[0] * (width + columns)] * rows * tiled
        blocks = [
            [v for row in padded[top : top + rows] for v in row[left : left + columns]]
            for top in range(0, height, rows)
            for left in range(0, width, columns)
        ]
        blocks = [pack(f"{len(values)}{kind}", *values) for values in blocks]
        blocks = [zlib.compress(data) if deflate else data for data in blocks]
        lengths = [len(data) for data in blocks]
        fields = {256: [width], 257: [height], 258: [8 * struct.calcsize(kind)], 262: [1]}
        fields |= {259: [8 if deflate else 1], 339: [3 if kind in "efd" else 1 + kind.islower()]}
        fields |= (
            {322: [columns], 323: [rows], 325: lengths} if tiled else {278: [rows], 279: lengths}
        )
        fields |= {270: text.encode() + b"\0"} if text else {}
        fields |= {324 if tiled else 273: [], **dict(tags)}
        # The directory, then values too long for it, then the pixels.
        count = pack("Q" if big else "H", len(fields))
        extra_at = len(out) + len(count) + len(fields) * (4 + 2 * size) + size
        data_at = (
            extra_at + 8 * len(blocks) + len(text) + 4 * sum(map(len, dict(tags).values())) + 32
        )
        fields[324 if tiled else 273] = [data_at + sum(lengths[:i]) for i in range(len(blocks))]
        out[link : link + size] = pack(word, len(out))
        out += count
        extra = b""
        for tag, values in sorted(fields.items()):
            data = values if tag == 270 else pack(f"{len(values)}I", *values)
            if len(data) > size:
                data, extra = pack(word, extra_at + len(extra)), extra + data
            out += pack("HH" + word, tag, 2 if tag == 270 else 4, len(values))
            out += data.ljust(size, b"\0")
        link = len(out)
        out += bytes(size) + extra.ljust(data_at - extra_at, b"\0") + b"".join(blocks)
    for frame in frames[1:] if packed else []:
        out += b"".join(pack(f"{len(row)}{kind}", *row) for row in frame)
    return bytes(out)
