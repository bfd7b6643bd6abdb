"""The tools, prompts and resources that the conformance suite calls by name."""

import json
import time

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="  # noqa: E501
IMAGE = {"type": "image", "data": PNG, "mimeType": "image/png"}
AUDIO = {"type": "audio", "data": "UklGRiQAAABXQVZF", "mimeType": "audio/wav"}
STRING = {"type": "string"}
ROOTS = {"method": "roots/list", "params": {}}


class RpcError(Exception):
    def __init__(self, code, message, data=None):
        self.error = {"code": code, "message": message} | ({"data": data} if data else {})


def text(words):
    return {"type": "text", "text": words}


def embedded(uri):
    return {"type": "resource", "resource": {"uri": uri, "mimeType": "text/plain", "text": "Here."}}


def form(message, **fields):
    schema = {"type": "object", "properties": fields}
    return {
        "method": "elicitation/create",
        "params": {"message": message, "requestedSchema": schema},
    }


def sample(prompt):
    messages = [{"role": "user", "content": text(prompt)}]
    return {"method": "sampling/createMessage", "params": {"messages": messages, "maxTokens": 50}}


def asking(state=None, **questions):
    """A tool that asks the client these questions, and answers with what it was told."""
    return lambda call: [text(f"state-ok: {json.dumps(call.ask(questions, state))}")]


def logging_tool(call):
    for step in ("Tool execution started", "Tool processing data", "Tool execution completed"):
        call.log(step)
        time.sleep(0.05)
    return [text("Logged.")]


def progress_tool(call):
    for done in (0, 50, 100):
        call.progress(done)
        time.sleep(0.05)
    return [text("Done.")]


def two_rounds(call):
    if call.params.get("requestState") != "second":
        call.ask({"step1": form("Name?", name=STRING)}, "first")
    return asking("second", step2=form("Colour?", color=STRING))(call)


def only_what_the_client_can_answer(call):
    questions = {"sampling": sample("Hello"), "elicitation": form("Name?", name=STRING)}
    return asking(**{key: questions[key] for key in questions if key in call.capabilities})(call)


def needs_sampling(call):
    if "sampling" not in call.capabilities:
        raise RpcError(-32021, "needs sampling", {"requiredCapabilities": {"sampling": {}}})
    return [text("Sampling is there.")]


def announcing(kind):
    return lambda call: call.announce(kind) or [text("Changed.")]


def choices(key):
    return {key: [{"const": f"value{n}", "title": f"Choice {n}"} for n in (1, 2, 3)]}


OPTIONS = STRING | {"enum": ["option1", "option2", "option3"]}
DEFAULTS = form(
    "Check these",
    name=STRING | {"default": "John Doe"},
    age={"type": "integer", "default": 30},
    score={"type": "number", "default": 95.5},
    status=STRING | {"enum": ["active", "inactive", "pending"], "default": "active"},
    verified={"type": "boolean", "default": True},
)
ENUMS = form(
    "Choose",
    untitledSingle=OPTIONS,
    titledSingle=STRING | choices("oneOf"),
    legacyEnum=STRING | {"enum": ["opt1", "opt2", "opt3"], "enumNames": ["One", "Two", "Three"]},
    untitledMulti={"type": "array", "items": OPTIONS},
    titledMulti={"type": "array", "items": choices("anyOf")},
)
NAME = form("What is your name?", name=STRING)
CONFIRM = form("Go on?", ok={"type": "boolean"})

TOOLS = {
    "test_simple_text": lambda call: [text("Plain text.")],
    "test_image_content": lambda call: [IMAGE],
    "test_audio_content": lambda call: [AUDIO],
    "test_embedded_resource": lambda call: [embedded("test://embedded")],
    "test_multiple_content_types": lambda call: [text("Mixed."), IMAGE, embedded("test://mixed")],
    "test_error_handling": lambda call: [text("This tool always fails.")],
    "test_tool_with_logging": logging_tool,
    "test_logging_tool": logging_tool,
    "test_tool_with_progress": progress_tool,
    "test_sampling": lambda call: asking(reply=sample(call.arguments["prompt"]))(call),
    "test_elicitation": lambda call: asking(
        reply=form(call.arguments["message"], username=STRING, email=STRING)
    )(call),
    "test_elicitation_sep1034_defaults": asking(reply=DEFAULTS),
    "test_elicitation_sep1330_enums": asking(reply=ENUMS),
    "test_streaming_elicitation": asking(user_name=NAME),
    "test_missing_capability": needs_sampling,
    "test_trigger_tool_change": announcing("tools"),
    "test_trigger_prompt_change": announcing("prompts"),
    "test_custom_headers": lambda call: [text("Mirrored.")],
    "json_schema_2020_12_tool": lambda call: [text("Accepted.")],
    "test_input_required_result_elicitation": asking(user_name=NAME),
    "test_input_required_result_sampling": asking(capital_question=sample("Capital of France?")),
    "test_input_required_result_list_roots": asking(client_roots=ROOTS),
    "test_input_required_result_request_state": asking("opaque", confirm=CONFIRM),
    "test_input_required_result_tampered_state": asking("signed", confirm=CONFIRM),
    "test_input_required_result_multiple_inputs": asking(
        "opaque", user_name=NAME, greeting=sample("Greet me"), client_roots=ROOTS
    ),
    "test_input_required_result_multi_round": two_rounds,
    "test_input_required_result_capabilities": only_what_the_client_can_answer,
}

SCHEMAS = {
    "test_sampling": {"properties": {"prompt": STRING}},
    "test_elicitation": {"properties": {"message": STRING}},
    "test_custom_headers": {"properties": {"region": STRING | {"x-mcp-header": "Region"}}},
    "json_schema_2020_12_tool": {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$defs": {"address": {"$anchor": "addressDef", "type": "object"}},
        "properties": {"name": STRING, "address": {"$ref": "#/$defs/address"}},
        "allOf": [{"anyOf": [{"required": ["phone"]}, {"required": ["email"]}]}],
        "if": {"required": ["name"]},
        "then": {"required": ["phone"]},
        "else": {"required": ["email"]},
        "additionalProperties": False,
    },
}

PROMPTS = {
    "test_simple_prompt": lambda call: [text("A plain prompt.")],
    "test_prompt_with_arguments": lambda call: [text(json.dumps(call.arguments))],
    "test_prompt_with_embedded_resource": lambda call: [embedded(call.arguments["resourceUri"])],
    "test_prompt_with_image": lambda call: [IMAGE, text("Describe it.")],
    "test_input_required_result_prompt": asking(user_context=form("Context?", context=STRING)),
}

RESOURCES = {
    "test://static-text": {"mimeType": "text/plain", "text": "Static text."},
    "test://static-binary": {"mimeType": "image/png", "blob": PNG},
    "test://watched-resource": {"mimeType": "text/plain", "text": "Watched."},
}
TEMPLATE = "test://template/{id}/data"
