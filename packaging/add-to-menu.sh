#!/bin/sh
# Put this copy of Lidwatch in the user's applications menu. With --remove, take it out.
set -eu
here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/lidwatch.desktop
icon=$data/icons/hicolor/scalable/apps/lidwatch.svg

if [ "${1:-}" = --remove ]; then
    rm -f "$entry" "$icon"
    exit
fi
mkdir -p "$(dirname "$entry")" "$(dirname "$icon")"
cp "$here/lidwatch.svg" "$icon"
# A desktop entry is unescaped twice: as a string, and then as a command.
program=$(printf %s "$here/lidwatch" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
{
    grep -v '^Exec=' "$here/lidwatch.desktop"
    printf 'Exec="%s" %%f\n' "$program"
} >"$entry"
echo "$entry"
