//! Writes the folder of one finding, atomically.

use std::path::Path;
use std::{fs, io};

use quadwave_report::{Error, files};

use super::campaign::Campaign;
use super::cause::Cause;
use super::journal;
use super::report::Finding;
use crate::reduce::Reducer;
use crate::request::Request;

/// Saves the finding for shader `index`. If the reduced shader does not fail on the standard
/// inputs, the generated one is saved.
pub(super) fn save(
    campaign: &Campaign,
    request: Request,
    reducer: &Reducer,
    cause: &Cause,
    index: u64,
) -> Result<(), Error> {
    let reduced = reducer.confirm()?;
    let finding = Finding {
        campaign,
        request: Request {
            text: reduced.as_ref().map_or(request.text, |reduced| &reduced.text),
            ..request
        },
        subject: reducer.subject,
        verified: reduced.as_ref().map(|reduced| &reduced.verified),
        cause,
        index,
    };
    let mut contents = finding.files()?;
    contents.push(("generated.txt", request.text.to_owned()));
    // If the campaign was cancelled, `llc` may have been interrupted, and the listing would be
    // missing.
    if campaign.cancel.is_due() {
        return Ok(());
    }
    publish(&campaign.fuzz.out.join(&cause.name), |folder| {
        contents
            .iter()
            .try_for_each(|(name, text)| write_durably(&folder.join(name), text.as_bytes()))
    })
}

fn write_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::write(path, bytes).and_then(|()| fs::File::open(path)?.sync_all())
}

/// Copies a finding's folder, unless `to` exists already.
pub(super) fn copy(from: &Path, to: &Path) -> Result<(), Error> {
    if to.is_dir() {
        return Ok(());
    }
    let entries = fs::read_dir(from).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = entries.map_err(|error| Error::usage(files::unreadable(from, error)))?;
    let files = entries.into_iter().filter(|entry| entry.path().is_file());
    publish(to, |folder| {
        files.into_iter().try_for_each(|entry| {
            write_durably(&folder.join(entry.file_name()), &fs::read(entry.path())?)
        })
    })
}

/// Fills a temporary folder with `fill`, and renames it to `folder`.
fn publish(folder: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), Error> {
    let publish = || {
        let parent = folder.parent().unwrap_or(folder);
        fs::create_dir_all(parent)?;
        let out =
            if parent.ends_with("crashes") { parent.parent().unwrap_or(parent) } else { parent };
        let staging = out.join(journal::FOLDER);
        fs::create_dir_all(&staging)?;
        let temporary = tempfile::Builder::new()
            .prefix("unfinished")
            .make_in(staging, |path| fs::create_dir(path))?;
        let path = temporary.into_temp_path();
        // Another thread or shard may have published the same finding first.
        let renamed = fill(&path).and_then(|()| fs::rename(&path, folder));
        renamed.or_else(|error| {
            fs::remove_dir_all(&path).and(if folder.is_dir() { Ok(()) } else { Err(error) })
        })
    };
    publish().map_err(|error| Error::in_file(folder, format!("cannot write: {error}")))
}
