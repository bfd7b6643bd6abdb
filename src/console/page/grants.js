// Standing approvals.
import { get, post } from "./api.js";
import { button, el, emptyState, fill, heading, toast } from "./dom.js";
import { moment } from "./time.js";

function termOf({ session, expires }) {
  if (session) return el("a", { href: `#/sessions/${session}` }, "for one session");
  return expires ? `until ${moment(expires, false)}` : "always";
}

function grantRow(grant, redraw) {
  const revoke = async () => {
    await post(`/grants/${grant.id}/revoke`);
    toast("The grant is revoked.");
    await redraw();
  };
  return el(
    "div.row",
    el("div.grow", el("div", grant.covers), el("small", grant.agent, " · ", termOf(grant))),
    button("button.danger", "Revoke", revoke),
  );
}

export async function grantsView({ everyFewSeconds }) {
  const list = el("div");
  let shown;
  const draw = async () => {
    const grants = await get("/grants");
    if (shown === JSON.stringify(grants)) return;
    shown = JSON.stringify(grants);
    const rows = grants.map((grant) => grantRow(grant, draw));
    const none = emptyState("No grants", "Approving for a session, an hour or always makes one.");
    fill(list, rows.length > 0 ? el("div.panel.flush", rows) : none);
  };
  await draw();
  everyFewSeconds(draw);
  return el("section", heading("Grants"), list);
}
