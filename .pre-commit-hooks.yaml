# Both hooks leave out the directories that "tagfix ./..." skips, so that they
# do nothing that a full run would not.
- id: tagfix
  name: tagfix
  description: Bring shared tags to every Terraform or OpenTofu resource.
  entry: tagfix --write
  language: golang
  files: \.(tf|tofu|tfvars|hcl)(\.json)?$
  exclude: (^|/)(\.[^/]+|node_modules)/
  require_serial: true

- id: tagfix-check
  name: tagfix-check
  description: Report missing and invalid tags, and change nothing.
  entry: tagfix --check
  language: golang
  files: \.(tf|tofu|tfvars|hcl)(\.json)?$
  exclude: (^|/)(\.[^/]+|node_modules)/
  require_serial: true
