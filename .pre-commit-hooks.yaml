# These two leave out the directories that "tagfix ./..." skips, so that they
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

# These two ask git what is staged, so they take no file names. A deleted file
# can bring findings too, and pre-commit runs a hook for one only with always_run.
- id: tagfix-staged
  name: tagfix-staged
  description: Tag what this commit brings, and leave older code alone.
  entry: tagfix --write --staged
  language: golang
  pass_filenames: false
  always_run: true

- id: tagfix-staged-check
  name: tagfix-staged-check
  description: Report what this commit brings, and change nothing.
  entry: tagfix --check --staged
  language: golang
  pass_filenames: false
  always_run: true
