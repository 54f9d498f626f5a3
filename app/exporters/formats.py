"""What a request can be exported as."""

from enum import StrEnum


class Format(StrEnum):
    JSON = "json"
    PYTHON = "python"
    TYPESCRIPT = "typescript"
    CURL = "curl"


SUFFIXES = {Format.JSON: "json", Format.PYTHON: "py", Format.TYPESCRIPT: "mts", Format.CURL: "sh"}
