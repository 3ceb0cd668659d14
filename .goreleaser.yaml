# goreleaser release --snapshot --clean builds everything into dist/.
version: 2
project_name: posthorn

builds:
  - main: ./cmd/posthorn
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/posthorn-mq/posthorn/cmd/posthorn/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files: [README.md, CHANGELOG.md*, LICENSE*, openapi.yaml, docs/*]

nfpms:
  - formats: [deb]
    description: A message broker that keeps everything in PostgreSQL
    homepage: https://github.com/posthorn-mq/posthorn
    maintainer: The Posthorn project
    section: net
    recommends: [postgresql (>= 15)]
    contents:
      - { src: packaging/posthorn.service, dst: /usr/lib/systemd/system/posthorn.service, file_info: { mode: 0644 } }
      - { src: packaging/posthorn.env, dst: /etc/default/posthorn, type: config|noreplace, file_info: { mode: 0600 } }
      - { src: README.md, dst: /usr/share/doc/posthorn/README.md }
      - { src: docs, dst: /usr/share/doc/posthorn/docs, type: tree }
    scripts:
      postinstall: packaging/postinst
      preremove: packaging/prerm
      postremove: packaging/postrm

checksum:
  name_template: checksums.txt

changelog:
  disable: true
