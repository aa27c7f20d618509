"""Real files for the programs to work on, all from Debian packages."""

from pathlib import Path

from recipe import cached, installed


def licence() -> Path:
    return installed("/usr/share/common-licenses/GPL-3", "base-files")


def joined(name: str, parts: list[Path]) -> Path:
    def prepare(directory: Path) -> None:
        (directory / name).write_bytes(b"".join(part.read_bytes() for part in parts))

    return cached(f"input-{name}", prepare) / name


def prose() -> Path:
    """About 200 kB of English."""
    names = ["GPL-3", "GFDL-1.3", "Apache-2.0", "MPL-2.0", "LGPL-2.1", "Artistic", "GPL-2", "MPL-1.1", "CC0-1.0"]
    return joined("prose.txt", [installed(f"/usr/share/common-licenses/{name}", "base-files") for name in names])


def c_source() -> Path:
    """About 300 kB of C."""
    return joined(
        "source.c",
        [
            installed(f"/usr/include/{name}.h", "libc6-dev")
            for name in ("stdlib", "stdio", "unistd", "pthread", "math", "regex", "wchar")
        ],
    )


def json_table(name: str) -> Path:
    return installed(f"/usr/share/iso-codes/json/iso_{name}.json", "iso-codes")


def font(name: str) -> Path:
    return installed(f"/usr/share/fonts/truetype/dejavu/{name}.ttf", "fonts-dejavu-core")
