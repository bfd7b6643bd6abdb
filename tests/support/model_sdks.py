"""One reply, as each API's official Python SDK understands it."""

from dataclasses import dataclass
from functools import cache

import anthropic
import ollama
import openai
from google import genai

ASKED = [{"role": "user", "content": "go"}]


@dataclass
class Understood:
    calls: list  # of (name, arguments)
    text: str
    promises_call: bool | None = None  # what the stop reason says, where the API has one


@cache
def openai_client(base_url, key):
    return openai.OpenAI(base_url=f"{base_url}/v1", api_key=key, max_retries=0)


@cache
def anthropic_client(base_url, key):
    return anthropic.Anthropic(base_url=base_url, api_key=key, max_retries=0)


@cache
def ollama_client(base_url, key):
    return ollama.Client(base_url, headers={"Authorization": f"Bearer {key}"})


@cache
def gemini_client(base_url, key):
    return genai.Client(api_key=key, http_options={"base_url": base_url})


def ask_chat(base_url, key, streams):
    completions = openai_client(base_url, key).chat.completions
    if streams:
        with completions.stream(model="m", messages=ASKED) as stream:
            choice = stream.get_final_completion().choices[0]
    else:
        choice = completions.create(model="m", messages=ASKED).choices[0]
    calls = [(c.function.name, c.function.arguments) for c in choice.message.tool_calls or []]
    return Understood(calls, str(choice.message.content), choice.finish_reason == "tool_calls")


def ask_responses(base_url, key, streams):
    responses = openai_client(base_url, key).responses
    if streams:
        with responses.stream(model="m", input="go") as stream:
            events = list(stream)
            response = stream.get_final_response()
        # Some clients act on the items as they finish, and others on the last event.
        finished = [event.item for event in events if event.type == "response.output_item.done"]
        assert [item.type for item in finished] == [item.type for item in response.output]
    else:
        response = responses.create(model="m", input="go")
    calls = [(i.name, i.arguments) for i in response.output if i.type == "function_call"]
    return Understood(calls, response.output_text)


def ask_anthropic(base_url, key, streams):
    messages = anthropic_client(base_url, key).messages
    if streams:
        with messages.stream(model="m", max_tokens=9, messages=ASKED) as stream:
            message = stream.get_final_message()
    else:
        message = messages.create(model="m", max_tokens=9, messages=ASKED)
    calls = [(block.name, block.input) for block in message.content if block.type == "tool_use"]
    text = "".join(block.text for block in message.content if block.type == "text")
    return Understood(calls, text, message.stop_reason == "tool_use")


def ask_ollama(base_url, key, streams):
    reply = ollama_client(base_url, key).chat("m", ASKED, stream=streams)
    messages = [part.message for part in (reply if streams else [reply])]
    functions = [call.function for message in messages for call in message.tool_calls or []]
    text = "".join(message.content or "" for message in messages)
    return Understood([(function.name, function.arguments) for function in functions], text)


def ask_gemini(base_url, key, streams):
    models = gemini_client(base_url, key).models
    if streams:
        replies = list(models.generate_content_stream(model="m", contents="go"))
    else:
        replies = [models.generate_content(model="m", contents="go")]
    parts = [part for reply in replies for part in reply.parts or []]
    calls = [(p.function_call.name, p.function_call.args) for p in parts if p.function_call]
    return Understood(calls, "".join(part.text or "" for part in parts))


SDKS = {
    "openai-chat": ask_chat,
    "openai-responses": ask_responses,
    "anthropic": ask_anthropic,
    "ollama": ask_ollama,
    "gemini": ask_gemini,
}
