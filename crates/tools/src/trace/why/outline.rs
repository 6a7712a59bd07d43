//! An explanation without its instructions, for the viewer.

use serde_json::{Value, json};

use super::explanation::{Explanation, FragmentHistory};

impl Explanation {
    /// The pixel's colour, its fragments in order, and why any draws were left out.
    pub(crate) fn outline(&self) -> Value {
        let mut fragments = Vec::from_iter(self.targets.iter().flat_map(|own| &own.fragments));
        fragments.sort_by_key(|fragment| fragment.order);
        let fragment = |own: &FragmentHistory| {
            let lane = own.lane.as_ref();
            let sample = lane.and_then(|lane| lane.sample);
            let sample = sample.map(|sample| format!("sample {sample} of ")).unwrap_or_default();
            json!({
                "launch": own.launch,
                "name": format!("{sample}{} {}", own.kind, own.number),
                "fate": own.fate.words(),
                "lane": lane.map(|lane| (lane.wave, lane.lane)),
                "events": own.events,
                "vertices": Vec::from_iter(own.vertices.iter().filter_map(|vertex| vertex.origin)),
            })
        };
        let stops = self.report.failures.iter().chain(&self.report.unknowns);
        json!({
            "color": self.color().map(|color| quadwave_report::words::color(&color)),
            "fragments": Vec::from_iter(fragments.into_iter().map(fragment)),
            "doubts": Vec::from_iter(stops.map(|stop| stop.message())),
        })
    }
}
