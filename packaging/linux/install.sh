#!/bin/sh
# Adds this folder's Cachewright to the user's applications, and makes it open layouts.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}

install -Dm644 "$here/cachewright.png" "$data/icons/hicolor/512x512/apps/cachewright.png"
install -Dm644 "$here/cachewright-layout.xml" "$data/mime/packages/cachewright-layout.xml"
mkdir -p "$data/applications"
{
  grep -v '^Exec=' "$here/cachewright.desktop"
  printf 'Exec="%s/cachewright" %%f\n' "$here"
} > "$data/applications/cachewright.desktop"
update-mime-database "$data/mime"
if command -v update-desktop-database > /dev/null; then
  update-desktop-database "$data/applications"
fi
