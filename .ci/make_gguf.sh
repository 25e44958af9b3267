#!/bin/bash
# Make DIR/SIZE.gguf (q8_0) from SmolLM2-SIZE-Instruct, for llama.cpp and Ollama, and install Ollama in DIR/ollama.
# usage: make_gguf.sh DIR SIZE [PORT]     SIZE: 135M, 360M or 1.7B; PORT: a free one, for Ollama to convert on
# needs: pip install huggingface_hub gguf; micromamba
set -euo pipefail
mkdir -p "$1"
cd "$1"
size=$2
[[ -x ollama/bin/ollama ]] || micromamba create -qy -p "$PWD/ollama" -c conda-forge 'ollama=*=cpu*'
[[ -f $size.gguf ]] && exit
python - "$size" <<'PY'
import sys
from huggingface_hub import hf_hub_download
for name in ("config.json", "generation_config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"):
    hf_hub_download(f"HuggingFaceTB/SmolLM2-{sys.argv[1]}-Instruct", name, local_dir=sys.argv[1])
PY
export OLLAMA_HOST=127.0.0.1:${3:-11599} OLLAMA_MODELS=$PWD/blobs OLLAMA_NO_CLOUD=1
ollama/bin/ollama serve >ollama.log 2>&1 &
trap "kill $!" EXIT
for _ in {1..60}; do ollama/bin/ollama list &>/dev/null && break; sleep 1; done
echo "FROM $PWD/$size" >Modelfile
ollama/bin/ollama create converted -q q8_0 -f Modelfile &>>ollama.log
# Ollama leaves the pre-tokenizer at "default", which splits " *" and " (" wrongly and spoils the model's output.
gguf-new-metadata --force --pre-tokenizer smollm \
  "$(ollama/bin/ollama show converted --modelfile | awk '/^FROM/ {print $2}')" "$size.part" &>>ollama.log
mv "$size.part" "$size.gguf"
