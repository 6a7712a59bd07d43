// The steps of a wave, with a cell for each lane. Nothing is cut off: text wraps, and on a narrow
// screen the lanes go below their instruction.

import { here, pickLane } from "./address.js";
import { byId, clamp, closest, make, titled } from "./dom.js";
import { shownMarks } from "./problems.js";
import { Scroller } from "./scroller.js";
import { FIELD, crossingAt, field, instructionAt, sourceAt } from "./wave.js";

/**
 * @typedef {import("./wave.js").Wave} Wave
 * Widths are in characters, but for those of a lane and of all that is left of the lanes.
 * @typedef {{ digits: number, places: number, text: number, indent: number, label: number, lane: number,
 *   left: number, strips: number, isStacked: boolean, hasSourceBeside: boolean }} Layout
 */

const LINE_HEIGHT = 20;
/** The fewest characters of an instruction, and of its source, that are worth a column. */
const [LEAST_TEXT, LEAST_SOURCE] = [44, 36];
const MODES = ["exact", "wqm", "wwm"];
/** @type {Record<string, string>} */
const ROLES = { L: "live", H: "helper", D: "demoted", K: "killed" };

const stepList = new Scroller(byId("grid"));
/** What the rows were made for. */
const gridView = { wave: /** @type {?Wave} */ (null), key: "", step: -1, layout: /** @type {?Layout} */ (null), programs: [""] };

/**
 * DPP's masks say nothing while they have every bit.
 * @type {(text: string) => string}
 */
const shorten = (text) => text.replace(/ (row|bank)_mask:0xf\b/g, "");

/**
 * How many lines of `width` characters a text takes if it wraps at spaces.
 * @type {(text: string, width: number) => number}
 */
function countLines(text, width) {
  let [lines, used] = [1, -1];
  for (const { length } of text.split(" ")) {
    if (used >= 0 && used + 1 + length > width) [lines, used] = [lines + 1, -1];
    for (used += 1 + length; used > width; used -= width) lines++;
  }
  return lines;
}

/** @type {(letter: string) => string} */
export function laneClass(letter) {
  const role = letter.toUpperCase();
  return `lane ${ROLES[role] ? role : ""} ${letter === "." || letter !== role ? "off" : ""}`;
}

/** @type {(letter: string, lane: number) => HTMLElement} */
function laneCell(letter, lane) {
  const cell = make("span", laneClass(letter), letter);
  cell.dataset.lane = String(lane);
  return titled(cell, `lane ${lane}: ${ROLES[letter.toUpperCase()] || "empty"}, ${cell.classList.contains("off") ? "off" : "on"} in EXEC`);
}

function characterWidth() {
  const probe = byId("sheet").appendChild(make("span", "", "0".repeat(20)));
  probe.style.position = "fixed";
  const { width } = probe.getBoundingClientRect();
  probe.remove();
  return width / 20;
}

/**
 * Shares out the width, and gives the rows all of the window's if they need it.
 * @type {(wave: Wave) => Layout}
 */
function chooseLayout(wave) {
  const ran = wave.code.instructions.filter((_, index) => wave.runs[index]);
  /** @type {(length: (it: import("./parts.js").Instruction) => number) => number} */
  const longest = (length) => ran.reduce((most, it) => Math.max(most, length(it)), 4) + 1;
  const [character, wanted, places] = [characterWidth(), longest((it) => shorten(it.text).length), longest((it) => it.place.length)];
  const digits = Math.max(5, String(wave.steps ? field(wave, wave.steps - 1, FIELD.cycle) : 0).length) + 1;
  const gutter = 2 * digits + places + 13;
  /** @type {(lane: number) => number} */
  const spareWith = (lane) => Math.floor((stepList.viewport.clientWidth - wave.shown * (lane + 0.5) - 4) / character) - gutter;
  const hasSource = ran.some((it) => it.source !== undefined);
  document.body.classList.remove("wide");
  document.body.classList.toggle("wide", spareWith(10) < Math.min(wanted, LEAST_TEXT) + (hasSource ? LEAST_SOURCE : 0));

  const width = stepList.viewport.clientWidth;
  const lane = [12, 11, 10].find((it) => spareWith(it) >= wanted + (hasSource ? LEAST_SOURCE : 0)) || 9;
  const [spare, all] = [spareWith(lane), Math.floor(width / character)];
  if (spare < Math.min(wanted, 30)) {
    const across = wave.shown > 32 && width >= 64 * 9.5 + 4 ? 64 : 32;
    const stacked = { lane: Math.floor(((width - 6) / across - 0.5) * 4) / 4, strips: Math.ceil(wave.shown / across) };
    return { digits, places, text: all - digits - places - 7, indent: 1, label: all - 2, left: 0, isStacked: true, hasSourceBeside: false, ...stacked };
  }
  const hasSourceBeside = hasSource && spare >= Math.min(wanted, LEAST_TEXT) + LEAST_SOURCE;
  const text = Math.min(Math.max(wanted, 24), hasSourceBeside ? Math.max(spare - LEAST_SOURCE - 12, LEAST_TEXT) : spare, spare);
  return { digits, places, text, indent: gutter, label: all - gutter - 1, lane, left: (gutter + text) * character, strips: 0, isStacked: false, hasSourceBeside };
}

/**
 * The source line that a step begins, if it does.
 * @type {(wave: Wave, step: number) => ?import("./parts.js").SourceLine}
 */
function newSourceAt(wave, step) {
  const source = sourceAt(wave, step);
  return step === 0 || sourceAt(wave, step - 1) !== source ? source : null;
}

/** @type {(wave: Wave, layout: Layout, step: number, marks: import("./parts.js").Mark[]) => HTMLElement} */
function stepItem(wave, layout, step, marks) {
  const [mode, stall] = [FIELD.mode, FIELD.stall].map((word) => field(wave, step, word));
  const { text, place, program } = instructionAt(wave, step);
  const [mnemonic, operands] = /^(\S*)(.*)$/s.exec(shorten(text))?.slice(1) || [];
  const cells = [...wave.strips[field(wave, step, FIELD.strip)]].map(laneCell);
  marks.flatMap((it) => it.lanes).forEach((lane) => cells[lane]?.classList.add("faulty"));
  const hasJumped = step > 0 && instructionAt(wave, step - 1).program !== program;
  const row = make(
    "div",
    `row ${mode % 2 ? "changed" : ""} ${hasJumped ? "jumped" : ""}`,
    make("span", "number", String(step)),
    make("span", "cycle", String(field(wave, step, FIELD.cycle))),
    titled(make("span", "stall", stall ? `+${stall}` : ""), stall ? wave.causes[field(wave, step, FIELD.cause)] : ""),
    titled(make("span", "place", place), gridView.programs[program]),
    make("span", "mode", (mode % 2 ? "*" : "") + MODES[mode >> 1]),
    make("span", "text", make("b", "", mnemonic), operands),
    make("span", "strip", ...cells),
  );
  const item = make("div", "step", row, ...marks.map((it) => make("div", "mark", `▲ ${it.label}`)));
  const source = newSourceAt(wave, step);
  const origin = source && titled(make("div", "origin", `${source.line}: ${source.text.trim() || source.file}`), `${source.file}:${source.line}\n${source.text}`);
  if (origin && layout.hasSourceBeside) row.append(origin);
  else if (origin) item.prepend(origin);
  item.dataset.step = String(step);
  if (step === here.step) highlightStep(wave, item);
  return item;
}

/** @type {(wave: Wave, item: HTMLElement) => void} */
function highlightStep(wave, item) {
  const [lane, cells] = [here.lane ?? 0, item.querySelectorAll(".lane")];
  item.querySelector(".row")?.classList.add("chosen");
  cells[lane].classList.add("picked");
  crossingAt(wave, Number(item.dataset.step))?.from[lane].forEach((source) => cells[source]?.classList.add("source"));
}

/** @type {(wave: Wave) => void} */
function layOutGrid(wave) {
  const layout = (gridView.layout = chooseLayout(wave));
  const sheet = byId("sheet");
  for (const name of /** @type {const} */ (["digits", "places", "text", "indent"])) sheet.style.setProperty(`--${name}`, `${layout[name]}ch`);
  sheet.style.setProperty("--lane", `${layout.lane}px`);
  sheet.className = layout.isStacked ? "stacked" : "";
  const titles = [["number", "step"], ["cycle", "cycle"], ["stall", "stall"], ["place", "line"], ["mode", "mode"], ["text", "instruction"]];
  const quads = Array.from({ length: wave.shown / 4 }, (_, quad) => make("span", "quad", String(4 * quad)));
  byId("ruler").replaceChildren(...titles.map(([name, title]) => make("span", name, title)), make("span", "strip", ...quads));

  /** @type {Map<number, import("./parts.js").Mark[]>} */
  const marks = new Map();
  shownMarks(wave).forEach((it) => marks.set(it.step, [...(marks.get(it.step) || []), it]));
  const textLines = wave.code.instructions.map((it, index) => (wave.runs[index] ? countLines(shorten(it.text), layout.text - 1) : 0));
  /** @type {(step: number) => number} */
  const linesOf = (step) =>
    textLines[field(wave, step, FIELD.instruction)] +
    layout.strips +
    Number(!layout.hasSourceBeside && newSourceAt(wave, step) !== null) +
    (marks.get(step) || []).reduce((sum, it) => sum + countLines(`▲ ${it.label}`, layout.label - 1), 0);
  stepList.reset(wave.steps, (step) => LINE_HEIGHT * linesOf(step), (step) => stepItem(wave, layout, step, marks.get(step) || []));
  byId("column").style.maxHeight = `${LINE_HEIGHT + stepList.tops[wave.steps]}px`;
}

/**
 * A move within one wave changes only the rows that it leaves and enters.
 * @type {(wave: Wave, programs: string[]) => void}
 */
export function drawGrid(wave, programs) {
  const [step, lane, key] = [here.step ?? 0, here.lane ?? 0, `${here.problem} ${innerWidth}`];
  gridView.programs = programs;
  if (wave !== gridView.wave || key !== gridView.key) layOutGrid(wave);
  stepList.items.get(gridView.step)?.querySelectorAll(".chosen, .picked, .source").forEach((it) => it.classList.remove("chosen", "picked", "source"));
  Object.assign(gridView, { wave, key, step });
  stepList.reveal(step);
  const item = stepList.items.get(step);
  if (item) highlightStep(wave, item);
  const { left = 0, lane: width = 0 } = gridView.layout || {};
  byId("column").style.left = `${left + lane * width + 2 * (lane >> 2)}px`;
}

/** The next wave is laid out afresh, even if it is the same. */
export function closeGrid() {
  gridView.wave = null;
}

/** How many steps Page Down moves by. */
export const stepsInView = () => clamp(stepList.items.size - 2, 1, 1000);

export function setUpGrid() {
  byId("grid").onclick = (event) => {
    const [step, lane] = [closest(event, ".step")?.dataset.step, closest(event, ".lane")?.dataset.lane];
    if (step) pickLane(Number(lane ?? here.lane), Number(step));
  };
}
