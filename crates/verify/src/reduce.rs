//! Shrinks a function of IR while it stays well defined and fails in the same way.

use std::collections::BTreeSet;
use std::path::Path;

use quadwave_ir::{Edit, EditableFunction, Function, Module};
use quadwave_loader::Cancel;
use quadwave_report::{Error, Verdict};
use quadwave_scenario::Options;

use crate::request;
use crate::request::{Request, SearchBudget};
use crate::subject::Subject;
use crate::symptom::Symptom;
use crate::verification::{Verified, VerifyOptions, Witness};

/// How many IR instructions to compile in one call of `llc`. They take about as long as its
/// start-up.
const BATCH: usize = 500;
/// The fewest and the most candidates in one call of `llc`.
const CANDIDATES: (usize, usize) = (4, 32);
/// How many fresh inputs a candidate gets, after the input on which its predecessor failed.
const INPUTS: u64 = 1;
/// A function with at most this many instructions is not reduced again with its blocks kept apart.
const SMALL: usize = 20;

/// A small shader that still fails.
#[derive(Clone, Debug)]
pub struct Reduced {
    /// A file of IR. Its RUN line has the flags for `llc`.
    pub text: String,
    /// The result of verifying `text`.
    pub verified: Verified,
    /// The function's number of instructions before and after the reduction.
    pub instructions: (usize, usize),
}

/// Shrinks the first function of a file that [`verify`](crate::verify) fails or, if there is none,
/// the first that breaks `llc`.
pub fn reduce(
    file: impl AsRef<Path>,
    options: &Options,
    how: &VerifyOptions,
) -> Result<Reduced, Error> {
    let (file, wanted) = (file.as_ref(), how.function.as_deref().or(options.entry.as_deref()));
    if how.asm.is_some() || options.shader.is_some() {
        return Err(Error::usage(
            "each smaller shader must be compiled, so a listing cannot stand in for llc",
        ));
    }
    let text = &request::read(file, options, wanted)?;
    let subjects = Subject::all_of(text, options, how)?.0;
    let sources: Vec<_> =
        subjects.iter().map(|subject| subject.source(text, file)).collect::<Result<_, _>>()?;
    let (budget, mut failing) =
        (SearchBudget { explains: false, ..SearchBudget::FULL }, Vec::new());
    for (subject, text) in subjects.iter().zip(&sources) {
        let request = Request { file, text, options, wanted, budget };
        let judged = request.judge(subject)?.into_iter();
        let failed = judged.filter(|verified| Symptom::of(verified).is_some());
        failing.extend(failed.map(|verified| (request, subject, verified)));
    }
    let first =
        failing.into_iter().min_by_key(|(.., verified)| verified.report.verdict() != Verdict::Fail);
    let (request, subject, verified) = first.ok_or_else(|| {
        Error::in_file(file, "`verify` does not fail this, so there is nothing to reduce")
    })?;
    let (module, never) = (Module::parse(request.text), Cancel::default());
    let mut reducer = Reducer::new(request, &module, subject, verified, &never);
    reducer.shrink();
    reducer.confirm()?.ok_or_else(|| {
        Error::in_file(file, "the function fails only beside the others of its file").inconclusive()
    })
}

pub(crate) struct Reducer<'a> {
    request: Request<'a>,
    function: &'a Function,
    pub subject: &'a Subject,
    /// The parts of the file that the function depends on.
    context: String,
    pub symptom: Symptom,
    /// The input on which the smallest draft fails.
    witness: Option<Witness>,
    /// The accepted drafts. Each fails, and is smaller than the one before.
    history: Vec<EditableFunction<'a>>,
    cancel: &'a Cancel,
}

impl<'a> Reducer<'a> {
    /// Starts from the function of `verified`, which must have a [`Symptom`].
    pub(crate) fn new(
        request: Request<'a>,
        module: &'a Module,
        subject: &'a Subject,
        verified: Verified,
        cancel: &'a Cancel,
    ) -> Self {
        let function = module
            .functions
            .iter()
            .find(|function| function.name == verified.function)
            .expect("it was judged");
        let context = crate::request::context(request.text, module, &[function], false);
        let lines = context
            .lines()
            .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with(';'));
        Self {
            request,
            function,
            subject,
            context: lines.flat_map(|line| [line, "\n"]).collect(),
            symptom: Symptom::of(&verified).expect("it failed"),
            witness: verified.witness,
            history: vec![EditableFunction::new(request.text, function)],
            cancel,
        }
    }

    fn draft(&self) -> &EditableFunction<'a> {
        self.history.last().expect("it begins with the whole function")
    }

    /// The limit on a candidate's IR instructions, needed because an edit may remove a loop's
    /// bound.
    fn steps(&self) -> u64 {
        self.witness.as_ref().map_or(0, |witness| 2 * witness.steps + 50)
    }

    /// Applies edits, coarsest first, and repeats while the function shrinks.
    pub(crate) fn shrink(&mut self) {
        let (mut tried, mut size) = (BTreeSet::new(), self.draft().size());
        while !self.cancel.is_due() {
            let count = (BATCH / self.draft().size()).clamp(CANDIDATES.0, CANDIDATES.1);
            let untried = self.draft().edits().into_iter().map(|edits| {
                Vec::from_iter(edits.into_iter().filter(|edit| !tried.contains(edit)).take(count))
            });
            match untried.into_iter().find(|edits| !edits.is_empty()) {
                Some(edits) => tried.extend(self.try_edits(&edits)),
                None if self.draft().size() < size => {
                    (tried, size) = (BTreeSet::new(), self.draft().size())
                }
                None if size > SMALL && !self.draft().keeps_blocks => {
                    tried.clear();
                    self.history.last_mut().into_iter().for_each(|draft| draft.keeps_blocks = true);
                }
                None => break,
            }
        }
    }

    /// Tries each edit alone, and then combines those that keep the failure. Returns the edits that
    /// need not be tried again.
    fn try_edits(&mut self, edits: &[Edit]) -> Vec<Edit> {
        let drafts = edits.iter().map(|&edit| (edit, self.draft().apply(edit)));
        let (usable, endless): (Vec<_>, Vec<_>) =
            drafts.partition(|(_, draft)| draft.loops_still_end());
        let (edits, alone): (Vec<_>, Vec<_>) = usable.into_iter().unzip();
        let (mut good, mut settled) =
            (Vec::new(), Vec::from_iter(endless.iter().map(|entry| entry.0)));
        for ((&edit, verdict), draft) in edits.iter().zip(self.judge(&alone)).zip(alone) {
            match verdict {
                Some(verified) => good.push((edit, draft, verified)),
                None => settled.push(edit),
            }
        }
        good.sort_by_key(|(_, draft, _)| draft.size());
        let mut good = good.into_iter();
        let Some((edit, draft, verified)) = good.next() else { return settled };
        settled.push(edit);
        self.accept(draft, verified);
        let mut together: Vec<EditableFunction> = Vec::new();
        for (edit, ..) in good {
            let last = together.last().unwrap_or(self.draft());
            together.extend(
                Some(last.apply(edit))
                    .filter(|next| next.size() < last.size() && next.loops_still_end()),
            );
        }
        let verdicts = self.judge(&together);
        if let Some((draft, verified)) = together
            .into_iter()
            .zip(verdicts)
            .filter_map(|(draft, verdict)| Some((draft, verdict?)))
            .next_back()
        {
            self.accept(draft, verified);
        }
        settled
    }

    fn accept(&mut self, draft: EditableFunction<'a>, verified: Verified) {
        self.symptom = Symptom::of(&verified).expect("it failed");
        self.witness = verified.witness;
        self.history.push(draft);
    }

    /// Verifies each draft, and returns its result if it fails in the same way.
    fn judge(&self, drafts: &[EditableFunction]) -> Vec<Option<Verified>> {
        let name = |number| format!("draft.{number}");
        let is_apart = matches!(self.symptom, Symptom::Crash(_));
        let mut verdicts = vec![None; drafts.len()];
        for part in Vec::from_iter(0..drafts.len()).chunks(if is_apart { 1 } else { CANDIDATES.1 })
        {
            let text = part.iter().fold(self.context.clone(), |text, &index| {
                text + &drafts[index].print(&name(index))
            });
            let budget = SearchBudget {
                inputs: if is_apart { 0 } else { INPUTS },
                explains: false,
                first: self.witness.as_ref().map(|witness| &witness.input),
                steps: self.steps(),
            };
            // The drafts come last in the file, after the functions that they call. An edit may
            // produce an operand that `llc` rejects, which only rules out this batch.
            let judged = Request { text: &text, wanted: None, budget, ..self.request }
                .judge_last(part.len(), self.subject)
                .unwrap_or_default();
            for (&number, verified) in
                part.iter().zip(judged).filter(|(_, verified)| self.symptom.is_kept_by(verified))
            {
                verdicts[number] = Some(verified);
            }
        }
        verdicts
    }

    /// Whether the smallest draft also fails under another subject.
    pub(crate) fn fails_under(&self, subject: &Subject) -> bool {
        let budget = SearchBudget {
            inputs: INPUTS,
            explains: false,
            first: self.witness.as_ref().map(|witness| &witness.input),
            steps: self.steps(),
        };
        let judged = Request {
            text: &self.text(),
            wanted: Some(&self.function.name),
            budget,
            ..self.request
        }
        .judge(subject);
        judged
            .is_ok_and(|all| all.iter().any(|verified| verified.report.verdict() == Verdict::Fail))
    }

    /// The smallest draft as a file.
    pub(crate) fn text(&self) -> String {
        self.print(self.draft())
    }

    fn print(&self, draft: &EditableFunction) -> String {
        let definition = draft.print(&self.function.name);
        let needed = needed_by(&definition, &self.context);
        let rest = needed.lines().filter(|line| !line.is_empty());
        let run = match self.subject {
            Subject::Build(build) => format!("; RUN: llc {} < %s\n", build.flags().join(" ")),
            _ => String::new(),
        };
        let (before, after): (Vec<_>, Vec<_>) = rest.partition(|line| {
            line.starts_with("target ") || line.starts_with('%') && line.ends_with(['}', '>'])
        });
        let lines =
            |lines: Vec<&str>| String::from_iter(lines.into_iter().flat_map(|line| [line, "\n"]));
        run + &lines(before) + &definition + &lines(after)
    }

    /// The smallest draft that also fails on the standard inputs, so that a user's `verify`
    /// reproduces it.
    pub(crate) fn confirm(&self) -> Result<Option<Reduced>, Error> {
        for draft in self
            .history
            .iter()
            .rev()
            .flat_map(|draft| [draft.apply(Edit::DropParameters), draft.clone()])
            .take_while(|_| !self.cancel.is_due())
        {
            let text = self.print(&draft);
            let request = Request {
                text: &text,
                wanted: Some(&self.function.name),
                budget: SearchBudget::FULL,
                ..self.request
            };
            let is_same = |verified: &Verified| {
                verified.report.verdict() == Verdict::Fail
                    && matches!(self.symptom, Symptom::Wrong(..))
                    || self.symptom.is_kept_by(verified)
            };
            if let Some(verified) = request.judge(self.subject)?.into_iter().find(is_same) {
                return Ok(Some(Reduced {
                    text,
                    verified,
                    instructions: (self.history[0].size(), draft.size()),
                }));
            }
        }
        Ok(None)
    }
}

/// `context` without the functions, declarations and variables that `definition` does not reach.
fn needed_by(definition: &str, context: &str) -> String {
    let text = format!("{context}{definition}");
    let module = Module::parse(&text);
    let text = request::context(&text, &module, &Vec::from_iter(module.functions.last()), false);
    let symbol = |line: &str| -> Option<String> {
        let is_declaration = line.starts_with("declare") && line.contains(')');
        let rest = &line[line.find('@').filter(|&at| at == 0 || is_declaration)?..];
        rest.split([' ', '(']).next().map(str::to_owned)
    };
    let is_used = |line: &&str| {
        let mut users = text.lines().filter(|other| other != line).chain([definition]);
        symbol(line).is_none_or(|symbol| {
            users.any(|user| user.split([' ', '(', ',', ')', '\n']).any(|word| word == symbol))
        })
    };
    text.lines().filter(is_used).flat_map(|line| [line, "\n"]).collect()
}
