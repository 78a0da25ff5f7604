TOOLS ?= $(HOME)/.cache/hotpotato
# chia_rs has no build for a later Python.
PYTHON := python$(shell cat .python-version)
VENV := $(TOOLS)/$(PYTHON)
CHIA_VERSION := 2.7.5
CHIA := $(TOOLS)/chia-$(CHIA_VERSION)-$(PYTHON)
# This chia_rs has the complete 3.0 fork. The Chia node above needs an earlier one.
FORK_CHIA_RS_VERSION := 0.53.0
FORK_CHIA_RS := $(TOOLS)/chia_rs-$(FORK_CHIA_RS_VERSION)-$(PYTHON)
LINT_VERSION := 2.16.0
LINT := $(TOOLS)/golangci-lint-$(LINT_VERSION)/bin/golangci-lint
NFPM_VERSION := v2.49.1
NFPM := $(TOOLS)/nfpm-$(NFPM_VERSION)/nfpm
WALLET := conformance/walletconnect
PUZZLES = $(shell find engine games -name '*.clsp')

PREFIX ?= $(HOME)/.local
PROGRAMS ?= hotpotato hubd playd
VERSION := $(shell scripts/version.sh)
LDFLAGS := -X hotpotato/internal/cli.version=$(VERSION) -X hotpotato/chain/walletconnect.BuiltInProjectID=$(WALLETCONNECT_PROJECT_ID)

# On x86-64, blst needs ADX instructions unless it is built to look for them at run time.
PORTABLE := -O2 -D__BLST_PORTABLE__
ifeq ($(shell grep -sqw adx /proc/cpuinfo && echo present),)
export CGO_CFLAGS ?= $(PORTABLE)
endif
RELEASE := CGO_CFLAGS='$(PORTABLE)' LDFLAGS='$(LDFLAGS)' VERSION='$(VERSION)' NFPM='$(NFPM)' packaging/release.sh
SETUP_PROGRAMS := scripts/setup.sh $(if $(filter hotpotato,$(PROGRAMS)),,--headless)

.PHONY: install package windows vet-macos
.PHONY: bench tools node screenshots run test build setup python lint puzzles mutate conformance soak profiles

run: setup
	go build -ldflags '$(LDFLAGS)' -o bin/hotpotato .
	bin/hotpotato

# Tests and linters share these flags, and so what they compile. Fyne's ci tag leaves out its OpenGL
# bindings, which no test uses and which take minutes to build.
TAGS := ci
# The pointer checks that come with the race detector would spend most of the time in SQLite.
RACE_FLAGS := $(if $(RACE),-race -gcflags=all=-d=checkptr=0)

# With RACE=1, what has goroutines runs under the race detector. The engine and the games have none.
SEQUENTIAL := '^hotpotato/(engine|games)(/|$$)'
test: setup
ifdef RACE
	go test $$(go list ./... | grep -E $(SEQUENTIAL))
	go test -tags $(TAGS) $(RACE_FLAGS) $$(go list ./... | grep -Ev $(SEQUENTIAL))
else
	go test -tags $(TAGS) ./...
endif

build: setup
	go build -ldflags '$(LDFLAGS)' -o bin/ . ./hubd ./playd

# These three take a choice of programs: make install PROGRAMS=hubd
install:
	@$(SETUP_PROGRAMS)
	$(RELEASE) install '$(PREFIX)' $(PROGRAMS)

package: $(NFPM)
	@$(SETUP_PROGRAMS) dpkg-dev
	$(RELEASE) linux dist $(PROGRAMS)

windows:
	@scripts/setup.sh --headless gcc-mingw-w64-x86-64-win32 zip
	$(RELEASE) windows dist $(PROGRAMS)

vet-macos:
	scripts/vet_macos.sh

setup:
	@scripts/setup.sh

# Each checkout has its own cache. golangci-lint would replay another's findings under that one's paths,
# and look there for their nolint comments.
lint: export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache$(CURDIR)
lint: setup python node $(LINT)
	go vet -tags $(TAGS),conformance $(RACE_FLAGS) ./...
	GOFLAGS="$$(go env GOFLAGS) $(RACE_FLAGS)" $(LINT) run --build-tags $(TAGS),conformance
	$(VENV)/bin/ruff check --no-cache .
	$(VENV)/bin/ruff format --no-cache --check .
	$(VENV)/bin/mypy --cache-dir $(TOOLS)/mypy .
	cd $(WALLET) && npx --no eslint .

# Recompiles every Chialisp program to the .hex file beside it.
puzzles: python
	@for source in $(PUZZLES); do \
		hex=$$($(VENV)/bin/python scripts/compile_puzzle.py $$source engine/puzzles/include) || exit 1; \
		echo $$hex > $${source%.clsp}.hex; \
	done

# Removes each check of each puzzle and validator in turn, and fails if no test notices.
# To do one package: make mutate MUTATE=games/calpoker. For some files: MUTATE="engine/puzzles --only v2/"
MUTATE ?= engine/puzzles $(sort $(dir $(wildcard games/*/*.clsp)))
mutate: setup python
	$(VENV)/bin/python scripts/mutate.py $(MUTATE) --also games/catalog

# CONFORMANCE holds more flags for go test: make conformance CONFORMANCE="-v -run WithChia"
conformance: setup python node $(CHIA)/installed $(FORK_CHIA_RS)/installed
	go mod download
	PATH="$(VENV)/bin:$$PATH" CHIA_PYTHON=$(CHIA)/bin/python FORK_PYTHON=$(FORK_CHIA_RS)/bin/python \
		go test -count=1 -timeout 30m -tags conformance ./conformance/... $(CONFORMANCE)

# Every figure beside its target. For some of them: make bench BENCH="engine long --hands 100000"
bench: build
	@scripts/setup.sh xvfb xauth libgl1-mesa-dri
	go build -o bin/ ./bench ./app/windowbench
	@bin/bench $(BENCH)

# The long forms of the tests that check payouts, kill processes, weigh the live state and load the hub with abusive clients.
soak: build
	go test -count=1 -v -timeout 1h ./playd -run 'KilledAtRandom|WhatTheRulesGive' -soak -playd $(CURDIR)/bin/playd
	go test -count=1 -v -timeout 1h ./playd -run AHouseIsKilled -visitors 500 -playd $(CURDIR)/bin/playd
	go test -count=1 -v -timeout 30m ./session -run LiveState -soak
	go test -count=1 -v -timeout 30m -tags conformance ./conformance/hub -run AbusiveLoad -load-duration 10m

# Saves a profile of the current format in each phase, for every later version to settle.
profiles: setup
	go test -count=1 ./session -run SavedProfiles -write-profiles

# Saves every Shot of the window's tests in screenshots/. To run some: make screenshots RUN=Status
screenshots: setup
	mkdir -p screenshots
	go test -count=1 -timeout 30m ./app -run '$(RUN)' -screenshots $(CURDIR)/screenshots

tools: python node $(LINT) $(CHIA)/installed $(FORK_CHIA_RS)/installed

node:
	@[ $(WALLET)/node_modules -nt $(WALLET)/package-lock.json ] || npm ci --prefix $(WALLET) --silent --no-audit --no-fund

python:
	@cmp -s scripts/requirements.txt $(VENV)/requirements.txt || { \
		$(PYTHON) -m venv $(VENV) && \
		$(VENV)/bin/pip install -q -r scripts/requirements.txt && cp scripts/requirements.txt $(VENV)/; }

$(CHIA)/installed:
	$(PYTHON) -m venv $(CHIA)
	$(CHIA)/bin/pip install -q --no-compile chia-blockchain==$(CHIA_VERSION)
	touch $@

$(FORK_CHIA_RS)/installed:
	$(PYTHON) -m venv $(FORK_CHIA_RS)
	$(FORK_CHIA_RS)/bin/pip install -q chia_rs==$(FORK_CHIA_RS_VERSION)
	touch $@

$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)

$(NFPM):
	GOBIN=$(@D) go install github.com/goreleaser/nfpm/v2/cmd/nfpm@$(NFPM_VERSION)
