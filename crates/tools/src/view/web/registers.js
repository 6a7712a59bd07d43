// The values that the chosen step reads and writes, lane by lane. Cells are reused from step to step.

import { here, hrefOf, pickLane } from "./address.js";
import { byId, closest, control, make } from "./dom.js";
import { guessFormat, spell } from "./formats.js";
import { laneClass } from "./grid.js";
import { shownMarks } from "./problems.js";
import { FIELD, addressesAt, contents, crossingAt, field, instructionAt, isVector, lastWrite, loadsAt, wrote } from "./wave.js";

/**
 * @typedef {import("./wave.js").Wave} Wave
 * @typedef {import("./parts.js").Operand} Operand
 * @typedef {{ text: string, className?: string, title?: string, place?: Partial<import("./address.js").Place> }} Cell
 * @typedef {{ heading: string, cell: (lane: number) => Cell }} Column
 */

/** @type {(wave: Wave, operand: Operand) => string} */
function operandName({ code }, [first, length]) {
  const [low, high] = [first, first + length - 1].map((it) => code.registers[it]);
  const [, file, number] = /^([a-z]+)(\d+)$/.exec(low) || [];
  return length === 1 ? low : file ? `${file}[${number}:${high.slice(file.length)}]` : low.replace(/_lo$/, "");
}

/**
 * An operand's words in a lane once a step is over, and the last step that wrote any.
 * @type {(wave: Wave, operand: Operand, step: number, lane: number) => ?{ words: number[], writer: number }}
 */
function operandAt(wave, [first, length], step, lane) {
  const [low, high] = [first, first + length - 1].map((it) => contents(wave, it, step, lane));
  return low && high && { words: length === 1 ? [low.word] : [low.word, high.word], writer: Math.max(low.writer, high.writer) };
}

/** Through how many moves a value's type is looked for. */
const MOST_MOVES = 16;

/**
 * The format in which a register's latest value was made, if an instruction with a type made it.
 * @type {(wave: Wave, register: number, step: number) => ?string}
 */
function madeFormat(wave, register, step) {
  for (let moves = 0; moves < MOST_MOVES; moves++) {
    const writer = lastWrite(wave, register, step);
    if (writer < 0) return null;
    const { reads, writes, moves: isMove } = instructionAt(wave, writer);
    const write = writes.find(([first, length]) => register >= first && register < first + length);
    if (write && write[2] !== "untyped") return write[1] === 1 ? write[2] : "hex";
    const source = reads.find((it) => it[2] === "untyped");
    if (!isMove || !source || writes.length > 1) return null;
    [register, step] = [source[0], writer - 1];
  }
  return null;
}

/**
 * The column of an operand: after the step if it is written, and else before. If `crossing` is
 * given, each lane shows the value in the lane that it read.
 * @type {(wave: Wave, operand: Operand, step: number, isWritten: boolean, crossing?: ?import("./parts.js").Crossing) => Column}
 */
function operandColumn(wave, operand, step, isWritten, crossing) {
  const isScalar = !isVector(wave, operand[0]);
  const sources = Array.from({ length: isScalar ? 1 : wave.shown }, (_, lane) => (crossing ? crossing.from[lane][0] : lane));
  const values = sources.map((lane) => (lane === undefined ? null : operandAt(wave, operand, isWritten ? step : step - 1, lane)));
  const [chosen, own] = [control("format").value, operand[2]];
  const inferred = () => madeFormat(wave, operand[0], isWritten ? step : step - 1) || guessFormat(values.flatMap((it) => (it ? it.words : [])));
  const format = chosen !== "auto" ? chosen : own !== "untyped" ? own : inferred();
  /** @type {(lane: number) => Cell} */
  const cell = (lane) => {
    const [value, source] = isScalar ? [values[0], lane] : [values[lane], sources[lane]];
    if (source === undefined) return { text: "–", className: "skipped", title: "it reads no lane" };
    if (!value) return { text: "unset", className: "skipped", title: "nothing has written it" };
    const isRefused = crossing?.refused.includes(lane);
    const remark = isRefused ? `lane ${source} is off, so this was not read` : isWritten && !isScalar && !wrote(wave, step, lane) ? "not written by this step" : "";
    const origin = `${crossing ? `in lane ${source}, ` : ""}${value.writer < 0 ? "set at launch" : `written by step ${value.writer}`}`;
    const text = spell(value.words, format);
    const place = value.writer < 0 ? undefined : { wave: wave.number, step: value.writer, lane: source, problem: here.problem };
    return { text: isRefused ? `(${text})` : text, className: remark ? "skipped" : "", title: [spell(value.words, "hex"), origin, remark].join("\n").trim(), place };
  };
  return { heading: `${isWritten ? "→ " : ""}${operandName(wave, operand)}${crossing ? "[from]" : ""}`, cell };
}

/**
 * A dot for each sample of a lane's pixel, from sample 0.
 * @type {(samples: import("./parts.js").Samples, lane: number) => Cell}
 */
function sampleDots({ count, covered, shaded }, lane) {
  const dot = (/** @type {number} */ sample) => ((shaded[lane] >> sample) & 1 ? ((covered[lane] >> sample) & 1 ? "●" : "○") : "·");
  const text = Array.from({ length: lane < covered.length ? count : 0 }, (_, sample) => dot(sample)).join("");
  return { text, className: "samples", title: "● covered, ○ not covered, · left to another lane" };
}

/** @type {(load: import("./wave.js").LdsLoad | undefined) => Cell} */
function storerCell(load) {
  if (!load) return { text: "" };
  const { address, origin, wave, step, lane } = load;
  if (origin !== "store") return { text: origin === "launch" ? "the launch" : "nobody", className: "skipped", title: `byte ${address} of LDS` };
  return { text: `wave ${wave} lane ${lane}`, className: "storer", title: `byte ${address} of LDS, at step ${step}`, place: { wave, step, lane } };
}

/**
 * One column for each of the different stores that a lane's load reads.
 * @type {(wave: Wave, step: number) => Column[]}
 */
function storerColumns(wave, step) {
  const key = (/** @type {import("./wave.js").LdsLoad} */ it) => String([it.origin, it.wave, it.step, it.lane]);
  const loads = loadsAt(wave, step).map((all) => all.filter((it, at) => at === 0 || key(it) !== key(all[at - 1])));
  const length = loads.reduce((most, it) => Math.max(most, it.length), 0);
  return Array.from({ length }, (_, at) => ({ heading: at ? "and by" : "stored by", cell: (lane) => storerCell(loads[lane]?.[at]) }));
}

/** @type {(wave: Wave, step: number) => { scalars: Column[], vectors: Column[] }} */
function columnsAt(wave, step) {
  const [{ reads, writes }, crossing, addresses] = [instructionAt(wave, step), crossingAt(wave, step), addressesAt(wave, step)];
  const moved = reads.find(([first]) => crossing && wave.code.registers[first] === `v${crossing.moved}`);
  const plain = reads.filter((it, at) => it === moved || !reads.slice(0, at).some((other) => other !== moved && String(other) === String(it)));
  const isRead = (/** @type {number} */ register) => reads.some(([first, length]) => register >= first && register < first + length);
  const rest = here.all ? [...wave.code.registers.keys()].filter((it) => !isRead(it)) : [];
  const operands = [...writes, ...plain, ...rest.map((it) => /** @type {Operand} */ ([it, 1, "untyped"]))];
  const columns = operands.map((it, at) => operandColumn(wave, it, step, at < writes.length, it === moved ? crossing : null));
  const [vectors, scalars] = [true, false].map((wanted) => columns.filter((_, at) => isVector(wave, operands[at][0]) === wanted));

  const [strip, { pixels, samples }] = [wave.strips[field(wave, step, FIELD.strip)], wave];
  /** @type {(isShown: unknown, heading: string, cell: Column["cell"]) => Column[]} */
  const column = (isShown, heading, cell) => (isShown ? [{ heading, cell }] : []);
  const leading = [
    ...column(true, "lane", (lane) => ({ text: String(lane) })),
    ...column(true, "", (lane) => ({ text: strip[lane], className: laneClass(strip[lane]) })),
    ...column(pixels.length, "pixel", (lane) => ({ text: String(pixels[lane] || "") })),
    ...column(samples, "samples", (lane) => (samples ? sampleDots(samples, lane) : { text: "" })),
    ...column(crossing, "from", (lane) => ({ text: String(crossing?.from[lane]) })),
  ];
  const trailing = [...storerColumns(wave, step), ...column(addresses.size, "address", (lane) => ({ text: addresses.get(lane) || "" }))];
  const own = vectors.length - rest.filter((it) => isVector(wave, it)).length;
  return { scalars, vectors: [...leading, ...vectors.slice(0, own), ...trailing, ...vectors.slice(own)] };
}

/**
 * Gives an element this many children.
 * @type {(parent: Element, length: number, makeChild: () => HTMLElement) => HTMLElement[]}
 */
function childrenOf(parent, length, makeChild) {
  while (parent.childElementCount > length) parent.lastElementChild?.remove();
  while (parent.childElementCount < length) parent.append(makeChild());
  return /** @type {HTMLElement[]} */ ([...parent.children]);
}

/** @type {(anchor: Element, cell: Cell) => Element} */
function fillCell(anchor, { text, className, title, place }) {
  if (anchor.textContent !== text) anchor.textContent = text;
  for (const [name, value] of [["class", className], ["title", title], ["href", place && hrefOf(place)]]) {
    if (!value) anchor.removeAttribute(String(name));
    else if (anchor.getAttribute(String(name)) !== value) anchor.setAttribute(String(name), value);
  }
  return anchor;
}

const ROW_HEIGHT = 20;
/** What the table is for. `filled` has the lanes whose rows show that. */
const tableView = {
  wave: /** @type {?Wave} */ (null),
  key: "",
  columns: /** @type {ReturnType<typeof columnsAt>} */ ({ scalars: [], vectors: [] }),
  filled: new Set(),
};
const valueTable = /** @type {HTMLTableElement} */ (byId("vectors"));

/** Rows out of view are empty, so that a step costs little in a wave64. */
function fillRowsInView() {
  const [{ columns: { vectors }, filled }, pane] = [tableView, byId("lanes")];
  const top = pane.scrollTop - byId("barrier").offsetHeight;
  const [first, last] = [top, top + pane.clientHeight].map((it) => Math.floor(it / ROW_HEIGHT));
  [...valueTable.tBodies[0].rows].forEach((row, lane) => {
    if (filled.has(lane)) return;
    const isInView = lane >= first - 1 && lane <= last;
    childrenOf(row, isInView ? vectors.length : 0, () => make("td", "", make("a", ""))).forEach((it, at) => fillCell(it.children[0], vectors[at].cell(lane)));
    if (isInView) filled.add(lane);
  });
}

/** @type {(wave: Wave) => void} */
export function drawRegisters(wave) {
  const [step, lane, key] = [here.step ?? 0, here.lane ?? 0, String([here.step, here.format, here.all, here.problem])];
  const rows = childrenOf(valueTable.tBodies[0], wave.shown, () => make("tr", ""));
  if (wave !== tableView.wave || key !== tableView.key) Object.assign(tableView, { wave, key, columns: columnsAt(wave, step), filled: new Set() });
  const { scalars, vectors } = tableView.columns;
  const faulty = shownMarks(wave).flatMap((it) => (it.step === step ? it.lanes : []));
  rows.forEach((row, own) => {
    row.classList.toggle("chosen", own === lane);
    row.classList.toggle("faulty", faulty.includes(own));
  });
  childrenOf(valueTable.rows[0], vectors.length, () => make("th", "")).forEach((it, at) => (it.textContent = vectors[at].heading));
  byId("scalars").replaceChildren(...scalars.map((it) => make("span", "", `${it.heading} `, fillCell(make("a", ""), it.cell(lane)))));

  // The lane comes into view below the headings, and so does its whole quad if there is room.
  const pane = byId("lanes");
  const [first, last] = pane.clientHeight < 6 * ROW_HEIGHT ? [lane, lane] : [lane & ~3, lane | 3];
  const nearest = Math.min(Math.max(pane.scrollTop, (last + 2) * ROW_HEIGHT - pane.clientHeight), first * ROW_HEIGHT);
  pane.scrollTop = byId("barrier").hasChildNodes() ? 0 : nearest;
  fillRowsInView();
}

export function setUpRegisters() {
  byId("lanes").onscroll = fillRowsInView;
  new ResizeObserver(fillRowsInView).observe(byId("lanes"));
  byId("vectors").onclick = (event) => {
    const row = /** @type {?HTMLTableRowElement} */ (closest(event, "tbody tr"));
    if (row && !closest(event, "a[href]")) pickLane(row.sectionRowIndex);
  };
}
