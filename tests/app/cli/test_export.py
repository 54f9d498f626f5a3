import json

import pytest

from cachewright.app.main import main


def run(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["export", *map(str, arguments)])
    return stopped.value.code


def test_a_request_file_exports_to_the_same_body(tmp_path, capsys):
    body = {"messages": [{"content": "Hi {{x}}", "role": "user"}], "model": "gpt-5.5", "seed": 1}
    (path := tmp_path / "request.json").write_text(json.dumps(body))
    assert run(path, "--model", "gpt-5.5", "--as", "json") == 0
    assert json.dumps(json.loads(capsys.readouterr().out)) == json.dumps(body)


def test_code_for_another_model_with_what_it_drops(tmp_path, capsys):
    path = tmp_path / "call.py"
    assert (
        run("example:support-bot", "-m", "gpt-6.2-sol", "--api=chat", "--as=python", "-o", path)
        == 0
    )
    assert "client.chat.completions.create(**body)" in path.read_text(encoding="utf-8")
    assert run("example:support-bot", "-m", "gpt-5.5") == 0
    assert "takes no breakpoints" in capsys.readouterr().err


def test_an_api_that_the_model_lacks_is_refused(capsys):
    assert run("example:support-bot", "-m", "claude-opus-5-5", "--api", "chat") == 2
    assert "no Chat Completions API" in capsys.readouterr().err


def test_the_input_is_never_overwritten(tmp_path, capsys):
    code = 'client.responses.create(model="gpt-5.5", input="Hi")'
    (path := tmp_path / "app.py").write_text(code)
    assert run(path, "--as", "python", "-o", path) == 2
    assert path.read_text() == code
    assert "replace the input" in capsys.readouterr().err
