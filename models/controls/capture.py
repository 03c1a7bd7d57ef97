"""Has each toolkit paint seeded layouts in each theme, and keeps the pictures with their labels.

Usage: xvfb-run -s '-screen 0 1920x1400x24' python models/controls/capture.py CACHE [TOOLKIT...]
"""

import os
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple
from xml.etree.ElementTree import ElementTree

from fontTools.ttLib import TTFont

from layouts import Layouts, Supplies, node

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "reader"))
from fonts import unpack  # noqa: E402

GTK = {
    **{"Adwaita": 70, "Adwaita:dark": 50, "HighContrast": 10, "Greybird": 25, "Greybird-dark": 15},
    **dict.fromkeys(("Breeze", "Breeze-Dark", "Materia-compact", "Materia-dark", "Numix"), 18),
    **dict.fromkeys(("Orchis", "Orchis-Dark", "Blackbird", "Bluebird", "DarkMint"), 14),
    **dict.fromkeys(("Menta", "BlackMATE", "TraditionalOk", "Blue-Submarine"), 14),
}
QT = {
    **{"Fusion": 60, "Fusion:dark": 40, "Windows": 30, "Windows:dark": 8, "Oxygen": 20},
    **dict.fromkeys(("Adwaita", "Adwaita-Dark", "HighContrast", "cleanlooks", "plastique"), 16),
    **{"motif": 6, "kvantum": 14},
}
KVANTUM = ["KvMojave", "KvMojaveLight", "KvFlat", "KvFlatLight", "KvGnomeDark", "KvCurvesLight"]
KVANTUM += ["KvSimplicity", "KvAmbiance", "KvDark", "KvAdapta"]
TK = {"plain": 30, "default": 10, "clam": 12, "alt": 8, "winxpblue": 6, "equilux": 8, "adapta": 6}
SWING = {
    "javax.swing.plaf.metal.MetalLookAndFeel": 30,
    "javax.swing.plaf.nimbus.NimbusLookAndFeel": 30,
    "com.sun.java.swing.plaf.motif.MotifLookAndFeel": 15,
}
ICON_FOLDERS = ("Tango/22x22", "mate/24x24", "elementary-xfce/actions/24", "silk/16x16")
SKINS, SKINS_PER_BROWSER = 1400, 100


class Job(NamedTuple):
    """One run of a teacher."""

    toolkit: str
    theme: str
    screens: int
    kvantum_theme: str = "Kvantum"


def frameworks(cache: Path) -> Iterator[Job]:
    for line in (HERE / "frameworks.tsv").read_text().splitlines()[1:]:
        package, _licence, pattern, markup, screens = line.split("\t")
        folder = cache / "css" / package.replace("/", "-")
        if not folder.exists():
            folder.mkdir(parents=True)
            subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True)
            with tarfile.open(next(folder.glob("*.tgz"))) as archive:
                archive.extractall(folder)
        for sheet in sorted(folder.glob(f"package/{pattern}")):
            yield Job("web", f"{markup}:{sheet}", int(screens))


def jobs(cache: Path) -> Iterator[Job]:
    for toolkit, themes in (("gtk", GTK), ("qt", QT), ("tk", TK), ("swing", SWING)):
        yield from (Job(toolkit, theme, screens) for theme, screens in themes.items())
    yield from (Job("qt", "kvantum", 12, theme) for theme in KVANTUM)
    yield from [Job("web", "skin", SKINS_PER_BROWSER)] * (SKINS // SKINS_PER_BROWSER)
    yield Job("web", "bare", 50)
    yield from frameworks(cache)


def supplies(cache: Path) -> Supplies:
    sources = unpack(cache / "fonts")
    text = next(source for source in sources if source.kind == "words").path.read_text()
    words = [word for word in text.split() if word.isalpha() and 2 <= len(word) <= 7]
    pictures = [p for f in ICON_FOLDERS for p in Path("/usr/share/icons", f).rglob("*.png")]
    glyphs = []
    for source in sources:
        if source.kind == "icons":
            font = TTFont(source.path)
            family = font["name"].getDebugName(1)
            glyphs += [(family, chr(code)) for code in font.getBestCmap() if code >= 0xE000]
    return Supplies(words, sorted(p for p in pictures if not p.is_symlink()), glyphs)


def environment(cache: Path, job: Job) -> dict[str, str]:
    """The teachers reach the training fonts alone, and no settings of the user's."""
    (cache / "Kvantum").mkdir(exist_ok=True)
    (cache / "Kvantum/kvantum.kvconfig").write_text(f"[General]\ntheme={job.kvantum_theme}\n")
    (cache / "fonts.conf").write_text(
        f"<fontconfig><dir>{cache}/fonts</dir><cachedir>{cache}/font-cache</cachedir>"
        "<alias><family>sans-serif</family><prefer><family>Noto Sans</family></prefer></alias>"
        "<include>/etc/fonts/conf.d</include></fontconfig>"
    )
    own = {"FONTCONFIG_FILE": f"{cache}/fonts.conf", "XDG_CONFIG_HOME": str(cache)}
    return os.environ | own | {"NO_AT_BRIDGE": "1"}


def main(cache: Path, toolkits: list[str]) -> None:
    """Runs the jobs whose last screen is missing."""
    folder = cache / "screens"
    folder.mkdir(parents=True, exist_ok=True)
    stock = supplies(cache)
    for number, job in enumerate(jobs(cache)):
        name = f"{job.toolkit}{number}"
        done = (folder / f"{name}-{job.screens - 1}.tsv").exists()
        if done or (toolkits and job.toolkit not in toolkits):
            continue
        layouts, file = Layouts(stock, Random(number)), folder / f"{name}.xml"
        windows = node("windows", *(layouts.window() for _ in range(job.screens)))
        ElementTree(windows).write(file, encoding="utf-8")
        command = [sys.executable, "-W", "ignore", f"{HERE}/teach_{job.toolkit}.py"]
        if job.toolkit == "swing":
            command = ["java", "-Dawt.useSystemAAFontSettings=on", f"{HERE}/TeachSwing.java"]
        print(name, job.theme, flush=True)
        env = environment(cache, job)
        subprocess.run([*command, file, job.theme], env=env, check=True, timeout=600)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
