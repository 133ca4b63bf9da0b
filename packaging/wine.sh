#!/bin/bash
# Runs this checkout on Python for Windows, under Wine. See docs/install.md.
#
#   packaging/wine.sh set-up
#   packaging/wine.sh test [arguments for pytest]
#   packaging/wine.sh eegclass [arguments]
#   packaging/wine.sh window [recordings]
#   packaging/wine.sh python [arguments]
#
# It needs micromamba, pip and Debian's wine, wine64, gcc-mingw-w64-x86-64-win32 and
# fonts-dejavu-core. All that it installs goes into the folder EEGCLASS_WINE.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
folder=${EEGCLASS_WINE:-${XDG_CACHE_HOME:-$HOME/.cache}/eegclass-wine}
python_version=3.11 # 3.12 calls functions that Wine 8 lacks
qt_version=6.8.3    # newer ones need Windows's ICU, which Wine lacks

export WINEPREFIX=$folder/prefix WINEDEBUG=-all LC_ALL=C.UTF-8
# Microsoft's C runtime, which comes with Python, in place of Wine's. No .NET and no browser.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml="

on_windows() {
    echo "Z:${1//\//\\}"
}

requirements() {
    python3 - "$root/pyproject.toml" <<'END'
import sys, tomllib
with open(sys.argv[1], "rb") as file:
    project = tomllib.load(file)["project"]
extras = project["optional-dependencies"]
for each in project["dependencies"] + extras["dask"] + extras["dev"]:
    if not each.startswith(("eegclass", "import-linter", "mypy", "ruff")):
        print(each)
END
    # pip judges a dependency's conditions by this system, so it misses those for Windows.
    printf '%s\n' colorama tzdata "PySide6-Essentials==$qt_version"
}

install_python() {
    micromamba create --yes --quiet --prefix "$folder/python" --platform win-64 \
        --override-channels --channel conda-forge "python=$python_version"
    requirements >"$folder/requirements.txt"
    rm -rf "$folder/site"
    python3 -m pip install --quiet --platform win_amd64 --python-version "$python_version" \
        --only-binary=:all: --no-compile --target "$folder/site" \
        --requirement "$folder/requirements.txt"
}

make_windows() {
    wine winecfg -v win10
    cp /usr/share/fonts/truetype/dejavu/DejaVuSans*.ttf "$WINEPREFIX/drive_c/windows/Fonts"
    # pydantic takes its random numbers from a library that Wine 8 lacks.
    x86_64-w64-mingw32-gcc -shared -o "$folder/python/bcryptprimitives.dll" -x c - -ladvapi32 <<'END'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
    return SystemFunction036(data, size);
}
END
    # Wine 8 reports success for a link that it has not made. Windows refuses an ordinary user.
    # The clock of Windows ticks 64 times a second, and Dask waits forever on Wine's finer one.
    cat >"$folder/python/Lib/site-packages/sitecustomize.py" <<'END'
import os
import time

def refuse(*arguments, **keywords):
    raise OSError(None, "A required privilege is not held by the client", None, 1314)

os.symlink = refuse
time.time = lambda: int(time.time_ns() * 64e-9) / 64
END
}

python() {
    export WINEPATH="$(on_windows "$folder/python/Library/bin")"
    export PYTHONPATH="$(on_windows "$root");$(on_windows "$folder/site")"
    # Python for Windows does not start if a standard stream is a Linux file, so all are pipes.
    : | wine "$folder/python/python.exe" "$@" 2>&1 | cat
}

# Qt would ask for the desktop's accent colour, which Wine 8 answers with a crash.
open_window="
from PySide6.QtGui import QGuiApplication
from eegclass.__main__ import main
QGuiApplication.setDesktopSettingsAware(False)
raise SystemExit(main())"

action=${1:-}
shift || true
case $action in
set-up) mkdir -p "$folder" && install_python && make_windows ;;
test) cd "$root" && python -m pytest "$@" ;;
eegclass) python -m eegclass "$@" ;;
window) python -c "$open_window" "$@" ;;
python) python "$@" ;;
*) sed -n '2,11s/^# \?//p' "$0" >&2 && exit 2 ;;
esac
