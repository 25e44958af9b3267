"""Serve a GGUF on loopback with llama.cpp's server (PyPI: xllamacpp), token counts at /metrics.

usage: llama_server.py MODEL.gguf PORT SLOTS [THREADS]
"""

import signal
import sys

import xllamacpp

params = xllamacpp.CommonParams()
params.model.path, params.port, params.n_parallel = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
params.hostnames, params.n_ctx, params.endpoint_metrics = ["127.0.0.1"], 4096 * params.n_parallel, True
params.cpuparams.n_threads = params.cpuparams_batch.n_threads = int(sys.argv[4]) if sys.argv[4:] else 2
server = xllamacpp.Server(params)
signal.pause()
