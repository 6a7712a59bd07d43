// The chosen pixel: its lane, its fragments and their fates.

import { here, link } from "./address.js";
import { byId, count, joined, make } from "./dom.js";
import { launchRows } from "./frame.js";
import { deciderAt, holdsWave, loadLaunch, shadingsAt } from "./launch.js";
import { Refusal, cached, hasPart, howToSee, isServed, readPart, start } from "./parts.js";

/**
 * @typedef {import("./parts.js").Pixel} Pixel
 * @typedef {import("./parts.js").PixelPart} PixelPart
 * @typedef {import("./parts.js").Fragment} Fragment
 * @typedef {import("./launch.js").Launch} Launch
 */

const MOST_FRAGMENTS = 200;
/** The milliseconds for which a pixel must stay chosen before a server runs the draws for it. */
const SERVER_DELAY = 200;

/** `chosen` names the pixel that is on screen. A server is asked about one at a time. */
const pixelView = { chosen: "", asking: Promise.resolve() };
/** @type {(name: string) => Promise<PixelPart>} */
const loadPixel = cached(64, readPart);

/** @type {(launch: number, wave: number, lane: number, pixel: ?Pixel) => Node | string} */
function laneLink(launch, wave, lane, pixel) {
  const text = `wave ${wave}, lane ${lane}`;
  return holdsWave(launch, wave) ? link({ launch, wave, lane, pixel }, text) : `${text} (not held)`;
}

/**
 * The fragments that waves ran for, which every held launch knows of all its pixels.
 * @type {(launch: Launch, pixel: Pixel) => Promise<PixelPart>}
 */
async function shadedFragments(launch, pixel) {
  const [x, y] = pixel;
  const target = launchRows.get(launch.number)?.target;
  const earlier = start.frame.map(([number]) => number).filter((number) => {
    const { bounds, target: own } = launchRows.get(number) || {};
    return !isServed && number < launch.number && own === target && bounds && x >= bounds[0] && y >= bounds[1] && x <= bounds[2] && y <= bounds[3];
  });
  const held = earlier.filter((number) => hasPart(`${number}/launch`));
  /** @type {Fragment[]} */
  const fragments = [];
  for (const number of [...held, launch.number]) {
    const own = number === launch.number ? launch : await loadLaunch(number);
    const draw = own.run?.draw;
    for (const { wave, lane, isCovered, isKept, primitive } of shadingsAt(own, pixel)) {
      const fate = !isCovered ? "only a helper" : !isKept ? "discarded" : draw?.fate || "shaded";
      if (fate === "written") fragments.filter((it) => ["written", "blended"].includes(it.fate)).forEach((it) => (it.fate = "overwritten"));
      fragments.push({ launch: number, name: draw?.numbersPrimitives ? `triangle ${primitive}` : "", fate, lane: [wave, lane], events: [], vertices: [] });
    }
  }
  const missing = earlier.length - held.length;
  return { color: null, fragments, doubts: missing ? [`The page lacks ${count(missing, "earlier draw")} near this pixel.`] : [] };
}

/** @type {(fragment: Fragment, launch: Launch, pixel: Pixel, isOpen: boolean) => HTMLElement} */
function fragmentItem({ launch: own, name, fate, lane, events, vertices }, launch, pixel, isOpen) {
  const number = own ?? launch.number;
  const where = [...(start.frame.length ? [link({ launch: number, pixel }, `launch ${number}`)] : []), ...(name ? [name] : [])];
  const line = [...joined(where, ", "), where.length ? ": " : "", make("b", "", fate), ...(lane ? [" in ", laneLink(number, ...lane, pixel)] : [])];
  const origins = vertices.map(([wave, index]) => laneLink(number, wave, index, null));
  const notes = [...events.map((it) => [it]), ...(origins.length ? [["its vertices are from ", ...joined(origins, "; ")]] : [])];
  if (notes.length === 0) return make("li", "", ...line);
  const details = make("details", "", make("summary", "", ...line), ...notes.map((it) => make("div", "note", ...it)));
  return make("li", "", Object.assign(details, { open: isOpen }));
}

/** @type {(part: PixelPart, launch: Launch, pixel: Pixel, remark: (Node | string)[]) => void} */
function listFragments({ color, fragments, doubts }, launch, pixel, remark) {
  const latest = fragments.slice(-MOST_FRAGMENTS).reverse();
  const decisive = latest.find((it) => it.fate !== "only a helper");
  byId("fragments").replaceChildren(...latest.map((it) => fragmentItem(it, launch, pixel, it === decisive)));
  const cut = fragments.length > latest.length ? [`These are the last ${latest.length} of ${fragments.length}.`] : [];
  byId("doubts").replaceChildren(...joined([...(color ? [`It ends as ${color}.`] : []), ...cut, ...doubts, ""], " "), ...remark);
}

/**
 * Says which lane is on screen, or else which a pixel has.
 * @type {(launch: Launch, pixel: Pixel, isOwnLane: boolean) => (Node | string)[]}
 */
function caption(launch, pixel, isOwnLane) {
  const decider = deciderAt(launch, pixel);
  if (isOwnLane) return [`wave ${here.wave}, lane ${here.lane}.`];
  if (!launch.quads) return ["the draw has too many quads for the page to map.", ...howToSee(launch.number, `--pixel ${pixel}`)];
  if (!decider) return [`no wave of ${start.frame.length ? `launch ${launch.number}` : "the draw"} shades it.`];
  const { wave, lane } = decider;
  if (holdsWave(launch.number, wave)) return [laneLink(launch.number, wave, lane, pixel), "."];
  return [`wave ${wave}, lane ${lane}, which is not in this page.`, ...howToSee(launch.number, `--pixel ${pixel}`)];
}

/** @type {(launch: ?Launch, pixel: ?Pixel, isOwnLane: boolean) => Promise<void>} */
export async function drawPixel(launch, pixel, isOwnLane) {
  const isShown = launch && launch.size && pixel;
  const chosen = isShown ? `${launch.number}/pixel/${pixel}` : "";
  const isSame = chosen === pixelView.chosen;
  pixelView.chosen = chosen;
  byId("pixel").hidden = !isShown;
  if (!isShown) return;
  const said = `${chosen} ${isOwnLane && [here.wave, here.lane]}`;
  if (byId("pointed").dataset.said !== said) byId("pointed").replaceChildren(make("b", "", `Pixel ${pixel}: `), ...caption(launch, pixel, isOwnLane));
  byId("pointed").dataset.said = said;
  if (isSame) return;

  const isInside = launch.size && pixel[0] < launch.size[0] && pixel[1] < launch.size[1];
  /** @type {(part: PixelPart, ...remark: (Node | string)[]) => void} */
  const list = (part, ...remark) => void (chosen === pixelView.chosen && listFragments(part, launch, pixel, remark));
  if (!isServed && hasPart(chosen)) return list(await loadPixel(chosen));
  list({ color: null, fragments: [], doubts: [] });
  const shaded = await shadedFragments(launch, pixel);
  if (!isInside) return list(shaded, "It lies outside the picture.");
  if (!isServed) return list(shaded, "For tests and culling too, give ", make("code", "", "--pixel"), " or ", make("code", "", "--serve"), ".");
  list(shaded, "Running the draws…");
  const ask = async () => {
    try {
      if (chosen === pixelView.chosen) list(await loadPixel(chosen));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      list(shaded, error.message);
    }
  };
  setTimeout(() => (pixelView.asking = pixelView.asking.then(ask)), SERVER_DELAY);
}
