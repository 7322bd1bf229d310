#!/usr/bin/env python3
"""Usage: make_page.py PROGRAM TEMPLATE VERSION METAINFO

Prints the manual page of PROGRAM: TEMPLATE with @OPTIONS@ or @COMMANDS@ filled in from the program's own
--help, so that the two cannot disagree. The page is dated as the newest release in METAINFO is.
"""
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

Row = tuple[str, str]


@dataclass
class Help:
    usage: str = ""
    text: list[str] = field(default_factory=list)  # lines of roff
    options: dict[str, list[Row]] = field(default_factory=dict)  # by group


def escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return r"\&" * text.startswith(".") + "".join(c if c.isascii() else rf"\[u{ord(c):04X}]" for c in text)


def ask(*command: str) -> str:
    env = {**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": "C"}
    return subprocess.check_output(command, env=env, encoding="utf-8")


def parse(output: str) -> Help:
    result = Help()
    for block in re.split(r"\n\n+", output.strip()):
        title, *rest = lines = block.splitlines()
        if title == "Usage:":
            result.usage = rest[0].strip()
        elif rest and title.lower().endswith((":", "options")) and rest[0].lstrip().startswith("-"):
            rows = [re.split(r"  +", row.strip() + "  ", maxsplit=1) for row in re.split(r"\n(?= +-)", "\n".join(rest))]
            if not title.startswith("Help"):
                result.options[title.rstrip(":")] = [(name, " ".join(meaning.split())) for name, meaning in rows]
        else:
            laid_out = any("  " in line for line in lines)
            result.text += [".PP", *[".nf"] * laid_out, *map(escape, lines), *[".fi"] * laid_out]
    return result


def option_list(rows: list[Row]) -> list[str]:
    lines = []
    for name, meaning in rows:
        spelling, equals, value = name.partition("=")
        lines += [".TP", rf"\fB{escape(spelling)}\fR" + (rf"=\fI{escape(value)}\fR" if equals else ""), escape(meaning)]
    return lines


def option_groups(groups: dict[str, list[Row]]) -> list[str]:
    return [line for title, rows in groups.items() for line in [f".SS {escape(title)}", *option_list(rows)]]


def commands(program: str) -> list[str]:
    """A section for each command. Groups of options that commands share are given once, at the end."""
    names = re.findall(r"^  ([a-z]+)  ", ask(program, "--help"), re.MULTILINE)
    if not names:
        sys.exit(f"{program} --help lists no commands")

    lines: list[str] = []
    shared: dict[str, list[Row]] = {}
    for name in names:
        command = parse(ask(program, name, "--help-all"))
        lines += [f".SS {name}", rf"\fB{escape(command.usage)}\fR", *command.text]
        taken = []
        for title, rows in command.options.items():
            if title in ("Options", "Application Options") or shared.setdefault(title, rows) != rows:
                lines += option_list(rows)
            else:
                taken.append(title)
        if taken:
            lines += [".PP", "More under OPTIONS: " + "; ".join(rf"\fI{escape(title)}\fR" for title in taken) + "."]
    return [*lines, ".SH OPTIONS", *option_groups(shared)]


def main(program: str, template: str, version: str, metainfo: str) -> None:
    program = os.path.abspath(program)
    date = max(release.attrib["date"] for release in ElementTree.parse(metainfo).iter("release"))
    page = Path(template).read_text(encoding="utf-8").replace("@VERSION@", version).replace("@DATE@", date)
    if "@COMMANDS@" in page:
        page = page.replace("@COMMANDS@", "\n".join(commands(program)))
    else:
        page = page.replace("@OPTIONS@", "\n".join(option_groups(parse(ask(program, "--help-all")).options)))
    sys.stdout.write(page)


if __name__ == "__main__":
    main(*sys.argv[1:])
