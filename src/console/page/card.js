// One question: what will happen, why it asks, and the answers.
import { post } from "./api.js";
import { button, el, facts, fill, pill, toast } from "./dom.js";
import { actionView, evidenceFacts, taskView } from "./parts.js";
import { countdown, now } from "./time.js";

const URGENT_MILLIS = 30_000;
const TERMS = [
  ["session", "This session", "s"],
  ["1h", "1 hour", "h"],
  ["always", "Always", "A"],
];

export class Card {
  #clock = el("span.clock");
  #bar = el("div.time-bar");
  #repeats = el("span");
  #offer = el("div.offer");
  #note = el("input.note", { placeholder: "Note to the agent", ariaLabel: "Note to the agent" });
  #keys = new Map([["n", () => this.#note.focus()]]);
  #locked = false;

  constructor(data) {
    this.data = data;
    this.#note.onkeydown = ({ key }) => {
      if (key === "Enter") this.press("d");
      if (key === "Escape") this.element.focus();
    };
    const intent = data.kind === "mail" ? "send this mail" : data.intent;
    const tool = data.kind !== "call" && data.tool;
    this.element = el(
      "article.card",
      { tabIndex: -1, ariaLabel: `Request ${data.id}` },
      this.#bar,
      el(
        "header",
        el("h2", el("strong", data.agent), ` wants to ${intent}`),
        tool && el("code.tool", tool),
        this.#repeats,
        this.#clock,
      ),
      actionView(data),
      facts(
        ...evidenceFacts(data.evidence),
        ["Why it asks", [data.why, " ", el("span.rule", data.rule)]],
        ["Task", el("a.task", { href: `#/sessions/${data.session}` }, taskView(data))],
      ),
      this.#offer,
      this.#answers(),
    );
    this.showOffer(data.offer);
    this.tick();
  }

  #answers() {
    const { grant_covers: covers } = this.data;
    return el(
      "footer",
      el(
        "div.answers",
        this.#approval("button.primary", "Approve once", "a", "once"),
        this.#keyed("button.danger", "Deny", "d", () => this.#send("deny", { note: this.#note.value })),
        this.#note,
      ),
      covers &&
        el(
          "div.grants",
          el("span.covers", "Or stop asking about ", el("em", covers)),
          el(
            "span.terms",
            TERMS.map(([term, label, key]) => this.#approval("button.small", label, key, term)),
          ),
        ),
    );
  }

  #keyed(selector, label, key, work) {
    const shortcut = el("kbd", { ariaHidden: "true" }, key);
    const element = button(selector, [label, shortcut], work);
    this.#keys.set(key, () => element.click());
    return element;
  }

  #approval(selector, label, key, term) {
    const approve = () => this.#send("approve", { for: term });
    const element = this.#keyed(`${selector}.approves`, label, key, approve);
    element.disabled = this.#locked;
    return element;
  }

  async #send(verb, body) {
    const { grant } = await post(`/approvals/${this.data.id}/${verb}`, body);
    if (grant) toast(`No more questions about ${grant.covers}.`, "allow");
  }

  showOffer(offer) {
    this.#keys.delete("o");
    this.#offer.hidden = !offer;
    if (!offer) return;
    fill(
      this.#offer,
      el(
        "div",
        el("strong", `You have approved ${offer.times_approved} like this. `),
        "The narrowest grant covers ",
        el("em", offer.covers),
      ),
      this.#approval("button.small", `Grant ${offer.term}`, "o", offer.choice),
    );
  }

  showRepeats(count) {
    fill(this.#repeats, count > 1 && pill("plain", `sent ${count} times`));
  }

  /** While locked, it can be denied but not approved. */
  lock(locked) {
    this.#locked = locked;
    for (const element of this.element.querySelectorAll(".approves")) element.disabled = locked;
  }

  press(key) {
    this.#keys.get(key)?.();
    return this.#keys.has(key);
  }

  tick() {
    const expires = Date.parse(this.data.expires);
    const left = expires - now();
    fill(this.#clock, `${countdown(left)} left`);
    this.#bar.style.width = `${Math.max(0, (100 * left) / (expires - Date.parse(this.data.created)))}%`;
    this.element.classList.toggle("urgent", left < URGENT_MILLIS);
  }
}
