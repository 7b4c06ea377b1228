# A copy can drift from a file that the commit does not touch, and a twin can be
# a script or be deleted, so the hooks always run and read the whole repository.
# pre-commit hides unstaged changes but leaves untracked drafts, hence --tracked.
# Where pre-commit stages nothing, --staged takes the commits that it is checking.
- id: dedupe-sync
  name: dedupe (edits that missed a copy)
  description: Fails when the commit edits some copies of a text and not the others. Needs no baseline.
  entry: dedupe sync --check --staged
  language: golang
  pass_filenames: false
  always_run: true

- id: dedupe-drift
  name: dedupe (copies that disagree)
  description: Fails when copies of an instruction disagree and the baseline does not accept it.
  entry: dedupe scan --fail-on drift --tracked
  language: golang
  pass_filenames: false
  always_run: true

- id: dedupe-any
  name: dedupe (new copies or drift)
  description: Also fails on identical copies that the baseline does not accept.
  entry: dedupe scan --fail-on any --tracked
  language: golang
  pass_filenames: false
  always_run: true

- id: dedupe-loss
  name: dedupe (rules that a reader loses)
  description: Fails when the commit takes a rule from an agent, changes a fact in one, or breaks a pointer.
  entry: dedupe context --staged --fail-on loss
  language: golang
  pass_filenames: false
  always_run: true
