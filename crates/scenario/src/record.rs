//! Makes a scenario expect its present result.

use std::path::PathBuf;

use quadwave_report::files::{is_same_file, write_atomically};
use quadwave_report::{Error, Verdict};
use quadwave_tools::{JobOutput, diagnostics, picture};

use crate::edit::{self, Edit};
use crate::expect::{Evaluation, evaluators};
use crate::model::{Expectation, Launch, Resource};
use crate::outline::ValuePath;
use crate::prepare::Prepared;
use crate::scenario::Scenario;
use crate::syntax;

impl Scenario {
    /// Rewrites each expectation that fails so that it holds, and returns the files that changed.
    /// A scenario with none gets a picture, its exports or the hashes of its buffers. Comments and
    /// layout stay. Nothing is written unless every wave finishes.
    pub fn record(&self) -> Result<Vec<PathBuf>, Error> {
        if self.source.text.is_empty() || !self.file().is_file() {
            return Err(Error::in_file(self.file(), "only a scenario file can record a result"));
        }
        if !self.model.expect.is_empty() {
            return self.record_as(&self.source.text);
        }
        let (list, entries) = (ValuePath::top("expect"), self.first_expectations().join(", "));
        let expect = syntax::parse(&format!("[{entries}]")).map_err(Error::usage)?;
        let edit = match self.source.is_written(&list) {
            true => Edit::Add(list, entries),
            false => Edit::Add(ValuePath::default(), format!("expect: [{entries}]")),
        };
        let mut seeded = self.clone();
        seeded.source.text = self.edited(&[edit])?.into();
        seeded.model.expect = expect;
        seeded.record_as(&self.source.text)
    }

    /// The expectations for a scenario that has none, as placeholders that recording fills in.
    fn first_expectations(&self) -> Vec<String> {
        let picture = format!(
            "{}.expected.exr",
            self.file().file_stem().unwrap_or_default().to_string_lossy()
        );
        let own = match self.model.launch {
            Launch::Draw(_) => Some(format!("Image(file: {picture:?})")),
            Launch::Wave(_) => Some("Exports(target: 0, lanes: {})".to_owned()),
            Launch::Dispatch(_) => None,
        };
        let buffers = self
            .model
            .resources
            .iter()
            .filter(|(_, resource)| matches!(resource, Resource::Buffer(_)));
        own.into_iter()
            .chain(buffers.map(|(name, _)| format!("Sha256(buffer: {name:?}, digest: \"\")")))
            .collect()
    }

    fn edited(&self, edits: &[Edit]) -> Result<String, Error> {
        edit::apply(&self.source.text, edits)
            .ok_or_else(|| Error::in_file(self.file(), "cannot find the values to rewrite"))
    }

    /// `stored` is the text that the file has now.
    fn record_as(&self, stored: &str) -> Result<Vec<PathBuf>, Error> {
        let prepared = Prepared::new(self)?;
        let execution = prepared.workload.execute(None)?;
        if diagnostics::report(&prepared.workload, &execution)?.verdict() != Verdict::Pass
            || matches!(execution.output, JobOutput::Stopped(_))
        {
            return Ok(Vec::new());
        }
        let (mut edits, mut pictures) = (Vec::new(), Vec::new());
        for (evaluator, expectation) in evaluators(&prepared, &prepared.workload, &execution) {
            match (expectation, evaluator.test(expectation, &mut None)) {
                (_, Ok(Evaluation::Met | Evaluation::Unknown(_))) => {}
                // A picture that is missing or has another size is replaced too.
                (Expectation::Image { file, target, .. }, _) => {
                    evaluator.target(*target)?;
                    let file = self.source.resolve(file);
                    if self
                        .inputs_but_expected_pictures()
                        .iter()
                        .any(|input| is_same_file(input, &file))
                    {
                        return Err(evaluator
                            .refuse("file", "recording this picture would overwrite an input"));
                    }
                    pictures.push((file, evaluator, *target));
                }
                (_, Ok(Evaluation::Unmet(_, more))) => edits.extend(more),
                (_, Err(error)) => return Err(error),
            }
        }
        let (text, mut changed) = (self.edited(&edits)?, Vec::new());
        for (file, evaluator, target) in pictures {
            picture::save(evaluator.target(target)?, &file)?;
            changed.push(file);
        }
        if text != stored {
            write_atomically(self.file(), |out| out.write_all(text.as_bytes()))?;
            changed.push(self.file().to_owned());
        }
        Ok(changed)
    }
}
