# `make run`, `make test` and `make dist` each set up whatever they need.

HTTP ?= 127.0.0.1:8080
DATA ?= $(or $(POSTERN_DATA),data)
PREFIX ?= /usr/local
CARGO_TARGET_DIR ?= $(CURDIR)/target
export CARGO_TARGET_DIR

TOOLS := scripts/toolchain
# Clippy stands in for the compiler. A pass of its own would have to check all of the server's dependencies again.
LINTING_CARGO := $(TOOLS) env RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=--deny=warnings cargo
BINARY := $(CARGO_TARGET_DIR)/debug/postern
PLUGINS := $(dir $(wildcard plugins/*/*/plugin.toml))
TEST_PLUGINS := $(dir $(wildcard host/tests/plugins/*/plugin.toml))
EXAMPLE := examples/urgent-subject
packages = $(foreach folder,$(1),--package postern-$(notdir $(folder:/=)))
PLUGINS_WITH_UNIT_TESTS := $(dir $(shell grep -L '^test = false' plugins/*/*/Cargo.toml))
WEB_SOURCES := $(shell find web-shell web-plugins -name node_modules -prune -o -type f -print) host/openapi.json
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
TARBALL := postern-$(VERSION)-$(shell uname -s | tr A-Z a-z)-$(shell uname -m).tar.gz
step = @printf '\n==> %s\n' $(1)

MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: run test lint lint-rust lint-web test-binaries test-rust test-web test-connectors test-api test-browser dist install check-install bench format openapi schemas build plugins system-packages

run: build
	$(call step,"Starting the portal")
	@"$(BINARY)" serve --http "$(HTTP)" --data "$(DATA)" --sample

# The web's checks run meanwhile, on the core that compiling the server's one large crate leaves idle.
test: system-packages node_modules/.package-lock.json
	@mkdir -p build; nice $(MAKE) lint-web test-web build/web.stamp >build/web.log 2>&1 & \
	  $(MAKE) lint-rust plugins; rust=$$?; wait $$!; web=$$?; cat build/web.log; [ $$rust = 0 ] && [ $$web = 0 ]
	@$(MAKE) test-rust test-connectors test-api test-browser

lint: lint-rust lint-web

lint-rust: test-binaries
	$(call step,"Linting the Rust")
	@$(TOOLS) cargo fmt --all --check
	@$(TOOLS) cargo clippy --locked --target wasm32-unknown-unknown $(call packages,plugin-sdk $(PLUGINS) $(TEST_PLUGINS)) -- -D warnings

lint-web: node_modules/.package-lock.json
	$(call step,"Linting the web's code and checking its types")
	@$(TOOLS) npm run --silent lint
	@$(TOOLS) npm run --silent typecheck

test-binaries:
	$(call step,"Building and linting the server and the Rust tests")
	@$(LINTING_CARGO) test --locked --no-run
	@$(LINTING_CARGO) test --locked --no-run $(call packages,$(PLUGINS_WITH_UNIT_TESTS))

test-rust: test-binaries plugins build/web.stamp $(EXAMPLE)/build/plugin.wasm
	$(call step,"Running the Rust tests")
	@$(TOOLS) scripts/build-plugins build/test-plugins $(TEST_PLUGINS)
	@$(LINTING_CARGO) test --locked $(call packages,$(PLUGINS_WITH_UNIT_TESTS))
	@$(LINTING_CARGO) test --locked

test-web: node_modules/.package-lock.json
	$(call step,"Running the web tests")
	@$(TOOLS) npm run --silent test

test-connectors: test-binaries plugins node_modules/.package-lock.json
	$(call step,"Running the connectors against their stand-ins")
	@POSTERN_BIN="$(BINARY)" $(TOOLS) npm run --silent connectors

test-api: test-binaries plugins
	$(call step,"Driving the API from its OpenAPI document")
	@scripts/test-api "$(BINARY)"

test-browser: test-binaries plugins build/web.stamp
	$(call step,"Running the browser tests")
	@POSTERN_BIN="$(BINARY)" $(TOOLS) npm run --silent e2e

dist: plugins build/web.stamp
	$(call step,"Building the release binary")
	@$(TOOLS) cargo build --locked --release --bin postern
	@mkdir -p dist
	@install "$(CARGO_TARGET_DIR)/release/postern" dist/postern
	@tar -czf dist/$(TARBALL) LICENSE README.md deploy docs -C dist postern
	@echo "Built dist/postern and dist/$(TARBALL)"

install: dist
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install dist/postern "$(DESTDIR)$(PREFIX)/bin/postern"

check-install: dist
	@scripts/check-install

bench: dist
	@$(TOOLS) node bench/main.js dist/postern $(SECTION)

format: node_modules/.package-lock.json
	@$(TOOLS) cargo fmt --all
	@$(TOOLS) npx prettier --log-level warn --write .

openapi:
	@$(TOOLS) cargo run --quiet --bin postern -- openapi > host/openapi.json.new
	@mv host/openapi.json.new host/openapi.json

schemas:
	@$(TOOLS) cargo run --quiet --bin postern -- plugin schema --out schemas

build: plugins build/web.stamp
	$(call step,"Building the server (some minutes the first time)")
	@$(TOOLS) cargo build --locked --bin postern

plugins: node_modules/.package-lock.json
	$(call step,"Building the plugins")
	@$(TOOLS) scripts/build-plugins build/plugins $(PLUGINS)

build/web.stamp: node_modules/.package-lock.json $(WEB_SOURCES)
	$(call step,"Building the shell and the panels")
	@$(TOOLS) npm run --silent build
	@touch $@

$(EXAMPLE)/build/plugin.wasm: $(wildcard $(EXAMPLE)/assembly/* $(EXAMPLE)/package*.json)
	$(call step,"Building the AssemblyScript example")
	@$(TOOLS) npm ci --prefix $(EXAMPLE)
	@$(TOOLS) npm run --silent --prefix $(EXAMPLE) build

node_modules/.package-lock.json: package-lock.json
	$(call step,"Installing the web packages")
	@$(TOOLS) npm ci

system-packages:
	@scripts/system-packages
	@scripts/seaweedfs install
