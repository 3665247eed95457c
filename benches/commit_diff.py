#!/usr/bin/env python3
"""Times `nigari diff --recursive` of single commits beside `nigari plan --recursive` of the same files.

The commits are those of alphagov/govuk-infrastructure unless others are named. The repository is only read.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

COMMITS = ["0837b9f8", "24394476", "dec8e325", "79aa66fb"]


def check_out(repository: Path, commit: str, folder: Path) -> None:
    subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", repository, folder], check=True)
    subprocess.run(["git", "-C", folder, "reset", "--quiet", "--no-refresh", commit, "--"], check=True)
    # A mirror may lack its largest files. They then count as deleted, so one more stack may differ.
    subprocess.run(["git", "-C", folder, "checkout-index", "--all", "--index"], check=False, capture_output=True)


def once(command: list[str], folder: Path) -> tuple[float, float, str]:
    """Its seconds on the clock, its seconds of CPU with those of git, and what it printed."""
    started, used = time.perf_counter(), os.times()
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if ran.returncode not in (0, 1) or not ran.stdout:
        raise SystemExit(f"{command} failed:\n{ran.stderr}")
    return time.perf_counter() - started, sum(os.times()[2:4]) - sum(used[2:4]), ran.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nigari", type=Path, help="a release build")
    parser.add_argument("repository", type=Path, help="a clone with its history; it may be bare")
    parser.add_argument("commits", nargs="*", default=COMMITS)
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_intermixed_args()
    nigari = str(options.nigari.resolve())
    commands = [
        [nigari, "plan", "--recursive", "--partial"],
        [nigari, "diff", "--recursive", "--base", "HEAD^", "--json"],
    ]

    print("| Commit | Stacks | Evaluated | Differ | plan | diff | diff / plan | The same in CPU |")
    print("|---" * 8 + "|")
    for commit in options.commits:
        with tempfile.TemporaryDirectory() as scratch:
            check_out(options.repository, commit, Path(scratch))
            # They take turns, so that a busy moment slows both.
            rounds = [[once(command, Path(scratch)) for command in commands] for _ in range(options.runs)]
        plan, diff = (statistics.median(both[which][0] for both in rounds) for which in (0, 1))
        plan_cpu, diff_cpu = (sum(both[which][1] for both in rounds) for which in (0, 1))
        stacks = [json.loads(line) for line in rounds[0][1][2].splitlines()]
        evaluated = sum(stack["stack_status"] != "skipped" for stack in stacks)
        differ = sum(not stack["unchanged"] for stack in stacks)
        print(
            f"| {commit} | {len(stacks)} | {evaluated} | {differ} | {plan * 1000:.0f} ms | {diff * 1000:.0f} ms |",
            f"{diff / plan:.2f} | {diff_cpu / plan_cpu:.2f} |",
        )


if __name__ == "__main__":
    main()
