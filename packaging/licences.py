"""The bundle's `licences` folder, made by tracing each file in the bundle to where it came from."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

HERE = Path(__file__).parent
NOTICE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)
# Wheels give the libraries that they carry a hash: libx264-3d1f6fe9.so.165, or a .dylibs folder.
CARRIED = re.compile(r"\.(libs|dylibs)$")
LIBRARY = re.compile(r"(?:lib)?([^-.]+)")


def gather_licences(contents: Iterable[tuple[str, str | None, str]], folder: Path) -> None:
    """`contents` are PyInstaller's entries: a name, the file that it came from, and a kind."""
    sources = {Path(file) for _, file, kind in contents if file and kind != "SYMLINK"}
    sources = {source.resolve() for source in sources if source.is_file()}
    owners = {Path(f.locate()).resolve(): d for d in distributions() for f in d.files or []}
    wheels = defaultdict(list, {"pyinstaller": []})  # Its loader is the program.
    for source in sources & owners.keys():
        wheels[owners[source].name].append(source)

    shutil.copytree(HERE / "licence_texts", folder)
    lines = ["PYTHON AND ITS PACKAGES", "", _python(folder)]
    for name in sorted(wheels, key=str.lower):
        lines += _wheel(distribution(name), wheels[name], folder / name)
    lines += ["", "LIBRARIES OF THE SYSTEM THAT BUILT THE BUNDLE", ""]
    others = [source for source in sources - owners.keys() if not _is_pythons(source)]
    lines += sorted({_system_library(source, folder / "system") for source in others})
    (folder / "CONTENTS.txt").write_text("\n".join([*lines, "", *_ffmpeg(), ""]), encoding="utf-8")


def _wheel(wheel: Distribution, used: list[Path], folder: Path) -> list[str]:
    notices = [f for f in wheel.files or [] if NOTICE.search(str(f)) and ".py" not in f.suffix]
    for notice in notices:
        inner = notice.parts[1:] if notice.parts[0].endswith(".dist-info") else notice.parts
        _copy(Path(notice.locate()), folder.joinpath(*inner))
    about = wheel.metadata
    classifiers = [c for c in about.get_all("Classifier", []) if c.startswith("License")]
    named = about.get("License-Expression") or ", ".join(c.split(" :: ")[-1] for c in classifiers)
    named = named or about.get("License", "see its folder").strip().splitlines()[0]
    lines = [f"{wheel.name} {wheel.version}: {named}{'' if notices else ' (no text in its wheel)'}"]
    known = tomllib.loads((HERE / "carried_libraries.toml").read_text(encoding="utf-8"))
    for file in sorted(f.name for f in used if CARRIED.search(f.parent.name)):
        terms = known.get(LIBRARY.findall(file)[0], "see the wheel's notices")
        lines.append(f"    {file}: {terms}")
    return lines


def _python(folder: Path) -> str:
    places = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    text = next(file for place in places for file in place.glob("LICENSE.txt"))
    _copy(text, folder / "Python" / text.name)
    return f"Python {platform.python_version()}: PSF-2.0"


def _is_pythons(source: Path) -> bool:
    standard = source.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
    return standard or source.name.lower().startswith(("libpython", "python", "base_library"))


def _system_library(source: Path, folder: Path) -> str:
    """Debian and Ubuntu say which package a file belongs to. Elsewhere the builder must."""
    if shutil.which("dpkg-query"):
        # Libraries are listed under /lib or /usr/lib, whichever the package chose.
        found = _dpkg("--search", f"*/{source.parent.name}/{source.name}").partition(": ")[0]
        notice = Path("/usr/share/doc", found.partition(":")[0], "copyright")
        if found and notice.exists():
            _copy(notice, folder / f"{notice.parent.name}.txt")
            form = "${Package}: source package ${source:Package} ${source:Version}"
            return _dpkg("--show", "--showformat", form, found)
    print(f"WARNING: no licence was found for {source}; add it by hand", file=sys.stderr)
    return f"{source.name}: LICENCE NOT FOUND"


def _dpkg(*arguments: str) -> str:
    return subprocess.run(["dpkg-query", *arguments], capture_output=True, text=True).stdout


def _ffmpeg() -> list[str]:
    command = [sys.executable, "-m", "av", "--version"]
    return ["HOW PYAV'S FFMPEG WAS BUILT", "", subprocess.check_output(command, text=True).strip()]


def _copy(file: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, to)
