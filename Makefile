# `make demo` and `make test` work on a fresh machine: each installs what it lacks, and says so first.

PYTHON ?= python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
APT := $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get -qq
INSTALL := $(APT) install -y --no-install-recommends

# The tests start many processes, and each would otherwise compile the source anew.
unexport PYTHONDONTWRITEBYTECODE

# $(call need,what it is,a test that it is there,apt packages,Homebrew arguments)
define need
@if $(2); then :; \
elif command -v apt-get >/dev/null; then \
	echo "$(1) is missing. Installing it with: $(SUDO) apt-get install $(3)"; \
	$(INSTALL) $(3) 2>/dev/null || { $(APT) update && $(INSTALL) $(3); }; \
elif command -v brew >/dev/null; then \
	echo "$(1) is missing. Installing it with: brew install $(4)"; \
	brew install $(4); \
else \
	echo "$(1) is missing. Install it from your system's packages, then try again."; exit 1; \
fi
endef

.PHONY: demo test lint soak bench postgresql chromium redis curl jq libfaketime pgbouncer
.NOTPARALLEL:

demo: .venv/.has-app postgresql
	@exec $(BIN)/sagaops demo $(ARGS)

test: lint postgresql chromium redis curl jq libfaketime pgbouncer
	$(BIN)/pytest -n 4 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: export SAGAOPS_HOME = $(CURDIR)/.venv/lint-home
lint: export DATABASE_URL =
lint: .venv/.has-test postgresql
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd sagaops/kit && $(CURDIR)/$(BIN)/lint-imports
	$(BIN)/sagaops makemigrations --check --dry-run

soak: .venv/.has-test postgresql redis
	$(BIN)/python -m tests.faults.soak $(ARGS)

bench: .venv/.has-test .venv/peer/.has-bench postgresql
	$(BIN)/python -m tests.bench $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("sagaops needs Python 3.11 or newer: name one with PYTHON=python3.12.")'
	$(call need,Python's venv module,$(PYTHON) -c 'import ensurepip' 2>/dev/null,python3-venv,python)
	$(PYTHON) -m venv .venv

.venv/.has-%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Python packages into .venv"
	@$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.$(if $(filter app,$*),,[$*])'
	@touch $@ .venv/.has-app

# The benchmark's peer gets an environment of its own.
.venv/peer/.has-bench: pyproject.toml constraints.txt | $(BIN)/pip
	$(PYTHON) -m venv .venv/peer
	@.venv/peer/bin/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[bench]'
	@touch $@

postgresql: .venv/.has-app
	$(call need,PostgreSQL,$(BIN)/python -c 'from sagaops.local.postgres import find_binaries; find_binaries()' 2>/dev/null,postgresql,postgresql@17)

# Debian packages the headless shell, which does the tests' work with half the CPU. Ubuntu does not.
chromium:
	$(call need,Chromium,for name in chromium-headless-shell chromium chromium-browser google-chrome; do command -v $$name; done | grep -q .,$$(apt-cache pkgnames chromium-headless-shell | grep . || echo chromium),--cask chromium)

redis:
	$(call need,Redis,command -v redis-server >/dev/null,redis-server,redis)

curl:
	$(call need,curl,command -v curl >/dev/null,curl,curl)

jq:
	$(call need,jq,command -v jq >/dev/null,jq,jq)

libfaketime:
	$(call need,libfaketime,ls /usr/lib*/faketime /usr/lib/*/faketime /opt/homebrew/lib/faketime /usr/local/lib/faketime 2>/dev/null | grep -q libfaketime,libfaketime,libfaketime)

# The tests start their own, so the system's service can stay off. Debian keeps it off a user's PATH.
pgbouncer:
	$(call need,PgBouncer,command -v pgbouncer >/dev/null || test -x /usr/sbin/pgbouncer,pgbouncer,pgbouncer)
