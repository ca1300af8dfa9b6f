# The release files, which `make dist` writes. Nothing is published.
version: 2
project_name: planstep
dist: dist

snapshot:
  version_template: '{{ trimprefix .Env.VERSION "v" }}'

builds:
  - targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/planstep/planstep/internal/sys/version.stamped={{ .Version }}"]
    mod_timestamp: "946684800" # the time of the other files, below
    hooks:
      post: go run ./internal/host/dist '{{ .Version }}' {{ .Os }} {{ .Arch }} '{{ .Path }}'

archives:
  - name_template: planstep_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    # Fixed owners, modes and times, so that the same source gives the same checksums.
    builds_info: { owner: root, group: root, mode: 0755 }
    files:
      - { src: LICENSE, info: &text { owner: root, group: root, mode: 0644, mtime: "2000-01-01T00:00:00Z" } }
      - { src: README.md, info: *text }
      - { src: "{{ dir .ArtifactPath }}/THIRD_PARTY_LICENSES", strip_parent: true, info: *text }

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/*.mcpb

release:
  disable: true
