"""What `make run` starts once it has built the program."""

import json
import re
import subprocess

from support.gateway import PROGRAM, ROOT, eventually
from support.mcp_clients import BareClient
from support.servers import free_port


def test_the_printed_entry_reaches_the_sample_folder(gateway, background):
    sample = gateway.folder / "sample"
    ports = ["--listen", f"127.0.0.1:{free_port()}", "--admin-listen", "127.0.0.1:0"]
    with gateway.output_file.open("w") as output:
        gateway.process = subprocess.Popen(
            [ROOT / "scripts/run-sample.sh", *ports],
            env=gateway.env | {"CLAWGATE_PROGRAM": str(PROGRAM), "SAMPLE_FOLDER": str(sample)},
            stdout=output,
            stderr=output,
        )
    eventually(lambda: "Agents:" in gateway.output(), "the gateway")
    entry = json.loads(re.search(r"\{.*\}", gateway.output(), re.DOTALL)[0])["mcpServers"][
        "clawgate"
    ]
    gateway.url = entry["url"].removesuffix("/mcp")
    client = BareClient(gateway, entry["headers"]["Authorization"].removeprefix("Bearer "))
    notes = str(sample / "notes.txt")

    assert "allowed" in client.text("files_read_text_file", {"path": notes})
    write = background(client.text, "files_write_file", {"path": notes, "content": "changed"})
    gateway.run("approve", gateway.next_approval()["id"])
    assert "wrote" in write.result()
    move = {"source": notes, "destination": notes + ".old"}
    assert "Leave the file where it is" in client.text("files_move_file", move)
    assert [path.read_text() for path in sample.iterdir()] == ["changed"]
    assert re.search("allow.*prompt.*approved.*deny", gateway.run("log").stdout, re.DOTALL)
