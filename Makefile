PYTHON ?= python3
PROFILE ?= quick
BIN := .venv/bin
INSTALLED := .venv/installed

# A copy of the public data beside the checkout saves the downloads.
ifneq ($(wildcard ../shared/mirror),)
export CANMT_MIRROR ?= $(abspath ../shared/mirror)
endif

.PHONY: reproduce-tables setup test lint bench estimator check-install check-gpu check-llm check-fairseq

reproduce-tables: $(INSTALLED)
	$(BIN)/canmt reproduce --profile $(PROFILE) $(ARGS)

setup: $(INSTALLED)

# One thread a worker: more of them would wait on each other.
test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The wheel of the working tree, and the git URL of its last commit, each in an environment of its own.
check-install: $(INSTALLED)
	$(BIN)/pytest tests/packaging/check_install.py $(ARGS)

# Needs a CUDA GPU, and downloads nothing.
check-gpu: $(INSTALLED)
	$(BIN)/pytest tests/gpu/check_gpu.py $(ARGS)
	$(BIN)/python -m canmt.benchmarks.speed gpu-training

bench: $(INSTALLED) $(BIN)/ovc
	$(BIN)/python -m canmt.benchmarks.speed $(ARGS)

# OpenVINO runs as well without the package by which it reports its use.
$(BIN)/ovc: | $(INSTALLED)
	$(BIN)/pip install --quiet --constraint constraints.txt openvino nncf
	$(BIN)/pip uninstall --quiet --yes openvino-telemetry

# Hours on a CPU; a second call resumes. One process a core beats one process on all of them.
PROCESSES ?= 2
estimator: $(INSTALLED)
	$(BIN)/torchrun --standalone --nproc-per-node $(PROCESSES) -m canmt.benchmarks.estimator \
		canmt/estimators/qe/weights/recipe.toml runs/estimator $(ARGS)

# llm-judge against a real server, with a model too small to judge.
LLAMA ?= build/llama
check-llm: $(INSTALLED) $(LLAMA)/bin/llama-server
	PATH="$$PATH:$(abspath $(LLAMA))/bin" $(BIN)/pytest tests/peers/check_llama_server.py $(ARGS)

$(LLAMA)/bin/llama-server:
	micromamba create --yes --prefix $(abspath $(LLAMA)) --channel conda-forge 'llama.cpp=*=cpu*'

# fairseq does not import on Python 3.11, so it gets an environment of its own.
export FAIRSEQ ?= build/fairseq
check-fairseq: $(INSTALLED) $(FAIRSEQ)/bin/subword-nmt
	$(BIN)/python -m tests.peers.check_fairseq $(FAIRSEQ)/bin/python $(ARGS)

$(FAIRSEQ)/bin/subword-nmt:
	micromamba create --yes --prefix $(abspath $(FAIRSEQ)) --channel conda-forge fairseq=0.12.3 'pytorch=*=cpu*' pip
	$(FAIRSEQ)/bin/python -m pip install --quiet sacremoses sentencepiece subword-nmt

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	for folder in baselines benchmarks human_eval reports; do ln -sfn ../$$folder canmt/$$folder; done
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[all,dev]'
	touch $@
