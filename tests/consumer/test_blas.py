"""test_blas.py COMMAND ENTRIES FOLDER: the product beside each BLAS that Debian keeps in FOLDER."""

import math
import os
import random
import resource
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from support import DECONVOLVE, PROGRAM, Case, camera_frames, table, tiff

ENTRIES, FOLDER = Path(sys.argv.pop(1)).resolve(), Path(sys.argv.pop(1))
BUILDS = "pthread", "openmp", "serial"
PATIENCE = 100  # seconds, after which a run counts as hung
STATE_ERROR = 5


def limited(kilobytes, kind=resource.RLIMIT_AS):
    return lambda: resource.setrlimit(kind, (kilobytes << 10, kilobytes << 10))


class Blas(Case):
    def setUp(self):
        super().setUp()
        rng = random.Random(1)
        inputs = [[rng.random() for _ in range(8)] for _ in range(1200)]
        rows = "a,b,c,d,e,f,g,h,y\n" + table([*x, math.sin(6 * x[0]) + x[1]] for x in inputs)
        self.network = ["network", "--target=y", "--lambda=0.01", "--tolerance=0.01", "-o", "-"]
        self.network.append(self.save(rows, "rows.csv"))
        self.stack = [*DECONVOLVE, self.save(tiff(camera_frames(40)), "stack.tif")]

    def installed(self, name):
        if not (FOLDER / name).exists():
            self.skipTest(f"there is no {FOLDER / name}")
        return str(FOLDER / name)

    def with_build(self, build):
        """An environment that leaves OpenBLAS its default of a thread for each core."""
        kept = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
        return {**kept, "LD_LIBRARY_PATH": self.installed(f"openblas-{build}")}

    def finish(self, *words, **how):
        how = {"capture_output": True, "text": True, "timeout": PATIENCE, **how}
        return subprocess.run(list(map(str, words)), cwd=self.folder, check=False, **how)

    def test_threads_and_a_limit_on_memory_change_no_byte(self):
        for build in BUILDS:
            env = self.with_build(build)
            for job in self.network, self.stack:
                wanted = self.call(*job, "--threads=1", env=env)[0]
                for threads, limit in (2, None), (4, None), (16, limited(1_000_000)):
                    with self.subTest(build=build, job=job[0], threads=threads):
                        words = PROGRAM, *job, "--threads", threads
                        done = self.finish(*words, env=env, preexec_fn=limit)
                        self.assertEqual((done.returncode, done.stdout), (0, wanted), done.stderr)

    def test_too_little_memory_is_refused_with_the_reason(self):
        for build in BUILDS:
            for kind in resource.RLIMIT_AS, resource.RLIMIT_DATA:
                how = {"env": self.with_build(build), "preexec_fn": limited(120_000, kind)}
                done = self.finish(PROGRAM, *self.stack, "--threads=1", **how)
                self.assertEqual(done.returncode, 2, done.stderr)
                self.assertRegex(done.stderr, "OpenBLAS .* limit on this process's memory")

    def test_sigterm_is_obeyed_under_a_limit(self):
        one = tiff(camera_frames(1), "B", text="ImageJ=1\nimages=20000\n")
        self.save(one + one[-18 * 20 :] * 19_999, "stack.tif")
        for build in BUILDS:
            how = {"env": self.with_build(build), "preexec_fn": limited(1_000_000), "bufsize": 0}
            process = self.start(*self.stack, "--threads=16", **how)
            self.addCleanup(process.kill)
            process.stdout.read(1)
            process.send_signal(signal.SIGTERM)
            self.assertIn(b"interrupted", process.communicate(timeout=PATIENCE)[1])
            self.assertEqual(process.returncode, 1)

    def assert_refused_beside(self, library, cause):
        env = {**os.environ, "LD_PRELOAD": library}
        done = self.finish(ENTRIES, env=env)
        self.assertRegex(done.stdout, rf"\A({STATE_ERROR} The BLAS .*{cause}.*\n){{4}}\Z")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        for job in self.network, self.stack:
            done = self.finish(PROGRAM, *job, "--quiet", "-o", "out", env=env)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertRegex(done.stderr, rf"\Acpgd: [Tt]he BLAS .*{cause}.*\n\Z")
            self.assertFalse((self.folder / "out").exists())

    def test_64_bit_integers_are_an_error(self):
        self.assertEqual(self.finish(ENTRIES).stdout, "0 \n" * 4)
        for name in "libopenblas64.so.0", "libblas64.so.3", "liblapack64.so.3":
            with self.subTest(name):
                library = self.installed(f"openblas64-pthread/{name}")
                self.assert_refused_beside(library, "64-bit integers")

    def test_a_routine_that_computes_nothing_is_an_error(self):
        for name in "dgemm", "dgemv", "dsyrk", "dtrsv", "dtrsm", "dpotrf", "dsbev":
            source = self.save(f"void {name}_(void) {{}} void cblas_{name}(void) {{}}", "idle.c")
            self.assertEqual(self.finish("cc", "-shared", source, "-o", "idle.so").returncode, 0)
            with self.subTest(name):
                self.assert_refused_beside(str(self.folder / "idle.so"), f"its {name} gives")


result = unittest.main(exit=False).result
sys.exit(1 if not result.wasSuccessful() else 77 if result.skipped else 0)
