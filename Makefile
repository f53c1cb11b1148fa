PREFIX ?= /usr/local
BIN := target/release

.PHONY: demo build test lint install gpu-bundle clean

demo: build ## Builds everything, then compiles and runs an example
	@for mode in 2017 2020; do \
	  echo; echo "== examples/attributes/tiles.cpp with -sycl-std=$$mode"; \
	  $(BIN)/attrcc -sycl-std=$$mode -w --explain-kernels examples/attributes/tiles.cpp && \
	  $(BIN)/attrcc -sycl-std=$$mode -w -O2 examples/attributes/tiles.cpp -o build/tiles && \
	  build/tiles || exit; \
	done

build: ## Installs what is missing, regenerates from the specs and builds
	@scripts/install-dependencies
	cargo run --release --locked -p attrgen -- generate
	cargo build --release --locked

test: ## Runs every test
	@scripts/install-dependencies test
	cargo build --release --locked
	cargo test --release --locked --no-fail-fast

lint: ## Checks formatting and lints
	cargo fmt --all --check
	cargo clippy --all-targets --locked -- -D warnings

gpu-bundle: build ## Builds the run tests and benchmarks into build/gpu-bundle, for a GPU machine with no compiler
	rm -rf build/gpu-bundle
	scripts/gpu-bundle $(BIN)/attrcc build/gpu-bundle

clean:
	rm -rf target build
