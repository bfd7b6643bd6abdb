// The health of servers and channels, and tools whose definition has changed.
import { get, post } from "./api.js";
import { button, el, fill, heading, pill, toast } from "./dom.js";
import { diffView } from "./parts.js";

function healthPanel(title, items, whenNone) {
  const rows = items.map(({ name, problem, tools }) =>
    el(
      "div.row",
      el("div.grow", el("strong", name), el("small", problem || (tools >= 0 && `${tools} tools`))),
      problem ? pill("deny", "down") : pill("allow", "up"),
    ),
  );
  const panel = el("div.panel.flush", rows.length > 0 ? rows : el("div.row.muted", whenNone));
  return [el("h2.section", title), panel];
}

function changedTool({ tool, diff, version }, redraw) {
  const accept = async () => {
    await post("/tools/accept", { tool, version });
    toast(`Accepted the change to ${tool}.`, "allow");
    await redraw();
  };
  return el(
    "div.panel.flush.changed",
    el(
      "div.row",
      el("div.grow", el("strong", tool), el("small", "Agents cannot see or call it meanwhile.")),
      button("button", "Accept the change", accept),
    ),
    diffView(diff),
  );
}

export async function serversView({ everyFewSeconds }) {
  const page = el("section");
  let shown;
  const draw = async () => {
    const health = await get("/health");
    if (shown === JSON.stringify(health)) return;
    shown = JSON.stringify(health);
    fill(
      page,
      heading("Servers", el("span.muted", `Policy: ${health.policy}`)),
      health.changed_tools.length > 0 && el("h2.section", "Held, because the definition changed"),
      health.changed_tools.map((change) => changedTool(change, draw)),
      healthPanel("MCP servers", health.servers, "The policy names no servers."),
      healthPanel("Approval channels", health.channels, "The policy names no channels."),
    );
  };
  await draw();
  everyFewSeconds(draw);
  return page;
}
