// The waiting requests, oldest first, so that a new one never moves those above it.
import { get } from "./api.js";
import { Card } from "./card.js";
import { el, emptyState, fill, heading, toast } from "./dom.js";

// When a card goes, the next slides under the finger. A press meant for the first must miss it.
const SETTLING_MILLIS = 600;
const OUTCOMES = {
  approved: ["Approved", "allow"],
  denied: ["Denied", "deny"],
  expired: ["Expired, so denied", "prompt"],
};

const cards = new Map();
const list = el("div.cards");
const more = el("p.muted");
const nothing = emptyState("Nothing is waiting", "Requests appear here as agents make them.");
const hints = el("span.hints", el("kbd", "j"), el("kbd", "k"), " move ", el("kbd", "n"), " note");
const page = el("section.inbox", heading("Inbox", hints), list, more, nothing);
let current;
let settling;

function makeCurrent(card) {
  current?.element.classList.remove("current");
  current = card;
  current?.element.classList.add("current");
}

function lockBriefly() {
  for (const card of cards.values()) card.lock(true);
  clearTimeout(settling);
  settling = setTimeout(() => cards.forEach((card) => card.lock(false)), SETTLING_MILLIS);
}

async function followUp({ id, grant_covers: covers }) {
  const { status, agent, tool, intent, decided_by: by } = await get(`/approvals/${id}`);
  const [outcome, tone] = OUTCOMES[status] ?? OUTCOMES.expired;
  toast(`${outcome}${by && ` by ${by}`}: ${agent}, ${tool ?? intent}`, tone);
  // That answer may have made, or ended, an offer for the next of its kind.
  const next = [...cards.values()].find((card) => card.data.grant_covers === covers);
  next?.showOffer((await get(`/approvals/${next.data.id}`)).offer);
}

function removeCard(card) {
  cards.delete(card.data.id);
  card.element.remove();
  if (card === current) makeCurrent(cards.values().next().value);
  lockBriefly();
  followUp(card.data).catch(() => {});
}

function addCard(data) {
  const card = new Card(data);
  cards.set(data.id, card);
  card.element.addEventListener("focusin", () => makeCurrent(card));
  list.append(card.element);
  if (current) return;
  makeCurrent(card);
  lockBriefly();
}

export async function updateInbox({ waiting, total }) {
  const ids = new Set(waiting.map(({ id }) => id));
  for (const card of cards.values()) if (!ids.has(card.data.id)) removeCard(card);
  for (const { id, repeats } of waiting) {
    if (!cards.has(id)) addCard(await get(`/approvals/${id}`));
    cards.get(id).showRepeats(repeats);
  }
  nothing.hidden = total > 0;
  hints.hidden = total === 0;
  fill(more, total > ids.size && `${total - ids.size} more wait behind these.`);
}

function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

document.addEventListener("keydown", (event) => {
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  if (!page.isConnected || !current || isChord || event.target.matches("input")) return;
  // Caps Lock must not turn "once" into "always".
  const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const step = { j: 1, k: -1 }[key];
  if (step) {
    const order = [...cards.values()];
    (order[order.indexOf(current) + step] ?? current).element.focus();
  } else if (!event.repeat && isOnScreen(current.element) && current.press(key)) {
    event.preventDefault();
  }
});

setInterval(() => cards.forEach((card) => card.tick()), 500);

export function inboxView() {
  return page;
}
