"""Follows the README and the tutorial to the letter, as a user with an empty home folder."""

import math
import os
import random
import re
import subprocess
import unittest
from pathlib import Path

from support import Case, camera_frames, records, table, tiff

ROOT = Path(__file__).resolve().parents[2]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)


class FirstHour(Case):
    def save_inputs(self):
        draw = random.Random(1)
        self.save("".join(blocks("README.md", "c")), "first.c")
        self.save(tiff(camera_frames(3)), "frames.tif")
        star = [(t, math.sin(t) + draw.gauss(0, 0.1)) for t in range(100)]
        self.save("time,flux\n" + table(star), "star.csv")
        self.save("claims\n" + table([draw.randrange(5)] for _ in range(50)), "claims.csv")
        houses = [(area, 3 * area + draw.gauss(0, 1)) for area in range(40)]
        self.save("area,price\n" + table(houses), "houses.csv")

    def test_the_tutorial_quotes_its_program(self):
        for block in blocks("docs/tutorial.md", "c"):
            self.assertIn(block, (ROOT / "docs/examples/tutorial.c").read_text())

    def test_every_command_works(self):
        if not (ROOT / ".git").exists():
            self.skipTest("the sources are not a git checkout")
        subprocess.run(["git", "clone", "--quiet", ROOT, self.folder], check=True)
        self.save_inputs()
        script = []
        for line in "".join(blocks("README.md", "sh") + blocks("docs/tutorial.md", "sh")).split(
            "\n"
        ):
            if line.startswith("./dev"):  # they would run this test again
                self.assertIn(line.split("#")[0].strip(), (ROOT / ".ci/run").read_text())
            else:
                script.append(line)
        home = {"HOME": str(self.folder / "home"), "PATH": os.environ["PATH"], "CFLAGS": "-O0"}
        done = subprocess.run(
            ["bash", "-e", "-c", "\n".join(script)],
            cwd=self.folder,
            env=home,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("mass 49.9 at 12.30", done.stdout)
        self.assertTrue(records((self.folder / "molecules.csv").read_text()))
        for block in blocks("docs/tutorial.md", "text"):
            for line in block.splitlines():
                self.assertIn(line, done.stdout)


unittest.main()
