//! The fragments of one pixel, by target.

use quadwave_pipeline::{SampleTests, SurfaceView, VertexHistory};
use quadwave_report::Report;
use serde::Serialize;
use serde_json::{Value, json};

use super::fate::Fate;
use crate::trace::page::Trace;
use crate::trace::rows::TraceRow;

/// What covered, discarded and coloured one pixel.
#[derive(Clone, Debug)]
pub struct Explanation {
    pub(super) pixel: (u32, u32),
    /// The target of the last draw that shaded the pixel comes first. There is at least one.
    pub(super) targets: Vec<TargetHistory>,
    pub(super) is_unfolded: bool,
    pub(super) report: Report,
}

/// The pixel in one layer of one target: the first colour target of each of some draws.
#[derive(Clone, Debug, Default)]
pub(super) struct TargetHistory {
    /// Absent if the draws write no colour.
    pub color_view: Option<SurfaceView>,
    /// The addresses of the depth and stencil targets that the draws used.
    pub depth_addresses: Vec<u64>,
    pub layer: u16,
    pub start: Option<[f32; 4]>,
    /// Absent if a wave could not finish.
    pub end: Option<[f32; 4]>,
    /// The launch that `end` is from, in a capture.
    pub last_launch: Option<u64>,
    pub fragments: Vec<FragmentHistory>,
}

/// One primitive at the pixel, and one of the lanes that ran for it, if any did.
#[derive(Clone, Debug, Serialize)]
pub(super) struct FragmentHistory {
    /// Its place among all the pixel's fragments.
    pub order: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub launch: Option<u64>,
    #[serde(rename = "triangle")]
    pub number: u64,
    #[serde(rename = "primitive")]
    pub kind: &'static str,
    #[serde(serialize_with = "vertices_json")]
    pub vertices: Vec<VertexHistory>,
    #[serde(flatten)]
    pub lane: Option<ShadingLane>,
    pub fate: Fate,
    #[serde(serialize_with = "tests_json")]
    pub tests: Vec<SampleTests>,
    pub events: Vec<String>,
    /// The colour of the first target before and after it, if a lane ran.
    #[serde(skip)]
    pub colors: Option<[[f32; 4]; 2]>,
    /// The samples of that target that it changed.
    #[serde(skip)]
    pub written_samples: u8,
    /// Nothing is left of what those held.
    #[serde(skip)]
    pub replaces: bool,
}

/// A lane that ran for the pixel.
#[derive(Clone, Debug, Serialize)]
pub(super) struct ShadingLane {
    pub wave: u64,
    pub lane: usize,
    /// The sample that it shaded, unless it shaded the whole pixel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<u8>,
    pub covered: bool,
    pub written: bool,
    /// The deciding instructions of a covered lane.
    #[serde(serialize_with = "only_rows", rename = "rows")]
    pub trace: Option<Trace>,
}

fn only_rows<S: serde::Serializer>(trace: &Option<Trace>, to: S) -> Result<S::Ok, S::Error> {
    let rows: &[TraceRow] = trace.as_ref().map_or(&[], Trace::rows);
    rows.serialize(to)
}

fn vertices_json<S: serde::Serializer>(all: &[VertexHistory], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(all.iter().map(|vertex| {
        let (wave, lane) = vertex.origin.unzip();
        json!({ "position": vertex.position, "wave": wave, "lane": lane })
    }))
}

fn tests_json<S: serde::Serializer>(tests: &[SampleTests], to: S) -> Result<S::Ok, S::Error> {
    let one = |tests: &SampleTests| -> Value {
        let bounds =
            tests.bounds.map(|(range, passed)| json!({ "range": range, "passed": passed }));
        let stencil = tests.stencil.map(|own| {
            json!({
                "reference": own.reference, "mask": own.mask, "before": own.before,
                "after": own.after, "passed": own.passed,
            })
        });
        let depth = tests
            .depth
            .map(|own| json!({ "value": own.value, "stored": own.stored, "passed": own.passed }));
        json!({ "sample": tests.sample, "bounds": bounds, "stencil": stencil, "depth": depth })
    };
    to.collect_seq(tests.iter().map(one))
}

/// One target in JSON. `fragments` has those that a lane ran for.
#[derive(Serialize)]
struct TargetJson<'a> {
    address: Option<u64>,
    layer: u16,
    clear: [f32; 4],
    fragments: Vec<&'a FragmentHistory>,
    unshaded: Vec<&'a FragmentHistory>,
    color: Option<[f32; 4]>,
}

impl TargetHistory {
    fn json(&self) -> TargetJson<'_> {
        let (fragments, unshaded) = self.fragments.iter().partition(|own| own.lane.is_some());
        let address = self.color_view.map(|view| view.surface.address);
        let (layer, clear, color) = (self.layer, self.start.unwrap_or_default(), self.end);
        TargetJson { address, layer, clear, fragments, unshaded, color }
    }
}

impl Serialize for Explanation {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Json<'a> {
            pixel: (u32, u32),
            #[serde(flatten)]
            first: TargetJson<'a>,
            other_targets: Vec<TargetJson<'a>>,
        }
        let other_targets = self.targets[1..].iter().map(TargetHistory::json).collect();
        Json { pixel: self.pixel, first: self.targets[0].json(), other_targets }
            .serialize(serializer)
    }
}

impl Explanation {
    /// The pixel's final colour in the first colour target, unless a wave could not finish.
    pub fn color(&self) -> Option<[f32; 4]> {
        self.targets[0].end
    }

    /// Whether the launches ran to their ends.
    pub fn report(&self) -> &Report {
        &self.report
    }
}
