# A copy can drift from a file that the commit does not touch, so the hooks get
# no file names and read the whole repository.
- id: dedupe-drift
  name: dedupe (copies that disagree)
  description: Fails when copies of an instruction disagree and the baseline does not accept it.
  entry: dedupe scan --fail-on drift
  language: golang
  pass_filenames: false
  files: &read '(?i)(\.(md|mdc|mdx|markdown)|(^|/)\.(cursorrules|windsurfrules|clinerules|dedupe\.toml|dedupe-baseline\.json))$'

- id: dedupe-any
  name: dedupe (new copies or drift)
  description: Also fails on identical copies that the baseline does not accept.
  entry: dedupe scan --fail-on any
  language: golang
  pass_filenames: false
  files: *read
