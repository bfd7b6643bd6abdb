// The parts of an action: lines, long texts, diffs and commands.
import { button, el, fill, pill } from "./dom.js";

const FIRST_LINES = 16;
const FIRST_CHARACTERS = 2000;
const DIFF_CLASSES = { "+": ".added", "-": ".removed", "@": ".skipped", "*": ".skipped" };

/** Shows the start of a long text, and says how much more there is. */
function folding(selector, text, render) {
  const start = text.slice(0, FIRST_CHARACTERS).split("\n").slice(0, FIRST_LINES).join("\n");
  const box = el(selector, render(start));
  if (start === text) return box;
  const rest = (text.length - start.length).toLocaleString();
  const more = button("button.more", `Show the other ${rest} characters`, () => {
    fill(box, render(text));
    more.remove();
  });
  return [box, more];
}

export function diffView(diff) {
  const lines = (text) =>
    text.split("\n").map((line) => el(`div${DIFF_CLASSES[line[0]] ?? ""}`, line || " "));
  return folding("div.diff", diff, lines);
}

/** A command is never folded: its last line runs too. */
export function commandView(command, marks = []) {
  const spans = marks
    .map(({ text }) => [command.indexOf(text), command.indexOf(text) + text.length])
    .filter(([start, end]) => start >= 0 && end > start)
    .sort((a, b) => a[0] - b[0]);
  const pieces = [];
  let shown = 0;
  for (const [start, end] of spans) {
    if (end <= shown) continue;
    const from = Math.max(start, shown);
    pieces.push(command.slice(shown, from), el("mark", command.slice(from, end)));
    shown = end;
  }
  return el("pre.command", pieces, command.slice(shown));
}

function partView({ form, label, text, opened }, card) {
  const handleNote = opened && pill("plain", "handle opened");
  if (form === "line") {
    return el("div.field", el("span.label", label), el("span.value", text, " ", handleNote));
  }
  const views = {
    command: () => commandView(text, card.evidence?.marks),
    diff: () => diffView(text),
    text: () => folding("div.prose", text, (shown) => shown),
  };
  const isObvious = form === "command" || (card.kind === "mail" && label === "body");
  const caption = (!isObvious || opened) && el("div.label", label, " ", handleNote);
  return el(`div.block.${form}-block`, caption, views[form]());
}

export function actionView(card) {
  const parts = card.parts.map((part) => partView(part, card));
  return el(`div.action.${card.kind}-action`, parts.length ? parts : el("div.field", "No arguments"));
}

/** For `facts`: where each destination came from, and what is risky in a command. */
export function evidenceFacts(evidence) {
  const places = (evidence?.destinations ?? []).map(({ value, origin, vouched }) =>
    el(
      "div.destination",
      pill(vouched ? "allow" : "deny", vouched ? "vouched" : "not vouched"),
      el("div", el("strong", value), " ", el("span.origin", origin)),
    ),
  );
  const risks = (evidence?.marks ?? []).map(({ text, why }) =>
    el("div", el("mark", text), " ", why),
  );
  return [
    ["Goes to", places.length > 0 && places],
    ["Risky", risks.length > 0 && risks],
  ];
}

/** A hostile runtime can make up the user's message, so such a task says where it is from. */
export function taskView({ task, task_is_heard: isHeard }) {
  if (!task) return el("span.muted", "None given");
  return [isHeard && [pill("plain", "says the agent's runtime"), " "], task];
}
