// Usage: typescript_client.cjs SDK TARGET CALLS. Prints the tools and each call's result as JSON.
// SDK is v1 or v2. TARGET is the gateway's URL, or its program, to be started on stdio.
const [sdk, target, calls] = process.argv.slice(2);
const v1 = (path) => require(`@modelcontextprotocol/sdk/client/${path}.js`);
const parts =
  sdk === "v1"
    ? { ...v1("index"), ...v1("streamableHttp"), ...v1("stdio") }
    : { ...require("@modelcontextprotocol/client"), ...require("@modelcontextprotocol/client/stdio") };

async function main() {
  const headers = { Authorization: `Bearer ${process.env.TOKEN}` };
  const transport = target.startsWith("http")
    ? new parts.StreamableHTTPClientTransport(new URL(target), { requestInit: { headers } })
    : new parts.StdioClientTransport({ command: target, args: ["mcp"], env: process.env });
  const client = new parts.Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
  await client.connect(transport);
  const tools = (await client.listTools()).tools.map((tool) => tool.name);
  const results = [];
  for (const call of JSON.parse(calls)) results.push(await client.callTool(call));
  console.log(JSON.stringify({ tools, results, version: client.getNegotiatedProtocolVersion?.() }));
  await client.close();
}

main();
