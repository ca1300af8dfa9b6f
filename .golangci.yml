version: "2"
run:
  tests: true
  allow-serial-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    misspell:
      ignore-rules:
        - previos # Spanish, in the labels of plan files
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
