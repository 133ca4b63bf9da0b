"""The table of formats. A new format is one module in `formats` and one line here."""

import codecs
import re
from pathlib import Path
from typing import NamedTuple

from eegclass.errors import InputError
from eegclass.recordings.siblings import sibling, suffix_of


class Reader(NamedTuple):
    name: str
    function: str  # "module:function" in `formats`, imported when a file needs it
    suffixes: tuple[str, ...]  # of the main file
    siblings: tuple[str, ...] = ()  # of the files that may lie beside it
    magic: bytes = b"(?!)"  # a pattern that only this format starts with


_CURRY = (".cdt.dpa", ".cdt.dpo", ".cdt.cef", ".cdt.ceo", ".dap", ".rs3", ".cef", ".ceo")
EDF = Reader("EDF", "edf:read", (".edf", ".bdf", ".rec"), (), rb"0 {7}.{160}\d\d\D\d|\xffBIOSEMI")
FIF = Reader("FIF", "fif:read", (".fif", ".fif.gz"), (), rb"\0\0\0d\0\0\0\x1f")
TABLE = Reader("table", "table:read", (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".easy"))
ARRAYS = Reader("arrays", "arrays:read", (".mat", ".npy", ".npz"))
READERS = (
    EDF,
    FIF,
    Reader(
        "BrainVision",
        "brainvision:read",
        (".vhdr", ".ahdr"),
        (".vmrk", ".amrk", ".eeg", ".dat", ".seg"),
    ),
    Reader("EEGLAB", "eeglab:read", (".set",), (".fdt",)),
    Reader("XDF", "xdf:read", (".xdf", ".xdfz", ".xdf.gz"), (), rb"XDF:"),
    Reader("GDF", "gdf:read", (".gdf",), (), rb"GDF \d\.\d"),
    Reader("Neuroscan", "neuroscan:read", (".cnt",)),
    Reader("ANT", "ant:read", (".cnt",), (".evt", ".seg", ".trg"), rb"(RIFF.{4}|RF64.{8})CNT "),
    Reader("EGI", "egi:read", (".mff", ".raw")),
    Reader("Curry", "vendors:curry", (".cdt", ".dat"), _CURRY),
    Reader(
        "Nihon Kohden",
        "vendors:nihon_kohden",
        (".eeg",),
        (".21e", ".pnt", ".log"),
        rb"(EEG|QI|DAE)-\d{3}",
    ),
    Reader("BCI2000", "bci2000:read", (".dat",), (), rb"(BCI2000V|HeaderLen)="),
    Reader("Persyst", "vendors:by_suffix", (".lay",), (".dat",)),
    Reader("Nicolet", "vendors:nicolet", (".data",), (".head",)),
    Reader("Neuroelectrics", "nedf:read", (".nedf",)),
    Reader("other", "vendors:by_suffix", (".nxe", ".mefd", ".ns3", ".ds", ".sqd", ".con")),
    ARRAYS,
    TABLE,
)
IN_MEMORY = "Array"  # the name of a recording that was given as an array
FOLDERS = (".mff", ".mefd", ".ds")  # recordings that are folders
_GLANCE_BYTES = 2**16
_ROW_OF_NUMBERS = re.compile(rb"(?:^|[\s,;])[-+]?\.?\d[\d.eE+-]*(?=[\s,;]|$)")


def main_file(path: Path) -> Path:
    """The file or folder that stands for the recording which `path` is a part of."""
    if suffix_of(path.parent) in FOLDERS:
        return path.parent
    suffix = suffix_of(path)
    for reader in READERS:
        if suffix in reader.siblings and (main := sibling(path, *reader.suffixes)):
            return main
    return path


def recognised(path: Path) -> Reader | None:
    """The format by the file's first bytes, where those tell."""
    if path.is_dir():
        return None
    with path.open("rb") as file:
        start = file.read(256)
    return next((reader for reader in READERS if re.match(reader.magic, start, re.S)), None)


def by_name(path: Path) -> Reader | None:
    suffix = suffix_of(path)
    if suffix == ".eeg" or (suffix == ".dat" and not sibling(path, *_CURRY)):
        return None  # many formats use these
    return next((reader for reader in READERS if suffix in reader.suffixes), None)


def is_array_file(path: Path) -> bool:
    return suffix_of(path) in ARRAYS.suffixes


def is_text_table(path: Path) -> bool:
    """Whether the file starts as text in which most lines have a cell that is a number."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(_GLANCE_BYTES)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        start = start[2:].replace(b"\0", b"")
    if re.search(rb"[\0-\x08]", start) or start.startswith(b"Brain"):  # BrainVision's markers
        return False
    lines = [line for line in start.splitlines() if line.strip()]
    return sum(bool(_ROW_OF_NUMBERS.search(line)) for line in lines) > len(lines) / 2


def reader_of(path: Path) -> Reader:
    if reader := recognised(path) or by_name(path):
        return reader
    if is_text_table(path):
        return TABLE
    if owner := next((reader for reader in READERS if suffix_of(path) in reader.siblings), None):
        raise InputError(
            f"{path.name} looks like one part of a {owner.name} recording, but no "
            f"{owner.suffixes[0]} file of that name lies beside it. Put it in the same folder."
        )
    raise InputError(
        f"{path.name} is in no format that eegclass reads. "
        "Export the recording as EDF, BrainVision, EEGLAB, FIF, CSV or arrays (.mat, .npz)."
    )
