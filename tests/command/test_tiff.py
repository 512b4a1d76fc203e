"""Every kind of TIFF gives the answer of the same numbers in a table, or names its fault."""

import json
import math
import struct
import unittest

from support import DECONVOLVE, Case, camera_frames, records, table, tiff

FRAMES = camera_frames(3)
IMAGEJ = "ImageJ=1.54f\nimages=3\nslices=3\n"


class Stacks(Case):
    def solve(self, content, *words, **how):
        return self.call(*DECONVOLVE, *words, self.save(content), **how)

    def test_every_kind_gives_the_same_rows(self):
        wanted = self.solve(tiff(FRAMES))[0]
        alone = [
            {**atom, "frame": number}
            for number, frame in enumerate(FRAMES, 1)
            for atom in records(self.solve(table(frame))[0])
        ]
        self.assertEqual(records(wanted), alone)
        for how in [
            *({"kind": kind, "order": ">"} for kind in "BbHhIifd"),
            {"block": 5, "deflate": True},
            {"block": (16, 16), "big": True},
            {"text": IMAGEJ, "order": ">"},
            {"text": json.dumps({"shape": [3, 18, 20], "truncated": True}), "kind": "f"},
        ]:
            with self.subTest(how):
                self.assertEqual(self.solve(tiff(FRAMES, **how))[0], wanted)
        self.assertEqual(self.call(*DECONVOLVE, "-", feed=tiff(FRAMES))[0], wanted)
        for how in {}, {"big": True}, {"order": ">"}, {"text": IMAGEJ}:
            content = tiff(FRAMES, **how)
            part = records(self.solve(content, "--frames", "2-9")[0])
            self.assertEqual(part, [atom for atom in alone if atom["frame"] >= 2])

    def test_thumbnails_are_not_frames(self):
        content = tiff([[[1, 2], [3, 4]], FRAMES[0], [[5]], FRAMES[1]], tags={254: [0]})
        plain, reduced = (struct.pack("<HHII", 254, 4, 1, kind) for kind in (0, 1))
        a, b, c, d, e = content.split(plain)
        content = a + reduced + b + plain + c + reduced + d + plain + e
        self.assertEqual(self.solve(content)[0], self.solve(tiff(FRAMES[:2]))[0])

    def test_signed_pixels_keep_their_sign(self):
        frame = [[v - 20 for v in row] for row in FRAMES[0]]
        wanted = self.solve(table(frame), "--background", -10)[0]
        for kind in "bhi":
            self.assertEqual(self.solve(tiff([frame], kind), "--background", -10)[0], wanted)

    def test_threads_and_neighbours_do_not_change_a_frame(self):
        content = tiff(camera_frames(7, 6, 7) * 80)
        out = self.solve(content, "--threads", 1)[0]
        self.assertEqual(self.solve(content, "--threads", 3)[0], out)
        rows = [line.split(",", 1) for line in out.splitlines()[1:]]
        first = [rest for frame, rest in rows if int(frame) <= 7]
        self.assertEqual([rest for _, rest in rows], first * 80)

    def test_a_bad_frame_does_not_stop_the_rest(self):
        good = [a for a in records(self.solve(tiff(FRAMES))[0]) if a["frame"] != 1]
        damaged = bytearray(tiff(FRAMES, deflate=True))
        start = damaged.index(b"\x78\x9c")
        damaged[start : start + 20] = bytes(20)
        blank = tiff([[[math.nan] * 20] * 18, *FRAMES[1:]], "f")
        for content, cause in (blank, "every pixel is missing"), (bytes(damaged), "it is damaged"):
            out, err = self.solve(content, "--report", "r", "--plot", "p", status=1)
            self.assertEqual(records(out), good)
            self.assertIn("frame 1: " + cause, err)
            report = json.loads((self.folder / "r").read_text())
            self.assertEqual([entry["frame"] for entry in report["unsolved_frames"]], [1])
            self.assertIn("frame 2", (self.folder / "p").read_text())

    def test_faults_are_named_before_any_work(self):
        for content, cause in [
            (tiff(FRAMES, tags={262: [2], 277: [3]}), "colour"),
            (tiff(FRAMES, tags={258: [12]}), "12-bit"),
            (tiff(FRAMES, tags={256: [10**6], 257: [10**6], 278: [10**6]}, deflate=True), "limit"),
            (tiff([FRAMES[0], FRAMES[1][:9]]), "frame 2: its size is 20 x 9"),
            (tiff(FRAMES)[:-9], "frame 3: .*truncated; --frames 1-2"),
            (tiff(FRAMES)[: len(tiff(FRAMES[:2])) + 9], "frame 3: .*truncated"),
            (tiff(FRAMES, text=IMAGEJ)[:-9], "frame 3: .*truncated"),
            (tiff(FRAMES)[:20], "truncated"),
        ]:
            with self.subTest(cause):
                out, err = self.solve(content, status=2)
                self.assertRegex(err, "input.*" + cause)
                self.assertEqual(out, "")


unittest.main()
