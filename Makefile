PYTHON := .deps/test-python/bin/python
PYTEST := $(PYTHON) -m pytest

PREFIX ?= /usr/local
BENCH_SECURITY := PYTHONPATH=bench:tests .deps/bench-security/bin/python -m security

.PHONY: run demo build install package debug test interop bench-hook lint format clean
.PHONY: bench-security bench-security-slice bench-load fuzz faults races
.PHONY: bench-security bench-security-slice
.PHONY: bench-shell bench-shell-accuracy
.PHONY: bench-egress
.PHONY: bench-model bench-mcp
.PHONY: bench-console bench-security bench-security-slice

# Serves the reference filesystem server on a sample folder. ARGS go to `clawgate serve`.
run: build
	@scripts/setup.sh run
	@scripts/run-sample.sh $(ARGS)

# An agent obeys a poisoned mail, first without Clawgate and then with it.
demo: build
	@scripts/setup.sh demo
	@.deps/demo/bin/python examples/demo/demo.py build/clawgate

build:
	@scripts/setup.sh build
	@test -f build/release/build.ninja || cmake --preset release --log-level=warning
	cmake --build --preset release
	@ln -f build/release/clawgate build/clawgate

install: build
	cmake --install build/release --strip --prefix $(PREFIX)

# A .deb and a tarball, in build/packages.
package: build
	@scripts/setup.sh package
	cpack --config build/release/CPackConfig.cmake -B build/packages

debug:
	@scripts/setup.sh test
	@test -f build/debug/build.ninja || cmake --preset debug --log-level=warning
	cmake --build --preset debug

test: debug
	ctest --preset debug --parallel 2
	$(PYTEST) --numprocesses 3

interop: build
	@scripts/setup.sh interop
	CLAWGATE_PROGRAM=build/clawgate $(PYTEST) tests/interop

.PHONY: bench-gate bench-findings
bench-gate bench-findings: bench-%: build
	@cmake --build --preset release --target bench_$* >&2
	@build/release/bench_$* $(ARGS)

bench-hook: build
	@scripts/setup.sh bench_hook
	@bench/hook.py $(ARGS)

bench-shell: build
	@scripts/setup.sh bench_shell
	@bench/shell_speed.py $(ARGS)

bench-shell-accuracy: build
	@bench/shell_accuracy.py
	@scripts/setup.sh hook_bench
	bench/hook.py

bench-egress: build
	@scripts/setup.sh bench_egress
	@bench/egress.py $(ARGS)
bench-console: build
	@bench/console.py $(ARGS)

# ARGS go to the harness; try ARGS=--help.
bench-security: build
	@scripts/setup.sh bench_security
	CLAWGATE_PROGRAM=build/clawgate $(BENCH_SECURITY) $(ARGS)

bench-security-slice: debug
	@scripts/setup.sh bench_security
	$(BENCH_SECURITY) --slice --out build/bench-security-slice

# Each fuzz target for 10 minutes. ARGS go to scripts/fuzz.py; try ARGS=--help.
fuzz: debug
	$(PYTHON) scripts/fuzz.py $(ARGS)

faults: build
	@scripts/setup.sh test
	CLAWGATE_PROGRAM=build/clawgate CLAWGATE_CRASHES=200 $(PYTEST) -s tests/e2e/test_faults.py

# The tests with concurrent work, under ThreadSanitizer.
races:
	@scripts/setup.sh test
	@test -f build/threads/build.ninja || cmake --preset threads --log-level=warning
	cmake --build --preset threads
	CLAWGATE_PROGRAM=build/threads/clawgate $(PYTEST) --numprocesses 2 -k 'not clock and not contract' \
	  $(patsubst %,tests/e2e/test_%.py,approvals bypass channels faults mcp_protocol operations replicas)

bench-load: build
	@scripts/setup.sh test
	CLAWGATE_PROGRAM=build/clawgate PYTHONPATH=bench:tests $(PYTHON) -m load $(ARGS)
bench-model: build
	@scripts/setup.sh bench_model
	@bench/model_door.py $(ARGS)

bench-mcp: build
	@scripts/setup.sh bench_mcp
	@bench/mcp_door.py $(ARGS)

lint: debug
	scripts/lint.py

format:
	@scripts/setup.sh test
	scripts/lint.py --format

clean:
	rm -rf build
