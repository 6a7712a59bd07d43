// The keyboard, and the buttons that do the same.

import { adjust, go, here, pickLane } from "./address.js";
import { byId, clamp, control } from "./dom.js";
import { moveInFrame } from "./frame.js";
import { stepsInView } from "./grid.js";
import { deciderAt, entranceOf } from "./launch.js";
import { fitPicture, moveCamera, nextOverlay } from "./picture.js";
import { shownMarks } from "./problems.js";
import { FIELD, field, runsOf } from "./wave.js";

/** @typedef {{ launch: ?import("./launch.js").Launch, wave: ?import("./wave.js").Wave }} Open */

/**
 * The nearest of some rising numbers that lies in a direction.
 * @type {(numbers: number[], from: number, by: number) => number | undefined}
 */
const neighbour = (numbers, from, by) => (by > 0 ? numbers.find((it) => it > from) : numbers.filter((it) => it < from).pop());

/** @type {(open: Open, by: number) => void} */
function moveWave({ launch }, by) {
  if (!launch || !launch.run) return;
  const from = here.wave ?? -1;
  const wave = launch.held ? neighbour(launch.held, from, by) : clamp(from + by, 0, launch.run.waves - 1);
  if (wave !== undefined && wave !== from) adjust({ wave, step: null, pixel: null, lane: null });
}

/** @type {(wave: import("./wave.js").Wave) => Record<string, () => void>} */
function waveKeys(wave) {
  const [step, lane] = [here.step ?? 0, here.lane ?? 0];
  /** @type {(to: number | undefined) => void} */
  const toStep = (to) => adjust({ step: clamp(to ?? step, 0, wave.steps - 1) });
  /** @type {(by: number) => void} */
  const toChange = (by) => {
    let at = step + by;
    while (at > 0 && at < wave.steps && field(wave, at, FIELD.mode) % 2 === 0) at += by;
    toStep(at);
  };
  /** @type {(by: number) => void} */
  const toMark = (by) => {
    const steps = shownMarks(wave).map((it) => it.step).sort((a, b) => a - b);
    toStep(neighbour(steps, step, by) ?? steps[by > 0 ? 0 : steps.length - 1]);
  };
  return {
    ArrowDown: () => toStep(step + 1), j: () => toStep(step + 1),
    ArrowUp: () => toStep(step - 1), k: () => toStep(step - 1),
    ArrowRight: () => pickLane(Math.min(lane + 1, wave.shown - 1)), ArrowLeft: () => pickLane(Math.max(lane - 1, 0)),
    PageDown: () => toStep(step + stepsInView()), PageUp: () => toStep(step - stepsInView()),
    Home: () => toStep(0), End: () => toStep(Infinity),
    m: () => toChange(1), M: () => toChange(-1),
    n: () => toMark(1), N: () => toMark(-1),
    "]": () => toStep(neighbour(runsOf(wave, step), step, 1)), "[": () => toStep(neighbour(runsOf(wave, step), step, -1)),
    Escape: () => go({ pixel: here.pixel ?? wave.pixels[lane] ?? null }),
  };
}

/** @type {(launch: ?import("./launch.js").Launch) => Record<string, () => void>} */
function launchKeys(launch) {
  const enter = () => {
    const decider = launch && here.pixel && deciderAt(launch, here.pixel);
    const place = decider ? { wave: decider.wave, lane: decider.lane, pixel: here.pixel } : launch && entranceOf(launch);
    if (place) go(place);
  };
  return {
    ArrowDown: () => moveInFrame(1), ArrowUp: () => moveInFrame(-1),
    PageDown: () => moveInFrame(8), PageUp: () => moveInFrame(-8),
    Home: () => moveInFrame(-Infinity), End: () => moveInFrame(Infinity),
    Enter: enter,
  };
}

/** @type {(open: Open, key: string) => (() => void) | undefined} */
function actionOf(open, key) {
  const isCurrent = open.wave && open.wave.number === here.wave && open.wave.launch === here.launch;
  /** @type {Record<string, () => void>} */
  const actions = {
    ".": () => moveWave(open, 1), ",": () => moveWave(open, -1),
    "+": () => moveCamera(2), "-": () => moveCamera(0.5), 0: fitPicture, o: nextOverlay,
    ...(!open.wave ? launchKeys(open.launch) : isCurrent ? waveKeys(open.wave) : {}),
  };
  return actions[key];
}

/** @type {(open: Open) => void} */
export function setUpKeys(open) {
  document.onkeydown = (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    // AltGr, which types brackets on many keyboards, may come as Ctrl and Alt.
    const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    const isTargets = target === byId("wave") || (event.key === "Enter" && target.matches("a, button, select, summary"));
    const action = isShortcut || isTargets ? undefined : actionOf(open, event.key);
    if (!action) return;
    // A list that keeps the focus would take the arrows for itself.
    if (target instanceof HTMLSelectElement) target.blur();
    event.preventDefault();
    action();
  };
  for (const [id, key] of [["back", "ArrowUp"], ["forward", "ArrowDown"], ["previous-wave", ","], ["next-wave", "."]]) {
    byId(id).onclick = () => actionOf(open, key)?.();
  }
  byId("format").onchange = () => adjust({ format: control("format").value === "auto" ? null : control("format").value });
  byId("all").onchange = () => adjust({ all: control("all").checked ? "1" : null });
  byId("wave").onchange = () => {
    const typed = control("wave").value.trim();
    byId("wave").blur();
    go({ wave: typed === "" ? null : /^\d+$/.test(typed) ? Number(typed) : NaN });
  };
}
