"""Every kind of TIFF gives the answer of the same numbers in a table, or names its fault."""

import json
import math
import struct
import unittest

from support import DECONVOLVE, Case, camera_frames, records, table, tiff

FRAMES = camera_frames(3)
IMAGEJ = "ImageJ=1.54f\nimages=3\nslices=3\n"


def image_element(data, order="XYCZT", c=1, t=1):
    sizes = f'SizeX="20" SizeY="18" SizeZ="1" SizeC="{c}" SizeT="{t}"'
    return f'<Image><Pixels DimensionOrder="{order}" {sizes}>{data}</Pixels></Image>'


def ome(elements, uuid="a"):
    schema = "http://www.openmicroscopy.org/Schemas/OME/2016-06"
    return f'<?xml version="1.0"?><OME xmlns="{schema}" UUID="{uuid}">{"".join(elements)}</OME>'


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
            *({"kind": kind, "order": ">"} for kind in "BbHhIiefd"),
            {"block": 5, "deflate": True},
            {"block": (16, 16), "big": True},
            {"text": IMAGEJ, "order": ">"},
            {"packed": True, "tags": {33629: [0, 0, 0]}},
            {"text": ome([image_element("<TiffData/>", t=3)])},
            {"kind": "B", "tags": {262: [3], 320: list(range(0, 65536, 257)) * 3}},
            {"text": json.dumps({"shape": [3, 18, 20], "truncated": True}), "kind": "f"},
        ]:
            with self.subTest(how):
                self.assertEqual(self.solve(tiff(FRAMES, **how))[0], wanted)
        self.assertEqual(self.call(*DECONVOLVE, "-", feed=tiff(FRAMES))[0], wanted)
        for how in {}, {"big": True}, {"order": ">"}, {"text": IMAGEJ}:
            content = tiff(FRAMES, **how)
            part = records(self.solve(content, "--frames", "2-9")[0])
            self.assertEqual(part, [atom for atom in alone if atom["frame"] >= 2])

    def test_a_grey_palette_gives_its_levels(self):
        inverted = [[[255 - v for v in row] for row in frame] for frame in FRAMES]
        for top in 255, 65535:
            levels = list(range(top, -1, -top // 255)) * 3
            content = tiff(inverted, "B", tags={262: [3], 320: levels})
            self.assertEqual(self.solve(content)[0], self.solve(tiff(FRAMES))[0])

    def test_half_floats_have_fractions_signs_and_nan(self):
        frame = [[v / 8 - 2 for v in row] for row in FRAMES[0]]
        frame[3][4], frame[5][6] = math.nan, 2**-20
        wanted = self.solve(tiff([frame], "d"), "--background", -0.75, "--lambda", 0.1)[0]
        self.assertGreater(len(records(wanted)), 0)
        found = self.solve(tiff([frame], "e"), "--background", -0.75, "--lambda", 0.1)[0]
        self.assertEqual(found, wanted)

    def test_channels_and_positions_are_never_mixed_unasked(self):
        planes = camera_frames(6)
        two = [image_element(f'<TiffData IFD="{i}" PlaneCount="3"/>', t=3) for i in (0, 3)]
        each = "".join(
            f'<TiffData IFD="{5 - i}" FirstC="{i % 2}" FirstT="{i // 2}"/>' for i in range(6)
        )
        shaped = {"shape": [3, 2, 18, 20], "axes": "TCYX", "truncated": True}
        for text, flag, second in [
            ("ImageJ=1.54f\nimages=6\nchannels=2\nframes=3\n", "--channel", planes[1::2]),
            (json.dumps(shaped), "--channel", planes[1::2]),
            (ome([image_element("<TiffData/>", c=2, t=3)]), "--channel", planes[1::2]),
            (ome([image_element("<TiffData/>", "XYTZC", c=2, t=3)]), "--channel", planes[3:]),
            (ome([image_element(each, c=2, t=3)]), "--channel", planes[::2]),
            (ome(two), "--position", planes[3:]),
        ]:
            with self.subTest(text):
                content = tiff(planes, text=text)
                self.assertIn(f"{flag} N", self.solve(content, status=2)[1])
                self.assertIn("no plane", self.solve(content, flag, 3, status=2)[1])
                self.assertEqual(self.solve(content, flag, "all")[0], self.solve(tiff(planes))[0])
                for part in [], ["--frames", "2-"]:
                    wanted = self.solve(tiff(second), *part)[0]
                    self.assertEqual(self.solve(content, flag, 2, *part)[0], wanted)
        content = tiff(planes, text="ImageJ=1.11a\nimages=6\nchannels=6\n")
        out, err = self.solve(content, "--quiet")
        self.assertEqual(out, self.solve(tiff(planes))[0])
        self.assertIn("6 planes channels", err)
        self.assertEqual(self.solve(content, "--channel=2")[0], self.solve(tiff(planes[1:2]))[0])
        text = "ImageJ=1.54f\nimages=6\nslices=2\nframes=3\n"
        self.assertIn("2 axes", self.solve(tiff(planes, text=text), "--quiet")[1])

    def test_several_inputs_are_one_stack(self):
        planes = camera_frames(6)
        names = [
            self.save(tiff(planes[:2]), "a"),
            self.save(table(planes[2]), "b"),
            self.save(tiff(planes[3:], text=IMAGEJ), "c"),
        ]
        for part in "1-", "2-4", "3", "5-9":
            wanted = self.solve(tiff(planes), "--frames", part)[0]
            self.assertEqual(self.call(*DECONVOLVE, "--frames", part, *names)[0], wanted)
        self.assert_refused([*DECONVOLVE, "-o", "c", *names], "c is the input")
        small = self.save(tiff([planes[0][:9]]), "small")
        self.assert_refused([*DECONVOLVE, *names, small], "small, frame 7: its size")

    def test_a_recording_in_several_files(self):
        planes = camera_frames(6)
        data = "".join(
            f'<TiffData FirstC="{k}" FirstT="{k}" PlaneCount="3">'
            f'<UUID FileName="{name}&amp;.tif">{name}</UUID></TiffData>'
            for k, name in enumerate("ab")
        )
        whole = [image_element(data, c=2, t=3)]
        first = self.save(tiff(planes[:3], text=ome(whole)), "a&.tif")
        self.assertIn("b&.tif", self.call(*DECONVOLVE, "--quiet", "--channel=1", first)[1])
        wanted = self.solve(tiff(planes[::2]))[0]
        for elements in whole, ['<BinaryOnly MetadataFile="a&amp;.tif"/>']:
            second = self.save(tiff(planes[3:], text=ome(elements, "b")), "b&.tif")
            found = self.call(*DECONVOLVE, "--quiet", "--channel=1", first, second)
            self.assertEqual(found, (wanted, ""))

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
            (tiff(FRAMES, "B", tags={262: [3], 320: list(range(768))}), "colour"),
            (tiff(FRAMES, deflate=True, packed=True, tags={33629: [0] * 3}), "MetaMorph"),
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
