//! Expectations on buffers.

use quadwave_device::{ADDRESS_MASK, Region};
use sha2::{Digest, Sha256};

use super::{Judge, Judgement, LISTED, data_text, spelled, words_match};
use crate::prepare::data::words_of;
use crate::scenario::edit::Edit;
use crate::scenario::model::{Data, DataMap};
use crate::{Diagnostic, Error, words};

impl Judge<'_> {
    fn region(&self, name: &str) -> Result<&Region, Error> {
        let planned =
            self.prepared.resources.region(name).map_err(|cause| self.refuse("buffer", cause))?;
        let mapped = self
            .execution
            .memory
            .regions()
            .iter()
            .find(|it| it.address() == planned.address & ADDRESS_MASK);
        Ok(mapped.expect("every planned region is mapped"))
    }

    pub(super) fn memory(
        &self,
        name: &str,
        data: &DataMap,
        rest_unchanged: bool,
        tolerance: f64,
    ) -> Result<Judgement, Error> {
        if data.is_empty() && !rest_unchanged {
            return Err(
                self.refuse("data", "this expects nothing: give `data` or `rest_unchanged: true`")
            );
        }
        let (actual, place) = (self.region(name)?.to_bytes(), self.place.field("data"));
        // Listed words take their final values here, so that the rest can be compared whole.
        let mut rest = self.prepared.resources.region(name).map_err(Error::usage)?.to_bytes();
        let (mut count, mut notes, mut edits) = (0, Vec::new(), Vec::new());
        let mut note = |text: &dyn Fn() -> String| {
            count += 1;
            notes.extend((count <= LISTED).then(text));
        };
        for (offset, contents) in self.reader().pieces(data, &place, actual.len() as u64)? {
            let (bytes, are_floats) = (
                offset as usize..(offset + contents.len()) as usize,
                matches!(data[&(offset as u32)], Data::Floats(_)),
            );
            rest[bytes.clone()].copy_from_slice(&actual[bytes.clone()]);
            let (found, expected) = (words_of(&actual[bytes]), words_of(&contents.to_bytes()));
            let wrong = (0..found.len())
                .filter(|&at| !words_match(found[at], expected[at], are_floats, tolerance));
            let wrong = wrong.inspect(|&at| {
                let [found, expected] =
                    [found[at], expected[at]].map(|word| spelled(word, are_floats));
                note(&|| {
                    format!("byte {} holds {found}, expected {expected}", offset as usize + 4 * at)
                });
            });
            if wrong.count() > 0 {
                edits.push(Edit::Set(place.number(offset as u32), data_text(&found, are_floats)));
            }
        }
        if rest_unchanged {
            let (found, before) = (words_of(&actual), words_of(&rest));
            let changed: Vec<_> = (0..found.len()).filter(|&at| found[at] != before[at]).collect();
            for &at in &changed {
                note(&|| {
                    format!(
                        "byte {} changed from {} to {}",
                        4 * at,
                        spelled(before[at], false),
                        spelled(found[at], false)
                    )
                });
            }
            let entry = |run: &[usize]| {
                format!("{}: {}", 4 * run[0], data_text(&found[run[0]..][..run.len()], false))
            };
            let entries: Vec<_> = changed.chunk_by(|a, b| a + 1 == *b).map(entry).collect();
            edits.extend((!entries.is_empty()).then(|| {
                match self.scenario().source.is_written(&place) {
                    true => Edit::Add(place, entries.join(", ")),
                    false => {
                        Edit::Add(self.place.clone(), format!("data: {{{}}}", entries.join(", ")))
                    }
                }
            }));
        }
        if count == 0 {
            return Ok(Judgement::Met);
        }
        let failure = Diagnostic::new(
            "memory",
            format!("`{name}` has {}", words::count(count, "wrong word")),
        );
        Ok(Judgement::Unmet(
            failure.with_notes(notes).with_notes([self.trace_note("")]).with_detail("words", count),
            edits,
        ))
    }

    pub(super) fn hash(&self, name: &str, digest: &str) -> Result<Judgement, Error> {
        let mut hasher = Sha256::new();
        self.region(name)?.for_each_chunk(|chunk| hasher.update(chunk));
        let actual = hex::encode(hasher.finalize());
        if actual.eq_ignore_ascii_case(digest.trim()) {
            return Ok(Judgement::Met);
        }
        let failure = Diagnostic::new("sha256", format!("`{name}` has the hash {actual}"));
        Ok(Judgement::Unmet(
            failure,
            vec![Edit::Set(self.place.field("digest"), format!("{actual:?}"))],
        ))
    }
}
