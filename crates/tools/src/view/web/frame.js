// The list of a capture's launches.

import { adjust, go, here } from "./address.js";
import { byId, clamp, closest, control, count, make, titled } from "./dom.js";
import { Refusal, isServed, readPart, start } from "./parts.js";
import { Scroller } from "./scroller.js";

/** @typedef {import("./parts.js").RowPart} RowPart */

const LAUNCH_HEIGHT = 65;

/**
 * The rows that have been read, by launch.
 * @type {Map<number, RowPart>}
 */
export const launchRows = new Map();
const launchList = new Scroller(byId("launch-list"));
const frameView = { listed: start.frame, mostCycles: 1, cycles: 0, withProblems: 0, chosen: -1 };

/**
 * The picture after the draw, with a box around the draw's own part of it.
 * @type {(row: RowPart | undefined, isDraw: boolean) => HTMLElement}
 */
function thumbnail(row, isDraw) {
  if (!row || !row.thumbnail || !row.size) return make("span", "thumbnail", !row ? "…" : isDraw ? "no picture" : "compute");
  const [width, height] = row.size;
  const scale = Math.min(80 / width, 56 / height);
  const picture = make("span", "", Object.assign(new Image(), { src: row.thumbnail, alt: "" }));
  Object.assign(picture.style, { width: `${Math.ceil(width * scale)}px`, height: `${Math.ceil(height * scale)}px` });
  if (row.bounds) {
    const [left, top, right, bottom] = row.bounds;
    const sides = [top, Math.max(0, width - 1 - right), Math.max(0, height - 1 - bottom), left];
    picture.appendChild(make("i", "")).style.inset = sides.map((it) => `${it * scale}px`).join(" ");
  }
  return make("span", "thumbnail", picture);
}

/** @type {(index: number) => HTMLElement} */
function launchItem(index) {
  const [number, isDraw, waves] = frameView.listed[index];
  const row = launchRows.get(number);
  const cycles = make("span", "cycles", row && row.cycles !== null ? count(row.cycles, "cycle") : "");
  const lines = [make("div", "", cycles, make("b", "", `${number} ${isDraw ? "draw" : "dispatch"}`), ` ${count(waves, "wave")}`)];
  if (row) {
    const share = make("div", "share");
    share.style.width = `calc(100% * ${row.cycles || 0} / var(--most-cycles))`;
    const more = row.problems > 1 ? `${row.problems} problems: ` : "";
    const problem = make("div", row.verdict === "pass" ? "warning" : row.verdict, more + row.messages[0]);
    lines.push(titled(make("div", "faint", row.work), row.work), row.problems ? titled(problem, row.messages.join("\n")) : share);
  }
  const item = make("div", `launch ${number === here.launch ? "chosen" : ""}`, thumbnail(row, isDraw), make("div", "", ...lines));
  item.dataset.launch = String(number);
  return item;
}

function listLaunches() {
  const order = control("order").value;
  const row = (/** @type {[number, boolean, number]} */ entry) => launchRows.get(entry[0]);
  frameView.listed = order === "problems" ? start.frame.filter((it) => row(it)?.problems) : start.frame;
  if (order === "slowest") frameView.listed = [...start.frame].sort((a, b) => (row(b)?.cycles || 0) - (row(a)?.cycles || 0));
  launchList.reset(frameView.listed.length, () => LAUNCH_HEIGHT, launchItem);
  launchList.fill();
}

function drawTally() {
  const { cycles, withProblems } = frameView;
  byId("launch-list").style.setProperty("--most-cycles", String(frameView.mostCycles));
  const all = count(start.frame.length, "launch");
  const read = launchRows.size < start.frame.length ? `${launchRows.size} of ${all} run` : all;
  const problems = make("span", withProblems ? "fail" : "", `${withProblems} with problems`);
  titled(byId("tally"), `${count(cycles, "cycle")} in all`).replaceChildren(`${read}, `, problems);
}

/** @type {(number: number) => Promise<void>} */
async function readRow(number) {
  /** @type {RowPart} */
  const row = await readPart(`${number}/row`).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return { work: "", verdict: "inconclusive", problems: 1, messages: [error.message], cycles: null };
  });
  launchRows.set(number, row);
  frameView.cycles += row.cycles || 0;
  frameView.mostCycles = Math.max(frameView.mostCycles, row.cycles || 0);
  frameView.withProblems += Number(row.problems > 0);
}

/** A server runs a launch to make its row, so the rows in view go first. */
async function readRowsInTurn() {
  let drawnAt = 0;
  for (let next = 0; next < start.frame.length; ) {
    const inView = [...launchList.items.keys()].map((index) => frameView.listed[index][0]).find((it) => !launchRows.has(it));
    const number = inView ?? start.frame[next++][0];
    if (!launchRows.has(number)) await readRow(number);
    drawTally();
    // Only the new row is made again, so that a click on any other is not lost.
    [...launchList.items.keys()].filter((index) => frameView.listed[index][0] === number).forEach((index) => launchList.drop(index));
    launchList.fill();
    if (control("order").value !== "all" && (next === start.frame.length || performance.now() > drawnAt + 1000)) {
      drawnAt = performance.now();
      listLaunches();
    }
  }
}

export async function setUpFrame() {
  byId("launches").hidden = start.frame.length === 0;
  if (!isServed) await Promise.all(start.frame.map(([number]) => readRow(number)));
  drawTally();
  listLaunches();
  if (isServed) readRowsInTurn();
  byId("order").onchange = () => {
    listLaunches();
    launchList.viewport.scrollTop = 0;
  };
  byId("launch-list").onclick = (event) => {
    const number = closest(event, ".launch")?.dataset.launch;
    if (number) go({ launch: Number(number), pixel: here.pixel });
  };
}

/** Highlights the chosen launch, and brings it into view. */
export function drawFrame() {
  const index = frameView.listed.findIndex(([number]) => number === here.launch);
  launchList.items.forEach((item, at) => item.classList.toggle("chosen", at === index));
  if (index >= 0 && (index !== frameView.chosen || launchList.items.size === 0)) launchList.reveal(index);
  frameView.chosen = index;
}

/** @type {(by: number) => void} */
export function moveInFrame(by) {
  const { listed } = frameView;
  const index = listed.findIndex(([number]) => number === here.launch);
  if (listed.length) adjust({ launch: listed[clamp(index + by, 0, listed.length - 1)][0], wave: null, problem: null });
}
