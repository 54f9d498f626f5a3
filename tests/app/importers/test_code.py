import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.analysis.importing import import_source
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Api
from cachewright.app.importers.pasted import Remarks
from cachewright.app.importers.requests import read_requests
from cachewright.app.layout.variables import NEVER
from tests.app.importers.samples import bodies, read

KEY = "sk-ant-api03-" + "a1B2" * 10
PYTHON = f'''
import anthropic, textwrap
from datetime import datetime

KEY = "{KEY}"
client = anthropic.Anthropic(api_key=KEY)

def answer(question, user):
    messages = [{{"role": "user", "content": "Hello, " + user.name}}]
    messages.append({{"role": "assistant", "content": "It’s “me”."}})
    return client.messages.create(
        model=MODEL,
        max_tokens=100,
        system=f"Now: {{datetime.now():%H:%M}}\\n" + RULES.format(shop="Acme"),
        tools=load_tools(),
        messages=[*messages, {{"role": "user", "content": question}}],
        extra_headers={{"x-api-key": KEY}},
    )

MODEL = "claude-sonnet-5-5"
RULES = textwrap.dedent("""
    Work for {{shop}}.
""").strip()
'''
CURL = f"""export MODEL=gpt-5.5
curl https://api.openai.com/v1/responses \\
  -H "Authorization: Bearer {KEY}" \\
  -d @- <<EOF
{{"model": "$MODEL", "instructions": "At $(date +%s), \\$5.", "input": "${{QUESTION}}"}}
EOF
"""
SIMPLE = {"model": "gpt-5.5", "input": "It's $5"}


def test_python_is_worked_out_without_running():
    assert bodies(PYTHON) == [
        {
            "model": "claude-sonnet-5-5",
            "max_tokens": 100,
            "system": "Now: {{current_time}}\nWork for Acme.",
            "messages": [
                {"role": "user", "content": "Hello, {{user_name}}"},
                {"role": "assistant", "content": "It’s “me”."},
                {"role": "user", "content": "{{question}}"},
            ],
        }
    ]


def test_python_has_no_effects(tmp_path):
    path = tmp_path / "made"
    code = f"client.responses.create(model='m', input=open({str(path)!r}, 'w').write('x'))"
    assert bodies(code)[0]["input"].startswith("{{")
    assert not path.exists()


@pytest.mark.parametrize(
    "code",
    [
        "client.responses.create(model=“gpt-5.5”, input=“It's $5”)",
        "    r = await client.responses.create(\r\n      model='gpt-5.5', input=\"It's $5\")",
        ">>> args = dict(model='gpt-5.5')\n>>> client.responses.create(**args, input=\"It's $5\")",
        "Try:\n```python\nclient.responses.create(model='gpt-5.5', input=\"It's \" + '$5')\n```",
        f"requests.post('https://host/v1/responses', headers=h, json={SIMPLE!r})",
        f"payload = {SIMPLE!r}",
        """curl $URL/v1/responses -d '{"model": "gpt-5.5", "input": "It'\\''s $5"}' | jq .""",
        """$ curl --data-raw "{\\"model\\": \\"gpt-5.5\\", \\"input\\": \\"It's \\$5\\"}" host""",
        """curl host --json $'{"model": "gpt-5.5", "input": "It\\'s $5"}'""",
        f"""curl host \\\r\n -d "$(cat <<'E'\r\n{json.dumps(SIMPLE)}\r\nE\r\n)" """,
        f"""cat > b.json <<'E'\n{json.dumps(SIMPLE)}\nE\n# it's sent\ncurl h -d @b.json""",
        """```bash\ncurl host -d ‘{"model": "gpt-5.5", "input": "It's $5"}’\n```""",
    ],
    ids=range(12),
)
def test_spellings_of_one_call(code):
    assert bodies(code) == [SIMPLE]


def test_gemini_arguments_become_its_wire_body():
    [request], _ = read("""
cache = client.caches.create(model=M,
    config=types.CreateCachedContentConfig(contents=["Book"], ttl="60s"))
client.models.generate_content(model="gemini-3.8-flash", contents="Hi",
    config=types.GenerateContentConfig(cached_content=cache.name, max_output_tokens=5))
""")
    assert (request.api, request.model) == (Api.GENERATE_CONTENT, "gemini-3.8-flash")
    assert request.body == {
        "contents": [{"parts": [{"text": "Hi"}], "role": "user"}],
        "cachedContent": "cachedContents/imported",
        "generationConfig": {"maxOutputTokens": 5},
    }
    assert request.cache_object == {
        "ttl": "60s",
        "contents": [{"parts": [{"text": "Book"}], "role": "user"}],
    }


def test_curl_expands_what_it_can_and_names_the_rest():
    assert bodies(CURL) == [
        {"model": "gpt-5.5", "instructions": "At {{date}}, $5.", "input": "{{question}}"}
    ]


@pytest.mark.parametrize(
    ("url", "model"),
    [
        (
            "https://g.test/v1beta/models/gemini-3.8-flash:generateContent?key=abc",
            "gemini-3.8-flash",
        ),
        ("https://b.test/model/us.anthropic.claude-x-v1%3A0/invoke", "us.anthropic.claude-x-v1:0"),
        ("https://a.test/openai/deployments/gpt-4.1/chat/completions?api-version=1", "gpt-4.1"),
    ],
)
def test_the_model_may_be_in_the_url(url, model):
    [request], _ = read(f"""curl "{url}" -d '{{"contents": []}}'""")
    assert request.model == model


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("curl host -d @/etc/hostname", "sends a file"),
        (f"curl host -H 'x-api-key: {KEY}' \\\n -d '{{", "Line 2: A quote is not closed"),
        (f"c = A('{KEY}')\nc.messages.create(model=,)", "Line 2: It is not valid Python"),
        ("a = 'xx'\n" + "a = a + a\n" * 60 + "c.responses.create(input=a)", "limit"),
        ("a = [1]\n" + "a = [a, a]\n" * 60 + "c.responses.create(input=a)", "limit"),
        ("a=xx\n" + "a=$a$a\n" * 60 + "curl host -d $a", "limit"),
    ],
    ids=range(6),
)
def test_refusals_name_the_cause_and_no_key(code, cause):
    with pytest.raises(UserError, match=cause) as raised:
        read(code)
    assert KEY not in str(raised.value)


def test_functions_that_build_the_request_are_followed():
    code = """
def rules(tone="brief"):
    "The system prompt."
    opening = f"Be {tone}."
    return opening + rules()
def build(question):
    return {"model": "gpt-5.5", "instructions": rules(), "input": question}
client.responses.create(**build(asked), **options)
"""
    remarks = Remarks()
    [request] = read_requests(code.encode(), "app.py", [], remarks)
    expected = {"model": "gpt-5.5", "instructions": "Be brief.{{rules}}", "input": "{{asked}}"}
    assert request.body == expected
    assert remarks.notes == ["The code does not show the value of **options, so it was left out."]


def test_a_class_and_a_mapping_that_is_filled_in_steps_are_followed():
    code = """
class Bot:
    MODEL = "gpt-5.5"
    def __init__(self):
        self.rules = "Today is DAY. ".replace("DAY", date.today()) + Path("faq.md").read_text()
        self.notes = ""
    def ask(self, docs):
        options = dict(model=self.MODEL)
        options["instructions"] = self.rules
        options.update(input=self.notes + " ".join(doc.text for doc in docs))
        with self.client.responses.stream(**options) as stream:
"""
    assert bodies(code) == [
        {
            "model": "gpt-5.5",
            "instructions": "Today is {{today}}. {{faq}}",
            "input": "{{notes}}{{docs}}",
        }
    ]


TYPESCRIPT = rf"""/* It's the support bot. */
import Anthropic from "@anthropic-ai/sdk";
import type {{ Order }} from './orders'

const client = new Anthropic({{ apiKey: "{KEY}" }});
const RULES: string = ['Be \'kind\'.', "\u00e9\ud83d\ude42\u{{41}}"].join("\n")
const opening = (shop: string) => `Work for ${{shop}}. \${{x}} ${{JSON.stringify({{ a: [1] }})}}`;
interface Asked {{ question: string; order?: Order }}

export async function answer({{ question, order }}: Asked): Promise<Map<string, number>> {{
  const messages: Anthropic.MessageParam[] = [{{ role: "user" as const, content: order!.id }}];
  if (/["(]\)/.test(question)) {{ count += 1 }}
  messages.push({{ role: "assistant", content: "Yes?" }}, {{ role: "user", content: question }});
  const reply = await client.messages
    .create({{
      model: process.env.MODEL ?? "claude-sonnet-5-5", // or another
      max_tokens: 1e3, temperature: .5,
      system: `Now: ${{new Date().toISOString()}}\n${{opening("Acme")}} ` + RULES.trim(),
      messages,
    }} satisfies Params, {{ headers: {{ "x-api-key": "{KEY}" }} }});
  return reply.content.map((part) => part.text).join("");
}}
"""


def test_typescript_is_worked_out_without_running():
    assert bodies(TYPESCRIPT) == [
        {
            "model": "claude-sonnet-5-5",
            "max_tokens": 1000,
            "temperature": 0.5,
            "system": "Now: {{current_time}}\nWork for Acme. ${x} {\"a\":[1]} Be 'kind'.\né🙂A",
            "messages": [
                {"role": "user", "content": "{{order_id}}"},
                {"role": "assistant", "content": "Yes?"},
                {"role": "user", "content": "{{question}}"},
            ],
        }
    ]


@pytest.mark.parametrize(
    "code",
    [
        """client.responses.create({model: "gpt-5.5", input: "It's $5"})""",
        """await ai.responses.create({ model: 'gpt-5.5', input: `It's $5` });""",
        """const input = "It's $5"\nfetch(u, {body: JSON.stringify({model: "gpt-5.5", input})})""",
        """let body = {model: "gpt-5.5"};\nbody.input = "It's $5";\naxios.post(url, body, {});""",
        """```ts\nconst b = {model: "gpt-5.5", input: "It's $5"}\nc.responses.create(b)\n```""",
    ],
    ids=range(5),
)
def test_spellings_of_one_call_in_typescript(code):
    assert bodies(code) == [SIMPLE]


def test_gemini_in_typescript():
    [request], _ = read("""const reply = await ai.models.generateContent({
  model: "gemini-3.8-flash", contents: question,
  config: { systemInstruction: "Be brief.", maxOutputTokens: 5 } });""")
    assert request.model == "gemini-3.8-flash"
    assert request.body == {
        "contents": [{"parts": [{"text": "{{question}}"}], "role": "user"}],
        "systemInstruction": {"parts": [{"text": "Be brief."}], "role": "user"},
        "generationConfig": {"maxOutputTokens": 5},
    }


@given(
    st.integers(0, len(TYPESCRIPT)), st.integers(0, 60), st.text("(){}[]`'\",.=>?$\\", max_size=3)
)
def test_damaged_typescript_is_read_or_refused(at, lost, added):
    try:
        said = repr(read(TYPESCRIPT[:at] + added + TYPESCRIPT[at + lost :]))
    except UserError as error:
        said = str(error)
    assert KEY not in said


def test_constants_and_files_are_taken_not_to_change():
    code = b"""terms = open("legal/a.txt").read()
client.responses.create(model="gpt-5.5", instructions=CATALOG + terms, input=text + QUESTION)"""
    [candidate] = import_source(code, "app.py").candidates
    still = {v.name: v.rate == NEVER for v in candidate.layout.variables}
    assert still == {"catalog": True, "terms": True, "text": False, "question": False}


def test_a_limit_that_messages_requires_gets_a_stand_in():
    code = "client.messages.create(model='m', max_tokens=LIMIT, messages=[], tools=TOOLS)"
    assert bodies(code) == [{"model": "m", "max_tokens": 1_024, "messages": []}]


def test_what_code_leaves_unsaid_is_noted():
    [candidate] = import_source(PYTHON.encode(), "app.py").candidates
    assert "does not show {{user_name}}, {{current_time}}" in candidate.notes[-1]
    other = b"from langchain_openai import ChatOpenAI\nChatOpenAI().invoke('Hi')"
    assert "it became prompt text" in import_source(other, "chain.py").notes[0]


def test_code_that_hides_its_whole_request_says_so():
    with pytest.raises(UserError, match="Line 2: The code does not show the prompt"):
        read("import anthropic\nclient.messages.create(**load())")
