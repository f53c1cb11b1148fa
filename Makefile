PREFIX ?= /usr/local
BIN := target/release
PYTHON_SOURCES := $(wildcard bench/*.py gen/bench/*.py)

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)

.PHONY: demo build test lint check-spec release-spec install dist gpu-bundle clean

demo: build ## Builds everything, then compiles and runs an example
	@for mode in 2017 2020; do \
	  echo; echo "== examples/attributes/tiles.cpp with -sycl-std=$$mode"; \
	  $(BIN)/attrcc -sycl-std=$$mode -w --explain-kernels examples/attributes/tiles.cpp && \
	  $(BIN)/attrcc -sycl-std=$$mode -w -O2 examples/attributes/tiles.cpp -o build/tiles && \
	  build/tiles || exit; \
	done

build: ## Installs what is missing, regenerates from the specs and builds
	@scripts/install-dependencies
	cargo build --release --locked --bin attrgen
	$(BIN)/attrgen generate
	cargo build --release --locked

test: export RUSTC_WRAPPER ?= $(CURDIR)/scripts/quick-rustc
test: ## Runs every test
	@scripts/install-dependencies test
	cargo build --release --locked --all-targets
	cargo test --release --locked --no-fail-fast

lint: ## Checks formatting and lints
	cargo fmt --all --check
	cargo clippy --release --all-targets --locked -- -D warnings
	@test -e build/python/mypy || python3 -m pip install --quiet --disable-pip-version-check --target build/python mypy==2.5.0 ruff==0.17.8
	build/python/bin/ruff check --no-cache --line-length 120 $(PYTHON_SOURCES)
	build/python/bin/ruff format --check --no-cache --line-length 120 $(PYTHON_SOURCES)
	PYTHONPATH=build/python python3 -m mypy --strict --cache-dir build/mypy $(PYTHON_SOURCES)

check-spec: ## Checks the specs, and that they break nothing that was released
	$(BIN)/attrgen check --deny-warnings
	$(BIN)/attrgen fmt --check
	for spec in examples/*/attrs.toml; do \
	  $(BIN)/attrgen check --deny-warnings $$spec && $(BIN)/attrgen fmt --check $$spec || exit; \
	done
	$(BIN)/attrgen diff .ci/released-spec/attrs.toml specs/attrs.toml

release-spec: ## Records today's specs as the released ones
	rm -rf .ci/released-spec
	cp -r specs .ci/released-spec

install: build ## Installs into PREFIX
	scripts/install $(BIN) "$(DESTDIR)$(PREFIX)"

dist: build ## Builds a Debian package into build/
	rm -rf build/deb
	scripts/install $(BIN) build/deb/usr
	mkdir build/deb/DEBIAN
	sed 's/@VERSION@/$(VERSION)/' packaging/control >build/deb/DEBIAN/control
	dpkg-deb --root-owner-group --build build/deb build

gpu-bundle: build ## Builds the run tests and benchmarks into build/gpu-bundle, for a GPU machine with no compiler
	rm -rf build/gpu-bundle
	scripts/gpu-bundle $(BIN)/attrcc build/gpu-bundle

clean:
	rm -rf target build
