// Calls to the operator's API. The login link leaves its key in the address, once.

const KEY = "clawgate-key";
const offeredKey = location.hash.match(/^#key=(\w+)$/)?.[1];

export class LoggedOut extends Error {}

async function request(path, options, key = localStorage.getItem(KEY)) {
  const response = await fetch(`/api${path}`, {
    ...options,
    headers: { "X-Clawgate-Key": key ?? "", ...options?.headers },
  });
  if (response.status === 401) throw new LoggedOut("That is not a valid login.");
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

/** Keeps the link's key if it is good, so that another site's link cannot log the browser out. */
export async function takeOfferedKey() {
  history.replaceState(null, "", offeredKey ? "/" : `/${location.hash}`);
  if (!offeredKey) return;
  await request("/grants", {}, offeredKey).then(
    () => localStorage.setItem(KEY, offeredKey),
    () => {},
  );
}

/** Trades an approver's token for a link, and follows that. The token is not kept. */
export async function logInWith(token) {
  const headers = { Authorization: `Bearer ${token}` };
  location.assign((await request("/login", { method: "POST", headers })).link);
}

export function get(path, query = {}) {
  return request(`${path}?${new URLSearchParams(query)}`);
}

/** `body` is a value, or JSON that is to be sent as it was typed. */
export function post(path, body = {}) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return request(path, { method: "POST", body: text });
}
