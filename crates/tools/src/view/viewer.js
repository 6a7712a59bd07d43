// @ts-check
"use strict";

/**
 * @typedef {{ text: string, place: string, program: number, source?: number, reads: number[], writes: number[] }} Instruction
 * @typedef {{ file: string, line: number, text: string }} SourceLine
 * @typedef {{ count: number, covered: number[], shaded: number[] }} Samples  A mask for each lane.
 * @typedef {{ role: string, instruction: number }} Mark
 * @typedef {{ message: string, notes: string[], wave: ?number, marks: Mark[], lanes: number[], source: ?number }} Problem
 * @typedef {{ number: number, stage: string, lanes: number, pixels: number[][], samples: ?Samples, steps: number,
 *   executed: number, shown: number, strips: string[], remarks: [string[], number[][]][], words: string }} Packed
 * @typedef {{ step: number, at: number }} Write  Its step, or -1 at launch, and where its words begin.
 * @typedef {{ packed: Packed, words: Uint32Array, writes: Write[][] }} Wave
 * @typedef {{ color: string, helpers: string, difference: ?string }} Picture
 * @typedef {{ title: string, summary: string, verdict: string, command: string, assumptions: string[],
 *   total: number, opens: ?[number, number], first: ?number, causes: string[], problems: Problem[], picture: ?Picture,
 *   registers: string[], programs: string[], sources: SourceLine[], instructions: Instruction[], waves: Packed[] }} Data
 */

/** The words of a step. `WRITES` leads to a count, a mask of two words, and each register with its words. */
const [INSTRUCTION, STRIP, MODE, CYCLE, STALL, CAUSE, REMARK, WRITES, STEP_WORDS] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
const ROW_HEIGHT = 20;
const MODES = ["exact", "wqm", "wwm"];
/** @type {Record<string, string>} */
const ROLES = { L: "live", H: "helper", D: "demoted", K: "killed" };
/** @type {Record<string, string>} */
const BADGES = { write: "this write skipped the lane", read: "reads the lane", here: "reported here" };

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(id: string) => HTMLInputElement} */
const input = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {Data} */
const data = JSON.parse(byId("data").textContent || "");
/** @type {{ wave: ?Wave, step: number, lane: number, problem: ?Problem }} */
const state = { wave: null, step: 0, lane: 0, problem: null };

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @type {(register: number) => boolean} */
const isVector = (register) => /^v\d/.test(data.registers[register]);
/** @type {(wave: Wave, step: number, word: number) => number} */
const field = (wave, step, word) => wave.words[step * STEP_WORDS + word];
/** @type {(wave: Wave, step: number) => number} */
const writesOf = (wave, step) => wave.packed.steps * STEP_WORDS + (step < 0 ? 0 : field(wave, step, WRITES));
/** @type {(wave: Wave, step: number, lane: number) => boolean} */
const wrote = (wave, step, lane) => ((wave.words[writesOf(wave, step) + 1 + (lane >> 5)] >>> (lane & 31)) & 1) === 1;
/** @type {(wave: Wave, step: number, lane: number) => string} */
const address = (wave, step, lane) => `#wave=${wave.packed.number}&step=${step}&lane=${lane}`;

/** @type {(packed: Packed) => Promise<Wave>} */
async function unpack(packed) {
  const text = atob(packed.words);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const inflater = new (/** @type {any} */ (window).DecompressionStream)("deflate");
  const stream = new Response(bytes).body;
  const words = new Uint32Array(await new Response(stream && stream.pipeThrough(inflater)).arrayBuffer());
  /** @type {Wave} */
  const wave = { packed, words, writes: data.registers.map(() => []) };
  const sizes = data.registers.map((_, register) => (isVector(register) ? packed.lanes : 1));
  for (let step = -1; step < packed.steps; step++) {
    const start = writesOf(wave, step);
    for (let left = words[start], at = start + 3; left > 0; left--, at += 1 + sizes[words[at]]) {
      wave.writes[words[at]].push({ step, at: at + 1 });
    }
  }
  return wave;
}

/**
 * A lane's word once a step is over, and the step that put it there.
 * @type {(wave: Wave, register: number, step: number, lane: number) => ?{ word: number, writer: ?number }}
 */
function contents(wave, register, step, lane) {
  const writes = wave.writes[register];
  let [low, high] = [0, writes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (writes[middle].step <= step) low = middle + 1;
    else high = middle;
  }
  if (low === 0) return null;
  if (!isVector(register)) return { word: wave.words[writes[low - 1].at], writer: writes[low - 1].step };
  const word = wave.words[writes[low - 1].at + lane];
  while (low > 0 && !wrote(wave, writes[low - 1].step, lane)) low--;
  return { word, writer: low > 0 ? writes[low - 1].step : null };
}

/** @type {(word: number, isScalar: boolean) => string} */
function spell(word, isScalar) {
  const float = new Float32Array(Uint32Array.of(word).buffer)[0];
  const guess = Math.abs(word | 0) < 1e6 ? "int" : Math.abs(float) >= 1e-4 && Math.abs(float) < 1e6 ? "float" : "hex";
  const chosen = input("format").value;
  const format = chosen !== "auto" ? chosen : isScalar ? "hex" : guess;
  if (format === "int") return String(word | 0);
  if (format === "hex") return `0x${word.toString(16).padStart(8, "0")}`;
  return Number.isInteger(float) && Math.abs(float) < 1e6 ? float.toFixed(1) : String(Number(float.toPrecision(7)));
}

/** @type {(wave: Wave, register: number, step: number, lane: number) => HTMLElement} */
function value(wave, register, step, lane) {
  const held = contents(wave, register, step, lane);
  if (!held || held.writer === null) return make("span", "skipped", "unset");
  const text = spell(held.word, !isVector(register));
  if (held.writer < 0) return Object.assign(make("span", "", text), { title: "set at launch" });
  return Object.assign(make("a", "", text), { href: address(wave, held.writer, lane), title: `written by step ${held.writer}` });
}

/** @type {(letter: string, lane: number) => HTMLElement} */
function cell(letter, lane) {
  const role = letter.toUpperCase();
  const isOn = letter !== "." && letter === role;
  const element = make("span", `lane ${ROLES[role] ? role : ""} ${isOn ? "" : "off"} ${lane % 4 === 3 ? "last" : ""}`, letter);
  element.title = `lane ${lane}: ${ROLES[role] || "empty"}, ${isOn ? "on" : "off"}`;
  element.dataset.lane = String(lane);
  return element;
}

/** @type {(wave: Wave, step: number) => ?SourceLine} */
function sourceOf(wave, step) {
  const { source } = data.instructions[field(wave, step, INSTRUCTION)];
  return source === undefined ? null : data.sources[source];
}

/**
 * A dot for each sample of a lane's pixel, from sample 0. It is filled if the primitive covers it.
 * @type {(samples: Samples, lane: number) => HTMLElement}
 */
function sampleDots({ count, covered, shaded }, lane) {
  const dot = (/** @type {number} */ sample) => {
    const [isCovered, isShaded] = [covered, shaded].map((masks) => (masks[lane] >> sample) & 1);
    const title = `sample ${sample}: ${isCovered ? "covered" : "not covered"}${isShaded ? "" : ", left to another lane"}`;
    return Object.assign(make("span", isShaded ? "" : "skipped", isShaded ? (isCovered ? "●" : "○") : "·"), { title });
  };
  return make("span", "samples", ...Array.from({ length: lane < covered.length ? count : 0 }, (_, sample) => dot(sample)));
}

/** @type {(wave: Wave, step: number) => HTMLElement} */
function row(wave, step) {
  const [index, mode, stall] = [INSTRUCTION, MODE, STALL].map((word) => field(wave, step, word));
  const { problem } = state;
  const marks = problem && problem.wave === wave.packed.number ? problem.marks.filter((it) => it.instruction === index) : [];
  const cells = [...wave.packed.strips[field(wave, step, STRIP)].slice(0, wave.packed.shown)].map(cell);
  const isChosen = step === state.step;
  /** @type {(lanes: number[], name: string) => void} */
  const flag = (lanes, name) => lanes.forEach((lane) => cells[lane] && cells[lane].classList.add(name));
  if (problem && marks.length > 0) flag(problem.source === null ? problem.lanes : [problem.source], "faulty");
  if (isChosen) flag([state.lane], "picked");
  if (isChosen) flag(wave.packed.remarks[field(wave, step, REMARK)][1][state.lane] || [], "source");
  const { text, place, program } = data.instructions[index];
  const hasJumped = step > 0 && data.instructions[field(wave, step - 1, INSTRUCTION)].program !== program;
  const source = sourceOf(wave, step);
  const isNewSource = source && (step === 0 || sourceOf(wave, step - 1) !== source);
  const element = make(
    "div",
    `row ${isChosen ? "chosen" : ""} ${mode % 2 ? "changed" : ""} ${hasJumped ? "jumped" : ""}`,
    make("span", "cycle", String(field(wave, step, CYCLE))),
    Object.assign(make("span", "stall", stall ? `+${stall}` : ""), { title: data.causes[field(wave, step, CAUSE)] }),
    Object.assign(make("span", "place", place), { title: data.programs[program] }),
    ...(data.sources.length ? [Object.assign(make("span", "src", source ? String(source.line) : ""), { title: source ? source.text : "" })] : []),
    make("span", "mode", (mode % 2 ? "*" : " ") + MODES[mode >> 1]),
    Object.assign(make("span", "text", text.replace(/\s+/g, " ")), { title: text }),
    ...cells,
    ...marks.slice(0, 1).map((it) => make("span", "badge", `◀ ${BADGES[it.role] || it.role}`)),
    ...(isNewSource ? [make("span", "origin", source.text)] : []),
  );
  element.dataset.step = String(step);
  return element;
}

/** Only the rows in view exist, so a long wave costs no more than a short one. */
function drawRows() {
  const { wave } = state;
  if (!wave) return;
  const first = Math.floor(byId("grid").scrollTop / ROW_HEIGHT);
  const count = Math.min(Math.ceil(byId("grid").clientHeight / ROW_HEIGHT), wave.packed.steps - first);
  byId("rows").style.top = `${first * ROW_HEIGHT}px`;
  byId("rows").replaceChildren(...Array.from({ length: count }, (_, at) => row(wave, first + at)));
}

/** @type {(wave: Wave) => void} */
function drawDetail(wave) {
  const { step, lane } = state;
  const { text, place, program, reads, writes } = data.instructions[field(wave, step, INSTRUCTION)];
  const [notes, sources] = wave.packed.remarks[field(wave, step, REMARK)];
  const stall = field(wave, step, STALL);
  const waited = stall ? [`waited ${stall} cycles: ${data.causes[field(wave, step, CAUSE)]}`] : [];
  const cut = wave.packed.executed > wave.packed.steps ? [`only the first ${wave.packed.steps} of ${wave.packed.executed} steps are held`] : [];
  Object.assign(byId("link"), { href: address(wave, step, lane), textContent: `step ${step}` });
  const source = sourceOf(wave, step);
  byId("program").textContent = `${data.programs[program]}:${place}`;
  byId("origin").replaceChildren(...(source ? [`${source.file}:${source.line} `, make("code", "", source.text)] : []));
  byId("remarks").replaceChildren(make("code", "", text), ...[...notes, ...waited, ...cut].map((it) => make("div", "", it)));

  const others = input("all").checked ? [...data.registers.keys()].filter((it) => !reads.includes(it) && !writes.includes(it)) : [];
  const columns = [
    ...writes.map((register) => ({ register, step, name: `→ ${data.registers[register]}` })),
    ...[...reads, ...others].map((register) => ({ register, step: step - 1, name: data.registers[register] })),
  ];
  const [vectors, scalars] = [true, false].map((wanted) => columns.filter((it) => isVector(it.register) === wanted));
  byId("scalars").replaceChildren(...scalars.map((it) => make("span", "", `${it.name} `, value(wave, it.register, it.step, lane))));

  const { pixels, samples, strips, shown } = wave.packed;
  const headings = ["lane", "", ...(pixels.length ? ["pixel"] : []), ...(samples ? ["samples"] : []), ...(sources.length ? ["from"] : []), ...vectors.map((it) => it.name)];
  const rows = [...strips[field(wave, step, STRIP)].slice(0, shown)].map((letter, own) => {
    const pixel = [...(pixels.length ? [String(pixels[own] || "")] : []), ...(samples ? [sampleDots(samples, own)] : [])];
    const plain = [String(own), cell(letter, 0), ...pixel, ...(sources.length ? [String(sources[own])] : [])];
    const values = vectors.map((it) => make("td", it.step === step && !wrote(wave, step, own) ? "skipped" : "", value(wave, it.register, it.step, own)));
    return make("tr", `${own === lane ? "chosen" : ""} ${own % 4 ? "" : "first"}`, ...plain.map((it) => make("td", "", it)), ...values);
  });
  byId("vectors").replaceChildren(make("tr", "", ...headings.map((it) => make("th", "", it))), ...rows);
  rows[lane].scrollIntoView({ block: "nearest" });
}

/** @type {(step: number, lane: number) => void} */
function choose(step, lane) {
  const { wave } = state;
  if (!wave || wave.packed.steps === 0) return;
  state.step = Math.max(0, Math.min(step, wave.packed.steps - 1));
  state.lane = Math.max(0, Math.min(lane, wave.packed.shown - 1));
  const [grid, top] = [byId("grid"), state.step * ROW_HEIGHT];
  if (top < grid.scrollTop || top + 3 * ROW_HEIGHT > grid.scrollTop + grid.clientHeight) grid.scrollTop = top - grid.clientHeight / 2;
  history.replaceState(null, "", address(wave, state.step, state.lane));
  drawRows();
  drawDetail(wave);
  drawPicture();
}

/** @type {Map<Packed, Promise<Wave>>} */
const unpacked = new Map();

/** @type {(number: number) => Promise<?Wave>} */
async function openWave(number) {
  const packed = data.waves.find((it) => it.number === number);
  if (!packed) return null;
  const unpacking = unpacked.get(packed) || unpack(packed);
  unpacked.set(packed, unpacking);
  const wave = await unpacking;
  state.wave = wave;
  input("waves").value = String(number);
  byId("extent").style.height = `${packed.steps * ROW_HEIGHT}px`;
  const titles = ["cycle", "stall", "place", ...(data.sources.length ? ["src"] : []), "mode"].map((it) => make("span", it, it === "mode" ? " mode" : it));
  const quads = Array.from({ length: packed.shown / 4 }, (_, quad) => make("span", "quad", String(4 * quad)));
  byId("ruler").replaceChildren(...titles, make("span", "text", "instruction"), ...quads);
  return wave;
}

/**
 * Goes to the write that skipped the lane, if there is one, and else to where the problem shows.
 * @type {(problem: Problem) => Promise<void>}
 */
async function showProblem(problem) {
  state.problem = problem;
  [...byId("problems").children].forEach((it, at) => it.classList.toggle("chosen", data.problems[at] === problem));
  const wave = problem.wave === null ? null : await openWave(problem.wave);
  if (!wave) return;
  /** @type {(role: string, steps: number[]) => number | undefined} */
  const find = (role, steps) => steps.find((step) => problem.marks.some((it) => it.role === role && it.instruction === field(wave, step, INSTRUCTION)));
  const steps = Array.from({ length: wave.packed.steps }, (_, step) => step);
  const shows = [find("here", steps), wave.packed.steps - 1].find((it) => it !== undefined) || 0;
  const skips = find("write", steps.slice(0, shows).reverse());
  choose(skips === undefined ? shows : skips, problem.source === null ? problem.lanes[0] || 0 : problem.source);
}

async function followAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [number, step, lane] = ["wave", "step", "lane"].map((it) => Math.floor(Number(fields.get(it))) || 0);
  const wave = fields.has("wave") ? await openWave(number) : null;
  if (wave) choose(step, lane);
  return wave;
}

const canvas = /** @type {HTMLCanvasElement} */ (byId("picture"));
/** The picture's layers, the size of one of its pixels, and where its corner lies on the canvas. */
const frame = { layers: /** @type {HTMLImageElement[]} */ ([]), zoom: 1, left: 0, top: 0 };

function drawPicture() {
  const context = canvas.getContext("2d");
  const [color, helpers, difference] = frame.layers;
  if (!context || !color) return;
  const { zoom, left, top } = frame;
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingEnabled = zoom < 1;
  const layers = [difference && input("show-difference").checked ? difference : color, ...(input("show-helpers").checked ? [helpers] : [])];
  layers.forEach((it) => context.drawImage(it, left, top, it.width * zoom, it.height * zoom));
  context.fillStyle = "#80808090";
  for (let at = 0; zoom >= 4 && at <= Math.max(color.width, color.height); at += 2) {
    if (at <= color.width) context.fillRect(Math.round(left + at * zoom), top, 1, color.height * zoom);
    if (at <= color.height) context.fillRect(left, Math.round(top + at * zoom), color.width * zoom, 1);
  }
  (state.wave ? state.wave.packed.pixels : []).forEach(([x, y], lane) => {
    context.strokeStyle = "#e69f00";
    context.lineWidth = lane === state.lane ? 3 : 1;
    if (lane % 4 === 0 || lane === state.lane) {
      const side = lane === state.lane ? zoom : 2 * zoom;
      context.strokeRect(left + x * zoom, top + y * zoom, side, side);
    }
  });
}

/** @type {(factor: number, x: number, y: number) => void} */
function zoomBy(factor, x, y) {
  const scale = Math.max(1 / 64, Math.min(frame.zoom * factor, 64)) / frame.zoom;
  Object.assign(frame, { zoom: frame.zoom * scale, left: x - (x - frame.left) * scale, top: y - (y - frame.top) * scale });
  drawPicture();
}

/**
 * The last wave that covers a pixel is the one that decides it.
 * @type {(x: number, y: number) => Promise<void>}
 */
async function openPixel(x, y) {
  const holders = data.waves.flatMap((packed) => packed.pixels.flatMap((it, lane) => (it[0] === x && it[1] === y ? [{ packed, lane }] : [])));
  const found = holders.filter((it) => /[^h]/i.test((it.packed.strips[0] || "")[it.lane])).pop() || holders.pop();
  const missing = data.waves.length === data.total ? "no wave shades it." : `its wave is not in this page. Run: ${data.command} --pixel ${x},${y}`;
  byId("pointed").textContent = `Pixel ${x},${y}: ${found ? `wave ${found.packed.number}, lane ${found.lane}.` : missing}`;
  if (found && (await openWave(found.packed.number))) choose(state.step, found.lane);
}

/** @type {(picture: Picture) => Promise<void>} */
async function setUpPicture(picture) {
  const sources = [picture.color, picture.helpers, ...(picture.difference ? [picture.difference] : [])];
  frame.layers = sources.map((src) => Object.assign(new Image(), { src }));
  await Promise.all(frame.layers.map((it) => it.decode()));
  const { width, height } = frame.layers[0];
  const zoom = Math.min(canvas.width / width, canvas.height / height);
  Object.assign(frame, { zoom, left: (canvas.width - width * zoom) / 2, top: (canvas.height - height * zoom) / 2 });
  byId("difference-label").hidden = !picture.difference;
  let dragged = 0;
  canvas.onpointerdown = () => (dragged = 0);
  canvas.onpointermove = (event) => {
    if (event.buttons === 0) return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    Object.assign(frame, { left: frame.left + event.movementX, top: frame.top + event.movementY });
    drawPicture();
  };
  canvas.onclick = (event) => {
    const [x, y] = [event.offsetX - frame.left, event.offsetY - frame.top].map((it) => Math.floor(it / frame.zoom));
    if (dragged < 4 && x >= 0 && y >= 0 && x < frame.layers[0].width && y < frame.layers[0].height) openPixel(x, y);
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoomBy(event.deltaY < 0 ? 1.25 : 0.8, event.offsetX, event.offsetY);
  };
  byId("zoom-in").onclick = () => zoomBy(2, canvas.width / 2, canvas.height / 2);
  byId("zoom-out").onclick = () => zoomBy(0.5, canvas.width / 2, canvas.height / 2);
  byId("show-helpers").onchange = byId("show-difference").onchange = drawPicture;
  drawPicture();
}

/** @type {(event: KeyboardEvent) => void} */
function onKey(event) {
  const { wave, step, lane } = state;
  if (!wave || event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement) return;
  /** @type {(by: number) => number} */
  const nextChange = (by) => {
    let at = step + by;
    while (at > 0 && at < wave.packed.steps && field(wave, at, MODE) % 2 === 0) at += by;
    return at;
  };
  const page = Math.floor(byId("grid").clientHeight / ROW_HEIGHT) - 2;
  /** @type {Record<string, () => number[]>} */
  const moves = {
    ArrowDown: () => [step + 1, lane], ArrowUp: () => [step - 1, lane], j: () => [step + 1, lane], k: () => [step - 1, lane],
    ArrowRight: () => [step, lane + 1], ArrowLeft: () => [step, lane - 1],
    PageDown: () => [step + page, lane], PageUp: () => [step - page, lane], Home: () => [0, lane], End: () => [Infinity, lane],
    m: () => [nextChange(1), lane], M: () => [nextChange(-1), lane],
  };
  if (!moves[event.key]) return;
  event.preventDefault();
  const [nextStep, nextLane] = moves[event.key]();
  choose(nextStep, nextLane);
}

function setUpControls() {
  document.onkeydown = onKey;
  window.onhashchange = followAddress;
  window.onresize = byId("grid").onscroll = drawRows;
  byId("back").onclick = () => choose(state.step - 1, state.lane);
  byId("forward").onclick = () => choose(state.step + 1, state.lane);
  byId("format").onchange = byId("all").onchange = () => choose(state.step, state.lane);
  byId("waves").onchange = () => openWave(Number(input("waves").value)).then(() => choose(state.step, state.lane));
  byId("rows").onclick = (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const own = /** @type {?HTMLElement} */ (target.closest(".row"));
    if (own) choose(Number(own.dataset.step), Number(target.dataset.lane || state.lane));
  };
}

async function start() {
  document.title = `${data.title} – quadwave`;
  byId("title").textContent = data.title;
  Object.assign(byId("verdict"), { textContent: data.verdict, className: data.verdict });
  Object.assign(byId("summary"), { textContent: data.summary + (data.assumptions.length ? ", guessed inputs" : ""), title: data.assumptions.join("\n") });
  const rest = ` For another: ${data.command} --wave N`;
  byId("held").textContent = `This page holds ${data.waves.length} of ${data.total}.${data.waves.length < data.total ? rest : ""}`;
  const hasStages = data.waves.some((it) => it.stage !== data.waves[0].stage);
  byId("waves").append(...data.waves.map((it) => new Option(hasStages ? `${it.number} (${it.stage})` : String(it.number), String(it.number))));
  for (const problem of data.problems) {
    const item = make("li", "", make("b", "", problem.message), ...problem.notes.map((it) => make("div", "note", it)));
    byId("problems").append(Object.assign(item, { tabIndex: 0, onclick: () => showProblem(problem) }));
    item.onkeydown = (event) => event.key === "Enter" ? showProblem(problem) : undefined;
  }
  byId("frame").hidden = !data.picture;
  if (data.picture) await setUpPicture(data.picture);
  setUpControls();
  if (!(await followAddress())) {
    if (data.opens === null && data.problems.length > 0) await showProblem(data.problems[0]);
    const held = data.waves.find((it) => it.number === data.first) || data.waves[0];
    const [first, lane] = data.opens || [held ? held.number : 0, 0];
    if (!state.wave && (await openWave(first))) choose(0, lane);
  }
  document.body.dataset.ready = "true";
}

start();
