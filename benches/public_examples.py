#!/usr/bin/env python3
"""Times nigari beside OpenTofu on public modules' examples, which the conformance suite lays out.

AWS is answered by moto on loopback, in the environment that the suite's own runner sets.
"""

import argparse
import importlib.util
import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

EXAMPLES = ["azurerm-naming", "vpc-complete", "eks-auto-mode"]
SAMPLING_PERIOD = 0.002


@dataclass
class Measured:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:.0f} MB"


def own_peak(pid: int) -> float:
    """The process's own peak in MB. The usual resource usage would count its plugins in."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith("VmHWM:"))


def once(command: list[str], directory: Path, env: dict[str, str]) -> Measured:
    started, peak = time.perf_counter(), 0.0
    with subprocess.Popen(command, cwd=directory, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            peak = max(peak, own_peak(run.pid))
            time.sleep(SAMPLING_PERIOD)
    if run.returncode != 0:
        raise SystemExit(f"{command} failed in {directory}")
    return Measured(time.perf_counter() - started, peak)


def median(runs: int, command: list[str], directory: Path, env: dict[str, str]) -> Measured:
    results = [once(command, directory, env) for _ in range(runs)]
    return Measured(statistics.median(it.seconds for it in results), max(it.megabytes for it in results))


def load_runner(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("real", path)
    if spec is None or spec.loader is None:
        raise SystemExit(f"{path} cannot be loaded")
    runner = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(runner)
    return runner


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nigari", type=Path, help="a release build")
    parser.add_argument("--suite", type=Path, required=True, help="the conformance suite's real/ folder")
    parser.add_argument("--repos", type=Path, required=True, help="the repositories that the suite needs")
    parser.add_argument("--peers", type=Path, required=True, help="holds bin/tofu, plugins/ and moto/")
    options = parser.parse_args()
    runner, peers = load_runner(options.suite / "run.py"), options.peers.resolve()
    manifest = json.loads((options.suite / "modules.json").read_text())
    ours = [str(options.nigari.resolve()), "plan", "--json"]
    with_plugins = [*ours, f"--plugin-dir={peers / 'plugins'}"]
    theirs = [str(peers / "bin/tofu"), "plan", "-json", "-input=false", "-lock=false"]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "TF_", "MOTO_"))}

    print("| Example | tofu | nigari, no providers | times faster | nigari, with plugins | times faster |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch, runner.environment(str(peers / "moto/bin/moto_server")) as loopback:
        env = inherited | loopback
        for name in EXAMPLES:
            root = runner.lay_out(options.repos, manifest[name], Path(scratch, name), peers / "plugins")
            # This fills the schema cache, and has moto load what the example asks it for.
            once(with_plugins, root, env)
            tofu = median(3, theirs, root, env)
            cells = [median(9, ours, root, env), median(5, with_plugins, root, env)]
            print(f"| {name} | {tofu} |", *(f"{cell} | {tofu.seconds / cell.seconds:.1f} |" for cell in cells))


if __name__ == "__main__":
    main()
