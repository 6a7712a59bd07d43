// A launch, and which lanes of which waves lie on each pixel. `survey.rs` writes the words.

import { bisect } from "./dom.js";
import { cached, hasPart, readPart, unpack } from "./parts.js";

/**
 * The pixel waves by index, and their quads. Those of wave N begin at `starts[N]`.
 * @typedef {{ numbers: Uint32Array, starts: Uint32Array, cycles: Uint32Array,
 *   places: Uint32Array, masks: Uint32Array, primitives: Uint32Array }} Quads
 * @typedef {import("./parts.js").LaunchPart & { number: number, quads: ?Quads, size: ?import("./parts.js").Pixel }} Launch
 * @typedef {{ wave: number, lane: number, isCovered: boolean, isKept: boolean, primitive: number, cycles: number }} Shading
 */

/** @type {(column: Uint32Array) => Uint32Array} */
function accumulate(column) {
  for (let at = 1; at < column.length; at++) column[at] += column[at - 1];
  return column;
}

/** @type {(words: Uint32Array) => Quads} */
function toQuads(words) {
  let next = 1;
  const take = (/** @type {number} */ length) => words.subarray(next, (next += length));
  const waves = words[0];
  const [numbers, starts] = [accumulate(take(waves)), new Uint32Array(waves + 1)];
  starts.set(accumulate(take(waves)), 1);
  const [cycles, quads] = [take(waves), starts[waves]];
  return { numbers, starts, cycles, places: accumulate(take(quads)), masks: take(quads), primitives: accumulate(take(quads)) };
}

/** @type {(number: number) => Promise<Launch>} */
export const loadLaunch = cached(16, async (number) => {
  /** @type {import("./parts.js").LaunchPart} */
  const part = await readPart(`${number}/launch`);
  const draw = part.run && part.run.draw;
  const quads = draw && draw.quads ? toQuads(await unpack(draw.quads)) : null;
  // A draw that stops leaves no picture, but its waves still have their places.
  return { ...part, number, quads, size: draw && (draw.size || (draw.bounds && [draw.bounds[2] + 1, draw.bounds[3] + 1])) };
});

/** @type {(launch: number, wave: number) => boolean} */
export const holdsWave = (launch, wave) => hasPart(`${launch}/wave/${wave}`);

/**
 * The index of the pixel wave with this number, or -1.
 * @type {(quads: Quads, wave: number) => number}
 */
export function indexOfWave({ numbers }, wave) {
  const index = bisect(numbers.length, (at) => numbers[at] >= wave);
  return numbers[index] === wave ? index : -1;
}

/**
 * Calls `each` with every lane of the pixel wave with this index.
 * @type {(quads: Quads, index: number, each: (x: number, y: number, lane: number, isCovered: boolean) => void) => void}
 */
export function forEachLane({ starts, places, masks }, index, each) {
  for (let quad = starts[index], lane = 0; quad < starts[index + 1]; quad++) {
    const [x, y] = [places[quad] & 0xffff, places[quad] >>> 16];
    for (let corner = 0; corner < 4; corner++) each(x + (corner & 1), y + (corner >> 1), lane++, ((masks[quad] >> corner) & 1) === 1);
  }
}

/**
 * The lanes that ran for a pixel, in launch order.
 * @type {(launch: Launch, pixel: import("./parts.js").Pixel) => Shading[]}
 */
export function shadingsAt({ quads }, [x, y]) {
  if (!quads || x > 0xffff || y > 0xffff) return [];
  const { numbers, starts, cycles, places, masks, primitives } = quads;
  const [place, corner] = [((x & ~1) | ((y & ~1) << 16)) >>> 0, (x & 1) + 2 * (y & 1)];
  const found = [];
  for (let quad = places.indexOf(place); quad >= 0; quad = places.indexOf(place, quad + 1)) {
    const index = bisect(numbers.length, (at) => starts[at + 1] > quad);
    const [isCovered, isKept] = [corner, corner + 4].map((bit) => ((masks[quad] >> bit) & 1) === 1);
    found.push({ wave: numbers[index], lane: 4 * (quad - starts[index]) + corner, isCovered, isKept, primitive: primitives[quad], cycles: cycles[index] });
  }
  return found;
}

/**
 * The lane that `trace --pixel` takes: the last that covers the pixel, or else its last helper.
 * @type {(launch: Launch, pixel: import("./parts.js").Pixel) => Shading | undefined}
 */
export function deciderAt(launch, pixel) {
  const all = shadingsAt(launch, pixel);
  return all.filter((it) => it.isCovered).pop() || all.pop();
}

/**
 * Where to enter a launch: at its first problem, or else at the first wave of its last stage.
 * @type {(launch: Launch) => ?{ wave: number, problem: ?number }}
 */
export function entranceOf({ problems, run }) {
  const problem = problems.findIndex((it) => it.waves.length > 0);
  if (problem >= 0) return { wave: problems[problem].waves[0], problem };
  return run && run.stages.length ? { wave: run.stages[run.stages.length - 1].first, problem: problems.length ? 0 : null } : null;
}
