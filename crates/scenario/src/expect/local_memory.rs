//! Expectations on LDS and scratch.

use quadwave_report::{Diagnostic, DiagnosticKind, Error, ResultPlace, WrongResult, words};

use super::evaluator::{Evaluation, Evaluator};
use super::values::{data_text, format_word, words_match};
use crate::edit::Edit;
use crate::model::{Data, DataMap};
use crate::prepare::data::words_of;

/// One entry of an expectation's `data`.
struct Entry {
    offset: u32,
    expected: Vec<u32>,
    actual: Vec<u32>,
}

impl Evaluator<'_> {
    pub(super) fn lds(&self, data: &DataMap, tolerance: f64) -> Result<Evaluation, Error> {
        let needs = "`Lds` needs a `Wave` or `Dispatch` launch";
        let lds = self.execution.lds().ok_or_else(|| self.refuse("data", needs))?;
        let pieces = self.reader().pieces(data, &self.place.field("data"), lds.size().into())?;
        let entries = pieces.into_iter().map(|(offset, contents)| {
            let mut bytes = vec![0; contents.size() as usize];
            lds.read(offset as u32, &mut bytes);
            let (expected, actual) = (words_of(&contents.to_bytes()), words_of(&bytes));
            Entry { offset: offset as u32, expected, actual }
        });
        let name = |start: u32, word: usize| {
            let offset = start + 4 * word as u32;
            (format!("byte {offset}"), ResultPlace::Lds { offset })
        };
        self.compare_entries(DiagnosticKind::Lds, data, entries, tolerance, name)
    }

    pub(super) fn scratch(&self, data: &DataMap, tolerance: f64) -> Result<Evaluation, Error> {
        let needs = "`Scratch` needs a `Wave` launch";
        let wave = self.execution.output.wave().ok_or_else(|| self.refuse("data", needs))?;
        let size = self.prepared.abi.scratch_size.unwrap_or(0);
        let rows = self.reader().scratch(data, &self.place.field("data"), size)?;
        let entries = rows.into_iter().map(|(offset, expected)| {
            let actual = (0..expected.len()).map(|lane| wave.scratch(offset, lane)).collect();
            Entry { offset, expected, actual }
        });
        let name = |offset, lane| {
            (format!("byte {offset} of lane {lane}"), ResultPlace::Scratch { offset, lane })
        };
        self.compare_entries(DiagnosticKind::Scratch, data, entries, tolerance, name)
    }

    /// `name` describes and places a word from its entry's offset and its index in the entry.
    fn compare_entries(
        &self,
        kind: DiagnosticKind,
        data: &DataMap,
        entries: impl Iterator<Item = Entry>,
        tolerance: f64,
        name: impl Fn(u32, usize) -> (String, ResultPlace),
    ) -> Result<Evaluation, Error> {
        if data.is_empty() {
            return Err(self.refuse("data", "this expects nothing: give `data`"));
        }
        let (mut notes, mut edits) = (Vec::new(), Vec::new());
        for Entry { offset, expected, actual } in entries {
            let (are_floats, before) = (matches!(data[&offset], Data::Floats(_)), notes.len());
            for (index, (&actual, &expected)) in actual.iter().zip(&expected).enumerate() {
                if !words_match(actual, expected, are_floats, tolerance) {
                    let [actual, expected] =
                        [actual, expected].map(|word| format_word(word, are_floats));
                    let (name, place) = name(offset, index);
                    let note = format!("{name} holds {actual}, expected {expected}");
                    notes.push(WrongResult { place: Some(place), note });
                }
            }
            if notes.len() > before {
                let place = self.place.field("data").number(offset);
                edits.push(Edit::Set(place, data_text(&actual, are_floats)));
            }
        }
        let message = format!("{kind} has {}", words::count(notes.len(), "wrong word"));
        Ok(self.evaluation(Diagnostic::new(kind, message), notes, edits))
    }
}
