# Reviews each change to the specs by its meaning, and fails on a breaking change that has no waiver.
name: Spec review

on:
  pull_request:
    paths: ["specs/**"]

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    runs-on: ubuntu-latest
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      # In another project, install it with `cargo install --locked --git URL attrgen`.
      - run: cargo install --locked --debug --path gen
      - run: attrgen check --format github
      - name: Write the review
        run: |
          attrgen review --base "$BASE" > review.md || test $? = 1
          cat review.md >> "$GITHUB_STEP_SUMMARY"
      - name: Comment on the pull request
        # A fork's token cannot write.
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file review.md
      - run: attrgen diff --base "$BASE" --format github
