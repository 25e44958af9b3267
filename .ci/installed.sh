#!/usr/bin/env bash
# The package works from outside the checkout, installed from a wheel and from a git URL.
# Needs the llama.cpp server of servers.sh.
set -euo pipefail
checkout=$PWD scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git clone --quiet "$checkout" "$scratch/source"
cd "$scratch"

python -m pip wheel --quiet --no-deps --wheel-dir dist ./source
top_level=$(python -m zipfile --list dist/*.whl | awk 'NR > 1 {print $1}' | cut -d/ -f1 | grep -v dist-info | sort -u)
[[ $top_level == react_engine ]]

for source in dist/*.whl "git+file://$checkout"; do
  python -m venv --clear venv
  venv/bin/pip install --quiet "$source"
  venv/bin/react-engine run "What is 1234 times 56?" --tools calculator \
    --model llamacpp: --base-url "$REACT_ENGINE_TEST_LLAMACPP" --json | grep '"observation": "69104"'
done
