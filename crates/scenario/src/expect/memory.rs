//! Expectations on buffers. A buffer may be half of the host's memory, so none is copied whole.

use std::collections::BTreeMap;
use std::ops::Range;

use quadwave_memory::{ADDRESS_MASK, Contents, Region};
use quadwave_report::{Diagnostic, DiagnosticKind, Error, ResultPlace, WrongResult, words};
use sha2::{Digest, Sha256};

use super::evaluator::{Evaluation, Evaluator, LISTED};
use super::values::{data_text, format_word, words_match};
use crate::edit::Edit;
use crate::model::{Data, DataMap};
use crate::prepare::data::words_of;

/// How many bytes are compared at once.
const BLOCK: u64 = 4 << 20;

/// The most words that `--record` writes for one expectation. More would pass the limit on a file's
/// size.
const RECORDED_WORDS: u64 = 4 << 20;

/// Wrong words: how many there are, and the offsets of the first with a note on each.
#[derive(Default)]
struct Mismatches {
    count: u64,
    notes: Vec<(u64, String)>,
}

impl Mismatches {
    fn add(&mut self, offset: u64, note: impl FnOnce() -> String) {
        self.count += 1;
        if self.notes.len() < LISTED {
            self.notes.push((offset, note()));
        }
    }
}

fn blocks(bytes: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    bytes.clone().step_by(BLOCK as usize).map(move |start| start..bytes.end.min(start + BLOCK))
}

fn bytes_of(region: &Region, bytes: Range<u64>) -> Vec<u8> {
    covering_words(bytes, |first, words| region.read_words(4 * first as usize, words))
}

/// Reads a range of bytes through `fill`, which supplies whole words from a given word index.
fn covering_words(bytes: Range<u64>, fill: impl FnOnce(u64, &mut [u32])) -> Vec<u8> {
    let mut words = vec![0; (bytes.end.div_ceil(4) - bytes.start / 4) as usize];
    fill(bytes.start / 4, &mut words);
    let length = (bytes.end - bytes.start) as usize;
    bytemuck::cast_slice(&words)[(bytes.start % 4) as usize..][..length].to_vec()
}

/// The part of `contents`, placed at `offset`, that falls in `bytes`. It must cover all of them.
fn part_of(offset: u64, contents: &Contents, bytes: Range<u64>) -> Vec<u8> {
    let within = bytes.start - offset..bytes.end - offset;
    match *contents {
        Contents::Bytes(ref all) => all[within.start as usize..within.end as usize].to_vec(),
        Contents::Ramp { step, .. } => covering_words(within, |first, words| {
            quadwave_memory::ramp(words, (first as u32).wrapping_mul(step), step);
        }),
    }
}

/// The bytes of `block` that data at `offset` covers.
fn overlap(offset: u64, contents: &Contents, block: &Range<u64>) -> Option<Range<u64>> {
    Some(offset.max(block.start)..block.end.min(offset + contents.size()))
        .filter(|bytes| !bytes.is_empty())
}

/// Returns whether the buffer holds this data.
fn compare_listed(
    region: &Region,
    (offset, contents): &(u64, Contents),
    are_floats: bool,
    tolerance: f64,
    mismatches: &mut Mismatches,
) -> bool {
    let before = mismatches.count;
    for block in blocks(*offset..offset + contents.size()) {
        let (found, expected) =
            (bytes_of(region, block.clone()), part_of(*offset, contents, block.clone()));
        if found == expected {
            continue;
        }
        let pairs = words_of(&found).into_iter().zip(words_of(&expected));
        for (byte, (found, expected)) in block.step_by(4).zip(pairs) {
            if !words_match(found, expected, are_floats, tolerance) {
                mismatches.add(byte, || {
                    let [found, expected] =
                        [found, expected].map(|word| format_word(word, are_floats));
                    format!("byte {byte} holds {found}, expected {expected}")
                });
            }
        }
    }
    mismatches.count == before
}

/// Compares what is not `listed` with the buffer's `initial` data. Returns the runs of changed
/// words by byte offset, up to [`RECORDED_WORDS`].
fn compare_rest(
    region: &Region,
    initial: &[(u64, Contents)],
    listed: &[(u64, Contents)],
    mismatches: &mut Mismatches,
) -> BTreeMap<u64, Vec<u32>> {
    let mut runs = BTreeMap::<u64, Vec<u32>>::new();
    for block in blocks(0..region.size()) {
        let found = bytes_of(region, block.clone());
        let mut before = vec![0; found.len()];
        let local = |bytes: &Range<u64>| {
            (bytes.start - block.start) as usize..(bytes.end - block.start) as usize
        };
        for (offset, contents) in initial {
            if let Some(bytes) = overlap(*offset, contents, &block) {
                before[local(&bytes)].copy_from_slice(&part_of(*offset, contents, bytes));
            }
        }
        for bytes in
            listed.iter().filter_map(|(offset, contents)| overlap(*offset, contents, &block))
        {
            before[local(&bytes)].copy_from_slice(&found[local(&bytes)]);
        }
        if found == before {
            continue;
        }
        let pairs = words_of(&before).into_iter().zip(words_of(&found));
        for (byte, (before, found)) in
            block.step_by(4).zip(pairs).filter(|(_, words)| words.0 != words.1)
        {
            mismatches.add(byte, || {
                let [before, found] = [before, found].map(|word| format_word(word, false));
                format!("byte {byte} changed from {before} to {found}")
            });
            match runs.last_entry() {
                _ if mismatches.count > RECORDED_WORDS => {}
                Some(mut run) if run.key() + 4 * run.get().len() as u64 == byte => {
                    run.get_mut().push(found);
                }
                _ => drop(runs.insert(byte, vec![found])),
            }
        }
    }
    runs
}

impl Evaluator<'_> {
    fn region(&self, name: &str) -> Result<&Region, Error> {
        let planned =
            self.prepared.resources.region(name).map_err(|cause| self.refuse("buffer", cause))?;
        let mapped = self
            .execution
            .memory
            .regions()
            .iter()
            .find(|region| region.address() == planned.address & ADDRESS_MASK);
        Ok(mapped.expect("every planned region is mapped"))
    }

    pub(super) fn memory(
        &self,
        name: &str,
        data: &DataMap,
        rest_unchanged: bool,
        tolerance: f64,
    ) -> Result<Evaluation, Error> {
        let (region, place) = (self.region(name)?, self.place.field("data"));
        let listed = self.reader().pieces(data, &place, region.size())?;
        if !rest_unchanged && listed.iter().all(|(_, contents)| contents.size() == 0) {
            return Err(
                self.refuse("data", "this expects nothing: give `data` or `rest_unchanged: true`")
            );
        }
        let (mut mismatches, mut edits, mut edited_words) = (Mismatches::default(), Vec::new(), 0);
        for piece @ (offset, contents) in &listed {
            let are_floats = matches!(data[&(*offset as u32)], Data::Floats(_));
            if compare_listed(region, piece, are_floats, tolerance, &mut mismatches) {
                continue;
            }
            edited_words += contents.size().div_ceil(4);
            if edited_words <= RECORDED_WORDS {
                let found = words_of(&bytes_of(region, *offset..offset + contents.size()));
                edits.push(Edit::Set(place.number(*offset as u32), data_text(&found, are_floats)));
            }
        }
        if rest_unchanged {
            let initial = &self.prepared.resources.region(name).map_err(Error::usage)?.pieces;
            let runs = compare_rest(region, initial, &listed, &mut mismatches);
            let entries =
                runs.iter().map(|(byte, run)| format!("{byte}: {}", data_text(run, false)));
            let entries = Vec::from_iter(entries).join(", ");
            edits.extend((!runs.is_empty()).then(
                || match self.scenario().source.is_written(&place) {
                    true => Edit::Add(place, entries),
                    false => Edit::Add(self.place.clone(), format!("data: {{{entries}}}")),
                },
            ));
        }
        let Mismatches { count, notes } = mismatches;
        if count == 0 {
            return Ok(Evaluation::Met);
        }
        let wrong_result = |(offset, note)| WrongResult {
            place: Some(ResultPlace::Buffer { name: name.to_owned(), offset }),
            note,
        };
        let message = format!("`{name}` has {}", words::count(count, "wrong word"));
        let mut failure = Diagnostic::new(DiagnosticKind::Memory, message)
            .with_wrong_results(notes.into_iter().map(wrong_result));
        if count.max(edited_words) > RECORDED_WORDS {
            edits.clear();
            let note = "this is too much for --record; `Sha256` suits a large buffer";
            failure = failure.with_notes([note.to_owned()]);
        }
        Ok(Evaluation::Unmet(
            failure.with_notes([self.trace_note("")]).with_detail("words", count),
            edits,
        ))
    }

    pub(super) fn hash(&self, name: &str, digest: &str) -> Result<Evaluation, Error> {
        let mut hasher = Sha256::new();
        self.region(name)?.for_each_chunk(|chunk| hasher.update(chunk));
        let actual = hex::encode(hasher.finalize());
        if actual.eq_ignore_ascii_case(digest.trim()) {
            return Ok(Evaluation::Met);
        }
        let failure =
            Diagnostic::new(DiagnosticKind::Sha256, format!("`{name}` has the hash {actual}"));
        Ok(Evaluation::Unmet(
            failure,
            vec![Edit::Set(self.place.field("digest"), format!("{actual:?}"))],
        ))
    }
}
