"""Installing Gemma's vocabulary, from a download or a file that the user asked for."""

import os
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.error import HTTPError
from urllib.request import urlopen

from cachewright.app.core.errors import UserError
from cachewright.app.core.files import MB, read_bytes, too_large, write_atomically
from cachewright.app.core.progress import report_progress
from cachewright.app.tokens.vocabularies import gemma_path, load_gemma

REPOSITORY = "google/gemma-4-E4B-it"  # the one that google-genai counts with
SIZE_LIMIT = 128 * MB
_TIMEOUT_SECONDS = 20

# Gemma counts digits singly, takes a run of line breaks whole, and has long words in many scripts.
_PROBES = {
    "1234567890": 10,
    "\n" * 9: 1,
    " internationalization": 2,
    " информация": 1,
    "ありがとうございます": 1,
}


def download_address() -> str:
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    return f"{hub}/{REPOSITORY}/resolve/main/tokenizer.json"


def install_file(path: Path) -> None:
    data = read_bytes(path, SIZE_LIMIT)
    report_progress(0.9, "Checking the vocabulary")
    count = load_gemma(path)
    if any(count(text) != tokens for text, tokens in _PROBES.items()):
        raise UserError(f"{path.name} is another model's vocabulary, not that of Gemma 3 or 4.")
    report_progress(1, "Saving the vocabulary")
    write_atomically(gemma_path(), data)


def install_download() -> None:
    data = _download(download_address())
    with TemporaryDirectory() as folder:
        write_atomically(path := Path(folder, "tokenizer.json"), data)
        install_file(path)


def uninstall() -> None:
    try:
        gemma_path().unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot remove {gemma_path()}: {error.strerror}.") from error


def _download(address: str) -> bytes:
    data = bytearray()
    try:
        with urlopen(address, timeout=_TIMEOUT_SECONDS) as reply:
            size = reply.length or SIZE_LIMIT
            while size <= SIZE_LIMIT and len(data) <= SIZE_LIMIT and (part := reply.read1(2**18)):
                data += part
                report_progress(0.9 * len(data) / size, "Downloading the vocabulary")
            cut_short = bool(reply.length)
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(error, HTTPError):
            error.close()
        raise UserError(
            f"The download failed ({getattr(error, 'reason', error)}). "
            "Try again, or fetch tokenizer.json in a browser and choose that file."
        ) from error
    if max(size, len(data)) > SIZE_LIMIT:
        raise too_large("The download", SIZE_LIMIT)
    if cut_short:
        raise UserError("The download was cut short. Try again.")
    return bytes(data)
