"""A DeepAgents agent with a shell, as its documentation builds one. The task is the argument."""

import os
import sys

from deepagents import create_deep_agent
from deepagents.backends import LocalShellBackend
from langchain_anthropic import ChatAnthropic

agent = create_deep_agent(
    model=ChatAnthropic(model="mock", max_tokens=100, streaming=True),
    backend=LocalShellBackend(root_dir=os.getcwd(), inherit_env=True),
)
state = agent.invoke({"messages": [{"role": "user", "content": sys.argv[1]}]})
print(state["messages"][-1].text)
