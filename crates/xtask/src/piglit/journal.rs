//! One driver's results, a line of JSON for each test, so that a run can stop and go on.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Pass,
    Skip,
    /// The test's own check failed, or it crashed.
    Fail,
    /// quadwave reported a fault, a finding or something unsupported, whatever the test said.
    Stopped,
    Timeout,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub name: String,
    pub status: Status,
    /// CPU time of all processes.
    pub seconds: f64,
    /// 0 on llvmpipe.
    pub waves: u64,
    pub command: Vec<String>,
    /// The start and the end of what was printed, unless the test passed.
    pub output: String,
}

pub(super) struct Journal {
    file: File,
    pub records: HashMap<String, Record>,
}

impl Journal {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let open = || -> Result<Self> {
            let file = File::options().read(true).append(true).create(true).open(path)?;
            let text = io::read_to_string(&file)?;
            // A run that was killed may have left half a line.
            let whole = text.rfind('\n').map_or(0, |end| end + 1);
            file.set_len(whole as u64)?;
            let parse = |line| serde_json::from_str(line).map(|r: Record| (r.name.clone(), r));
            Ok(Self { file, records: text[..whole].lines().map(parse).collect::<Result<_, _>>()? })
        };
        open().with_context(|| path.display().to_string())
    }

    pub(super) fn add(&mut self, record: Record) -> Result<()> {
        self.file.write_all((serde_json::to_string(&record)? + "\n").as_bytes())?;
        self.records.insert(record.name.clone(), record);
        Ok(())
    }

    pub(super) fn status(&self, name: &str) -> Option<Status> {
        self.records.get(name).map(|record| record.status)
    }
}
