//! The loops of a traced wave, in summary.

use quadwave_report::{Location, words};
use quadwave_trace::Loop;
use serde::Serialize;

use super::places::Places;

/// The most loops that a summary lists.
const LISTED: usize = 16;

/// What a wave did in one loop.
#[derive(Clone, Debug, Serialize)]
pub(super) struct LoopSummary {
    /// Its first instruction.
    location: Location,
    #[serde(skip)]
    place: String,
    depth: usize,
    entries: usize,
    fewest_trips: usize,
    most_trips: usize,
    /// The most trips that the marked lane took.
    #[serde(skip_serializing_if = "Option::is_none")]
    lane_trips: Option<usize>,
}

impl LoopSummary {
    pub(super) fn new(own: &Loop, marked_lane: Option<usize>, places: &mut Places) -> Self {
        let Loop { header, depth, entries, fewest_trips, most_trips, .. } = *own;
        Self {
            location: Location::clone(&places.locate(header)),
            place: places.describe(header),
            depth,
            entries,
            fewest_trips,
            most_trips,
            lane_trips: marked_lane.map(|lane| own.lane_trips[lane]),
        }
    }

    fn line(&self, marked_lane: Option<usize>) -> String {
        let Self { place, entries, fewest_trips: fewest, most_trips: most, .. } = self;
        let trips = match (entries, fewest == most) {
            (1, _) => format!("{most} trips"),
            (_, true) => format!("entered {entries} times, for {most} trips"),
            (_, false) => format!("entered {entries} times, for {fewest} to {most} trips"),
        };
        let own = marked_lane.zip(self.lane_trips).map(|(lane, trips)| match trips {
            0 => format!("; lane {lane} is off"),
            _ if *entries == 1 => format!("; lane {lane} takes {trips}"),
            _ => format!("; lane {lane} takes up to {trips}"),
        });
        format!("{}loop at {place}: {trips}{}", "  ".repeat(self.depth), own.unwrap_or_default())
    }
}

/// A line for each loop, indented by its depth.
pub(super) fn lines(loops: &[LoopSummary], marked_lane: Option<usize>) -> Vec<String> {
    let listed = loops.iter().take(LISTED).map(|own| own.line(marked_lane));
    let more = loops.len().saturating_sub(LISTED);
    listed.chain((more > 0).then(|| format!("and {}", words::count(more, "more loop")))).collect()
}
