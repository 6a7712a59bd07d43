// What the chosen step is and does, and the wave's part in its workgroup.

import { here, link } from "./address.js";
import { bisect, byId, count, joined, make, titled } from "./dom.js";
import { holdsWave } from "./launch.js";
import { FIELD, field, instructionAt, loadsAt, runsOf, sourceAt } from "./wave.js";

/** @typedef {import("./wave.js").Wave} Wave */

/** @type {Record<string, string>} */
const STALLS = {
  issue: "the previous instruction to issue",
  branch: "a branch",
  dependency: "an operand",
  "vector-result": "vector results",
  "scalar-result": "scalar results",
  source: "an earlier instruction to read its registers",
  idle: "s_nop or s_sleep",
  lds: "LDS",
  export: "an export",
  barrier: "the workgroup",
  "other-wave": "another wave",
  queue: "room in a queue",
};

/** @type {(wave: Wave, number: number, place: Partial<import("./address.js").Place>, text: string) => HTMLElement} */
function partnerLink(wave, number, place, text) {
  if (number === wave.number) return make("b", "", text);
  const anchor = link({ wave: number, lane: here.lane, ...place }, text);
  return holdsWave(wave.launch, number) ? anchor : titled(anchor, "not in this page");
}

/** @type {(wave: Wave) => (Node | string)[]} */
function describeGroup(wave) {
  const { name, first, members } = wave.group;
  const partners = members.map((_, member) => partnerLink(wave, first + member, {}, String(first + member)));
  return name === null ? [`${wave.stage} wave`] : [`${name}: ${members.length > 1 ? "waves" : "wave"} `, ...joined(partners, " ")];
}

/**
 * When each wave of the group reaches a barrier, counted from the barrier before it.
 * @type {(wave: Wave, index: number) => HTMLElement[]}
 */
function describeBarrier(wave, index) {
  const { first, members } = wave.group;
  const cycles = members.flatMap((it) => (it.arrivals[index] ? [it.arrivals[index][1]] : []));
  const [soonest, latest] = [Math.min(...cycles), Math.max(...cycles)];
  const lines = members.map(({ arrivals, hasEnded }, member) => {
    const name = `wave ${first + member}`;
    if (!arrivals[index]) return [partnerLink(wave, first + member, {}, name), hasEnded ? " has ended" : " was not followed this far"];
    const [step, own] = arrivals[index];
    const ran = count(step - (index ? arrivals[index - 1][0] + 1 : 0), "step");
    const wait = own < latest ? `waits about ${count(latest - own, "cycle")}` : soonest === latest ? "arrives with the rest" : "arrives last";
    return [partnerLink(wave, first + member, { step }, name), ` ${wait}, after ${ran}`];
  });
  return [[`barrier ${index + 1} of the group:`], ...lines].map((it) => make("div", "", ...it));
}

/** @type {(wave: Wave, step: number, lane: number) => (Node | string)[][]} */
function eventsAt(wave, step, lane) {
  const [stall, cause] = [field(wave, step, FIELD.stall), wave.causes[field(wave, step, FIELD.cause)]];
  /** @type {(Node | string)[][]} */
  const events = wave.remarks[field(wave, step, FIELD.remark)][0].map((it) => [it]);
  const [load] = loadsAt(wave, step)[lane] || [];
  if (load?.origin === "store") {
    const store = link({ wave: load.wave, step: load.step, lane: load.lane }, `lane ${load.lane} of wave ${load.wave}, at step ${load.step}`);
    events.push([`lane ${lane} loads byte ${load.address}, stored by `, store]);
  }
  if (stall) events.push([`waits ${count(stall, "cycle")} for ${STALLS[cause] || cause.replace(/-/g, " ")}`]);
  if (instructionAt(wave, step).indexes) events.push(["M0 is added to a register's number, and the values shown do not follow that"]);
  if (wave.executed > wave.steps) events.push([`only the first ${wave.steps} of ${wave.executed} steps are held`]);
  return events;
}

/** @type {(wave: Wave, programs: string[]) => void} */
export function drawDetail(wave, programs) {
  const [step, lane] = [here.step ?? 0, here.lane ?? 0];
  const [{ text, place, program }, source, runs] = [instructionAt(wave, step), sourceAt(wave, step), runsOf(wave, step)];
  byId("listing").textContent = `${programs[program]}:${place}`;
  byId("group").replaceChildren(...describeGroup(wave));
  byId("step").textContent = `step ${step}, lane ${lane}`;
  byId("runs").textContent = runs.length > 1 ? `trip ${bisect(runs.length, (at) => runs[at] > step)} of ${runs.length}` : "";
  byId("instruction").textContent = text;
  byId("origin").replaceChildren(...(source ? [`${source.file}:${source.line} `, make("code", "", source.text.trim())] : []));
  byId("events").replaceChildren(...eventsAt(wave, step, lane).map((it) => make("div", "", ...it)));
  const barrier = wave.barriers.find(([own]) => own === step);
  byId("barrier").replaceChildren(...(barrier && wave.group.members.length > 1 ? describeBarrier(wave, barrier[1]) : []));
}
