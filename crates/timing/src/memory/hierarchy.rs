//! The way of a line from a compute unit to DRAM and back.
//!
//! A line enters each cache when it is asked for, with the cycle in which it will arrive. Stores
//! write through to L2, which like the Infinity Cache writes a dirty line back when it drops it.

use rustc_hash::FxHashMap;

use super::cache::Cache;
use super::link::Link;
use crate::machine::Machine;
use crate::param::Param::*;

/// A place where a line may be found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Level {
    /// A work-group processor's instruction cache.
    Instruction,
    /// A work-group processor's scalar cache.
    Scalar,
    /// A compute unit's vector cache.
    L0,
    /// A shader array's cache.
    L1,
    /// The cache that makes the chip coherent.
    L2,
    /// The cache in front of DRAM.
    Infinity,
    /// The card's memory, which has every line.
    Dram,
}

impl Level {
    /// Every level, from the nearest.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
}

/// The part of a chip that is simulated, for a sample of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    /// The number of work-group processors.
    pub processors: u64,
    /// How many the whole launch uses.
    pub of: u64,
    /// How many such parts of the chip use each line that this part brings into L2.
    pub sharers: f64,
    /// The part has the whole capacity of the shared caches, since all parts reuse the same lines.
    pub has_all_capacity: bool,
}

impl Share {
    /// The whole chip.
    pub fn whole(machine: &Machine) -> Self {
        let processors = machine.processors();
        Self { processors, of: processors, sharers: 1.0, has_all_capacity: true }
    }

    /// Its fraction of what all processors share.
    pub fn fraction(self) -> f64 {
        self.processors as f64 / self.of as f64
    }
}

/// What one level did.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Traffic {
    /// The lines that loads looked for in it.
    pub reads: u64,
    /// Those that it had, or had already asked for.
    pub hits: u64,
    /// For how many cycles its bandwidth was used, as a mean over its caches.
    pub busy: f64,
}

/// Who asks for a line, and when.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub processor: usize,
    /// The compute unit's number on the chip.
    pub unit: usize,
    /// The cycle in which the instruction issued. Requests come in nearly this order.
    pub issue: u64,
    /// The cycle from which the latencies count.
    pub sent: u64,
}

/// All the caches of one level. It has none if the chip lacks the level.
#[derive(Default)]
struct Tier {
    caches: Vec<(Cache, Link)>,
    latency: u64,
    traffic: Traffic,
}

pub(crate) struct Hierarchy {
    tiers: [Tier; Level::ALL.len()],
    /// The cycle in which each page's translation is known.
    pages: FxHashMap<u64, u64>,
    page_lines: u64,
    translation_latency: u64,
    /// What the first scalar load adds.
    pub argument_latency: u64,
    /// The page of that load, and the cycle in which the host answers.
    arguments: Option<(u64, u64)>,
}

impl Hierarchy {
    /// Cold caches.
    pub(crate) fn new(machine: &Machine, share: Share) -> Self {
        let (line, fraction) = (machine[LineBytes] as f64, share.fraction());
        let private = |count: u64, bytes, latency| Tier {
            caches: vec![
                (Cache::new(machine[bytes] / machine[LineBytes]), Link::new(0.0));
                count as usize
            ],
            latency,
            ..Tier::default()
        };
        // `count` caches of `bytes` each, or the sample's part of them. Each of the `sharers` pays
        // for its part of a line's transfer.
        let shared = |count: u64, bytes: u64, rate: f64, latency, sharers: f64| {
            let kept = (count as f64 * fraction).round().max(1.0);
            let part = count as f64 * fraction / kept;
            let room = if share.has_all_capacity { 1.0 } else { (part * share.sharers).min(1.0) };
            let cache = Cache::new((bytes as f64 * room / line) as u64);
            let link = Link::new(line / rate / (part * sharers).min(part.max(1.0)));
            let caches = vec![(cache, link); if bytes == 0 { 0 } else { kept as usize }];
            Tier { caches, latency: machine[latency], ..Tier::default() }
        };
        let (rate, parts) = (|param| machine[param] as f64, machine[L2Partitions]);
        let dram_rate = 1000.0 * rate(MemoryBandwidth) / rate(ClockMhz);
        let tiers = [
            private(share.processors, InstructionCacheBytes, 0),
            private(share.processors, ScalarCacheBytes, machine[ScalarCache]),
            private(share.processors * machine[ProcessorUnits], L0Bytes, machine[L0Latency]),
            shared(machine[ShaderArrays], machine[L1Bytes], rate(L1Bandwidth), L1Latency, 1.0),
            shared(
                parts,
                machine[L2Bytes].div_ceil(parts),
                rate(L2Bandwidth) / parts as f64,
                L2Latency,
                1.0,
            ),
            shared(
                1,
                machine[InfinityBytes],
                rate(InfinityBandwidth),
                InfinityLatency,
                share.sharers,
            ),
            shared(1, 1, dram_rate, MemoryLatency, share.sharers),
        ];
        Self {
            tiers,
            pages: FxHashMap::default(),
            page_lines: machine[PageBytes] / machine[LineBytes],
            translation_latency: machine[TranslationLatency],
            argument_latency: 0,
            arguments: None,
        }
    }

    /// Loads a line through `first`, and the levels behind it. Returns the cycle in which it arrives,
    /// and whether `first` lacked it.
    #[inline]
    pub(crate) fn read(&mut self, first: Level, request: Request, line: u64) -> (u64, bool) {
        let tier = &mut self.tiers[first as usize];
        let own = if first == Level::L0 { request.unit } else { request.processor };
        let hit = request.sent + tier.latency;
        tier.traffic.reads += 1;
        if let Some(entry) = tier.caches[own].0.find(line) {
            tier.traffic.hits += 1;
            return (entry.filled.max(hit), false);
        }
        let filled = self.miss(first, request, line).max(hit);
        self.tiers[first as usize].caches[own].0.insert(line, filled, false);
        (filled, true)
    }

    fn miss(&mut self, first: Level, request: Request, line: u64) -> u64 {
        let mut arrival = self.read_shared(Level::L1, request, line);
        if first == Level::Scalar {
            let page = line / self.page_lines;
            let (own, answered) =
                *self.arguments.get_or_insert((page, arrival + self.argument_latency));
            arrival = arrival.max(if own == page { answered } else { 0 });
        }
        // The latencies are those of vector loads, whose first cache is the slowest.
        let [own, vector] = [first, Level::L0].map(|level| self.tiers[level as usize].latency);
        (arrival + own).saturating_sub(vector)
    }

    /// Loads a line from L1 or a later level, and returns the cycle in which it arrives.
    pub(crate) fn read_shared(&mut self, level: Level, mut request: Request, line: u64) -> u64 {
        if level == Level::L2 {
            request.sent = self.translate(request.sent, line);
        }
        let (tier, next) = (&mut self.tiers[level as usize], Level::ALL.get(level as usize + 1));
        let own = request.processor.checked_rem(tier.caches.len());
        if let Some(own) = own {
            let (cache, link) = &mut tier.caches[own];
            request.sent = request.sent.max(link.take(request.issue, 1));
            tier.traffic.reads += 1;
            if let Some(filled) = next.map_or(Some(0), |_| Some(cache.find(line)?.filled)) {
                tier.traffic.hits += 1;
                return filled.max(request.sent + tier.latency);
            }
        }
        let next = *next.expect("DRAM has every line");
        let filled = self.read_shared(next, request, line);
        if let Some(own) = own
            && let Some(dirty) =
                self.tiers[level as usize].caches[own].0.insert(line, filled, false)
        {
            self.write_shared(next, request, dirty);
        }
        filled
    }

    /// Loads a line from L2 for a reader that asks well ahead. Returns the cycle until which a backlog
    /// on the way holds it up.
    pub(crate) fn stream(&mut self, request: Request, line: u64) -> u64 {
        let unloaded = self.tiers[Level::Dram as usize].latency + self.translation_latency;
        self.read_shared(Level::L2, request, line).saturating_sub(unloaded)
    }

    /// Stores to a line, and returns the cycle in which L2's acknowledgement arrives.
    pub(crate) fn write(&mut self, mut request: Request, line: u64) -> u64 {
        request.sent = self.translate(request.sent, line);
        self.write_shared(Level::L2, request, line) + self.tiers[Level::L2 as usize].latency
    }

    /// Returns the cycle in which `level` accepts the line, having passed on the one that it drops.
    pub(crate) fn write_shared(&mut self, level: Level, request: Request, line: u64) -> u64 {
        let (tier, next) = (&mut self.tiers[level as usize], Level::ALL.get(level as usize + 1));
        let (mut accepted, mut passed_on) = (request.sent, Some(line));
        if let Some(own) = request.processor.checked_rem(tier.caches.len()) {
            let (cache, link) = &mut tier.caches[own];
            accepted = accepted.max(link.take(request.issue, 1));
            passed_on = match next.map(|_| cache.find(line)) {
                Some(Some(entry)) => {
                    entry.is_dirty = true;
                    None
                }
                Some(None) => cache.insert(line, accepted, true),
                None => None,
            };
        }
        let later = next.zip(passed_on).map(|(&next, line)| self.write_shared(next, request, line));
        accepted.max(later.unwrap_or(0))
    }

    /// The cycle, from `cycle` on, in which a line's address is translated.
    fn translate(&mut self, cycle: u64, line: u64) -> u64 {
        let known = cycle + self.translation_latency;
        (*self.pages.entry(line / self.page_lines).or_insert(known)).clamp(cycle, known)
    }

    /// Puts a line in a processor's instruction cache at no cost.
    pub(crate) fn preload_code(&mut self, processor: usize, line: u64) {
        let cache = &mut self.tiers[Level::Instruction as usize].caches[processor].0;
        if cache.find(line).is_none() {
            cache.insert(line, 0, false);
        }
    }

    /// Empties a compute unit's L0.
    pub(crate) fn invalidate(&mut self, unit: usize) {
        self.tiers[Level::L0 as usize].caches[unit].0.clear();
    }

    /// What each level did.
    pub(crate) fn traffic(&self) -> [Traffic; Level::ALL.len()] {
        self.tiers.each_ref().map(|Tier { caches, traffic, .. }| {
            let busy = caches.iter().map(|(_, link)| link.busy()).sum::<f64>();
            Traffic { busy: busy / caches.len().max(1) as f64, ..*traffic }
        })
    }
}
