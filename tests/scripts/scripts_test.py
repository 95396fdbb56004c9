"""Tests the shell scripts against mock programs on the PATH."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPTS_DIRECTORY = Path(__file__).resolve().parents[2] / "scripts"


class ScriptTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write_mock(self, name, body):
        (self.directory / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.directory / name).chmod(0o755)

    def run_script(self, name, *arguments, **variables):
        environment = {"PATH": f"{self.directory}:{os.defpath}", **variables}
        return subprocess.run([SCRIPTS_DIRECTORY / name, *arguments], cwd=self.directory, env=environment,
                              capture_output=True, text=True)


class CheckToolchainTest(ScriptTest):
    def test_run_names_the_old_compiler_and_its_version(self):
        self.write_mock("g++", "echo 12.2.0")
        result = self.run_script("run", "--version")
        self.assertEqual(result.returncode, 2)
        self.assertIn(f"needs GCC 16 or later, but {self.directory}/g++ is version 12.2.0", result.stderr)

    def test_compares_versions_numerically(self):
        for version, expected_status in [("3.25.1", 1), ("4.3.9", 1), ("4.4.0", 0), ("4.10.0", 0)]:
            self.write_mock("cmake", f"echo cmake version {version}")
            self.assertEqual(self.run_script("check-toolchain", "cmake").returncode, expected_status, version)


class SlurmSubmitTest(ScriptTest):
    def setUp(self):
        super().setUp()
        self.write_mock("kadr", "exit 1")
        self.write_mock("scontrol", "echo 'MaxArraySize            = 1001'")
        self.write_mock("sbatch", 'echo "$SBATCH_ARRAY_INX $*" >>jobs; echo 7')

    def submit(self, *arguments, **variables):
        """Returns the process result, and the arguments of each sbatch call."""
        jobs_file = self.directory / "jobs"
        jobs_file.write_text("")
        result = self.run_script("slurm/submit", *arguments, "--", "film.json", "-o", "out", **variables)
        return result, [line.split() for line in jobs_file.read_text().splitlines()]

    def assert_array(self, jobs, expected_indices):
        render_job, verify_job = ([argument for argument in job if "1-20" in argument] for job in jobs)
        self.assertEqual((render_job, verify_job), ([f"--array={expected_indices}"], []))

    def test_array_defaults_to_all_shards(self):
        self.assert_array(self.submit("20")[1], "1-20")

    def test_array_throttle_applies_only_to_the_render_job(self):
        for options in (["--array=1-20%4"], ["--array", "1-20%4"], ["-a", "1-20%4"], ["-a1-20%4"], ["--arr=1-20%4"]):
            self.assert_array(self.submit("20", *options)[1], "1-20%4")
        self.assert_array(self.submit("20", SBATCH_ARRAY_INX="1-20:2%4")[1], "1-20:2%4")

    def test_rejects_indices_outside_the_shard_numbers(self):
        for indices in ("0-19", "1-21%4", "3,25"):
            result, jobs = self.submit("20", f"--array={indices}")
            self.assertEqual((result.returncode, jobs), (2, []))
            self.assertIn(f"--array={indices} is outside the shard numbers 1-20", result.stderr)

    def test_rejects_shard_count_above_max_array_size(self):
        self.assertEqual(len(self.submit("1000")[1]), 2)
        result, jobs = self.submit("1001")
        self.assertEqual((result.returncode, jobs), (2, []))
        self.assertIn("MaxArraySize of 1001; use at most 1000 shards", result.stderr)


if __name__ == "__main__":
    unittest.main()
