version: "2"
run:
  tests: true
  build-tags: [acceptance, maintainer]
linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable: [errorlint, gochecknoinits, misspell, unconvert, unparam]
  settings:
    errcheck:
      # A failed write to a report stream is caught once, when it is flushed.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
