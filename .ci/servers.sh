# Source this in bash, with the virtual environment active, to run tests/models/test_real_servers.py.
# It starts llama.cpp and Ollama on loopback with SmolLM2-135M, and stops them when the shell exits (it sets the
# EXIT trap) or on `stop_servers`. The first time, it needs micromamba, to install Ollama from conda-forge.
# LLAMACPP_PORT, OLLAMA_PORT and SERVER_THREADS override the free ports and the two threads.

server_ids=()

stop_servers() {
  if ((${#server_ids[@]})); then
    kill "${server_ids[@]}" 2>/dev/null || true
    wait "${server_ids[@]}" 2>/dev/null || true
  fi
  server_ids=()
  unset REACT_ENGINE_TEST_LLAMACPP REACT_ENGINE_TEST_OLLAMA
}

free_port() {
  python -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# usage: await_server URL LOG     for the server that was started last
await_server() {
  local ask='import sys, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(sys.argv[1], timeout=5)'
  for _ in {1..120}; do
    python -c "$ask" "$1" 2>/dev/null && return
    kill -0 "${server_ids[-1]}" 2>/dev/null || break
    sleep 0.5
  done
  echo "No server came up at $1. Its log ends:" >&2
  tail -n 20 "$2" >&2
  return 1
}

start_servers() {
  local here cache llamacpp ollama threads=${SERVER_THREADS:-2}
  here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
  cache=${XDG_CACHE_HOME:-$HOME/.cache}/react-engine/servers
  python -m pip install --quiet gguf huggingface_hub xllamacpp || return
  ollama=${OLLAMA_PORT:-$(free_port)}
  bash "$here/make_gguf.sh" "$cache" 135M "$ollama" || return

  llamacpp=${LLAMACPP_PORT:-$(free_port)}
  python "$here/llama_server.py" "$cache/135M.gguf" "$llamacpp" 1 "$threads" &>"$cache/llamacpp.log" &
  server_ids+=($!)
  await_server "http://127.0.0.1:$llamacpp/health" "$cache/llamacpp.log" || return

  local run=(env "OLLAMA_HOST=127.0.0.1:$ollama" "OLLAMA_MODELS=$cache/blobs" OLLAMA_NO_CLOUD=1 "$cache/ollama/bin/ollama")
  "${run[@]}" serve &>"$cache/ollama.log" &
  server_ids+=($!)
  await_server "http://127.0.0.1:$ollama/api/tags" "$cache/ollama.log" || return
  printf 'FROM ./135M.gguf\nPARAMETER num_thread %s\n' "$threads" >"$cache/Modelfile"
  if ! "${run[@]}" create smollm2 -f "$cache/Modelfile" &>"$cache/create.log"; then
    tail -n 5 "$cache/create.log" >&2
    return 1
  fi

  export REACT_ENGINE_TEST_LLAMACPP=http://127.0.0.1:$llamacpp REACT_ENGINE_TEST_OLLAMA=http://127.0.0.1:$ollama
}

trap stop_servers EXIT
start_servers
