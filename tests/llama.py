"""A real llama-server, with a real prefix cache, started on loopback."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx2
import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def llama_server():
    """Gives its address."""
    program, model = (os.environ.get(f"CACHEWRIGHT_TEST_{n}") for n in ("LLAMA_SERVER", "GGUF"))
    if not (program and model):
        pytest.skip("CACHEWRIGHT_TEST_LLAMA_SERVER and CACHEWRIGHT_TEST_GGUF are not set")
    port = free_port()
    options = ["--host", "127.0.0.1", "--port", str(port), "-c", "8192", "-np", "1", "-t", "1"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([program, "-m", model, *options], **quiet) as server:
        try:
            while not _ready(url := f"http://127.0.0.1:{port}"):
                assert server.poll() is None, "llama-server stopped while starting"
                time.sleep(0.1)
            yield url
        finally:
            server.kill()


def _ready(url):
    try:
        return httpx2.get(f"{url}/health", trust_env=False).is_success
    except httpx2.TransportError:
        return False
