//! A campaign's journal: a header, and then one line of JSON for each finished batch.
//!
//! A line is added only after the batch's findings are saved, so a killed campaign loses nothing.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use quadwave_report::{Error, Location};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::campaign::Campaign;
use super::record::BatchRecord;

/// The journals' folder. It is hidden, so that every visible folder is a finding.
pub(super) const FOLDER: &str = ".journal";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct JournalHeader {
    format: u32,
    campaign: String,
}

pub(super) struct Journal {
    path: PathBuf,
    file: File,
}

fn failed(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::in_file(path, format!("cannot use the campaign's journal: {error}"))
}

impl Journal {
    /// Opens and locks the journal of one shard, and returns the batches of earlier runs. The
    /// file's name depends on `llc`'s modification time, so a rebuilt `llc` starts a new journal.
    pub(super) fn open(
        campaign: &Campaign,
        shard: (u64, u64),
    ) -> Result<(Self, Vec<BatchRecord>), Error> {
        let heading = JournalHeader { format: FORMAT, campaign: campaign.identity() };
        let built = campaign
            .compiler
            .as_ref()
            .and_then(|compiler| fs::metadata(&compiler.path).ok()?.modified().ok());
        let digest = Sha256::digest(format!("{} {built:?}", heading.campaign));
        let folder = campaign.fuzz.out.join(FOLDER);
        let path = folder.join(format!(
            "{}-{}-of-{}.jsonl",
            hex::encode(&digest[..8]),
            shard.0 + 1,
            shard.1
        ));
        fs::create_dir_all(&folder).map_err(failed(&folder))?;
        let file = File::options().append(true).create(true).open(&path).map_err(failed(&path))?;
        if matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            return Err(Error::in_file(&campaign.fuzz.out, "this campaign is running already"));
        }
        let JournalContents { length, records, .. } =
            if campaign.fuzz.restart { Default::default() } else { read(&path)? };
        file.set_len(length as u64).map_err(failed(&path))?;
        let mut journal = Self { path, file };
        if length == 0 {
            journal.add(&heading)?;
        }
        Ok((journal, records))
    }

    pub(super) fn add(&mut self, line: &impl Serialize) -> Result<(), Error> {
        let line = serde_json::to_string(line).expect("its keys are text") + "\n";
        self.file.write_all(line.as_bytes()).map_err(failed(&self.path))
    }
}

#[derive(Default)]
struct JournalContents {
    /// The length in bytes of the complete lines. If the campaign was killed, a partial one may follow.
    length: usize,
    /// The campaign's identity, from the header.
    campaign: String,
    records: Vec<BatchRecord>,
}

fn read(path: &Path) -> Result<JournalContents, Error> {
    let text = fs::read_to_string(path).map_err(failed(path))?;
    let length = text.rfind('\n').map_or(0, |end| end + 1);
    let (mut campaign, mut records) = (String::new(), Vec::new());
    for (number, line) in (1..).zip(text[..length].lines()) {
        let refused = |cause: &dyn std::fmt::Display| {
            Error::at(
                Location::in_line(path.into(), number, String::new(), 0..0),
                format!("{cause}; --restart discards this journal"),
            )
        };
        if number == 1 {
            let heading: JournalHeader =
                serde_json::from_str(line).map_err(|error| refused(&error))?;
            campaign = Some(heading.campaign)
                .filter(|_| heading.format == FORMAT)
                .ok_or_else(|| refused(&"a later release wrote this"))?;
            continue;
        }
        let record: BatchRecord = serde_json::from_str(line).map_err(|error| refused(&error))?;
        let is_inside = |name: &str| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        };
        if record.shaders.is_empty() || !record.findings.iter().all(|(_, folder)| is_inside(folder))
        {
            return Err(refused(&"this is no record of a batch"));
        }
        records.push(record);
    }
    Ok(JournalContents { length, campaign, records })
}

fn all_in(out: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = fs::read_dir(out.join(FOLDER)).map_err(|error| {
        Error::in_file(out, format!("this holds no campaign of `quadwave fuzz`: {error}"))
    })?;
    let paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>();
    let mut paths = paths.map_err(failed(out))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    paths.sort();
    Ok(paths)
}

/// Every batch that the journals in `out` record, without duplicates.
pub(super) fn records(out: &Path) -> Result<Vec<BatchRecord>, Error> {
    let mut batches = BTreeMap::new();
    for path in all_in(out)? {
        let JournalContents { campaign, mut records, .. } = read(&path)?;
        records.sort_by_key(|record| record.shaders.end);
        batches.extend(
            records.into_iter().map(|record| ((campaign.clone(), record.shaders.start), record)),
        );
    }
    Ok(batches.into_values().collect())
}

/// Copies the journals in `from`. The findings that a journal names are copied first.
pub(super) fn copy(
    from: &Path,
    out: &Path,
    mut copy_finding: impl FnMut(&str) -> Result<(), Error>,
) -> Result<(), Error> {
    for path in all_in(from)? {
        read(&path)?
            .records
            .iter()
            .flat_map(|record| &record.findings)
            .try_for_each(|(_, folder)| copy_finding(folder))?;
        let (text, copy) = (
            fs::read(&path).map_err(failed(&path))?,
            out.join(FOLDER).join(path.file_name().unwrap_or_default()),
        );
        fs::create_dir_all(out.join(FOLDER)).map_err(failed(out))?;
        if fs::metadata(&copy).ok().is_none_or(|metadata| metadata.len() < text.len() as u64) {
            quadwave_report::files::write_atomically(&copy, |file| file.write_all(&text))?;
        }
    }
    Ok(())
}
