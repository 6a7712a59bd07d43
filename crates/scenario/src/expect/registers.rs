//! Expectations on what one wave exported or left in its registers.

use std::collections::BTreeMap;

use quadwave_pipeline::{COLOR_TARGETS, Sgpr};
use quadwave_report::{Diagnostic, DiagnosticKind, Error, ResultPlace, WrongResult, words};
use quadwave_tools::{JobOutput, run};

use super::evaluator::{Evaluation, Evaluator};
use super::values::{data_text, distance, format_word, words_match};
use crate::edit::Edit;
use crate::model::{Data, DataMap};
use crate::prepare::sgprs;

impl Evaluator<'_> {
    pub(super) fn exports(
        &self,
        target: u32,
        expected: &BTreeMap<u32, Vec<f32>>,
        tolerance: f64,
    ) -> Result<Evaluation, Error> {
        let JobOutput::Wave(finished) = &self.execution.output else {
            return Err(self.refuse("lanes", "`Exports` needs a `Wave` launch"));
        };
        let lanes = self.scenario().wave_size();
        if target as usize >= COLOR_TARGETS {
            return Err(self.refuse("target", "the colour targets are 0 to 7"));
        }
        if let Some((&lane, _)) =
            expected.iter().find(|(lane, color)| **lane >= lanes || color.len() > 4)
        {
            let cause = format!("there are {lanes} lanes, with four channels each");
            return Err(self
                .scenario()
                .source
                .error(&self.place.field("lanes").number(lane), cause));
        }
        let actual = run::exports(self.workload, &finished.wave, target);
        let difference = |lane| match (actual.get(&lane), expected.get(&lane)) {
            (None, None) => None,
            (Some(found), None) => {
                Some(format!("lane {lane} writes {}, expected nothing", words::color(found)))
            }
            (None, Some(wanted)) => {
                Some(format!("lane {lane} writes nothing, expected {}", words::color(wanted)))
            }
            (Some(found), Some(wanted)) => {
                let is_near = |(found, wanted): (&Option<f32>, &f32)| {
                    found.is_some_and(|found| distance(found, *wanted) <= tolerance)
                };
                let is_met = found.iter().zip(wanted).all(is_near);
                (!is_met).then(|| {
                    format!(
                        "lane {lane} writes {}, expected {}",
                        words::color(found),
                        words::color(wanted)
                    )
                })
            }
        };
        let wrong_result = |lane| {
            let place = Some(ResultPlace::Export { target: target as usize, lane: lane as usize });
            Some(WrongResult { place, note: difference(lane)? })
        };
        let notes: Vec<_> = (0..lanes).filter_map(wrong_result).collect();
        let message = format!("target {target} is wrong in {}", words::count(notes.len(), "lane"));
        let entry = |(lane, color): (&u32, &[Option<f32>; 4])| {
            format!("{lane}: {:?}", Vec::from_iter(color.iter().map_while(|channel| *channel)))
        };
        let edit = Edit::Set(
            self.place.field("lanes"),
            format!("{{{}}}", Vec::from_iter(actual.iter().map(entry)).join(", ")),
        );
        Ok(self.evaluation(Diagnostic::new(DiagnosticKind::Exports, message), notes, vec![edit]))
    }

    pub(super) fn registers(
        &self,
        sgprs: &DataMap,
        vgprs: &DataMap,
        tolerance: f64,
    ) -> Result<Evaluation, Error> {
        let needs = "`Registers` needs a `Wave` launch, or a shader that returns to an epilog";
        let wave = self.execution.output.wave().ok_or_else(|| self.refuse("vgprs", needs))?;
        let (mut compared, mut notes, mut edits) = (0, Vec::new(), Vec::new());
        let mut compare = |field, first: u32, data: &Data, pairs: Vec<((String, _), u32, u32)>| {
            let are_floats = matches!(data, Data::Floats(_));
            let wrong = pairs
                .iter()
                .filter(|(_, found, wanted)| !words_match(*found, *wanted, are_floats, tolerance));
            let before = notes.len();
            compared += pairs.len();
            notes.extend(wrong.map(|((name, place), found, wanted)| {
                let [found, wanted] = [found, wanted].map(|word| format_word(*word, are_floats));
                let note = format!("{name} holds {found}, expected {wanted}");
                WrongResult { place: Some(ResultPlace::clone(place)), note }
            }));
            let found: Vec<_> = pairs.iter().map(|pair| pair.1).collect();
            edits.extend((notes.len() > before).then(|| {
                Edit::Set(self.place.field(field).number(first), data_text(&found, are_floats))
            }));
        };
        for (&first, data) in sgprs {
            let wanted = sgprs::by_sgpr(
                self.reader(),
                &[(first, data.clone())].into(),
                &self.place.field("sgprs"),
            )?;
            let pair = |(sgpr, value)| {
                (
                    (format!("s{sgpr}"), ResultPlace::Sgpr(sgpr)),
                    wave.sgpr(sgpr),
                    if let Sgpr::Word(word) = value { word } else { 0 },
                )
            };
            compare("sgprs", first, data, wanted.into_iter().map(pair).collect());
        }
        for (vgpr, wanted) in self.reader().vgprs(vgprs, &self.place.field("vgprs"))? {
            let pair = |(lane, wanted)| {
                let place = ResultPlace::Vgpr { register: vgpr, lane };
                ((format!("lane {lane} of v{vgpr}"), place), wave.vgpr(vgpr)[lane], wanted)
            };
            compare(
                "vgprs",
                vgpr.into(),
                &vgprs[&vgpr.into()],
                wanted.into_iter().enumerate().map(pair).collect(),
            );
        }
        if compared == 0 {
            return Err(self.refuse("vgprs", "this expects nothing: give `sgprs` or `vgprs`"));
        }
        let message = format!("the registers have {}", words::count(notes.len(), "wrong word"));
        Ok(self.evaluation(Diagnostic::new(DiagnosticKind::Registers, message), notes, edits))
    }
}
