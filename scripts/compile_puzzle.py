"""Print one Chialisp program as hex.

The compiler's output can vary with what it compiled before, so each file gets its own process.
"""

import sys
from pathlib import Path

import chialisp


def main(source: Path, include_dirs: list[str]) -> None:
    print(chialisp.compile(source.read_text(), [str(source.parent), *include_dirs]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
