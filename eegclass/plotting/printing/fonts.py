"""Finds fonts for names in any script, measures text in points, and embeds fonts in SVG."""

import base64
import io
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

PREFERRED = "Arial", "Liberation Sans", "DejaVu Sans"  # the last comes with matplotlib
UNKNOWN = "\N{REPLACEMENT CHARACTER}"
LEADING = 1.25  # from line to line, in font sizes


@cache
def _families() -> list[str]:
    """In the order of trying. TrueType fonts come early, as PDF embeds them best."""
    regular = [f for f in fontManager.ttflist if (f.style, f.weight) == ("normal", 400)]
    regular.sort(key=lambda f: (not f.fname.lower().endswith(".ttf"), "Sans" not in f.name, f.name))
    names = dict.fromkeys(font.name for font in regular if "Last Resort" not in font.name)
    return [name for name in PREFERRED if name in names] + list(names)


def _file(family: str, bold: bool = False) -> str:
    return findfont(FontProperties(family=[family], weight=700 if bold else 400))


@cache
def _family_of(character: str) -> str | None:
    having = (name for name in _families() if get_font(_file(name)).get_char_index(ord(character)))
    return next(having, None)


def printable(text: str) -> str:
    """What no font on this computer can draw becomes �."""
    return "".join(
        c if c == "\n" else " " if c.isspace() else c if c >= " " and _family_of(c) else UNKNOWN
        for c in text
    )


def font_for(text: str, size: float, bold: bool = False) -> FontProperties:
    """`text` must be printable."""
    needed = filter(None, map(_family_of, text.replace("\n", "")))
    families = sorted({_families()[0], *needed}, key=_families().index)
    return FontProperties(
        family=families, size=size, weight=700 if bold and len(families) == 1 else 400
    )


@lru_cache(4096)
def _ems(line: str) -> float:
    return text_to_path.get_text_width_height_descent(line, font_for(line, 100), False)[0] / 100


def width_of(text: str, size: float) -> float:
    return size * max(_ems(line) if line else 0 for line in printable(text).split("\n"))


def height_of(text: str, size: float) -> float:
    return LEADING * size * (text.count("\n") + 1) if text else 0


def _fitting(text: str, size: float, room: float) -> int:
    """How many of the first characters fit: at least one."""
    count = len(text)
    while count > 1 and (width := width_of(text[:count], size)) > room:
        count = max(1, min(count - 1, int(count * room / width) + 1))
    return count


def elided(text: str, size: float, room: float) -> str:
    """Shortened in the middle, as names tend to differ at their ends."""
    if width_of(text, size) <= room:
        return text
    half = max(1, _fitting(text, size, room - 1.5 * size) // 2)
    return f"{text[:half]}…{text[-half:]}"


def wrapped(text: str, size: float, room: float) -> str:
    lines = []
    for rest in text.split("\n"):
        while (count := _fitting(rest, size, room)) < len(rest):
            count = space if (space := rest.rfind(" ", 0, count + 1)) > 0 else count
            lines.append(rest[:count])
            rest = rest[count:].lstrip()
        lines.append(rest)
    return "\n".join(lines)


def with_fonts(svg: bytes, texts: Iterable[Text]) -> bytes:
    """The SVG with the glyphs that it uses, for viewers that lack its fonts."""
    used: dict[tuple[str, bool], set[str]] = defaultdict(set)
    for text in texts:
        for character in text.get_text().replace("\n", ""):
            family, bold = _family_of(character) or PREFERRED[-1], text.get_fontweight() == 700
            used[family, bold].add(character)
    faces = "".join(
        f'@font-face{{font-family:"{family}";font-weight:{700 if bold else 400};'
        f"src:url(data:font/woff;base64,{_woff(_file(family, bold), characters)})}}"
        for (family, bold), characters in sorted(used.items())
    )
    return svg.replace(b"</style>", faces.encode() + b"</style>", 1)


def _woff(path: str, characters: set[str]) -> str:
    from fontTools import subset
    from fontTools.ttLib import TTFont

    options = subset.Options(hinting=False)
    with TTFont(path, fontNumber=getattr(path, "face_index", 0), recalcTimestamp=False) as font:
        # Kerning is slow to subset. Scripts past Armenian need their shaping tables, though.
        kept = ["glyf", "loca", "CFF ", "cmap", "head", "hhea", "hmtx", "maxp", "name", "OS/2"]
        kept += ["post", "GlyphOrder"]
        if any("\u0590" <= character < "\u2000" for character in characters):
            kept += ["GSUB", "GPOS", "GDEF"]
        options.drop_tables = [tag.strip() for tag in font.keys() if tag not in kept]  # noqa: SIM118
        subsetter = subset.Subsetter(options)
        subsetter.populate(text="".join(characters))
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(stream := io.BytesIO())
    return base64.b64encode(stream.getvalue()).decode()
