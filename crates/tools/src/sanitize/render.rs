//! Words a finding, with the lines of the user's listing.

use std::collections::BTreeMap;

use quadwave_isa::{Chip, Operand, Registers, register_name};
use quadwave_pipeline::Stage;
use quadwave_report::{Diagnostic, DiagnosticKind, FindingDetails, Location, words};
use quadwave_sanitize::{
    Finding, InstructionPlace, LaneRead, LaunchFindings, Omission, Problem, RaceCause, Related,
    Storage, TaintOrigin, Usage,
};
use quadwave_wave::{LaneMask, Space};

/// What messages call the parts of a launch.
pub(crate) struct Naming<'a> {
    pub locate: &'a dyn Fn(InstructionPlace) -> Location,
    /// The name and address of each buffer and image.
    pub buffers: &'a [(String, u64)],
    /// The notes that tell how to trace the launch with these flags.
    pub commands: &'a dyn Fn(&str) -> Vec<String>,
}

struct FindingRenderer<'a> {
    naming: &'a Naming<'a>,
    chip: &'static Chip,
    launch: &'a LaunchFindings,
    finding: &'a Finding,
    is_pixel: bool,
    location: Location,
    notes: Vec<String>,
    details: FindingDetails,
}

/// The diagnostic for a finding that `waves` waves have.
pub(super) fn finding(
    naming: &Naming,
    launch: &LaunchFindings,
    finding: &Finding,
    waves: u64,
) -> Diagnostic {
    let place @ InstructionPlace { stage, program, index } = launch.place(finding.instruction);
    let details = FindingDetails {
        cause: launch.cause(finding),
        op: program.instructions()[index].instruction.op(),
        lanes: finding.lanes,
        source_lane: None,
        related: BTreeMap::new(),
        unset_register: None,
    };
    let (is_pixel, location) = (stage == Stage::Pixel, (naming.locate)(place));
    let chip = program.target().chip();
    let mut renderer = FindingRenderer {
        naming,
        chip,
        launch,
        finding,
        is_pixel,
        location,
        notes: Vec::new(),
        details,
    };
    let (kind, wave) = (DiagnosticKind::Finding(finding.kind()), finding.wave);
    let message = format!("{kind}: {}", renderer.message());

    let first_lane = finding.lanes.lanes().next();
    let quad = first_lane.filter(|_| is_pixel).map(|lane| renderer.quad(lane));
    let others = (waves > 1).then(|| format!("{waves} waves do this; the first is wave {wave}"));
    let flags = match first_lane.filter(|&lane| finding.coverage.contains(lane)) {
        Some(lane) => format!("--wave {wave} --lane {lane}"),
        None => format!("--wave {wave}"),
    };
    let pixels = Vec::from_iter(finding.lanes.lanes().filter_map(|lane| renderer.pixel(lane)));
    let diagnostic = Diagnostic::new(kind, message)
        .at(renderer.location)
        .with_notes(renderer.notes.into_iter().chain(quad).chain(others))
        .with_notes((naming.commands)(&flags))
        .in_wave(wave)
        .with_finding(renderer.details)
        .with_detail("count", waves)
        .with_detail("pixels", serde_json::json!(pixels));
    match finding.problem {
        Problem::Hazard { rule, source, .. } => {
            diagnostic.with_detail("rule", rule).with_detail("rule_source", source)
        }
        _ => diagnostic,
    }
}

pub(super) fn caveat(omission: Omission) -> Diagnostic {
    Diagnostic::new(DiagnosticKind::Omission(omission), omission.to_string())
}

impl FindingRenderer<'_> {
    /// Adds a note that points at another instruction.
    fn point(&mut self, part: &'static str, instruction: usize, what: impl std::fmt::Display) {
        let location = (self.naming.locate)(self.launch.place(instruction));
        let text = Vec::from_iter(location.text().split_whitespace()).join(" ");
        let is_near = location.file() == self.location.file();
        let place = if is_near { location.short() } else { location.to_string() };
        self.notes.push(format!("{place} {what}: `{text}`"));
        self.details.related.insert(part, location);
    }

    fn name(&self, register: Storage) -> String {
        let scalar =
            |first| register_name(Operand::Scalar(Registers { first, count: 1 }), self.chip);
        match register {
            Storage::Vector(number) => format!("v{number}"),
            Storage::Scalar(slot) => scalar(slot).unwrap_or_default(),
            Storage::Scc => "SCC".to_owned(),
            Storage::Lds(address) => self.place(Space::Lds, address.into()),
        }
    }

    fn pixel(&self, lane: usize) -> Option<(u32, u32)> {
        self.finding.quads.get(lane / 4).map(|quad| quad.pixel(lane % 4))
    }

    fn quad(&self, lane: usize) -> String {
        let describe = |lane: usize| {
            let pixel = self.pixel(lane).map(|(x, y)| format!(" at {x},{y}")).unwrap_or_default();
            format!(
                "{lane}{pixel} {}",
                if self.finding.coverage.contains(lane) { "covered" } else { "helper" }
            )
        };
        format!(
            "the lanes of the quad: {}",
            Vec::from_iter((lane & !3..=lane | 3).map(describe)).join("; ")
        )
    }

    fn message(&mut self) -> String {
        let (lanes, chip) = (self.finding.lanes, self.chip);
        match self.finding.problem {
            Problem::Tainted(usage, taint) => {
                format!("{} depends on {}", subject(usage, lanes), self.origin(taint))
            }
            Problem::SideEffect { discarded_by } => {
                let first = lanes.lanes().next().unwrap_or(0);
                discarded_by.into_iter().for_each(|discard| {
                    self.point("discard", discard, format!("discarded lane {first}"))
                });
                let who = if lanes.is_within(!self.finding.coverage) {
                    "helper"
                } else if lanes.is_within(self.finding.coverage) {
                    "discarded"
                } else {
                    "helper and discarded"
                };
                self.notes.push(
                    "a store or atomic needs exact mode: EXEC may hold only live lanes".to_owned(),
                );
                format!("memory is written by {who} {}", words::lanes(lanes))
            }
            Problem::MissingWait { register, producer, counter, is_read } => {
                let (name, counter) = (self.name(register), counter.name(chip));
                self.point(
                    "producer",
                    producer,
                    format!("may not be finished with {name}, and counts on {counter}"),
                );
                format!(
                    "{name} is {} before a wait for {counter}",
                    if is_read { "read" } else { "overwritten" }
                )
            }
            Problem::Violation(violation) => {
                if let Some(Related { instruction, role, note }) = violation.related {
                    self.point(role, instruction, note);
                }
                match lanes.is_empty() {
                    true => violation.message.to_owned(),
                    false => format!("{}, in {}", violation.message, words::lanes(lanes)),
                }
            }
            Problem::Race { other, other_wave, place: (space, address), cause } => {
                self.point("other", other, format!("touches it in wave {other_wave}"));
                let why = match cause {
                    RaceCause::Unordered => {
                        " with no barrier or atomic between them, and one writes"
                    }
                    RaceCause::Unfinished => {
                        ", and no wait completes the first access before the barrier or atomic between them"
                    }
                    RaceCause::Stale => {
                        ", and the load may hit a stale line: nothing invalidates its caches after the barrier or atomic between them"
                    }
                    RaceCause::EqualStores => " in no order, but both store the same bytes",
                    RaceCause::CounterRead => {
                        ", one with an atomic and one with a plain load, which may get an old value"
                    }
                };
                format!(
                    "waves {other_wave} and {} touch {}{why}",
                    self.finding.wave,
                    self.place(space, address)
                )
            }
            Problem::Hazard { rule, remedy, source, producer } => {
                self.point("producer", producer, "comes too soon before it");
                self.notes.push(format!("the rule's source: {source}"));
                format!("the rule `{rule}` of {chip} asks for {remedy}")
            }
        }
    }

    fn place(&self, space: Space, address: u64) -> String {
        let buffers = self.naming.buffers.iter();
        let starts = buffers.map(|(name, start)| (name, start & quadwave_memory::ADDRESS_MASK));
        let below = starts.filter(|&(_, start)| start <= address).max_by_key(|&(_, start)| start);
        match (space, below) {
            (Space::Lds, _) => format!("byte {address} of LDS"),
            (_, Some((name, start))) => format!("byte {} of `{name}`", address - start),
            _ => format!("the address {address:#x}"),
        }
    }

    fn origin(&mut self, taint: TaintOrigin) -> String {
        match taint {
            TaintOrigin::Unset(register) => {
                self.details.unset_register = Some(self.name(register));
                format!("{}, which nothing wrote", self.name(register))
            }
            TaintOrigin::UnsetLds(reader) => {
                self.point("read", reader, "reads that word");
                "a word of LDS that nothing wrote".to_owned()
            }
            TaintOrigin::Inactive(source) => {
                self.details.source_lane = Some(source.lane);
                self.explain_cross_lane_read(source, "");
                let helper = self.is_pixel
                    && (self.finding.coverage.whole_quads() & !self.finding.coverage)
                        .contains(source.lane.into());
                format!(
                    "{}lane {}, which was off when its value was needed",
                    if helper { "helper " } else { "" },
                    source.lane
                )
            }
            TaintOrigin::EmptyExec(source) => {
                self.explain_cross_lane_read(source, ", because EXEC is empty");
                "a value that was read while no lane was on".to_owned()
            }
        }
    }

    fn explain_cross_lane_read(
        &mut self,
        LaneRead { reader, lane, vgpr, skipped_by, switched_off_by, .. }: LaneRead,
        reason: &str,
    ) {
        let state =
            if skipped_by.is_none() && reason.is_empty() { " while it is off" } else { reason };
        self.point("read", reader, format!("reads lane {lane}{state}"));
        skipped_by.into_iter().for_each(|write| {
            self.point("write", write, format!("wrote v{vgpr} and skipped that lane"))
        });
        match switched_off_by {
            Some(switch) => self.point("switch", switch, "had switched it off"),
            None if !self.finding.coverage.contains(lane.into()) => self
                .notes
                .push("it had been off since the launch: no `s_wqm` had turned it on".to_owned()),
            None => {}
        }
    }
}

fn subject(usage: Usage, lanes: LaneMask) -> String {
    let what = match usage {
        Usage::Export => "export",
        Usage::Store => "store",
        Usage::Address => "address",
        Usage::Branch => "control flow",
    };
    if lanes.is_empty() {
        format!("the {what}")
    } else {
        format!("the {what} of {}", words::lanes(lanes))
    }
}
