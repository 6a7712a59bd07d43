// A recorded wave: its steps, and what each register held at each. `steps.rs` writes the words.

import { bisect } from "./dom.js";
import { cached, readPart, unpack } from "./parts.js";

/**
 * @typedef {{ step: number, at: number }} Write  Its step, or -1 at launch, and where its words begin.
 * @typedef {import("./parts.js").WavePart} WavePart
 * @typedef {Omit<WavePart, "words"> & { launch: number, code: import("./parts.js").CodePart, words: Uint32Array,
 *   writes: Write[][], runs: number[][] }} Wave  `runs` has the steps of each instruction.
 * @typedef {{ address: number, origin: "nothing" | "launch" | "store", wave: number, step: number, lane: number }} LdsLoad
 */

/** The words of a step. The last three are offsets of its variable parts. */
export const FIELD = { instruction: 0, strip: 1, mode: 2, cycle: 3, stall: 4, cause: 5, remark: 6, writes: 7, addresses: 8, loads: 9 };
const STEP_WORDS = 10;

/** @type {(wave: Wave, step: number, word: number) => number} */
export const field = (wave, step, word) => wave.words[step * STEP_WORDS + word];
/** @type {(wave: Wave, step: number, word: number) => number} */
const extraOf = (wave, step, word) => wave.steps * STEP_WORDS + (step < 0 ? 0 : field(wave, step, word));
/** @type {(wave: Wave, step: number) => import("./parts.js").Instruction} */
export const instructionAt = (wave, step) => wave.code.instructions[field(wave, step, FIELD.instruction)];
/** @type {(wave: Wave, step: number) => ?import("./parts.js").Crossing} */
export const crossingAt = (wave, step) => wave.remarks[field(wave, step, FIELD.remark)][1];
/** @type {(wave: Wave, step: number) => number[]} */
export const runsOf = (wave, step) => wave.runs[field(wave, step, FIELD.instruction)];
/** @type {(wave: Wave, register: number) => boolean} */
export const isVector = (wave, register) => /^v\d/.test(wave.code.registers[register]);
/** @type {(wave: Wave, step: number, lane: number) => boolean} */
export const wrote = (wave, step, lane) => ((wave.words[extraOf(wave, step, FIELD.writes) + 1 + (lane >> 5)] >>> (lane & 31)) & 1) === 1;

/** @type {(wave: Wave, step: number) => ?import("./parts.js").SourceLine} */
export function sourceAt(wave, step) {
  const { source } = instructionAt(wave, step);
  return source === undefined ? null : wave.code.sources[source];
}

const loadCode = cached(4, (/** @type {number} */ launch) => readPart(`${launch}/code`));

const loadNamedWave = cached(8, async (/** @type {string} */ name) => {
  const launch = parseInt(name);
  const [code, part] = await Promise.all([loadCode(launch), readPart(name)]);
  /** @type {Wave} */
  const wave = { ...part, launch, code, words: await unpack(part.words), writes: [], runs: [] };
  const { words } = wave;
  const sizes = wave.code.registers.map((_, register) => (isVector(wave, register) ? wave.lanes : 1));
  wave.writes = sizes.map(() => []);
  for (let step = -1; step < wave.steps; step++) {
    const first = extraOf(wave, step, FIELD.writes);
    for (let left = words[first], at = first + 3; left > 0; left--, at += 1 + sizes[words[at]]) {
      wave.writes[words[at]].push({ step, at: at + 1 });
    }
  }
  for (let step = 0; step < wave.steps; step++) {
    const index = field(wave, step, FIELD.instruction);
    (wave.runs[index] = wave.runs[index] || []).push(step);
  }
  return wave;
});

/** @type {(launch: number, number: number) => Promise<Wave>} */
export const loadWave = (launch, number) => loadNamedWave(`${launch}/wave/${number}`);

/**
 * The last step up to `step` that wrote a register in any lane, or -1.
 * @type {(wave: Wave, register: number, step: number) => number}
 */
export function lastWrite({ writes }, register, step) {
  const own = writes[register];
  return own[bisect(own.length, (at) => own[at].step > step) - 1]?.step ?? -1;
}

/**
 * A lane's word once a step is over, and the step that put it there. Null if nothing has.
 * @type {(wave: Wave, register: number, step: number, lane: number) => ?{ word: number, writer: number }}
 */
export function contents(wave, register, step, lane) {
  const writes = wave.writes[register];
  let last = bisect(writes.length, (at) => writes[at].step > step) - 1;
  if (last < 0) return null;
  if (!isVector(wave, register)) return { word: wave.words[writes[last].at], writer: writes[last].step };
  const word = wave.words[writes[last].at + lane];
  while (last >= 0 && !wrote(wave, writes[last].step, lane)) last--;
  return last < 0 ? null : { word, writer: writes[last].step };
}

/** @type {(wave: Wave, step: number, word: number) => Uint32Array[]} */
function entriesAt(wave, step, word) {
  const first = extraOf(wave, step, word);
  const length = field(wave, step, word) === 0 ? 0 : wave.words[first];
  return Array.from({ length }, (_, at) => wave.words.subarray(first + 1 + 3 * at, first + 4 + 3 * at));
}

/**
 * The first address that each lane accessed: in hexadecimal, or an offset in LDS or scratch.
 * @type {(wave: Wave, step: number) => Map<number, string>}
 */
export function addressesAt(wave, step) {
  return new Map(entriesAt(wave, step, FIELD.addresses).map(([kind, low, high]) => {
    const address = (BigInt(high) << 32n) + BigInt(low);
    return [kind & 0xff, kind >> 8 ? `0x${address.toString(16)}` : String(address)];
  }));
}

/**
 * By lane, where the words came from that a step read in LDS.
 * @type {(wave: Wave, step: number) => LdsLoad[][]}
 */
export function loadsAt(wave, step) {
  /** @type {LdsLoad[][]} */
  const loads = [];
  for (const [bytes, address, stored] of entriesAt(wave, step, FIELD.loads)) {
    const [lane, kind, member, storer] = [0, 8, 16, 24].map((shift) => (bytes >>> shift) & 0xff);
    const origin = kind === 2 ? "store" : kind === 1 ? "launch" : "nothing";
    (loads[lane] = loads[lane] || []).push({ address, origin, wave: wave.group.first + member, step: stored, lane: storer });
  }
  return loads;
}
