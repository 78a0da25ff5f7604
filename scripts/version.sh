#!/bin/sh
# Prints this tree's version: 1.2.3 at the tag v1.2.3, and 1.2.3+4.gabcdef0 four commits later.
# Before the first tag, it leads up to the version in FyneApp.toml.
set -eu
cd "$(dirname "$0")/.."

planned=$(sed -n 's/^Version = "\(.*\)".*/\1/p' FyneApp.toml)
if [ ! -e .git ]; then
	echo "$planned"
elif described=$(git describe --tags --long --match 'v[0-9]*' --dirty=.dirty 2>/dev/null); then
	echo "${described#v}" | sed -E 's/-0-g[0-9a-f]+$//; s/-([0-9]+)-g/+\1.g/'
else
	echo "$planned-dev.$(git rev-list --count HEAD)+g$(git describe --always --exclude '*' --dirty=.dirty)"
fi
