"""Lint and type-check the pages' JavaScript, with the tools that package.json pins.

biome.json and tsconfig.json take every folder named `scripts` under src/. Needs Node.js and npm.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MODULES = ROOT / "node_modules"
CHECKS = [
    ["@biomejs/biome/bin/biome", "lint", "--error-on-warnings"],
    ["typescript/bin/tsc", "--project", "."],
]


def tools_are_installed() -> bool:
    """Whether each tool is in node_modules at its pinned version."""
    pinned = json.loads((ROOT / "package.json").read_bytes())["devDependencies"]
    for name, version in pinned.items():
        manifest = MODULES / name / "package.json"
        if not manifest.exists() or json.loads(manifest.read_bytes())["version"] != version:
            return False
    return True


def main() -> int | str:
    node, npm = shutil.which("node"), shutil.which("npm")
    if not node or not npm:
        return "Checking the pages' scripts needs Node.js and npm."
    scripts = set(ROOT.glob("src/**/scripts/*.js"))
    if strays := set(ROOT.glob("src/**/*.js")) - scripts:
        return f"{min(strays)} would not be checked. Put it in a folder named scripts."
    if not tools_are_installed():
        quiet = ["--no-audit", "--no-fund", "--no-update-notifier"]
        install = [npm, "install", "--no-package-lock", "--ignore-scripts", *quiet]
        subprocess.run(install, cwd=ROOT, check=True)
    failed = False
    for tool, *arguments in CHECKS:
        if subprocess.run([node, str(MODULES / tool), *arguments], cwd=ROOT).returncode:
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
