// What can be drawn over a picture.

import { count, make } from "./dom.js";
import { forEachLane, holdsWave, indexOfWave } from "./launch.js";
import { unpack } from "./parts.js";

/**
 * @typedef {import("./launch.js").Launch} Launch
 * @typedef {import("./launch.js").Quads} Quads
 * @typedef {{ quads: Quads, launch: Launch, width: number, height: number }} Scene
 * `spots` are pixels that must show however small the picture is. `owners` tells where waves meet.
 * @typedef {{ layer: HTMLCanvasElement | HTMLImageElement, legend: (Node | string)[],
 *   spots?: number[], color?: string, owners?: Int32Array }} Overlay
 */

const MOST_SPOTS = 2048;
/** Viridis, whose order colour-blind readers can see too. */
const SCALE = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
const WAVE_COLORS = [[230, 159, 0], [86, 180, 233], [0, 158, 115], [240, 228, 66], [0, 114, 178], [213, 94, 0], [204, 121, 167]];
const [HELPER_COLOR, FAULT_COLOR, HELD_COLOR, LACKING_COLOR] = [[86, 180, 233], [255, 40, 90], [40, 255, 160], [200, 60, 255]];

/** @type {(color: number[], alpha: number) => number} */
const toWord = ([red, green, blue], alpha) => (red | (green << 8) | (blue << 16) | (alpha << 24)) >>> 0;

/** @type {(...colors: number[][]) => HTMLElement} */
function swatch(...colors) {
  const [element, stops] = [make("span", colors.length > 1 ? "swatch scale" : "swatch"), colors.map((it) => `rgb(${it})`)];
  element.style.background = stops.length > 1 ? `linear-gradient(90deg, ${stops})` : stops[0];
  return element;
}

/** @type {(scene: Scene, paint: (pixels: Uint32Array) => void) => HTMLCanvasElement} */
function paintLayer({ width, height }, paint) {
  const image = new ImageData(width, height);
  paint(new Uint32Array(image.data.buffer));
  const layer = Object.assign(document.createElement("canvas"), { width, height });
  layer.getContext("2d")?.putImageData(image, 0, 0);
  return layer;
}

/**
 * Calls `each` with every lane inside the picture, of one pixel wave or of all.
 * @type {(scene: Scene, each: (at: number, isCovered: boolean, index: number, lane: number) => void, only?: number) => void}
 */
function forEachPixel({ quads, width, height }, each, only = undefined) {
  let index = only ?? 0;
  /** @type {(x: number, y: number, lane: number, isCovered: boolean) => void} */
  const visit = (x, y, lane, isCovered) => {
    if (x < width && y < height) each(y * width + x, isCovered, index, lane);
  };
  for (const end = only === undefined ? quads.numbers.length : only + 1; index < end; index++) forEachLane(quads, index, visit);
}

/**
 * For each pixel, the index of the wave that a click opens, or -1.
 * @type {(scene: Scene) => Int32Array}
 */
function ownersOf(scene) {
  const owners = new Int32Array(scene.width * scene.height).fill(-1);
  const isTaken = new Uint8Array(owners.length);
  forEachPixel(scene, (at, isCovered, index) => {
    if (isCovered || !isTaken[at]) owners[at] = index;
    if (isCovered) isTaken[at] = 1;
  });
  return owners;
}

/**
 * Sums a weight over the lanes of each pixel, and colours the sums from the least to the greatest.
 * @type {(scene: Scene, noun: string, remark: string, weight: (isCovered: boolean, index: number) => number) => Overlay}
 */
function heatMap(scene, noun, remark, weight) {
  const sums = new Float64Array(scene.width * scene.height);
  forEachPixel(scene, (at, isCovered, index) => (sums[at] += weight(isCovered, index)));
  let [least, most] = [Infinity, 0];
  for (const sum of sums) if (sum > 0) [least, most] = [Math.min(least, sum), Math.max(most, sum)];
  const palette = Array.from({ length: 257 }, (_, step) => {
    const [low, share] = step === 256 ? [3, 1] : [step >> 6, (step & 63) / 64];
    return toWord(SCALE[low].map((it, channel) => Math.round(it + share * (SCALE[low + 1][channel] - it))), 235);
  });
  const shade = (/** @type {number} */ sum) => palette[most === least ? 128 : Math.round((256 * (sum - least)) / (most - least))];
  const layer = paintLayer(scene, (pixels) => sums.forEach((sum, at) => (pixels[at] = sum ? shade(sum) : 0)));
  const range = most > least ? [least.toLocaleString("en"), swatch(...SCALE)] : [swatch(SCALE[2])];
  return { layer, legend: [...range, `${count(most, noun)} ${remark}`] };
}

/**
 * Colours the chosen lanes of some waves.
 * @type {(scene: Scene, color: number[], alpha: number, waves: [number, (at: number, lane: number, index: number) => boolean][]) => Omit<Overlay, "legend">}
 */
function highlight(scene, color, alpha, waves) {
  /** @type {number[]} */
  const spots = [];
  const layer = paintLayer(scene, (pixels) => {
    for (const [wave, isChosen] of waves) {
      const index = indexOfWave(scene.quads, wave);
      let spot = -1;
      if (index < 0) continue;
      forEachPixel(scene, (at, _, __, lane) => {
        if (isChosen(at, lane, index)) pixels[(spot = at)] = toWord(color, alpha);
      }, index);
      if (spot >= 0 && spots.length < MOST_SPOTS) spots.push(spot);
    }
  });
  return { layer, spots, color: `rgb(${color})` };
}

/** @type {Record<string, (scene: Scene) => Promise<Overlay> | Overlay>} */
const PAINTERS = {
  helpers(scene) {
    let [helpers, lanes] = [0, 0];
    const word = toWord(HELPER_COLOR, 200);
    const layer = paintLayer(scene, (pixels) => forEachPixel(scene, (at, isCovered) => {
      [helpers, lanes] = [helpers + Number(!isCovered), lanes + 1];
      if (!isCovered) pixels[at] = word;
    }));
    return { layer, legend: [swatch(HELPER_COLOR), `${count(helpers, "helper lane")}, ${((100 * helpers) / (lanes || 1)).toFixed(1)}% of all`] };
  },
  waves(scene) {
    const [owners, words] = [ownersOf(scene), WAVE_COLORS.map((it) => toWord(it, 170))];
    const layer = paintLayer(scene, (pixels) => owners.forEach((index, at) => (pixels[at] = index < 0 ? 0 : words[index % words.length])));
    return { layer, owners, legend: [`${count(scene.quads.numbers.length, "pixel wave")}, the last on top`] };
  },
  overdraw: (scene) => heatMap(scene, "fragment", "shaded", (isCovered) => Number(isCovered)),
  cycles: (scene) => heatMap(scene, "cycle", "in its waves", (_, index) => scene.quads.cycles[index]),
  async findings(scene) {
    const words = await unpack(scene.launch.faultyLanes);
    /** @type {Parameters<typeof highlight>[3]} */
    const waves = Array.from({ length: words.length / 3 }, (_, entry) => [
      words[3 * entry],
      (__, lane) => ((words[3 * entry + 1 + (lane >> 5)] >>> (lane & 31)) & 1) === 1,
    ]);
    const { length } = waves.filter(([wave]) => indexOfWave(scene.quads, wave) >= 0);
    const legend = length ? [swatch(FAULT_COLOR), `lanes at fault, in ${count(length, "wave")}`] : ["no pixel wave has a finding"];
    return { ...highlight(scene, FAULT_COLOR, 235, waves), legend };
  },
  async differences({ launch }) {
    const layer = Object.assign(new Image(), { src: launch.difference });
    await layer.decode();
    return { layer, legend: [swatch([255, 0, 0]), "wrong", swatch([0, 0, 255]), "undefined"] };
  },
};

/** @type {(launch: Launch) => ?Scene} */
function sceneOf(launch) {
  const { quads, size } = launch;
  return quads && size && { launch, quads, width: size[0], height: size[1] };
}

/** @type {(launch: Launch) => string[]} */
export const overlayNames = (launch) => ["none", ...Object.keys(PAINTERS).filter((it) => launch.quads && (it !== "differences" || launch.difference))];

/** @type {(launch: Launch, name: string) => Promise<?Overlay>} */
export async function makeOverlay(launch, name) {
  const scene = sceneOf(launch);
  return scene && name !== "none" ? PAINTERS[name](scene) : null;
}

/**
 * Marks the pixels that a click can open, if the page lacks any pixel wave.
 * @type {(launch: Launch) => ?Overlay}
 */
export function makeHeldOverlay(launch) {
  const scene = sceneOf(launch);
  const all = scene && launch.held ? [...scene.quads.numbers] : [];
  const held = all.filter((wave) => holdsWave(launch.number, wave));
  if (!scene || held.length === all.length) return null;
  // The smaller part is marked, so that the picture stays legible.
  const isMost = 2 * held.length > all.length;
  const [waves, color] = isMost ? [all.filter((wave) => !holdsWave(launch.number, wave)), LACKING_COLOR] : [held, HELD_COLOR];
  const owners = ownersOf(scene);
  const marked = highlight(scene, color, 90, waves.map((wave) => [wave, (at, _, index) => owners[at] === index]));
  const isSparse = 20 * held.length < all.length;
  return { ...marked, spots: isSparse ? marked.spots : [], legend: [swatch(color), isMost ? "not held" : "held"] };
}
