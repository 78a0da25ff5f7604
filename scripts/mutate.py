"""Remove each check from a Go package's Chialisp in turn, and see whether a test notices.

Mutants are compiled in a scratch folder and laid over the committed .hex files for one run of
`go test`, so the tree is never changed. Tests that pin a hash are left out: they notice anything.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

COMPILER = Path(__file__).with_name("compile_puzzle.py")
SHARED_INCLUDES = Path("engine/puzzles/include")
TOKEN = re.compile(r""";[^\n]*|"[^"]*"|[()]|[^\s();]+""")
# Macros of the form (name check ... result). A result that is a comparison is a check too.
CHECKLISTS = ("require", "provided")
COMPARISONS = ("=", ">", ">s", "not", "all", "any")
HOLDS, FAILS, REMARK = "1", "()", "(list 1)"
# True and false in forms that the compiler cannot fold: it would unroll a recursion for ever.
ALWAYS, NEVER = "(l @)", "(not (l @))"
COMPILE_SECONDS = 30


@dataclass
class Form:
    """An atom or a list, and where it stands in its file."""

    start: int
    end: int
    atom: str = ""
    items: list[Form] = field(default_factory=list)

    @property
    def head(self) -> str:
        return self.items[0].atom if self.items else ""


@dataclass
class Mutant:
    source: Path
    text: str
    description: str


def parse(text: str) -> Form:
    open_lists = [Form(0, len(text))]
    for token in TOKEN.finditer(text):
        if token[0] == ")":
            open_lists.pop().end = token.end()
        elif not token[0].startswith(";"):
            form = Form(token.start(), token.end())
            open_lists[-1].items.append(form)
            if token[0] == "(":
                open_lists.append(form)
            else:
                form.atom = token[0]
    return open_lists[0]


def quotes_code(form: Form) -> bool:
    return form.atom == "qq" or any(map(quotes_code, form.items))


def removals(form: Form) -> Iterator[tuple[Form, str]]:
    """Give each check within a form, with the code that stands for its absence."""
    head, arguments = form.head, form.items[1:]
    if head in ("defun", "defmac") and quotes_code(form):
        return  # runs in the compiler, not on chain
    if head in CHECKLISTS:
        checks = arguments if arguments[-1].head in COMPARISONS else arguments[:-1]
        yield from ((check, HOLDS) for check in checks)
    elif head in ("all", "any"):
        yield from ((part, HOLDS if head == "all" else FAILS) for part in arguments)
    elif head in ("if", "i"):
        yield from ((arguments[0], outcome) for outcome in (ALWAYS, NEVER))
    elif head == "list" and arguments and arguments[0].atom.startswith(("AGG_SIG", "ASSERT")):
        yield form, REMARK
    for item in form.items:
        yield from removals(item)


def mutants(source: Path) -> Iterator[Mutant]:
    text = source.read_text()
    for check, stand_in in removals(parse(text)):
        line = text.count("\n", 0, check.start) + 1
        code = " ".join(text[check.start : check.end].split())
        mutated = text[: check.start] + stand_in + text[check.end :]
        yield Mutant(source, mutated, f"{source}:{line}: {code:.70} -> {stand_in}")


def sources_of(package: Path) -> list[Path]:
    return sorted(
        [*package.glob("*.clsp"), *package.glob("v[0-9]*/*.clsp"), *package.rglob("*.clib")]
    )


def compile_overlay(package: Path, mutant: Mutant, scratch: Path) -> Path:
    """Compile the programs that a mutant changes, and list them for `go test -overlay`."""
    sources = sources_of(package)

    def copy_source(source: Path) -> Path:
        copy = scratch / source.name
        copy.write_text(mutant.text if source == mutant.source else source.read_text())
        return copy

    for source in sources:
        if source.suffix == ".clib":
            copy_source(source)
    replace = {}
    for index, source in enumerate(sources):
        includes_mutant = f"(include {mutant.source.name})" in source.read_text()
        if source.suffix == ".clsp" and (source == mutant.source or includes_mutant):
            compiled = scratch / f"{index}.hex"
            program = copy_source(source)
            command = [sys.executable, str(COMPILER), str(program), str(SHARED_INCLUDES)]
            compiled.write_bytes(subprocess.check_output(command, timeout=COMPILE_SECONDS))
            replace[str(source.with_suffix(".hex"))] = str(compiled)
    overlay = scratch / "overlay.json"
    overlay.write_text(json.dumps({"Replace": replace}))
    return overlay


def first_failure(packages: list[Path], *flags: str) -> str | None:
    """Name a test that fails. A run that breaks in any other way has proved nothing."""
    for package in packages:
        command = ["go", "test", "-vet=off", "-failfast", "-skip=Pinned", *flags, f"./{package}"]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if failures := re.findall(r"--- FAIL: (\S+)", run.stdout):
            return str(failures[-1])
        if run.returncode:
            sys.exit(f"The tests of {package} did not run:\n{run.stdout}{run.stderr}")
    return None


def count_survivors(package: Path, also: list[Path], pattern: str) -> int:
    tested = [package, *also]
    selected = [source for source in sources_of(package) if re.search(pattern, str(source))]
    every = [mutant for source in selected for mutant in mutants(source)]
    if not every:
        sys.exit(f"{package} holds no Chialisp with a check in it.")
    if failure := first_failure(tested):
        sys.exit(f"{failure} fails before any check is removed.")
    survivors = 0
    for mutant in every:
        with tempfile.TemporaryDirectory() as scratch:
            overlay = compile_overlay(package, mutant, Path(scratch))
            failure = first_failure(tested, f"-overlay={overlay}")
        survivors += failure is None
        print(mutant.description, f"caught by {failure}" if failure else "SURVIVED", flush=True)
    print(f"{package}: {len(every)} mutants, {survivors} survived", flush=True)
    return survivors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="+", type=Path, help="folders that hold .clsp files")
    parser.add_argument(
        "--also", action="append", default=[], type=Path, help="another package to test"
    )
    parser.add_argument("--only", default="", help="a regular expression for the paths to mutate")
    arguments = parser.parse_args()
    if sum(count_survivors(path, arguments.also, arguments.only) for path in arguments.packages):
        sys.exit(1)


if __name__ == "__main__":
    main()
