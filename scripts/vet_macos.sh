#!/bin/sh
# Vets for macOS each package that, with its tests, needs no C compiler.
set -eu
export GOOS=darwin GOARCH=arm64

with_c=$(CGO_ENABLED=1 go list -deps -f '{{if and .CgoFiles (not .Standard)}}{{.ImportPath}}{{end}}' ./...)
all=$(CGO_ENABLED=1 go list -test -f '{{.ImportPath}} {{join .Deps " "}}' ./...)
needy=$(echo "$all" | grep -wF "$with_c" | sed 's/ .*//; s/\.test$//')
pure=$(go list -e ./... | grep -vxF "$needy")
echo "$pure"
# shellcheck disable=SC2086 # one word a package
CGO_ENABLED=0 go vet $pure
