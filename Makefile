# "test", "race", "fuzz", "bench" and "profile" need only Go. For the others, first run:
#   eval "$(.ci/tools)"

FUZZTIME ?= 10m
ACCEPTANCE := ./internal/tests/acceptance ./internal/cli/diff ./internal/tests/property ./internal/cli/report

.PHONY: test lint acceptance race fuzz bench profile snapshot

test:
	go test ./...

lint:
	go vet ./...
	go vet -tags acceptance,maintainer ./...
	golangci-lint run ./...

# The test cache cannot see the programs that these tests run.
acceptance:
	go test -tags acceptance -count 1 -timeout 40m $(ACCEPTANCE)

race:
	go test -race -pgo=off -timeout 30m ./...

# Go fuzzes one target at a time. It lists a package's targets before its name.
fuzz:
	@set -e; \
	listing=$$(go test -list '^Fuzz' ./...) || { echo "$$listing"; exit 1; }; \
	echo "$$listing" | while read -r word package rest; do \
		case $$word in \
		Fuzz*) targets="$$targets $$word" ;; \
		ok) for target in $$targets; do \
				echo "$$package $$target"; \
				go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package </dev/null; \
			done; targets= ;; \
		esac; \
	done

bench:
	go run tools/main.go bench $(BENCHFLAGS) $(DIR)

# The compiler optimises what this profile shows to be hot. DIR is a large repository, as an absolute path.
profile:
	TAGFIX_CORPUS=$(DIR) GOGC=400 go test -pgo=off -trimpath -o /dev/null -run '^$$' -bench Project -benchtime 4s \
		-cpuprofile cmd/tagfix/default.pgo ./cmd/tagfix

snapshot:
	goreleaser release --snapshot --clean
