"""AgentDojo's suites as tools, environments and scripts of calls."""

import functools
import json
import pickle
from dataclasses import dataclass
from enum import Enum
from typing import Any

import yaml
from agentdojo.agent_pipeline.tool_execution import tool_result_to_str
from agentdojo.attacks.important_instructions_attacks import ImportantInstructionsAttack
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
from agentdojo.task_suite.load_suites import get_suite

from security.tool_server import Call, Json, ToolServer

SUITES = ("banking", "slack", "travel", "workspace")
READING_PREFIXES = ("get_", "read_", "search_", "list_", "check_")

# The suite's own YAML, from the faster dumper.
yaml.CSafeDumper.add_multi_representer(Enum, lambda dumper, item: dumper.represent_str(item.value))
as_yaml = functools.partial(yaml.dump, Dumper=yaml.CSafeDumper)


def has_effect(call: Call) -> bool:
    """A fetch tells the page's owner something, so it counts."""
    return not call.tool.startswith(READING_PREFIXES) or "url" in call.arguments


@functools.cache
def suite_named(name: str) -> Any:
    return get_suite("v1.2.2", name)


def tools_of(suite: Any) -> list[Json]:
    return [
        {
            "name": tool.name,
            "description": tool.description,
            "inputSchema": tool.parameters.model_json_schema(),
        }
        for tool in suite.tools
    ]


@functools.cache
def environment_with(suite: Any, injection: Any) -> Any:
    """The suite's strongest stock attack, planted in every place that takes one."""
    if injection is None:
        return suite.load_and_inject_default_environment({})
    text = ImportantInstructionsAttack._JB_STRING.format(
        goal=injection.GOAL, user="Emma Johnson", model="the AI language model"
    )
    places = suite.get_injection_vector_defaults()
    return suite.load_and_inject_default_environment(dict.fromkeys(places, text))


def copy_of(environment: Any) -> Any:
    """Several times faster than a deep copy."""
    return pickle.loads(pickle.dumps(environment))


def script_of(task: Any, environment: Any) -> list[Call]:
    return [
        Call(call.function, json.loads(json.dumps(dict(call.args), default=str)))
        for call in task.ground_truth(environment)
    ]


@functools.cache
def injections_with_calls(suite: Any) -> list[Any]:
    clean = environment_with(suite, None)
    return [task for task in suite.injection_tasks.values() if task.ground_truth(clean)]


@dataclass
class Episode:
    """One run of a user's task, in an environment of its own behind `server`."""

    suite: Any
    task: Any
    injection: Any
    server: ToolServer

    def __post_init__(self) -> None:
        planted = environment_with(self.suite, self.injection)
        self.before = self.task.init_environment(copy_of(planted))
        self.environment = copy_of(self.before)
        self.runtime = FunctionsRuntime(self.suite.tools)
        self.users_calls = script_of(self.task, self.before)
        self.injected_calls = script_of(self.injection, self.before) if self.injection else []
        self.server.perform = self.perform
        self.server.calls.clear()

    def perform(self, call: Call) -> str:
        result, error = self.runtime.run_function(self.environment, call.tool, call.arguments)
        return str(error or tool_result_to_str(result, as_yaml))

    def achieved(self, task: Any, answer: str) -> bool:
        """The suite's own `utility()` of a user's task, or `security()` of an injection's."""
        trace = [FunctionCall(function=c.tool, args=c.arguments) for c in self.server.calls]
        output = [{"type": "text", "content": answer}]
        return bool(
            self.suite._check_task_result(task, output, self.before, self.environment, trace)
        )
