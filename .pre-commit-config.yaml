# Turn it on with `.venv/bin/pre-commit install`. It runs the project's own pinned tools, so it agrees with CI.
repos:
  - repo: local
    hooks:
      - id: lint
        name: make lint
        entry: make lint
        language: system
        files: \.py$|^pyproject\.toml$
        pass_filenames: false
