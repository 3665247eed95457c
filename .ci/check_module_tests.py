#!/usr/bin/env python3
"""Runs the suite of module tests, and the example's own. The AWS plugin that they start can reach only moto."""

import contextlib
import importlib
import os
import subprocess
import sys
from pathlib import Path


def main(conformance: str, nigari: str, plugins: str, moto: str) -> None:
    sys.path.insert(0, conformance)
    suite = importlib.import_module("module_tests")
    with suite.examples.environment(Path(moto)) as environment:
        for flags in [], ["--plugin-dir", plugins]:
            subprocess.run([nigari, "test", "examples/platform", *flags], env=os.environ | environment, check=True)
        suite.examples.environment = lambda _: contextlib.nullcontext(environment)
        excused = Path(__file__).with_name("excused-module-tests.txt")
        sys.argv[1:] = ["check", nigari, "--plugin-dir", plugins, "--except", str(excused)]
        suite.main()


if __name__ == "__main__":
    main(*sys.argv[1:])
