//! The cycle in which each instruction of the first waves issued.

use std::path::Path;

use quadwave_report::{Error, files};
use quadwave_timing::Issue;
use serde_json::json;

/// The issues of the first compute unit's first waves.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    /// Each wave's number and its issues.
    pub(super) waves: Vec<(u64, Vec<Issue>)>,
    /// The text of each instruction of the program.
    pub(super) texts: Vec<String>,
}

impl Timeline {
    /// Writes Chrome's trace format, which Perfetto opens. A cycle shows as a microsecond.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let mut events = Vec::new();
        for (wave, issues) in &self.waves {
            let simd = issues.first().map_or(0, |issue| issue.simd);
            let (pid, tid) = (simd + 1, wave + 1);
            let label = |event: &str, name: String| json!({ "ph": "M", "name": event, "pid": pid, "tid": tid, "args": { "name": name } });
            events.push(label("process_name", format!("SIMD {simd}")));
            events.push(label("thread_name", format!("wave {wave}")));
            let slice = |name: &str, category: &str, start: u64, length: u64| {
                json!({
                    "ph": "X", "name": name, "cat": category, "pid": pid, "tid": tid,
                    "ts": start, "dur": length,
                })
            };
            for issue in issues.iter().filter(|issue| issue.busy > 0) {
                let (stall, cause) = issue.stall;
                if stall > 0 {
                    let name = format!("stall: {}", <&str>::from(cause));
                    events.push(slice(&name, "stall", issue.cycle - stall, stall));
                }
                events.push(slice(&self.texts[issue.instr], "issue", issue.cycle, 1));
            }
        }
        let trace = json!({ "traceEvents": events });
        files::write_atomically(path, |out| Ok(serde_json::to_writer(out, &trace)?))
    }
}
