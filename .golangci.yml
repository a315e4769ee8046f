version: "2"

linters:
  default: standard
  disable: [govet] # .ci/run calls go vet itself
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets:
      - std-error-handling
  settings:
    errcheck:
      exclude-functions: [syscall.CloseHandle, golang.org/x/sys/windows.CloseHandle]
    misspell:
      mode: restricted

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
