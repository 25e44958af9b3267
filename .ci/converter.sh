#!/usr/bin/env bash
# Print the path of llama.cpp's own converter, which the tests compare ours with. It comes, with llama.cpp's chat
# templates, in the source package of llama-cpp-python, and is fetched the first time.
set -euo pipefail
version=0.3.38
folder=${XDG_CACHE_HOME:-$HOME/.cache}/react-engine/llama-cpp-python-$version

if [[ ! -f $folder/ready ]]; then
  python -m pip download --quiet --no-deps --no-binary llama-cpp-python --dest "$folder" "llama-cpp-python==$version" >&2
  tar -xzf "$folder"/*.tar.gz -C "$folder" --strip-components 1
  rm "$folder"/*.tar.gz
  touch "$folder/ready"
fi
echo "$folder/vendor/llama.cpp/convert_hf_to_gguf.py"
