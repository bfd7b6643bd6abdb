"""The official Python SDK as the client, in both eras, against the reference servers."""

import json
import subprocess
from pathlib import Path

import anyio
import pytest
from anyio.to_thread import run_sync
from mcp import MCPError, types
from support.gateway import eventually
from support.mcp_clients import MODERN, sdk_client, sdk_stdio_client, text_of, tool_names
from support.servers import everything_server, filesystem_server, git_server, modern_only_server

pytestmark = pytest.mark.anyio
in_both_eras = pytest.mark.parametrize("mode", ["legacy", "auto"])


@pytest.mark.parametrize("mode, connect", [("legacy", sdk_stdio_client), ("auto", sdk_client)])
async def test_a_read_passes_a_write_waits_a_move_is_denied(gateway, mode, connect):
    note, draft = gateway.project / "note.txt", gateway.project / "draft.txt"
    note.write_text("héllo")
    servers = {"files": filesystem_server(gateway.project)}
    gateway.write_policy({"extends": "strict", "servers": servers, "mcp": {"*_move_*": "deny"}})
    if connect is sdk_client:
        gateway.serve()

    async def approve(progress, total, message):
        if message.endswith(approval := gateway.next_approval()["id"]) and not approved:
            assert not draft.exists()
            approved.append(gateway.run("approve", approval))

    approved = []
    async with connect(gateway, mode) as client:
        assert (client.protocol_version == MODERN) == (mode == "auto")
        names = await tool_names(client)
        assert "files_write_file" in names and "files_move_file" not in names
        read = await client.call_tool("files_read_text_file", {"path": str(note)})
        assert text_of(read) == "héllo" and read.structured_content == {"content": "héllo"}
        write = {"path": str(draft), "content": "new"}
        await client.call_tool("files_write_file", write, progress_callback=approve)
        assert approved and draft.read_text() == "new"
        move = {"source": str(note), "destination": str(gateway.project / "moved.txt")}
        denied = await client.call_tool("files_move_file", move)
        assert denied.is_error and "policy_denied" in text_of(denied) and note.exists()
        assert "policy.yaml" not in text_of(denied)
    tiers = [line["tier"] for line in gateway.audit(event="decision", door="mcp")]
    assert tiers == ["allow", "prompt", "allow", "deny"]


async def test_the_git_server(gateway):
    def git(*arguments):
        return subprocess.check_output(["git", "-C", gateway.project, *arguments], text=True)

    git("init", "--quiet", "--initial-branch=main")
    (gateway.project / "a.txt").write_text("a")
    rules = {"git_git_add": "allow", "git_git_reset": "deny"}
    gateway.serve(
        {"extends": "strict", "servers": {"git": git_server(gateway.project)}, "mcp": rules}
    )
    here = {"repo_path": str(gateway.project)}
    async with sdk_client(gateway) as client:
        assert "a.txt" in text_of(await client.call_tool("git_git_status", here))
        await client.call_tool("git_git_add", here | {"files": ["a.txt"]})
        assert "policy_denied" in text_of(await client.call_tool("git_git_reset", here))
    assert git("status", "--short") == "A  a.txt\n"


async def answer_form(context, params):
    return types.ElicitResult(action="accept", content={"name": "Ada"})


async def answer_sampling(context, params):
    reply = types.TextContent(type="text", text="sampled words")
    return types.CreateMessageResult(role="assistant", content=reply, model="none")


@in_both_eras
async def test_the_everything_server(gateway, mode):
    server = everything_server() | {"env": {"GIVEN": "yes"}}
    gateway.env["WITHHELD"] = "the gateway's own"
    gateway.serve({"default": "allow", "servers": {"all": server}})
    callbacks = {"elicitation_callback": answer_form, "sampling_callback": answer_sampling}
    steps = []

    async def note_progress(progress, total, message):
        steps.append(progress)

    async with sdk_client(gateway, mode, **callbacks) as client:
        image = await client.call_tool("all_get-tiny-image")
        assert [part.type for part in image.content] == ["text", "image", "text"]
        environment = json.loads(text_of(await client.call_tool("all_get-env")))
        assert environment.keys() == {"GIVEN", "HOME", "PATH"}
        operation = {"duration": 0.3, "steps": 3}
        await client.call_tool("all_trigger-long-running-operation", operation, None, note_progress)
        assert steps[:2] == [1, 2]
        sampled = await client.call_tool("all_trigger-sampling-request", {"prompt": "hi"})
        assert "sampled words" in text_of(sampled)
        assert "Ada" in text_of(await client.call_tool("all_trigger-elicitation-request"))
        resource = (await client.list_resources()).resources[0]
        assert (await client.read_resource(resource.uri)).contents[0].text
        assert (await client.read_resource("demo://resource/dynamic/blob/1")).contents[0].blob
        prompt = await client.get_prompt("all_args-prompt", {"city": "Oslo"})
        assert "Oslo" in prompt.messages[0].content.text


async def test_resources_prompts_and_sampling_are_under_policy(gateway):
    denied = ["all_resources/*", "all_prompts/get", "all_sampling/createMessage"]
    servers = {"all": everything_server()}
    gateway.serve({"default": "allow", "servers": servers, "mcp": dict.fromkeys(denied, "deny")})
    async with sdk_client(gateway, sampling_callback=answer_sampling) as client:
        assert (await client.list_resources()).resources == []
        assert (await client.list_prompts()).prompts == []
        assert "all_trigger-sampling-request" not in await tool_names(client)
        with pytest.raises(MCPError, match="policy_denied"):
            await client.read_resource("demo://resource/dynamic/text/1")
        with pytest.raises(MCPError, match="policy_denied"):
            await client.get_prompt("all_simple-prompt")
    assert gateway.audit(event="outcome") == []


@in_both_eras
async def test_a_modern_server_asks_and_is_cancelled(gateway, mode):
    gateway.serve({"extends": "coding", "servers": {"sdk": modern_only_server()}})
    marker = Path(gateway.project / "marker")
    async with sdk_client(gateway, mode, elicitation_callback=answer_form) as client:
        assert text_of(await client.call_tool("sdk_get_era")) == MODERN
        assert text_of(await client.call_tool("sdk_get_greeting")) == "Hello, Ada"
        with anyio.CancelScope() as scope:

            async def cancel(progress, total, message):
                scope.cancel()

            await client.call_tool("sdk_get_slowly", {"marker": str(marker)}, None, cancel)
        await run_sync(eventually, marker.exists, "the cancellation")
