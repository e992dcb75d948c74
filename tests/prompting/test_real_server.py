"""`transformers serve`, with a real instruction model, stands for Ollama and vLLM."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from huggingface_hub import snapshot_download

from msd_core.models.prompted.prompt import INSTRUCTION_MODEL
from msd_core.workspace.contents.predictions import load_predictions
from msd_core.workspace.modelling.evaluating import evaluate
from msd_core.workspace.prompting.asking import prompt_run
from msd_core.workspace.prompting.orders import PromptRequest

_SERVE = (sys.executable, "-c", "from transformers.cli.transformers import main; main()", "serve")


@pytest.fixture
def server(tmp_path):
    files = ["*.json", "*.txt", "model.safetensors"]
    try:
        snapshot_download(INSTRUCTION_MODEL, allow_patterns=files, local_files_only=True)
    except OSError:
        snapshot_download(INSTRUCTION_MODEL, allow_patterns=files)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        *_SERVE,
        INSTRUCTION_MODEL,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--device",
        "cpu",
        "--dtype",
        "float32",
    ]
    log = tmp_path / "serve.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, env=os.environ | {"HF_HUB_OFFLINE": "1"}, stdout=output, stderr=output
        )
    try:
        # Only a bound on a hang.
        for _ in range(3000):
            assert process.poll() is None, log.read_text()
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


def test_a_real_server_answers_and_each_post_is_accounted_for(workspace, corpus, server):
    request = PromptRequest(INSTRUCTION_MODEL, corpus.name, shots=2, limit=3, base_url=server, max_tokens=6)
    run = prompt_run(workspace, request)
    asked = load_predictions(workspace, run).dropna(subset="answer")
    measured = evaluate(workspace, run)
    assert measured.metrics.n + measured.abstained == len(asked) == 3
    assert (asked["answer"] != "").all()
    read = asked.dropna(subset="flagged")
    assert len(read)
    assert read["flagged"].tolist() == [int("Yes" in answer) for answer in read["answer"]]
