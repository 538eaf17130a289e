"""Write docs/keys.md from the table of actions: python docs/make_keys.py."""

from pathlib import Path

from lidwatch.gui.actions.table import MENUS

TARGET = Path(__file__).with_name("keys.md")
OPENING = """\
# Keys

Keys work whichever panel has the focus, except that plain keys type while you are in a text field.
On macOS, Ctrl is Command. In [the window](window.md), `?` shows this list and searches it.

<!-- Made by docs/make_keys.py from gui/actions. -->
"""


def page() -> str:
    lines = [OPENING]
    for menu, entries in MENUS.items():
        lines += [f"## {menu}", "", "| Keys | Action |", "|---|---|"]
        for action in filter(None, entries):
            keys = " ".join(f"`{key}`" for key in action.keys.replace("|", r"\|").split())
            lines.append(f"| {keys} | {action.text.rstrip('…')} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    TARGET.write_text(page(), encoding="utf-8", newline="\n")
