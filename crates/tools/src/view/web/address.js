// What is on screen is what the address says, so that reloading, sharing and Back all work.

import { closest, make } from "./dom.js";
import { start } from "./parts.js";

/**
 * With no wave it is a launch. With a wave, a missing step or lane is chosen when the wave opens.
 * @typedef {{ launch: ?number, wave: ?number, step: ?number, lane: ?number, problem: ?number,
 *   pixel: ?import("./parts.js").Pixel }} Place
 * @typedef {{ overlay: ?string, format: ?string, all: ?string }} Settings
 */

/** Browsers refuse a page that rewrites its address much more often than this many milliseconds. */
const REWRITE_INTERVAL = 100;
/** @type {Place} */
const NOWHERE = { launch: null, wave: null, step: null, lane: null, problem: null, pixel: null };

/** @type {(hash: string) => Place & Settings} */
function parseAddress(hash) {
  const fields = new URLSearchParams(hash.slice(1));
  // What is no number stays as NaN, so that the page can say so.
  /** @type {(text: ?string) => ?number} */
  const number = (text) => (text === null ? null : /^\d+$/.test(text) ? Number(text) : NaN);
  const [launch, wave, step, lane, problem] = ["launch", "wave", "step", "lane", "problem"].map((it) => number(fields.get(it)));
  const [overlay, format, all] = ["overlay", "format", "all"].map((it) => fields.get(it));
  const pixel = /^(\d+),(\d+)$/.exec(fields.get("pixel") || "");
  return { launch, wave, step, lane, problem, pixel: pixel && [Number(pixel[1]), Number(pixel[2])], overlay, format, all };
}

/** @type {(address: Place) => string} */
function toHash(address) {
  const isImplied = address.wave !== null && start.frame.length === 0 && address.launch === start.focus;
  const fields = Object.entries(address).filter(([name, value]) => value !== null && !(name === "launch" && isImplied));
  return `#${fields.map(([name, value]) => `${name}=${encodeURI(String(value))}`).join("&")}`;
}

export const here = parseAddress(location.hash);
const addressing = { onMove: () => {}, timer: 0, isStale: false };

function rewriteAddress() {
  addressing.isStale = addressing.timer !== 0;
  if (addressing.isStale) return;
  history.replaceState(null, "", toHash(here));
  addressing.timer = window.setTimeout(() => {
    addressing.timer = 0;
    if (addressing.isStale) rewriteAddress();
  }, REWRITE_INTERVAL);
}

/**
 * Fills in what the address left open, with no redrawing.
 * @type {(changes: Partial<Place & Settings>) => void}
 */
export function settle(changes) {
  Object.assign(here, changes);
  rewriteAddress();
}

/**
 * A small move, which Back does not undo.
 * @type {(changes: Partial<Place & Settings>) => void}
 */
export function adjust(changes) {
  settle(changes);
  addressing.onMove();
}

/** @type {(lane: number, step?: ?number) => void} */
export const pickLane = (lane, step = here.step) => adjust({ step, lane, pixel: lane === here.lane ? here.pixel : null });

/** @type {(place: Partial<Place>) => Place} */
const inThisLaunch = (place) => ({ ...NOWHERE, launch: here.launch, ...place });

/**
 * A jump, which Back undoes.
 * @type {(place: Partial<Place>) => void}
 */
export function go(place) {
  if (addressing.isStale) history.replaceState(null, "", toHash(here));
  history.pushState(null, "", toHash(Object.assign(here, inThisLaunch(place))));
  addressing.isStale = false;
  addressing.onMove();
}

/** @type {(place: Partial<Place>) => string} */
export const hrefOf = (place) => toHash(inThisLaunch(place));

/** @type {(place: Partial<Place>, ...children: (Node | string)[]) => HTMLElement} */
export const link = (place, ...children) => Object.assign(make("a", "", ...children), { href: hrefOf(place) });

/** @type {(onMove: () => void) => void} */
export function watchAddress(onMove) {
  addressing.onMove = onMove;
  window.onpopstate = () => {
    Object.assign(here, parseAddress(location.hash));
    addressing.isStale = false;
    onMove();
  };
  document.addEventListener("click", (event) => {
    const href = closest(event, "a[href]")?.getAttribute("href");
    if (!href || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const { launch, wave, step, lane, problem, pixel } = parseAddress(href);
    go({ launch: launch ?? start.focus, wave, step, lane, problem, pixel });
  });
}
