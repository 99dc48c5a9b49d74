version: 2
project_name: tagfix

before:
  hooks:
    - go run tools/main.go packaging .tools/share

builds:
  - main: ./cmd/tagfix
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README*
      - { src: .tools/share/tagfix.1, dst: man/tagfix.1 }
      - { src: .tools/share/tagfix.bash, dst: completions/tagfix.bash }
      - { src: .tools/share/_tagfix, dst: completions/_tagfix }
      - { src: .tools/share/tagfix.fish, dst: completions/tagfix.fish }

nfpms:
  - formats: [deb]
    maintainer: The tagfix authors
    description: Bring shared tags to every Terraform or OpenTofu resource
    license: MIT
    section: devel
    contents:
      - { src: LICENSE, dst: /usr/share/doc/tagfix/copyright }
      - { src: .tools/share/tagfix.1.gz, dst: /usr/share/man/man1/tagfix.1.gz }
      - { src: .tools/share/tagfix.bash, dst: /usr/share/bash-completion/completions/tagfix }
      - { src: .tools/share/_tagfix, dst: /usr/share/zsh/vendor-completions/_tagfix }
      - { src: .tools/share/tagfix.fish, dst: /usr/share/fish/vendor_completions.d/tagfix.fish }

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot.{{ .ShortCommit }}"
