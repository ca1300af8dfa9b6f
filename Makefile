# `make test` needs only Go. The other test targets say what more they need.

# Most tests run the built binary, whose changes Go's test cache cannot see.
GO_TEST = go test -count=1 -timeout 40m $(if $(RACE),-race)
LINT_VERSION = v2.15.0
LINT = .tools/golangci-lint-$(LINT_VERSION)/golangci-lint
TAGS = browser,postgres,hosts,wine,bench,compat,llama

.PHONY: build test test-long test-postgres test-browser test-hosts test-wine test-llama test-compat lint lint-js lint-workflows bench reference demo demo-inspect demo-calls dist

build:
	CGO_ENABLED=0 go build -o planstep .

# RACE=1 adds the race detector, which needs a C compiler.
test:
	$(GO_TEST) -skip '^TestAtLength' ./...

# The long kill loops, and the outside data sets that are in ../shared/data. One loop needs strace.
test-long:
	$(GO_TEST) -run '^TestAtLength' $(sort $(dir $(addprefix ./,$(shell git grep -l --untracked '^func TestAtLength'))))

# Needs PostgreSQL's initdb and postgres, PgBouncer, and git with this repository's history.
test-postgres:
	$(GO_TEST) -tags postgres ./internal/store/postgres/... ./test/postgres/...
	$(GO_TEST) -tags postgres,compat ./test/formats

# Needs Chromium, and Node 20 for the pinned reference host of MCP Apps.
test-browser: test/browser/host/node_modules/.package-lock.json
	$(GO_TEST) -tags browser ./test/browser/...

test/browser/host/node_modules/.package-lock.json: test/browser/host/package-lock.json
	cd test/browser/host && npm ci --no-audit --no-fund --ignore-scripts

# Needs micromamba, or Node 24 and GoReleaser; installs pinned hosts under .tools.
test-hosts:
	bash test/hosts/run.sh

# Needs Wine and MinGW's binutils, on amd64.
test-wine:
	bash test/wine/run.sh

# Needs micromamba, or llama.cpp's llama-server.
test-llama:
	. .ci/tools.sh && use llama-server && $(GO_TEST) -tags llama ./internal/run/model -run TestLlamaServer

# Needs git and this repository's history, from which it builds the release.
test-compat:
	$(GO_TEST) -tags compat ./test/formats -run TestTheRelease

lint: $(LINT)
	go build ./...
	go vet -tags $(TAGS) ./...
	GOOS=darwin go vet ./...
	GOOS=windows go vet ./...
	$(LINT) run --build-tags $(TAGS) ./...
	go mod tidy -diff

$(LINT):
	GOBIN="$(CURDIR)/$(dir $@)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

# Needs git and Node 20.19 or later.
lint-js: .ci/js/node_modules/.package-lock.json
	node .ci/js/check.js

.ci/js/node_modules/.package-lock.json: .ci/js/package-lock.json
	cd .ci/js && npm ci --no-audit --no-fund

# Needs micromamba or actionlint.
lint-workflows:
	. .ci/tools.sh && use actionlint && actionlint

# Needs Node 20; installs pinned peers under .tools.
bench:
	sh test/bench/run.sh
	sh test/bench/run.sh -repo
	sh test/bench/run.sh -scale
	go run ./test/bench/night

# Rewrites docs/reference.md from the code.
reference:
	go test -count=1 ./internal/cli -run TestTheReferenceIsCurrent -update

# A whole night's run with a scripted host; needs git. demo-inspect then serves it in the inspector.
demo:
	go run ./examples/night

demo-inspect:
	go run ./examples/night -inspect

# The tool calls of one scripted agent.
demo-calls:
	go run ./examples/host

# Needs git, and micromamba or GoReleaser.
dist: VERSION = $(shell git describe --tags --dirty --match 'v[0-9]*' 2>/dev/null || echo 0.1.0-dev)
dist:
	. .ci/tools.sh && use goreleaser && VERSION='$(VERSION)' goreleaser release --snapshot --clean
