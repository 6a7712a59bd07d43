//! Writes the folder of one finding, atomically.

use std::path::Path;
use std::{fs, io};

use quadwave_report::{Error, files};

use super::campaign::{Campaign, Compiler};
use super::cause::Cause;
use super::journal;
use crate::reduce::Reduced;
use crate::request::Request;
use crate::subject::Subject;

/// Saves the finding for shader `index`. Without a `reduced` shader, the generated one is saved.
pub(super) fn save(
    campaign: &Campaign,
    request: Request,
    subject: &Subject,
    cause: &Cause,
    reduced: Option<Reduced>,
    index: u64,
) -> Result<(), Error> {
    let text = reduced.as_ref().map_or(request.text, |reduced| &reduced.text);
    let (verified, seed) = (reduced.as_ref().map(|reduced| &reduced.verified), campaign.fuzz.seed);
    let mut contents =
        vec![("shader.ll", text.to_owned()), ("generated.txt", request.text.to_owned())];
    contents.extend(
        verified
            .and_then(|verified| verified.counterexample.clone())
            .map(|text| ("witness.ron", text + "\n")),
    );
    let (title, options, details) = match (subject, &campaign.compiler) {
        (Subject::Build(build), Some(Compiler { path: llc, version, .. })) => {
            contents.extend(
                build
                    .compile(text, request.file)
                    .ok()
                    .and_then(|(_, listing)| listing)
                    .map(|listing| ("shader.s", listing)),
            );
            let (llc, flags) =
                (llc.file_name().unwrap_or_default().to_string_lossy(), quoted(build.flags()));
            contents.push(("compiler.txt", format!("{version}\n{llc} {flags} < shader.ll\n")));
            let pass = cause.pass.as_ref().map(|pass| {
                format!("- First optional pass with which it fails (`-opt-bisect-limit`): {pass}\n")
            });
            let title = if cause.name.starts_with("crashes/") {
                "[AMDGPU] llc fails on a pixel shader"
            } else {
                "[AMDGPU] Wrong code for a pixel shader"
            };
            let own = Some(quoted(&campaign.how.llc_flags))
                .filter(|flags| !flags.is_empty())
                .map(|flags| format!(" -- {flags}"));
            (
                title,
                format!("--llc {}{}", quoted(&[llc.to_string()]), own.unwrap_or_default()),
                format!("- Compiler: {version}\n- Flags: `{flags}`\n{}", pass.unwrap_or_default()),
            )
        }
        (Subject::Policy(policy), _) => (
            "A mask policy changes a shader's result",
            policy.flags(policy.lanes(request.options)?),
            String::new(),
        ),
        _ => unreachable!("a campaign judges builds or policies"),
    };
    let seen = verified.map_or(
        "It failed among the other shaders of its batch, but not alone.\n".to_owned(),
        |verified| verified.report.render(false) + verified.trace.as_deref().unwrap_or_default(),
    );
    let report = format!(
        "# {title}: {}\n\n{details}- Found by `quadwave fuzz`, as shader {index} of seed {seed}. It was run in a simulator, not on a GPU.\n\
         - To repeat it: `quadwave verify shader.ll {options}`\n\n```llvm\n{text}```\n\n```text\n{}\n```\n",
        cause.name.trim_start_matches("crashes/"),
        seen.trim_end(),
    );
    contents.push(("report.md", report));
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

fn quoted(words: &[String]) -> String {
    let is_plain =
        |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "-=,+._".contains(c));
    let quote = |word: &String| {
        if is_plain(word) {
            word.clone()
        } else {
            shlex::try_quote(word).map(String::from).unwrap_or_default()
        }
    };
    Vec::from_iter(words.iter().map(quote)).join(" ")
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
