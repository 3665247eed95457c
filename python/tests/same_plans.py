"""Checks that the conformance suite's cases give the same plans through the server as through the command line."""

import argparse
import importlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nigari


def options_for(flags: list[str], environment: dict[str, str]) -> dict[str, Any]:
    """The protocol's own options, since a case may have its variable flags in any order."""
    inherited = [(name.removeprefix("TF_VAR_"), text) for name, text in environment.items() if "TF_VAR_" in name]
    options: dict[str, Any] = {
        "variables": [{"name": name, "environment": text} for name, text in inherited],
        "workspace": environment.get("TF_WORKSPACE") or None,
        "data_directory": environment.get("TF_DATA_DIR") or None,
    }
    for flag in flags:
        match flag.lstrip("-").split("=", 1):
            case ["var", assignment]:
                options["variables"].append(dict(zip(("name", "text"), assignment.split("=", 1), strict=True)))
            case ["var-file", path]:
                options["variables"].append({"file": path})
            case ["workspace", name]:
                options["workspace"] = name
            case ["partial" | "strict" as name]:
                options[name] = True
            case _:
                raise SystemExit(f"{flag} has no option here")
    return options


def differences(ours: Any, printed: Any, path: str) -> Iterator[str]:
    """Holds a decoded value to a plan's `after`, which leaves out or nulls what is unknown."""
    if isinstance(ours, dict) and isinstance(printed, dict) and printed.keys() <= ours.keys():
        for name, part in ours.items():
            yield from differences(part, printed.get(name), f"{path}.{name}")
    elif isinstance(ours, list) and isinstance(printed, list) and len(ours) == len(printed):
        for at, part in enumerate(ours):
            yield from differences(part, printed[at], f"{path}[{at}]")
    elif printed is not None if isinstance(ours, nigari.Unknown) else ours != printed:
        yield path


def compare(engine: nigari.Engine, directory: str, flags: list[str], environment: dict[str, str]) -> list[str]:
    directory = os.path.realpath(directory)
    command, home = [nigari.find_program(), "plan", "--json", *flags, "."], os.path.expanduser("~")
    ran = subprocess.run(command, cwd=directory, env={"HOME": home} | environment, capture_output=True, check=False)
    printed = json.loads(ran.stdout)
    del printed["directory"]
    options = options_for(flags, environment) | {"working_directory": directory, "home_directory": home, "clock": 0}
    plan = nigari.Plan(engine.request("plan", {"options": options, "include": ["resources", "needs", "document"]}))

    document = json.loads(plan.document)
    found = [key for key in printed.keys() | document.keys() if printed.get(key) != document.get(key)]
    if [it.code for it in plan.diagnostics] != [it["code"] for it in printed["diagnostics"]]:
        found.append("the codes of the diagnostics")
    instances = {it.address: it for it in plan.resources}
    for change in printed.get("resource_changes", []):
        address = change["address"]
        found += differences(nigari.reveal(instances[address].values), change["change"]["after"], address)
    for name, change in printed.get("output_changes", {}).items():
        found += differences(nigari.reveal(plan.outputs[name]), change.get("after"), f"output.{name}")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conformance", type=Path, help="the folder with run.py and configs/")
    conformance = parser.parse_args().conformance
    sys.path.insert(0, str(conformance))
    suite = importlib.import_module("run")
    files = sorted((conformance / "configs").rglob("*.txt"))
    cases = {f"{file.stem}: {name}": case for file in files for name, case in suite.read_cases(file).items()}
    with nigari.Engine() as engine, ThreadPoolExecutor(2) as pool:
        outcomes = pool.map(lambda case: suite.in_scratch(case, lambda *place: compare(engine, *place)), cases.values())
        failures = {name: found for name, found in zip(cases, outcomes, strict=True) if found}
    for name, found in failures.items():
        print(f"FAIL {name}\n     {', '.join(found)}")
    print(f"server: {len(cases) - len(failures)} passed, {len(failures)} failed")
    sys.exit(1 if failures or not cases else 0)


if __name__ == "__main__":
    main()
