#!/usr/bin/python3
"""Builds the manifest against a stand-in runtime made of this machine's Debian packages, installs it in a
scratch folder, and opens recordings of host programs in the sandbox. docs/flatpak.md says what that proves."""
import argparse
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import standin_runtime

APP_ID = "io.github.perfscope.Perfscope"
ROOT = Path(__file__).resolve().parent.parent


def local_source(module: dict[str, Any], path: Path) -> dict[str, str]:
    if path.is_dir():
        print(f"{module['name']}: a local folder stands in for the pinned source")
        return {"type": "dir", "path": str(path)}
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    verdict = "is" if digest == module["sources"][0].get("sha256") else "is NOT"
    print(f"{module['name']}: {path.name} {verdict} the pinned archive")
    return {"type": "archive", "path": str(path), "sha256": digest}


def derive_manifest(sources: list[str]) -> dict[str, Any]:
    """Raises ValueError for a --source that cannot be used."""
    manifest: dict[str, Any] = json.loads((ROOT / f"flatpak/{APP_ID}.json").read_text())
    manifest.update({"runtime": standin_runtime.PLATFORM, "sdk": standin_runtime.SDK,
                     "runtime-version": standin_runtime.VERSION,
                     "appstream-compose": False})  # it calls a tool that Debian 12 does not have
    manifest["modules"][:1] = json.loads((ROOT / "flatpak" / manifest["modules"][0]).read_text())["modules"]
    modules = {module["name"]: module for module in manifest["modules"]}
    modules["perfscope"]["sources"][0]["path"] = str(ROOT)
    for source in sources:
        name, _, path = source.partition("=")
        if not path:
            raise ValueError(f"it takes MODULE=PATH, not {source}")
        if name not in modules:
            raise ValueError(f"the manifest has no module called {name}, only {', '.join(modules)}")
        modules[name]["sources"] = [local_source(modules[name], Path(path).resolve())]
    return manifest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=ROOT / "_build-flatpak",
                        help="the scratch folder, which needs 4 GB and is kept to make the next run short")
    parser.add_argument("--source", action="append", default=[], metavar="MODULE=PATH",
                        help="build MODULE from this archive or folder instead of downloading it")
    options = parser.parse_args()
    try:
        derived = derive_manifest(options.source)
    except (ValueError, OSError) as error:
        parser.error(f"--source: {error}")
    sys.stdout.flush()

    subprocess.check_call([ROOT / "build-aux/install-packages", "build", "record", "test", "flatpak"])
    work = options.work.resolve()
    (work / "home").mkdir(parents=True, exist_ok=True)
    os.environ.update(FLATPAK_USER_DIR=str(work / "installation"), HOME=str(work / "home"), LC_ALL="C.UTF-8")

    manifest = work / f"{APP_ID}.json"
    manifest.write_text(json.dumps(derived, indent=2))
    standin_runtime.install(work)
    if subprocess.call(["flatpak-builder", "--user", "--install", "--force-clean", "--disable-rofiles-fuse",
                        "--repo=repo", "app", manifest], cwd=work):
        sys.exit("The manifest did not build")

    os.environ["PYTHONPATH"] = str(ROOT / "tests/support")
    sys.exit(subprocess.call([sys.executable, "-B", ROOT / "tests/flatpak/in_sandbox.py"]))


if __name__ == "__main__":
    main()
