// A launch's failures and findings, and its other facts.

import { here, link } from "./address.js";
import { byId, count, make } from "./dom.js";
import { howToSee } from "./parts.js";

/**
 * @typedef {import("./launch.js").Launch} Launch
 * @typedef {import("./wave.js").Wave} Wave
 */

/** What the list was last drawn for. */
const problemView = { launch: /** @type {?Launch} */ (null), wave: /** @type {?Wave} */ (null), problem: here.problem };

/**
 * The marks of the chosen problem.
 * @type {(wave: Wave) => import("./parts.js").Mark[]}
 */
export const shownMarks = (wave) => wave.marks.filter((it) => it.problem === here.problem);

/** @type {(problem: import("./parts.js").Problem, index: number, launch: Launch, wave: ?Wave) => HTMLElement} */
function problemItem({ message, level, place, notes, waves, pixel, guess }, index, launch, wave) {
  const marks = wave ? wave.marks.filter((it) => it.problem === index) : [];
  const target = marks.length && wave ? wave.number : waves[0] ?? null;
  const heading = link({ wave: target, problem: index, pixel: target === null ? pixel : null }, message);
  heading.className = "message";
  const item = make("li", index === here.problem ? "open" : "", make("div", level, launch.problems.length > 1 ? `${index + 1}/${launch.problems.length} ` : "", heading));
  if (index !== here.problem && (here.wave !== null || index > 0 || here.problem !== null)) return item;

  for (const { step, lanes, label } of [...marks].sort((a, b) => a.step - b.step)) {
    const isHeld = wave && step < wave.steps;
    const name = isHeld ? link({ wave: target, step, lane: lanes[0] ?? here.lane, problem: index }, `step ${step}`) : `step ${step}, which is past those held`;
    item.append(make("div", "", name, `: ${label}`));
  }
  const others = waves.filter((it) => it !== wave?.number);
  item.append(...others.map((it) => make("div", "", link({ wave: it, problem: index }, `Open wave ${it}`))));
  if (guess !== null) item.append(make("div", "", `This is on guess ${guess} of the inputs, which is not the one shown.`, ...howToSee(launch.number, `--guess ${guess}`)));
  const isRepeated = (/** @type {string} */ note) => marks.some((it) => it.label.startsWith(note));
  item.append(...[...(place ? [`at ${place}`] : []), ...notes.filter((it) => !isRepeated(it))].map((it) => make("div", "note", it)));
  return item;
}

/** @type {(launch: Launch) => HTMLElement[]} */
function aboutLaunch({ run, refusal, caveats }) {
  if (!run) return [make("p", "", `The launch has no waves to show: ${refusal}.`)];
  const stages = run.stages.map((it) => make("p", "", `${count(it.count, `${it.name} wave`)}, from `, link({ wave: it.first }, `wave ${it.first}`)));
  const remarks = [...caveats, ...run.assumptions.map((it) => `assumed: ${it}`)];
  return [...(stages.length ? stages : [make("p", "", "The launch has no waves.")]), ...remarks.map((it) => make("p", "note", it))];
}

/** @type {(launch: ?Launch, wave: ?Wave) => void} */
export function drawProblems(launch, wave) {
  if (launch === problemView.launch && wave === problemView.wave && here.problem === problemView.problem) return;
  Object.assign(problemView, { launch, wave, problem: here.problem });
  const items = launch ? launch.problems.map((it, index) => problemItem(it, index, launch, wave)) : [];
  byId("problems").replaceChildren(...items);
  byId("problems").hidden = items.length === 0;
  byId("about").replaceChildren(...(launch ? aboutLaunch(launch) : []));
  const open = items[here.problem ?? -1];
  for (const pane of [byId("problems"), byId("notes")]) {
    pane.scrollTop += open ? open.getBoundingClientRect().top - pane.getBoundingClientRect().top : -pane.scrollTop;
  }
}
