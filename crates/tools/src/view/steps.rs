//! A recorded wave, in the form that `web/wave.js` reads.

use quadwave_pipeline::Stage;
use quadwave_report::Error;
use quadwave_trace::{CrossLaneKind, Recording, RegisterSample, Step};
use quadwave_wave::{LaneMask, Space};
use serde::Serialize;
use serde_json::json;

use super::group::{GroupLog, LdsLoad, Origin};
use super::listing::Listing;
use super::marks::{self, Clue};
use super::packing::{Interner, halves, pack, to_json};
use crate::time::CycleModel;
use crate::trace;
use crate::workload::Workload;

/// What a step read in other lanes.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct Crossing {
    /// The VGPR whose value each lane takes from its one source. Absent if lanes combine several.
    moved: Option<u8>,
    /// For each lane, the lanes that it asked for.
    from: Vec<Vec<u8>>,
    /// The lanes that got nothing, because their source was off.
    refused: Vec<usize>,
}

/// The variable parts of the steps, one after another. A step has the offset of each of its own.
#[derive(Default)]
struct Extras(Vec<u32>);

impl Extras {
    /// A count, the mask of written lanes, and each register with its words.
    fn writes(&mut self, samples: &[RegisterSample], written: u64) -> u32 {
        let start = self.0.len() as u32;
        self.0.push(samples.len() as u32);
        self.0.extend(halves(written));
        for sample in samples {
            self.0.push(sample.register as u32);
            self.0.extend(&sample.words);
        }
        start
    }

    /// A count, and that many entries. Zero stands for an empty list.
    fn list(&mut self, entries: Vec<[u32; 3]>) -> u32 {
        if entries.is_empty() {
            return 0;
        }
        let start = self.0.len() as u32;
        self.0.push(entries.len() as u32);
        self.0.extend(entries.as_flattened());
        start
    }
}

/// The first address of each lane, after the lane and the kind of memory.
fn addresses(step: &Step) -> Vec<[u32; 3]> {
    let mut seen = LaneMask::NONE;
    let entries = step.accesses.iter().filter_map(|access| {
        let lane = access.lane.filter(|&lane| !seen.contains(lane.into()))?;
        seen.set(lane.into(), true);
        let [low, high] = halves(access.address);
        Some([u32::from(lane) | u32::from(access.space == Space::Global) << 8, low, high])
    });
    entries.collect()
}

/// The loading lane, the kind of origin, and the storing member and lane as bytes; the address; and
/// the step of the store.
fn lds_load(&LdsLoad { lane, address, origin }: &LdsLoad) -> [u32; 3] {
    let (kind, member, storer, step) = match origin {
        Origin::Nothing => (0, 0, 0, 0),
        Origin::Launch => (1, 0, 0, 0),
        Origin::Store { member, lane, step } => (2, member, lane, step),
    };
    [u32::from_le_bytes([lane, kind, member, storer]), address, step]
}

fn crossing(step: &Step, lanes: usize) -> Option<Crossing> {
    let read = step.cross_lane_reads.first()?;
    let mut from = vec![Vec::new(); lanes];
    for &(lane, source) in &read.reads {
        match read.kind {
            CrossLaneKind::Scalar => from.fill(vec![source]),
            _ => from[usize::from(lane)].push(source),
        }
    }
    let is_move = read.kind == CrossLaneKind::Move;
    let askers = read.reads.iter().map(|&(lane, _)| usize::from(lane));
    let refused = askers.filter(|&lane| is_move && !read.served.contains(lane)).collect();
    let moved = (is_move || read.kind == CrossLaneKind::Scalar).then_some(read.register);
    Some(Crossing { moved, from, refused })
}

/// How many lanes are shown: all but the trailing quads that nothing covers, turns on, writes or
/// reads.
fn shown_lanes(recording: &Recording) -> usize {
    let mut used = recording.coverage;
    for step in &recording.steps {
        let reads = step.cross_lane_reads.iter().flat_map(|read| &read.reads);
        used |= step.exec_after | step.written | reads.map(|read| usize::from(read.1)).collect();
    }
    let lanes = LaneMask::first(recording.code.target().wave_size.lanes());
    (used & lanes).whole_quads().lanes().last().map_or(4, |last| last + 1)
}

pub(super) fn wave_json(
    workload: &Workload,
    listing: &Listing,
    recording: &Recording,
    group: &GroupLog,
    clues: &[(usize, Clue)],
) -> Result<String, Error> {
    let model = CycleModel::of_code(workload, recording.code.clone())?;
    let rows = trace::RowBuilder::new(workload, &model, recording).plain_rows(&recording.steps);
    let (path, shown) = (listing.path_of(recording)?, shown_lanes(recording));
    let lanes = recording.code.target().wave_size.lanes();
    let member = &group.members[(recording.number - group.first_wave) as usize];
    let (mut strips, mut remarks, mut causes) = (Interner::new(), Interner::new(), Interner::new());
    let (mut words, mut extras) = (Vec::new(), Extras::default());
    extras.writes(&recording.samples, u64::MAX);
    for (number, (row, step)) in rows.iter().zip(&recording.steps).enumerate() {
        let [cycle, stall] =
            [row.cycle(), row.stall.0].map(|cycles| u32::try_from(cycles).unwrap_or(u32::MAX));
        let loads = member.loads.get(&number).into_iter().flatten();
        words.extend([
            path[number] as u32,
            strips.number(String::from_iter((0..shown as u32).map(|lane| row.letter(lane)))),
            2 * row.mode() as u32 + u32::from(row.changed),
            cycle,
            stall,
            causes.number(<&str>::from(row.stall.1)),
            remarks.number((row.notes().to_vec(), crossing(step, lanes))),
            extras.writes(&step.samples, step.written.bits()),
            extras.list(addresses(step)),
            extras.list(loads.map(lds_load).collect()),
        ]);
    }
    words.extend(extras.0);
    let members = group.members.iter();
    let members = members.map(|own| json!({ "arrivals": own.arrivals, "hasEnded": own.has_ended }));
    let name = group.workgroup.map(|own| match (recording.stage, own.id) {
        (Stage::Compute, [x, y, z]) => format!("workgroup {x},{y},{z}"),
        (stage, [number, ..]) => format!("{stage} group {number}"),
    });
    Ok(to_json(&json!({
        "number": recording.number,
        "stage": recording.stage.to_string(),
        "lanes": lanes,
        "shown": shown,
        "pixels": recording.pixels(),
        "samples": trace::LaneSamples::of(recording),
        "steps": rows.len(),
        "executed": recording.executed,
        "strips": strips.values,
        "remarks": remarks.values,
        "causes": causes.values,
        "marks": marks::marks(recording, &path, clues),
        "group": { "name": name, "first": group.first_wave, "members": Vec::from_iter(members) },
        "barriers": member.barriers,
        "words": pack(&words),
    })))
}
