GO ?= go
PREFIX ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

# Google's storage client links a service mesh for gRPC, which Bergscope does not use, unless told.
TAGS := disable_grpc_modules
export GOFLAGS := -trimpath -tags=$(TAGS)

# Programs that only tests, checks and benchmarks need. Clones share them.
export BERGSCOPE_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/bergscope
export BERGSCOPE_PYTHON ?= $(BERGSCOPE_TOOLS)/conda/bin/python
export PATH := $(PATH):$(BERGSCOPE_TOOLS)/bin:$(CURDIR)/node_modules/.bin

# No test may reach a cloud, or look for credentials on the network.
OFFLINE := AWS_EC2_METADATA_DISABLED=true AWS_ACCESS_KEY_ID=testkey AWS_SECRET_ACCESS_KEY=testsecret AWS_REGION=us-east-1
WASM := GOOS=js GOARCH=wasm
WASM_PACKAGES := ./app/... ./wasm/...

.PHONY: build web run install dist tools test test-race test-trino fuzz linter lint bench clean

build: web
	$(GO) build -modfile=.cache/program/go.mod -ldflags '-s -w -X main.version=$(VERSION)' -o bin/bergscope ./cmd/bergscope

web:
	$(GO) run ./web/build

run: build
	bin/bergscope serve

install: build
	mkdir -p '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/bergscope '$(DESTDIR)$(PREFIX)/bin/bergscope'

dist:
	scripts/dist '$(VERSION)'

tools:
	@scripts/tools

test: build tools
	$(OFFLINE) $(GO) test -vet=off -timeout 15m ./...

test-race: build tools
	$(OFFLINE) $(GO) test -race -timeout 30m $$($(GO) list ./... | grep -v /e2e)

test-trino: build tools
	@scripts/tools trino
	$(OFFLINE) BERGSCOPE_TRINO=$${BERGSCOPE_TRINO:-$(BERGSCOPE_TOOLS)/trino} \
		$(GO) test -tags $(TAGS),trino -timeout 30m -run Trino ./e2e/... ./tableops/...

FUZZTIME ?= 1m
fuzz:
	scripts/fuzz $(FUZZTIME)

linter:
	@scripts/tools linter

lint: tools linter
	$(GO) vet -tags $(TAGS),trino ./...
	$(WASM) $(GO) vet $(WASM_PACKAGES)
	golangci-lint run --build-tags $(TAGS),trino ./...
	$(WASM) golangci-lint run $(WASM_PACKAGES)
	tsc --checkJs
	ruff check .

bench: build tools
	$(OFFLINE) $(GO) run ./e2e/bench $(BENCH)

clean:
	rm -rf bin dist web/site/public
