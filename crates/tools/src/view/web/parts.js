// Reads the page's JSON: from the page itself, or from the server that it came from.

import { byId, make } from "./dom.js";

/**
 * @typedef {[number, number]} Pixel
 * @typedef {{ title: string, command: ?string, frame: [number, boolean, number][], focus: number,
 *   opens: ?{ wave: number, lane: ?number, pixel: ?Pixel }, parts: ?Record<string, number> }} Start
 *
 * @typedef {{ work: string, verdict: string, problems: number, messages: string[], cycles: ?number,
 *   thumbnail: ?string, size: ?Pixel, bounds: ?number[], target: ?string }} RowPart
 *
 * @typedef {{ message: string, level: string, place: ?string, notes: string[], waves: number[], pixel: ?Pixel, guess: ?number }} Problem
 * @typedef {{ size: ?Pixel, bounds: ?number[], quads: ?string, fate: ?string, numbersPrimitives: boolean }} Draw
 * @typedef {{ target: string, waves: number, stages: { name: string, first: number, count: number }[], cycles: ?number,
 *   assumptions: string[], programs: string[], draw: ?Draw }} Run
 * @typedef {{ verdict: string, problems: Problem[], faultyLanes: string, caveats: string[], difference: ?string,
 *   refusal: ?string, run: ?Run, held: ?number[] }} LaunchPart
 *
 * @typedef {[number, number, string]} Operand  Its first register, how many it has, and its format.
 * @typedef {{ text: string, place: string, program: number, source?: number, reads: Operand[], writes: Operand[],
 *   moves?: boolean, indexes?: boolean }} Instruction
 * @typedef {{ file: string, line: number, text: string }} SourceLine
 * @typedef {{ registers: string[], instructions: Instruction[], sources: SourceLine[] }} CodePart
 *
 * @typedef {{ url: string, base: ?number, at: Pixel }} PicturePart
 *
 * @typedef {{ count: number, covered: number[], shaded: number[] }} Samples  A mask for each lane.
 * @typedef {{ moved: ?number, from: number[][], refused: number[] }} Crossing
 * @typedef {{ problem: number, step: number, lanes: number[], label: string }} Mark
 * @typedef {{ name: ?string, first: number, members: { arrivals: [number, number][], hasEnded: boolean }[] }} Group
 * @typedef {{ number: number, stage: string, lanes: number, shown: number, pixels: Pixel[], samples: ?Samples,
 *   steps: number, executed: number, strips: string[], remarks: [string[], ?Crossing][], causes: string[],
 *   marks: Mark[], group: Group, barriers: [number, number][], words: string }} WavePart
 *
 * @typedef {{ launch: ?number, name: string, fate: string, lane: ?[number, number], events: string[], vertices: [number, number][] }} Fragment
 * @typedef {{ color: ?string, fragments: Fragment[], doubts: string[] }} PixelPart
 */

/** @type {Start} */
export const start = JSON.parse(byId("start").textContent || "");
export const isServed = start.parts === null;

/** Something that the user should be told, and that is no fault of the page. */
export class Refusal extends Error {}

/** @type {(name: string) => boolean} */
export const hasPart = (name) => start.parts === null || name in start.parts;

/** @type {(name: string) => Promise<any>} */
export async function readPart(name) {
  if (start.parts) return JSON.parse(byId(`part-${start.parts[name]}`).textContent || "");
  const response = await fetch(name).catch(() => null);
  if (!response) throw new Refusal("The server has stopped. Run the command again, and open the address that it prints.");
  if (!response.ok) throw new Refusal(await response.text());
  return response.json();
}

/**
 * Remembers the latest `limit` results of `load`, but for failures.
 * @template K, T
 * @param {number} limit
 * @param {(key: K) => Promise<T>} load
 * @returns {(key: K) => Promise<T>}
 */
export function cached(limit, load) {
  /** @type {Map<K, Promise<T>>} */
  const known = new Map();
  return (key) => {
    const result = known.get(key) || load(key);
    result.catch(() => known.delete(key));
    known.delete(key);
    known.set(key, result);
    if (known.size > limit) known.delete(known.keys().next().value);
    return result;
  };
}

/** @type {(packed: string) => Promise<Uint32Array>} */
export async function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const inflater = new (/** @type {any} */ (window).DecompressionStream)("deflate");
  const stream = new Response(bytes).body;
  return new Uint32Array(await new Response(stream && stream.pipeThrough(inflater)).arrayBuffer());
}

/**
 * Says how to see what an offline page lacks.
 * @type {(launch: number, flags: string) => (Node | string)[]}
 */
export function howToSee(launch, flags) {
  if (start.command === null) return [];
  const chosen = start.frame.length ? ` --launch ${launch}` : "";
  const page = `${start.command}${chosen}${flags && ` ${flags}`} -o lanes.html`;
  return [" Run ", make("code", "command", page), " or ", make("code", "command", `${start.command} --serve`)];
}
