"""examples.py PAGE: runs the EXAMPLES of a man page in order, in the present folder.

An example is a literal display or a .Dl line. It runs in bash and must succeed, unless the comment
line before it says `exits N` or `not run: REASON`. If some lines start with `$ `, those are the
commands, and the others must appear in the output, with `...` for any text. Examples that start
with `import` are Python, and share their variables. A backend that is absent is no failure.
"""

import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

ESCAPES = {r"\e": "\\", r"\-": "-", r"\&": "", r"\(aq": "'", r"\(dq": '"', r"\(ti": "~"}
EXAMPLE = re.compile(
    r'^(?:\.\\" (?P<remark>.*)\n)?'
    r"(?:\.Dl (?P<line>.*)|\.Bd -literal.*\n(?P<block>(?s:.*?))\n\.Ed)$",
    re.MULTILINE,
)
# The last command of a pipe may stop reading, as head does.
PRELUDE = f"""set -Eo pipefail
python3() {{ {shlex.quote(sys.executable)} -B "$@"; }}
trap 'status=$?; ((status == {128 + signal.SIGPIPE})) || exit $status' ERR
"""


def examples_of(page):
    section = re.search(r"^\.Sh EXAMPLES\n(.*?)(?=^\.Sh |\Z)", page, re.MULTILINE | re.DOTALL)
    escape = "|".join(map(re.escape, ESCAPES))
    for found in EXAMPLE.finditer(section[1] if section else ""):
        text = re.sub(escape, lambda match: ESCAPES[match[0]], found["line"] or found["block"])
        yield found["remark"] or "", text


def split_session(text):
    """The commands, and the lines shown as their output."""
    if not text.startswith("$ "):
        return text, []
    commands, shown = [], []
    for line in text.splitlines():
        if line.startswith("$ ") or commands[-1].endswith(("\\", "|", "&&")):
            commands.append(line.removeprefix("$ "))
        else:
            shown.append(line)
    return "\n".join(commands), shown


def is_printed(line, output):
    parts = (r"\s+".join(map(re.escape, part.split())) for part in line.split("..."))
    return re.search(r"^\s*" + ".*".join(parts) + r"\s*$", output, re.MULTILINE)


def run_shell(text, wanted_status):
    commands, shown = split_session(text)
    result = subprocess.run(
        ["bash", "-c", f"{PRELUDE}{commands}\nstatus=$?; ((status == 141)) || exit $status"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=300,
    )
    output = result.stdout.decode(errors="replace")
    if re.search(r"cannot use the \w+ backend", output):
        return
    missing = [line for line in shown if not is_printed(line, output)]
    if result.returncode != wanted_status or missing:
        sys.exit(f"{text}\nexit {result.returncode}; not printed: {missing}\n{output[-3000:]}")


def main(path):
    examples, variables = list(examples_of(Path(path).read_text())), {}
    if path.endswith(".1") and not examples:
        sys.exit(f"{path} has no examples")
    for remark, text in examples:
        status = re.fullmatch(r"exits (\d)", remark)
        if remark.startswith("not run: "):
            continue
        if text.startswith("import "):
            exec(text, variables)
        else:
            run_shell(text, int(status[1]) if status else 0)


if __name__ == "__main__":
    main(sys.argv[1])
