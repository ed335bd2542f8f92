"""What pip calls to make a wheel or an sdist. The Makefile does the building, so nothing else need be installed."""
import base64
import hashlib
import io
import os
import re
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

if sys.version_info < (3, 11):
    sys.exit("xorpack needs Python 3.11 or later")
import tomllib

VERSION = re.findall(r"^VERSION := (.+)", Path("Makefile").read_text(), re.MULTILINE)[0]
RELEASE = f"xorpack-{VERSION}"
TAG = "cp311-abi3-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
SOURCES = ["CHANGELOG.md", "LICENSE", "Makefile", "README.md", "pyproject.toml", ".make", "docs", "formats",
           "jobs", "merge", "pipeline", "shard", "tests"]
# Of the libraries that the extension holds, where the system keeps them.
NOTICES = {"zstd": "/usr/share/doc/libzstd-dev/copyright", "xxhash": "/usr/share/doc/libxxhash-dev/copyright"}


def metadata() -> bytes:
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    fields = [("Metadata-Version", "2.2"), ("Name", project["name"]), ("Version", VERSION),
              ("Summary", project["description"]), ("Requires-Python", project["requires-python"]),
              ("License", project["license"]["text"]), ("Description-Content-Type", "text/markdown")]
    for extra, requirements in project["optional-dependencies"].items():
        fields.append(("Provides-Extra", extra))
        fields += [("Requires-Dist", f'{requirement}; extra == "{extra}"') for requirement in requirements]
    header = "".join(f"{name}: {value}\n" for name, value in fields)
    return f"{header}\n".encode() + Path(project["readme"]).read_bytes()


def files_under(path: Path) -> list[Path]:
    return sorted(file for file in [path, *path.rglob("*")] if file.is_file() and "__pycache__" not in file.parts)


def built_package() -> dict[str, bytes]:
    # A make that called pip must not pass its own variables on to this one.
    environment = {"CFLAGS": "-O2", **os.environ, "MAKEFLAGS": ""}
    with tempfile.TemporaryDirectory() as build:
        subprocess.run(["make", f"-j{len(os.sched_getaffinity(0))}", f"BUILD={build}",
                        f"PYTHON_INCLUDE={sysconfig.get_path('include')}", "python"], env=environment, check=True)
        top = Path(build, "python")
        return {str(file.relative_to(top)): file.read_bytes() for file in files_under(top)}


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    about = f"{RELEASE}.dist-info"
    files = built_package()
    files[f"{about}/METADATA"] = metadata()
    files[f"{about}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: xorpack\nRoot-Is-Purelib: false\nTag: {TAG}\n".encode()
    for owner, notice in {"xorpack": "LICENSE", **NOTICES}.items():
        if os.path.exists(notice):
            files[f"{about}/licenses/{owner}"] = Path(notice).read_bytes()
    record = "".join(record_line(*file) for file in files.items())
    files[f"{about}/RECORD"] = f"{record}{about}/RECORD,,\n".encode()

    name = f"{RELEASE}-{TAG}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for path, content in files.items():
            entry = zipfile.ZipInfo(path)  # with a fixed date, so that equal files give an equal wheel
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"{RELEASE}.tar.gz"
    with tarfile.open(Path(sdist_directory, name), "w:gz") as archive:
        def add(path: str, content: bytes, executable: bool = False) -> None:
            entry = tarfile.TarInfo(f"{RELEASE}/{path}")
            entry.size = len(content)
            entry.mode = 0o755 if executable else 0o644
            archive.addfile(entry, io.BytesIO(content))

        add("PKG-INFO", metadata())
        for source in SOURCES:
            for file in files_under(Path(source)):
                add(str(file), file.read_bytes(), os.access(file, os.X_OK))
    return name
