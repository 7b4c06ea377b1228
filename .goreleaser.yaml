version: 2
project_name: dedupe
dist: .dist

builds:
  - main: ./cmd/dedupe
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README*, docs/*, references/*.md]

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ .Version }}-snapshot.{{ .ShortCommit }}"

# The archives are only built; where they are published is up to whoever builds them.
release:
  disable: true
