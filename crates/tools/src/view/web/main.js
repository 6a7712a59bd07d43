// Loads what the address names, and has each pane draw it.

import { adjust, go, here, link, settle, watchAddress } from "./address.js";
import { drawDetail } from "./detail.js";
import { byId, clamp, control, count } from "./dom.js";
import { drawPixel } from "./fragments.js";
import { drawFrame, setUpFrame } from "./frame.js";
import { closeGrid, drawGrid, setUpGrid } from "./grid.js";
import { setUpKeys } from "./keys.js";
import { deciderAt, entranceOf, holdsWave, loadLaunch } from "./launch.js";
import { Refusal, hasPart, howToSee, isServed, start } from "./parts.js";
import { drawPicture, loadPicture, setUpPicture } from "./picture.js";
import { drawProblems, shownMarks } from "./problems.js";
import { drawRegisters, setUpRegisters } from "./registers.js";
import { FIELD, field, loadWave } from "./wave.js";

/**
 * @typedef {import("./launch.js").Launch} Launch
 * @typedef {import("./wave.js").Wave} Wave
 * @typedef {{ launch: ?Launch, picture: ?import("./picture.js").Picture, wave: ?Wave, notice: (Node | string)[] }} Loaded
 */

/**
 * What is on screen.
 * @type {Loaded}
 */
const opened = { launch: null, picture: null, wave: null, notice: [] };
/** `moves` counts changes of the address. `step` is the step on screen. */
const showing = { moves: 0, isScheduled: false, step: 0 };
/** @type {import("./parts.js").Pixel[]} */
const NO_PIXELS = [];

/** @type {(noun: string, number: number) => string} */
const noSuch = (noun, number) => (Number.isNaN(number) ? `The address has no number for its ${noun}` : `There is no ${noun} ${number}`);

/**
 * Whatever is missing is said to be so, and nothing else is opened in its place.
 * @type {(loaded: Loaded, number: number, wave: ?number) => Promise<void>}
 */
async function load(loaded, number, wave) {
  if (number !== start.focus && !start.frame.some(([own]) => own === number)) throw new Refusal(`${noSuch("launch", number)} in this page.`);
  if (!hasPart(`${number}/launch`)) {
    loaded.notice = [`The page lists launch ${number}, but does not hold it.`, ...howToSee(number, "")];
    return;
  }
  const launch = (loaded.launch = await loadLaunch(number));
  loaded.picture = await loadPicture(launch);
  if (wave === null) return;
  const waves = launch.run ? launch.run.waves : 0;
  if (!(wave < waves)) throw new Refusal(`${noSuch("wave", wave)}: the launch has ${count(waves, "wave")}.`);
  if (!holdsWave(number, wave)) {
    loaded.notice = [`Wave ${wave} is not in this page.`, ...howToSee(number, `--wave ${wave}`)];
    return;
  }
  const recorded = await loadWave(number, wave);
  if (recorded.steps === 0) throw new Refusal(`Wave ${wave} ran no instruction: another wave stopped the launch first.`);
  loaded.wave = recorded;
}

/**
 * Chooses the problem, step and lane that the address leaves open. Returns what the user must be told.
 * @type {(wave: Wave) => string[]}
 */
function settlePlace(wave) {
  const isMarked = (/** @type {?number} */ problem) => wave.marks.some((it) => it.problem === problem);
  if (!isMarked(here.problem) && wave.marks.length > 0 && wave !== opened.wave) here.problem = Math.min(...wave.marks.map((it) => it.problem));
  const [marks, before] = [shownMarks(wave), opened.wave];
  const mark = marks.find((it) => it.step < wave.steps);
  // From one wave to another of the same code, the place in the code stays.
  const index = before && before.code === wave.code ? field(before, showing.step, FIELD.instruction) : -1;
  const runs = wave.runs[index] || [0];
  const same = runs[clamp(before?.runs[index]?.indexOf(showing.step) ?? 0, 0, runs.length - 1)];
  const step = here.step ?? mark?.step ?? same;
  const strip = step < wave.steps ? wave.strips[field(wave, step, FIELD.strip)] : "";
  const lane = here.lane ?? marks.find((it) => it.step === step)?.lanes[0] ?? Math.max(0, strip.search(/[Ll]/));
  const told = [
    ...(here.step === null && marks.length && !mark ? [`The problem shows at step ${marks[0].step}, but only the first ${wave.steps} steps are held.`] : []),
    ...(step < wave.steps ? [] : [`${noSuch("step", step)}: wave ${wave.number} has ${count(wave.steps, "step")} in this page.`]),
    ...(lane < wave.shown ? [] : [lane < wave.lanes ? `Lane ${lane} plays no part in wave ${wave.number}.` : `${noSuch("lane", lane)}: the wave has ${wave.lanes}.`]),
  ];
  settle({ step: clamp(step || 0, 0, wave.steps - 1), lane: clamp(lane || 0, 0, wave.shown - 1) });
  return told.map((it) => `${it} `);
}

/** @type {(loaded: Loaded) => void} */
function drawHeader({ launch, wave }) {
  const [run, held] = [launch?.run, launch?.held];
  const name = start.frame.length ? `launch ${here.launch}` : launch?.size ? "picture" : "launch";
  byId("to-launch").replaceChildren(wave ? link({ pixel: here.pixel ?? wave.pixels[here.lane ?? 0] ?? null }, name) : name);
  byId("chooser").hidden = !run || run.waves === 0;
  if (document.activeElement !== byId("wave")) control("wave").value = wave ? String(wave.number) : "";
  Object.assign(byId("verdict"), { textContent: launch?.verdict || "", className: launch?.verdict || "" });
  const facts = !run ? [] : [
    run.target,
    count(run.waves, "wave") + (held && held.length < run.waves ? ` (${held.length} in this page)` : ""),
    ...(run.cycles === null ? [] : [count(run.cycles, "cycle")]),
    ...(run.assumptions.length ? ["guessed inputs"] : []),
  ];
  Object.assign(byId("summary"), { textContent: facts.join(", "), title: run ? run.assumptions.join("\n") : "" });
}

/** @type {(loaded: Loaded) => void} */
function draw(loaded) {
  const { launch, picture, wave } = loaded;
  const isEntering = wave !== null && opened.wave === null;
  const notice = [...loaded.notice, ...(wave ? settlePlace(wave) : [])];
  Object.assign(opened, loaded);
  showing.step = here.step ?? 0;
  document.body.dataset.screen = wave ? "wave" : "launch";
  byId("frame").hidden = !picture;
  byId("notice").replaceChildren(...notice);
  byId("notice").hidden = notice.length === 0;
  control("format").value = here.format ?? "auto";
  control("format").value = control("format").value || "auto";
  control("all").checked = here.all !== null;
  drawHeader(loaded);
  const own = wave?.pixels[here.lane ?? 0] ?? null;
  const pixel = here.pixel ?? own;
  drawPixel(launch, pixel, String(pixel) === String(own));
  drawProblems(launch, wave);
  if (wave && launch?.run) {
    // The details come first, since their bar takes height from the grid.
    drawDetail(wave, launch.run.programs);
    drawGrid(wave, launch.run.programs);
    drawRegisters(wave);
  } else {
    closeGrid();
    drawFrame();
  }
  drawPicture(picture, wave ? wave.pixels : NO_PIXELS, pixel, isEntering && (here.pixel !== null || here.problem !== null));
}

/** A page with no address opens on what the command asked for, or else on its frame or its launch. */
async function chooseOpening() {
  const isBlank = here.launch === null && here.wave === null && here.pixel === null;
  here.launch = here.launch ?? start.focus;
  if (isBlank && start.opens) settle(start.opens);
  else if (isBlank && start.frame.length === 0) settle(entranceOf(await loadLaunch(start.focus)) || {});
}

async function show() {
  const move = showing.moves;
  /** @type {Loaded} */
  const loaded = { launch: null, picture: null, wave: null, notice: [] };
  const timer = window.setTimeout(() => (byId("busy").hidden = !isServed), 150);
  try {
    await chooseOpening();
    await load(loaded, here.launch ?? start.focus, here.wave);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    loaded.notice = [error.message];
  } finally {
    clearTimeout(timer);
  }
  if (move !== showing.moves) return;
  byId("busy").hidden = true;
  draw(loaded);
  document.body.dataset.ready = "true";
}

/** However fast a key repeats, the page is drawn once a frame. */
function onMove() {
  showing.moves++;
  delete document.body.dataset.ready;
  if (showing.isScheduled) return;
  showing.isScheduled = true;
  requestAnimationFrame(() => {
    showing.isScheduled = false;
    show();
  });
}

/**
 * Beside a wave, a click opens the pixel's own. In a launch it lists the pixel's fragments.
 * @type {(pixel: import("./parts.js").Pixel) => void}
 */
function onPixel(pixel) {
  const { launch, wave } = opened;
  const decider = launch && wave && deciderAt(launch, pixel);
  if (!wave) adjust({ pixel, wave: null, step: null, lane: null });
  else if (!decider || !holdsWave(wave.launch, decider.wave)) adjust({ pixel });
  else go({ wave: decider.wave, step: decider.wave === wave.number ? here.step : null, lane: decider.lane, pixel, problem: here.problem });
}

/** @type {(error: unknown) => void} */
function reportFault(error) {
  document.body.dataset.fault = String(error);
  Object.assign(byId("notice"), { textContent: `The viewer has failed, so what it shows may be out of date: ${error}`, hidden: false });
}

async function setUp() {
  window.onerror = (message, _file, _line, _column, error) => error && reportFault(message);
  window.onunhandledrejection = (event) => reportFault(event.reason);
  document.title = `${start.title} – quadwave`;
  byId("title").textContent = start.title;
  await setUpFrame();
  setUpGrid();
  setUpRegisters();
  setUpPicture(onPixel);
  setUpKeys(opened);
  watchAddress(onMove);
  window.onresize = () => opened.wave && onMove();
  await show();
}

setUp();
