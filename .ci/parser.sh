#!/usr/bin/env bash
# The parser installs alone from a git URL, with `regex` and nothing else, and shares no file with the whole package.
set -euo pipefail
checkout=$PWD scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH

parses() {
  venv/bin/python -c "from $1 import parse; assert parse('Action: Search[otters]', ['search']).input == 'otters'"
}

python -m venv venv
venv/bin/pip install --quiet "git+file://$checkout#subdirectory=react_engine/parser"
installed=$(venv/bin/pip list --format=freeze --exclude pip --exclude setuptools | cut -d= -f1 | xargs)
[[ $installed == "react-engine-parser regex" ]]
parses react_engine_parser

venv/bin/pip install --quiet --no-deps "git+file://$checkout"
parses react_engine
venv/bin/pip uninstall --quiet --yes react-engine
parses react_engine_parser
