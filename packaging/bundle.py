"""Build the desktop bundle for the system that this runs on: `python packaging/bundle.py`."""

import argparse
import shutil
import subprocess
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = ("api", "cli", "core", "gui", "models", "packaging", "resources")
FILES = ("LICENSE", "MANIFEST.in", "README.md", "pyproject.toml")


def build(work: Path, out: Path, reuse: bool) -> None:
    # From a copy, since setuptools would add whatever an earlier build left in the clone.
    source = work / "source"
    shutil.rmtree(source, ignore_errors=True)
    for name in FOLDERS:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(ROOT / name, source)

    # An environment of its own, so that nothing else that is installed finds its way in.
    builder = venv.EnvBuilder(with_pip=True)
    if not reuse:
        shutil.rmtree(work / "venv", ignore_errors=True)
        builder.create(work / "venv")
    python = builder.ensure_directories(work / "venv").env_exec_cmd
    install = ["pip", "install", "--no-compile", source, "pyinstaller>=6.10"]
    freeze = ["PyInstaller", "--noconfirm", "--workpath", work, "--distpath", out]
    for command in install, [*freeze, source / "packaging" / "lidwatch.spec"]:
        subprocess.run([python, "-m", *command], check=True, cwd=work)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="where the bundle goes")
    parser.add_argument("--work", type=Path, default=ROOT / "build" / "bundle", help="for scratch")
    parser.add_argument("--reuse", action="store_true", help="keep the last build's environment")
    options = parser.parse_args()
    build(options.work.resolve(), options.out.resolve(), options.reuse)
