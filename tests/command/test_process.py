"""Output files, signals and limits: no failure loses an old file or leaves a stray one."""

import json
import os
import resource
import signal
import unittest

from support import DECONVOLVE, Case, camera_frames, records, table, tiff

FRAME = camera_frames(1)[0]


def long_stack(count=20_000):
    one = tiff([FRAME], "B", text=f"ImageJ=1\nimages={count}\n")
    return one + one[-18 * 20 :] * (count - 1)


class Process(Case):
    def setUp(self):
        super().setUp()
        self.command = [*DECONVOLVE, self.save(table(FRAME))]
        self.old = self.folder / self.save("old", "out")

    def assert_untouched(self):
        self.assertEqual(self.old.read_text(), "old")
        self.assertEqual(sorted(os.listdir(self.folder)), ["input", "out"])

    def test_a_link_is_followed_and_the_mode_kept(self):
        wanted, err = self.call(*self.command, "--quiet")
        self.assertEqual(err, "")
        self.old.chmod(0o640)
        for link, target in ("link", "out"), ("dangling", "new"):
            (self.folder / link).symlink_to(target)
            self.assertEqual(self.call(*self.command, "-o", link)[0], "")
            self.assertTrue((self.folder / link).is_symlink())
            self.assertEqual((self.folder / target).read_text(), wanted)
        self.assertEqual(self.old.stat().st_mode & 0o777, 0o640)

    def test_open_files_are_appended_to(self):
        wanted = self.call(*self.command)[0]
        with self.old.open("a") as file:
            self.call(*self.command, "-o", "/dev/stdout", stdout=file)
            self.call(*self.command, "-o", f"/dev/fd/{file.fileno()}", pass_fds=[file.fileno()])
        self.assertEqual(self.old.read_text(), "old" + 2 * wanted)

    def test_failures_leave_the_old_file(self):
        def small_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))

        command = [*self.command, "-o", "out"]
        self.assert_refused(command, "cannot write out", preexec_fn=small_disk)
        self.assert_refused([*command, "--report", "/dev/full"], "No space left")
        self.assert_refused([*command, "--plot", "absent/p.svg"], "cannot write absent/p.svg")
        self.assert_refused([*command, "--report", "./out"], "both be written")
        self.assert_refused([*command, "--report", "input"], "is the input")
        self.save("1,2,3\n4,five,6\n7,8,9\n")
        self.assert_refused(command, "line 2")
        self.assert_untouched()

    def test_a_closed_pipe_ends_the_run(self):
        self.save(long_stack())
        with self.start(*self.command, "--quiet", "--report", "out") as process:
            process.stdout.close()
            self.assertEqual(process.stderr.read(), b"")
        self.assertEqual(process.returncode, -signal.SIGPIPE)
        self.assert_untouched()

    def assert_whole_frames(self, out, err, outcome):
        report = json.loads(self.old.read_text())
        self.assertEqual(report["outcome"], outcome)
        self.assertIn(f"--frames {report['frames'] + 1}-20000", err)
        one = records(self.call(*self.command, "--frames", 1)[0])
        wanted = [{**atom, "frame": i + 1} for i in range(report["frames"]) for atom in one]
        self.assertEqual(records(out), wanted)

    def test_ctrl_c_writes_the_finished_frames(self):
        self.save(long_stack())
        process = self.start(
            *self.command,
            "--report=out",
            bufsize=0,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        first = process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
        self.assertEqual(process.returncode, 1)
        self.assert_whole_frames((first + out).decode(), err.decode(), "cancelled")

    def test_the_time_limit_covers_the_whole_stack(self):
        self.save(long_stack())
        out, err = self.call(*self.command, "--report=out", "--time-limit", 0.02, status=1)
        self.assert_whole_frames(out, err, "budget spent")

    def test_one_frame_stops_short_with_the_reason(self):
        out, err = self.call(*self.command, "--time-limit", 1e-9, "--quiet", status=1)
        self.assertIn("time limit", err)
        self.assertTrue(out.startswith("frame,x,y,mass\n"))


unittest.main()
