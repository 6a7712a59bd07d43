//! A whole GPU: deals workgroups to its processors, and runs those in the order of time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::arbiter::NEVER;
use crate::fetch::CodeBlocks;
use crate::front_end::FrontEnd;
use crate::instr::Instrs;
use crate::machine::Machine;
use crate::memory::hierarchy::{Hierarchy, Level, Request, Share, Traffic};
use crate::memory::link::QUANTUM;
use crate::model::Model;
use crate::occupancy::GroupResources;
use crate::param::Param::*;
use crate::path::{PixelWork, WavePath};
use crate::path_stream::PathStream;
use crate::processor::{Ended, Processor};
use crate::stream::Issue;
use crate::totals::LaunchTotals;

/// What a [`Gpu`] is told about a launch before its first workgroup.
#[derive(Clone, Copy, Debug)]
pub struct LaunchSetup {
    /// What each workgroup takes up.
    pub group: GroupResources,
    /// The part of the chip that runs the workgroups which it is given.
    pub share: Share,
    /// The first waves wait for their code.
    pub has_cold_code: bool,
    /// The first scalar load reads a kernel's arguments from the host's memory.
    pub has_host_arguments: bool,
    /// The most issues that the timeline keeps.
    pub timeline_room: usize,
}

/// How a launch went.
pub struct LaunchResult {
    /// The cycle in which its last work was done.
    pub cycles: u64,
    /// The cycles that its workgroups would add to a launch that had the chip full already.
    pub steady_cycles: f64,
    /// The cycles before the first wave had its code.
    pub start_cycles: u64,
    /// How many compute units had work.
    pub compute_units: u64,
    /// The sums over all waves.
    pub totals: LaunchTotals,
    /// What each of [`Level::ALL`] did.
    pub traffic: [Traffic; Level::ALL.len()],
    /// The name of each fixed-function part, and the cycles for which it was busy.
    pub front_end: [(&'static str, f64); 3],
    /// For the first waves of the first compute unit, each wave's number and its issues. In WGP mode
    /// it has the whole first processor.
    pub timeline: Vec<(u64, Vec<Issue>)>,
}

/// What holds whole workgroups: a compute unit or, in WGP mode, a processor.
#[derive(Clone, Default)]
struct Host {
    /// For each workgroup that it has room for, the cycle from which it has.
    vacancies: BinaryHeap<Reverse<u64>>,
    /// The earliest cycle in which it can launch another wave.
    next_launch: u64,
    is_used: bool,
}

impl Host {
    /// The cycle from which it can take a workgroup.
    fn vacant(&self) -> u64 {
        self.vacancies.peek().map_or(NEVER, |&Reverse(cycle)| cycle.max(self.next_launch))
    }
}

/// Its cycles depend only on the order of the workgroups, and so not on the host's threads.
pub struct Gpu<'a> {
    model: Model<'a>,
    processors: Vec<Processor<PathStream>>,
    /// The first host of each processor, and then the second of each.
    hosts: Vec<Host>,
    /// The SIMDs of each host.
    host_simds: usize,
    /// For each processor, the cycle of its next issue or vacancy, and then the hosts' round-robin
    /// order.
    agenda: BinaryHeap<Reverse<(u64, usize)>>,
    /// For each processor that has had a wave, the cycle in which it has the code.
    code_ready: Vec<Option<u64>>,
    caches: Hierarchy,
    front_end: FrontEnd,
    /// The host and the pixels of each workgroup that has not ended.
    running: FxHashMap<u64, (usize, PixelWork)>,
    /// How many workgroups fit the chip, and how many have been launched.
    capacity: u64,
    groups: u64,
    last_launch: u64,
    end: u64,
    timeline_room: usize,
    timeline: Vec<(u64, Vec<Issue>)>,
    totals: LaunchTotals,
}

impl<'a> Gpu<'a> {
    /// An idle GPU with cold caches.
    pub fn new(machine: &'a Machine, instrs: &'a Instrs, setup: LaunchSetup) -> Self {
        let LaunchSetup { group, share, has_cold_code, has_host_arguments, timeline_room } = setup;
        let (model, mut caches) = (Model::new(machine, instrs), Hierarchy::new(machine, share));
        caches.argument_latency = if has_host_arguments { machine[ArgumentLatency] } else { 0 };
        let (count, units) = (share.processors as usize, group.units(machine));
        let all_units = (share.processors * machine[ProcessorUnits]).min(machine[ComputeUnits]);
        let (hosts, room) = (all_units.div_ceil(units), group.occupancy(machine).groups);
        let host = Host { vacancies: vec![Reverse(0); room as usize].into(), ..Host::default() };
        Self {
            processors: (0..count)
                .map(|number| Processor::new(&model, &mut caches, number))
                .collect(),
            hosts: vec![host; hosts as usize],
            host_simds: (units * machine[Simds]) as usize,
            agenda: (0..count).map(|number| Reverse((0, number))).collect(),
            code_ready: vec![(!has_cold_code).then_some(0); count],
            model,
            caches,
            front_end: FrontEnd::new(machine, share),
            running: FxHashMap::default(),
            capacity: hosts * room,
            groups: 0,
            last_launch: 0,
            end: 0,
            timeline_room,
            timeline: Vec::new(),
            totals: LaunchTotals::new(instrs),
        }
    }

    /// Runs until there is room for a workgroup, and launches it. `pixels` is empty unless it is a
    /// pixel wave.
    pub fn launch(&mut self, waves: Vec<WavePath>, pixels: PixelWork) {
        loop {
            let Reverse((_, turn)) = self.agenda.pop().expect("each processor has an entry");
            let number = turn % self.processors.len();
            let ((vacant, host), next) = (self.vacancy(number), self.processors[number].next());
            if vacant <= next {
                self.place(waves, pixels, host);
                return self.schedule(number);
            }
            self.run(number, vacant.min(next + QUANTUM));
            self.schedule(number);
        }
    }

    /// Runs every wave to its end.
    pub fn finish(mut self) -> LaunchResult {
        self.agenda = (self.processors.iter().map(Processor::next).zip(0..)).map(Reverse).collect();
        while let Some(Reverse((next, number))) = self.agenda.pop().filter(|turn| turn.0.0 < NEVER)
        {
            self.run(number, next + QUANTUM);
            self.agenda.push(Reverse((self.processors[number].next(), number)));
        }
        let cycles = self.end.max(self.front_end.end());
        let start_cycles = self.code_ready[0].unwrap_or(0);
        // The last workgroup was launched when all but those that fit the chip had ended.
        let ended = self.groups.saturating_sub(self.capacity) as f64;
        let rate = self.last_launch.saturating_sub(start_cycles) as f64 / ended;
        let hosts = self.hosts.iter().filter(|host| host.is_used).count();
        LaunchResult {
            cycles,
            steady_cycles: (rate * self.groups as f64)
                .min(cycles.saturating_sub(start_cycles) as f64),
            start_cycles,
            compute_units: (hosts * self.host_simds) as u64 / self.model.machine[Simds],
            totals: self.totals,
            traffic: self.caches.traffic(),
            front_end: self.front_end.busy(),
            timeline: self.timeline,
        }
    }

    /// The earliest cycle in which one of a processor's hosts can take a workgroup, and that host.
    fn vacancy(&self, processor: usize) -> (u64, usize) {
        let hosts = (processor..self.hosts.len()).step_by(self.processors.len());
        hosts.map(|host| (self.hosts[host].vacant(), host)).min().expect("it has a host")
    }

    fn schedule(&mut self, processor: usize) {
        let turn = self.vacancy(processor).min((self.processors[processor].next(), processor));
        self.agenda.push(Reverse(turn));
    }

    fn place(&mut self, waves: Vec<WavePath>, pixels: PixelWork, number: usize) {
        let (machine, count) = (self.model.machine, self.processors.len());
        let (host, processor) = (&mut self.hosts[number], &mut self.processors[number % count]);
        let launched = self.front_end.launch(machine, host.vacant(), waves.len() as u64, &pixels);
        host.vacancies.pop();
        let code_ready = *self.code_ready[number % count].get_or_insert_with(|| {
            CodeBlocks::first_miss(&mut self.caches, processor.request(launched))
        });
        let (group, first_simd) = (self.groups, number / count * self.host_simds);
        let (mut start, size) = (launched.max(code_ready), waves.len() as u64);
        for path in waves {
            let kept = if number == 0 { self.timeline_room.min(path.instructions()) } else { 0 };
            self.timeline_room -= kept;
            self.totals.add_lanes(&path);
            let simd = processor.emptiest(first_simd..first_simd + self.host_simds);
            let stream = PathStream::new(path, kept);
            processor.place(&self.model, stream, (simd, group, start), &mut self.totals);
            start += machine[LaunchInterval] * machine[Simds] / self.host_simds as u64;
        }
        // Even with no interval, the other hosts come first.
        let interval = size * machine[LaunchInterval] * machine[Simds] / self.host_simds as u64;
        (host.next_launch, host.is_used) = (launched + interval.max(1), true);
        (self.groups, self.last_launch) = (group + 1, self.last_launch.max(launched));
        self.running.insert(group, (number, pixels));
        self.retire(number % count);
    }

    fn run(&mut self, processor: usize, until: u64) {
        self.processors[processor].run(&self.model, &mut self.caches, until, &mut self.totals);
        self.retire(processor);
    }

    /// Frees the room of a processor's workgroups that have ended.
    fn retire(&mut self, number: usize) {
        let processor = &mut self.processors[number];
        let request = processor.request(0);
        for Ended { stream, group, group_end } in processor.ended.drain(..) {
            self.timeline.extend(stream.into_issues());
            let Some(end) = group_end else { continue };
            let (host, pixels) = self.running.remove(&group).expect("it was launched");
            let request = Request { issue: end, sent: end, ..request };
            let end = match pixels.backend_pixels {
                0 => end,
                _ => end.max(self.front_end.write(&mut self.caches, request, &pixels)),
            };
            self.hosts[host].vacancies.push(Reverse(end));
            self.end = self.end.max(end);
        }
    }
}
