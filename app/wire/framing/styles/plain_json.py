"""Claude: definitions as JSON, and each argument of a call as an element of its own."""

from cachewright.app.core.readable_json import pretty
from cachewright.app.core.request import Json
from cachewright.app.wire.framing.styles.schema import Style, arguments_of, spaced_json
from cachewright.app.wire.pieces import Call, Declaration


def _tool(tool: Declaration) -> str:
    described = {"description": tool.description} if tool.description else {}
    return spaced_json(described | {"name": tool.name, "parameters": tool.schema})


def _call(call: Call) -> str:
    elements = "".join(
        f'<parameter name="{name}">{value if isinstance(value, str) else spaced_json(value)}'
        "</parameter>\n"
        for name, value in arguments_of(call).items()
    )
    return f"{call.name}\n{elements}"


def _output_schema(output: Json) -> str:
    return pretty(output["schema"])


STYLE = Style(_tool, _call, lambda result: result.arguments, _output_schema)
