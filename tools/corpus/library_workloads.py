"""Training programs from stb, Duktape, xxHash, QOI and jsmn. They serve as benchmarks too."""

from collections.abc import Iterator
from pathlib import Path

import inputs
from recipe import DRIVERS, SYSTEM_COMPILER, Program, Word, cached, installed, program, run

HERE = DRIVERS / "training"
ICONS = ("devices/camera-web", "mimetypes/image-x-generic", "devices/audio-headphones")


def icons() -> list[Path]:
    """Debian 13's Adwaita has no large pictures, so there its forerunner's stand in."""
    if Path("/usr/share/icons/Adwaita/512x512").exists():
        return [installed(f"/usr/share/icons/Adwaita/512x512/{name}.png", "adwaita-icon-theme") for name in ICONS]
    return [installed(f"/usr/share/icons/gnome/256x256/{name}.png", "gnome-icon-theme") for name in ICONS]


def pictures(*extensions: str) -> list[Path]:
    def prepare(directory: Path) -> None:
        run([SYSTEM_COMPILER, HERE / "prepare_pictures.c", "-o", "prepare", "-lm"], directory)
        for icon in icons():
            run(["./prepare", icon, icon.stem], directory)

    return [cached("pictures", prepare) / f"{icon.stem}.{extension}" for icon in icons() for extension in extensions]


def stb() -> Iterator[Program]:
    def library(name: str, driver: str, *arguments: Word) -> Program:
        return program("stb", name, [HERE / f"stb_{driver}.c"], arguments, flags=["-DSTBI_NO_SIMD"])

    installed("/usr/include/stb", "libstb-dev")
    fonts = [inputs.font("DejaVuSans"), inputs.font("DejaVuSerif-Bold")]
    sounds = [
        installed(f"/usr/share/sounds/freedesktop/stereo/{name}.oga", "sound-theme-freedesktop")
        for name in ("alarm-clock-elapsed", "trash-empty", "phone-incoming-call", "audio-channel-front-center")
    ]
    yield library("png-decode", "image", "8", *icons())
    yield library("jpeg-decode", "image", "4", *pictures("jpg", "fine.jpg"))
    yield library("bmp-tga-decode", "image", "8", *pictures("bmp", "tga"))
    yield library("png-encode", "image_write", "png", "1", *pictures("rgba"))
    yield library("jpeg-encode", "image_write", "jpeg", "6", *pictures("rgba"))
    yield library("resize", "image_resize", *pictures("rgba"))
    yield library("dxt", "dxt", *pictures("rgba"))
    yield library("truetype", "truetype", "bitmap", inputs.licence(), *fonts)
    yield library("truetype-field", "truetype", "field", inputs.licence(), *fonts)
    yield library("vorbis", "vorbis", "4", *sounds)
    yield library("sprintf", "sprintf", inputs.licence())
    yield library("hash-map", "ds", inputs.prose())
    yield library("c-lexer", "c_lexer", "150", inputs.c_source())
    yield library("rect-pack", "rect_pack")
    yield library("perlin", "perlin")
    yield library("components", "connected_components")


def duktape() -> Iterator[Program]:
    flags: list[Word] = ["-I", installed("/usr/share/duktape", "duktape-dev")]
    jquery = installed("/usr/share/javascript/jquery/jquery.js", "libjs-jquery")
    scripts: dict[str, list[Path]] = {"objects": [], "text": [inputs.licence(), inputs.json_table("3166-1")], "compile": [jquery]}
    for script, files in scripts.items():
        yield program(
            "duktape", f"duktape-{script}", [HERE / "duktape_driver.c"], [HERE / f"{script}.js", *files], flags=flags
        )


def programs() -> Iterator[Program]:
    yield from stb()
    yield from duktape()
    installed("/usr/include/xxhash.h", "libxxhash-dev")
    for mode, rounds in (("bulk", "600"), ("keys", "80")):
        yield program(
            "xxhash", f"xxhash-{mode}", [HERE / "xxhash.c"], [mode, rounds, inputs.prose()], flags=["-DXXH_VECTOR=0"]
        )
    installed("/usr/include/qoi.h", "libqoi-dev")
    for mode in ("encode", "decode"):
        yield program("qoi", f"qoi-{mode}", [HERE / "qoi.c"], [mode, "30", *pictures("rgba")])
    installed("/usr/include/jsmn.h", "libjsmn-dev")
    yield program("jsmn", "jsmn", [HERE / "jsmn.c"], ["40", inputs.json_table("3166-2"), inputs.json_table("639-3")])
