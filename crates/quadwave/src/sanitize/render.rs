//! Tells a finding in the words of the user's listing.

use quadwave_isa::{Operand, Registers, register_name};
use quadwave_sanitize::{
    Finding, LaneRead, Omission, Problem, Related, Storage, TaintOrigin, Usage,
};
use quadwave_wave::{LaneMask, Space};

use crate::prepare::Prepared;
use crate::{Diagnostic, words};

struct FindingRenderer<'a> {
    prepared: &'a Prepared<'a>,
    finding: &'a Finding,
    notes: Vec<String>,
    /// The other instructions that play a part, by that part.
    related: serde_json::Map<String, serde_json::Value>,
}

pub(super) fn tell(prepared: &Prepared, finding: &Finding, waves: u64) -> Diagnostic {
    let mut renderer =
        FindingRenderer { prepared, finding, notes: Vec::new(), related: Default::default() };
    let (kind, message, wave) = (finding.kind().name(), renderer.message(), finding.wave);
    let lane = finding.lanes.lanes().next();
    renderer.notes.extend(lane.filter(|_| prepared.is_pixel()).map(|lane| renderer.quad(lane)));
    let others = (waves > 1).then(|| format!("{waves} waves do this; the first is wave {wave}"));
    let flags = format!(
        "--wave {wave}{}",
        lane.filter(|&it| finding.coverage.contains(it))
            .map(|it| format!(" --lane {it}"))
            .unwrap_or_default()
    );
    let mut diagnostic = Diagnostic::new(kind, format!("{kind}: {message}"))
        .at(prepared.locate(finding.instruction))
        .with_notes(
            renderer
                .notes
                .drain(..)
                .chain(others)
                .chain([format!("trace it: {}", prepared.scenario.command("trace", &flags))]),
        )
        .with_detail("wave", wave)
        .with_detail("count", waves)
        .with_detail("lanes", Vec::from_iter(finding.lanes.lanes()))
        .with_detail(
            "pixels",
            serde_json::json!(Vec::from_iter(
                finding.lanes.lanes().filter_map(|lane| renderer.pixel(lane))
            )),
        )
        .with_detail("related", renderer.related);
    if let Problem::Tainted(_, TaintOrigin::Inactive(source)) = finding.problem {
        diagnostic = diagnostic.with_detail("source_lane", source.lane);
    }
    if let Problem::Hazard { rule, source, .. } = finding.problem {
        diagnostic = diagnostic.with_detail("rule", rule).with_detail("rule_source", source);
    }
    diagnostic
}

pub(super) fn caveat(omission: Omission) -> Diagnostic {
    Diagnostic::new(omission.name(), omission.to_string())
}

impl FindingRenderer<'_> {
    /// Adds a note that points at another instruction.
    fn point(&mut self, part: &str, instruction: usize, what: impl std::fmt::Display) {
        let location = self.prepared.locate(instruction);
        let text = Vec::from_iter(location.text().split_whitespace()).join(" ");
        self.notes.push(format!("{} {what}: `{text}`", location.short()));
        self.related.insert(part.to_owned(), serde_json::json!(location));
    }

    fn name(&self, register: Storage) -> String {
        let scalar = |first| {
            register_name(
                Operand::Scalar(Registers { first, count: 1 }),
                self.prepared.program.target().generation,
            )
        };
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
        let (lanes, generation) = (self.finding.lanes, self.prepared.program.target().generation);
        match self.finding.problem {
            Problem::Tainted(usage, taint) => {
                format!("{} depends on {}", subject(usage, lanes), self.origin(taint))
            }
            Problem::SideEffect { discarded_by } => {
                let first = lanes.lanes().next().unwrap_or(0);
                discarded_by
                    .into_iter()
                    .for_each(|it| self.point("discard", it, format!("discarded lane {first}")));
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
                let (name, counter) = (self.name(register), counter.name(generation));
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
            Problem::Race { other, other_wave, place: (space, address) } => {
                self.point("other", other, format!("touches it in wave {other_wave}"));
                format!(
                    "waves {other_wave} and {} touch {} with no barrier or atomic between them, and one writes",
                    self.finding.wave,
                    self.place(space, address)
                )
            }
            Problem::Hazard { rule, remedy, source, producer } => {
                self.point("producer", producer, "comes too soon before it");
                self.notes.push(format!("the rule's source: {source}"));
                format!("the rule `{rule}` of {generation} asks for {remedy}")
            }
        }
    }

    fn place(&self, space: Space, address: u64) -> String {
        let start = |resource: &(&str, u64)| resource.1 & quadwave_device::ADDRESS_MASK;
        let below =
            self.prepared.resources.addresses().filter(|it| start(it) <= address).max_by_key(start);
        match (space, below) {
            (Space::Lds, _) => format!("byte {address} of LDS"),
            (_, Some(resource)) => {
                format!("byte {} of `{}`", address - start(&resource), resource.0)
            }
            _ => format!("the address {address:#x}"),
        }
    }

    fn origin(&mut self, taint: TaintOrigin) -> String {
        match taint {
            TaintOrigin::Unset(register) => {
                self.related.insert("register".to_owned(), self.name(register).into());
                format!("{}, which nothing wrote", self.name(register))
            }
            TaintOrigin::UnsetLds(reader) => {
                self.point("read", reader, "reads that word");
                "a word of LDS that nothing wrote".to_owned()
            }
            TaintOrigin::Inactive(source) => {
                self.explain_cross_lane_read(source, "");
                let helper = self.prepared.is_pixel()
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
        LaneRead { reader, lane, vgpr, skipped_by, switched_off_by }: LaneRead,
        reason: &str,
    ) {
        let state =
            if skipped_by.is_none() && reason.is_empty() { " while it is off" } else { reason };
        self.point("read", reader, format!("reads lane {lane}{state}"));
        skipped_by
            .into_iter()
            .for_each(|it| self.point("write", it, format!("wrote v{vgpr} and skipped that lane")));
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
