//! Expectations on pictures.

use std::path::Path;

use quadwave_report::{Diagnostic, DiagnosticKind, DifferenceImage, Error, words};
use quadwave_tools::JobOutput;
use quadwave_tools::picture::file::{self, FileType, Raster};
use quadwave_tools::picture::pixel_for;

use super::evaluator::{Evaluation, Evaluator, LISTED};
use super::values::distance;
use crate::edit::Edit;

type Picture = quadwave_pipeline::Picture;

/// The largest error among a pixel's defined channels.
fn error(picture: &Picture, (x, y): (u32, u32), actual: [f32; 4], expected: [f32; 4]) -> f64 {
    let defined = (0..4).filter(|channel| picture.undefined(x, y) >> channel & 1 == 0);
    defined.map(|channel| distance(actual[channel], expected[channel])).fold(0.0, f64::max)
}

/// The words that name a sample before its pixel, if there is one.
fn sample_of(sample: Option<u32>) -> String {
    sample.map_or_else(String::new, |sample| format!("sample {sample} of "))
}

impl Evaluator<'_> {
    pub(crate) fn target(&self, target: u32) -> Result<&Picture, Error> {
        let JobOutput::Frame(frame) = &self.execution.output else {
            return Err(self.refuse("target", "only a `Draw` makes a picture"));
        };
        let picture = frame.colors.get(target as usize).and_then(Option::as_ref);
        picture
            .ok_or_else(|| self.refuse("target", format!("the draw has no colour target {target}")))
    }

    /// Why the picture cannot be judged, if the shader's colours stay in registers.
    fn lacks_epilog(&self) -> Option<Evaluation> {
        let message = "the shader returns its colours to an epilog, so nothing was drawn; expect `Registers` instead";
        (self.execution.output.totals().returned_waves > 0)
            .then(|| Evaluation::Unknown(Diagnostic::new(DiagnosticKind::Returned, message)))
    }

    fn undefined(&self, count: usize, (x, y): (u32, u32)) -> Evaluation {
        let message = format!(
            "the shader did not export a channel that is written or blended, in {}",
            words::count(count, "pixel")
        );
        Evaluation::Unknown(
            self.about_pixel(Diagnostic::new(DiagnosticKind::UndefinedPixel, message), (x, y)),
        )
    }

    pub(super) fn image(
        &self,
        file: &Path,
        tolerance: f64,
        target: u32,
        difference: &mut Option<DifferenceImage>,
    ) -> Result<Evaluation, Error> {
        let (picture, file) = (self.target(target)?, self.scenario().source.resolve(file));
        let (size @ (width, height), kind) =
            (picture.size(), FileType::of(&file).map_err(|cause| self.refuse("file", cause))?);
        let expected =
            Raster::read(&file, Some(size)).map_err(|cause| self.refuse("file", cause))?;
        if expected.size != size {
            let cause = format!(
                "the picture is {}x{}, but the draw is {width}x{height}",
                expected.size.0, expected.size.1
            );
            return Err(self.refuse("file", cause));
        }
        if let Some(unknown) = self.lacks_epilog() {
            return Ok(unknown);
        }
        let pixels = || (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let is_rounded = kind == FileType::Png && expected.format.size() <= 4;
        let error_at = |at @ (x, y)| {
            let (actual, expected) = (pixel_for(picture, kind, x, y), expected.pixel(x, y));
            // An 8-bit PNG holds only the nearest of 256 values, so a pixel that rounds to it
            // matches.
            let is_nearest = is_rounded
                && file::to_bytes(actual) == file::to_bytes(expected)
                && !actual.iter().any(|channel| channel.is_nan());
            if is_nearest { 0.0 } else { error(picture, at, actual, expected) }
        };
        // The worst few, with the largest error first.
        let (mut count, mut wrong) = (0, Vec::<(f64, (u32, u32))>::new());
        for (error, at) in
            pixels().map(|at| (error_at(at), at)).filter(|(error, _)| *error > tolerance)
        {
            count += 1u64;
            wrong.insert(wrong.partition_point(|(known, _)| *known >= error), (error, at));
            wrong.truncate(LISTED);
        }
        if wrong.is_empty() {
            let first = picture.undefined_pixels().next();
            return Ok(first.map_or(Evaluation::Met, |at| {
                self.undefined(picture.undefined_pixels().count(), at)
            }));
        }
        let marked = |at @ (x, y)| match file::to_bytes(pixel_for(picture, kind, x, y)) {
            _ if error_at(at) > tolerance => [255, 0, 0, 255],
            _ if picture.undefined(x, y) != 0 => [0, 0, 255, 255],
            [red, green, blue, _] => [red / 4, green / 4, blue / 4, 255],
        };
        difference.get_or_insert_with(|| DifferenceImage {
            size,
            pixels: pixels().map(marked).collect(),
        });

        let values = |(x, y)| (pixel_for(picture, kind, x, y), expected.pixel(x, y));
        let worst = wrong.iter().map(|&(_, at)| (at, values(at)));
        let notes = worst.clone().map(|((x, y), (actual, expected))| {
            let trace = self.trace_note(&format!("--why {x},{y}"));
            format!(
                "pixel {x},{y} is {}, expected {}\n{trace}",
                words::color(&actual),
                words::color(&expected)
            )
        });
        let data = worst.map(|(at, (actual, expected))| serde_json::json!({ "at": at, "actual": actual, "expected": expected }));
        let all = u64::from(width) * u64::from(height);
        let message = format!(
            "{count} of {all} pixels differ by more than {tolerance}; the worst by {}",
            words::short_float(wrong[0].0 as f32)
        );
        let failure = Diagnostic::new(DiagnosticKind::Image, message)
            .with_notes(notes)
            .with_detail("pixels", count)
            .at_pixel(wrong[0].1);
        Ok(Evaluation::Unmet(failure.with_detail("worst", Vec::from_iter(data)), Vec::new()))
    }

    /// The colour of one sample of a pixel, or of all of them resolved.
    fn within(
        &self,
        picture: &Picture,
        (x, y): (u32, u32),
        sample: Option<u32>,
    ) -> Result<[f32; 4], Error> {
        let ((width, height), samples) = (picture.size(), picture.samples());
        if x >= width || y >= height {
            let cause = format!("pixel {x},{y} is outside the {width}x{height} picture");
            return Err(self.refuse("at", cause));
        }
        match sample {
            Some(sample) if sample >= samples => {
                let has = words::count(samples as usize, "sample");
                Err(self.refuse("sample", format!("a pixel has {has}, numbered from 0")))
            }
            Some(sample) if samples > 1 => Ok(picture.sample(x, y, sample)),
            _ => Ok(pixel_for(picture, FileType::Floats, x, y)),
        }
    }

    pub(super) fn pixel(
        &self,
        at @ (x, y): (u32, u32),
        sample: Option<u32>,
        expected: [f32; 4],
        tolerance: f64,
        target: u32,
    ) -> Result<Evaluation, Error> {
        let picture = self.target(target)?;
        let actual = self.within(picture, at, sample)?;
        Ok(self.lacks_epilog().unwrap_or_else(|| {
            if error(picture, at, actual, expected) > tolerance {
                let message = format!(
                    "{}pixel {x},{y} is {}, expected {}",
                    sample_of(sample),
                    words::color(&actual),
                    words::color(&expected)
                );
                let failure =
                    self.about_pixel(Diagnostic::new(DiagnosticKind::Pixel, message), (x, y));
                Evaluation::Unmet(
                    failure,
                    vec![Edit::Set(self.place.field("color"), words::color(&actual))],
                )
            } else if picture.undefined(x, y) != 0 {
                self.undefined(1, at)
            } else {
                Evaluation::Met
            }
        }))
    }

    pub(super) fn depth(
        &self,
        at @ (x, y): (u32, u32),
        sample: Option<u32>,
        expected: f32,
        tolerance: f64,
    ) -> Result<Evaluation, Error> {
        let picture = if let JobOutput::Frame(frame) = &self.execution.output {
            frame.depth.as_ref()
        } else {
            None
        };
        let actual = self.within(
            picture.ok_or_else(|| self.refuse("at", "this needs a `Draw` with `depth`"))?,
            at,
            sample,
        )?[0];
        if let Some(unknown) = self.lacks_epilog() {
            return Ok(unknown);
        }
        if distance(actual, expected) <= tolerance {
            return Ok(Evaluation::Met);
        }
        let failure = Diagnostic::new(
            DiagnosticKind::Depth,
            format!(
                "the depth at {}{x},{y} is {actual:?}, expected {expected:?}",
                sample_of(sample)
            ),
        );
        let edit = Edit::Set(self.place.field("value"), format!("{actual:?}"));
        Ok(Evaluation::Unmet(self.about_pixel(failure, (x, y)), vec![edit]))
    }
}
