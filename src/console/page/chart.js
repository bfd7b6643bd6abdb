// Decisions and questions over time, as stacked bars.
import { el } from "./dom.js";
import { moment } from "./time.js";

const SERIES = ["allowed", "asked", "denied"];

function totalOf(bar) {
  return SERIES.reduce((sum, name) => sum + bar[name], 0);
}

/** The next of 2, 4, 6, 8, 10, 20, 40 and so on, whose half is whole too. */
function roundedUp(value) {
  const step = 2 * 10 ** Math.max(0, Math.ceil(Math.log10(value)) - 1);
  return Math.ceil(value / step) * step;
}

function column(start, bar, top) {
  if (!bar) return el("div.column");
  const title = `${moment(start, false)}: ${SERIES.map((name) => `${bar[name]} ${name}`).join(", ")}`;
  const segments = SERIES.filter((name) => bar[name] > 0).map((name) => {
    const segment = el(`div.${name}`);
    segment.style.height = `${(100 * bar[name]) / top}%`;
    return segment;
  });
  return el("div.column", { title }, segments);
}

export function chartView({ since, step, count, bars }) {
  const top = roundedUp(Math.max(1, ...bars.map(totalOf)));
  const byStart = new Map(bars.map((bar) => [bar.start, bar]));
  const starts = Array.from({ length: count }, (_, i) => since + i * step);
  const legend = SERIES.map((name) => {
    const sum = bars.reduce((total, bar) => total + bar[name], 0);
    return el("span", el(`i.${name}`), el("strong", sum.toLocaleString()), ` ${name}`);
  });
  return el(
    "figure.chart",
    el("figcaption", legend),
    el("div.scale", [top, top / 2, 0].map((value) => el("span", value.toLocaleString()))),
    el("div.columns", starts.map((start) => column(start, byStart.get(start), top))),
    el(
      "div.times",
      [since, starts[count / 2]].map((time) => el("span", moment(time, false))),
      el("span", "now"),
    ),
  );
}
