// Shows the page that the address names, and keeps the link to the gateway.
import { get, LoggedOut, logInWith, post, takeOfferedKey } from "./api.js";
import { button, el, emptyState, fill } from "./dom.js";
import { grantsView } from "./grants.js";
import { inboxView, updateInbox } from "./inbox.js";
import { logView } from "./log.js";
import { serversView } from "./servers.js";
import { sessionsView } from "./sessions.js";
import { setGatewayTime, sleep } from "./time.js";
import { tryView } from "./try.js";

const REFRESH_MILLIS = 2000;
const RECONNECT_MILLIS = 1000;
const VIEWS = new Map([
  ["inbox", inboxView],
  ["sessions", sessionsView],
  ["log", logView],
  ["servers", serversView],
  ["grants", grantsView],
  ["try", tryView],
]);

const byId = (id) => document.getElementById(id);
// Rises whenever the page changes, which ends the work of the one before.
let visit = 0;

async function showPage() {
  const thisVisit = ++visit;
  const [, named, id] = location.hash.match(/^#\/(\w+)(?:\/(\w+))?$/) ?? [];
  const name = VIEWS.has(named) ? named : "inbox";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
  const everyFewSeconds = async (refresh) => {
    for (await sleep(REFRESH_MILLIS); visit === thisVisit; await sleep(REFRESH_MILLIS)) {
      // A lost link is shown by followGateway.
      if (!document.hidden) await refresh().catch(() => {});
    }
  };
  let page;
  try {
    page = await VIEWS.get(name)({ id, everyFewSeconds });
  } catch (error) {
    page = emptyState("This page could not be loaded", error.message);
  }
  if (visit === thisVisit) fill(byId("view"), page);
}

function showLogin() {
  ++visit;
  removeEventListener("hashchange", showPage);
  byId("side").hidden = true;
  fill(byId("banners"));
  const how = ["A link works once. For a new one, run ", el("code", "clawgate console"), "."];
  const token = el("input", {
    type: "password",
    ariaLabel: "Approver's token",
    placeholder: "Or paste an approver's token",
    onkeydown: ({ key }) => key === "Enter" && send.click(),
  });
  const send = button("button.primary", "Log in", () => logInWith(token.value.trim()));
  const page = emptyState("Log in with a link", how);
  page.append(el("div.login", token, send));
  fill(byId("view"), page);
}

function showLink(isLive, banners) {
  byId("link").className = isLive ? "live" : "lost";
  fill(byId("link"), isLive ? "Live" : "Reconnecting");
  fill(byId("banners"), banners.map((text) => text && el("div.banner.prompt", text)));
}

function showStatus({ total, operator, channels, observing }) {
  document.title = total > 0 ? `(${total}) Clawgate` : "Clawgate";
  byId("side").hidden = false;
  fill(byId("waiting"), total).hidden = total === 0;
  fill(byId("operator"), operator);
  showLink(true, [
    observing && "The policy's mode is observe: it blocks nothing.",
    ...channels.map(({ name, problem }) => problem && `The channel ${name} is down: ${problem}`),
  ]);
}

async function followGateway() {
  let version = "";
  for (;;) {
    try {
      const inbox = await get("/inbox", { after: version });
      setGatewayTime(inbox.now);
      showStatus(inbox);
      await updateInbox(inbox);
      if (!version) showPage();
      version = inbox.version;
    } catch (error) {
      if (error instanceof LoggedOut) return showLogin();
      showLink(false, ["The gateway does not answer. Trying again."]);
      version = "";
      await sleep(RECONNECT_MILLIS);
    }
  }
}

byId("logout").onclick = async () => {
  await post("/logout");
  location.reload();
};
await takeOfferedKey();
addEventListener("hashchange", showPage);
followGateway();
