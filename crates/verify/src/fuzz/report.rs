//! The texts of one finding, with a report that can be filed upstream.

use quadwave_loader::Build;
use quadwave_report::{Error, Verdict};
use similar::TextDiff;

use super::campaign::{Campaign, Compiler};
use super::cause::Cause;
use crate::request::{Request, SearchBudget};
use crate::subject::Subject;
use crate::verification::Verified;

pub(super) struct Finding<'a> {
    pub campaign: &'a Campaign<'a>,
    /// The reduced program.
    pub request: Request<'a>,
    pub subject: &'a Subject,
    /// Its result. `None` if it does not fail alone.
    pub verified: Option<&'a Verified>,
    pub cause: &'a Cause,
    pub index: u64,
}

impl Finding<'_> {
    /// The name and the text of each file.
    pub(super) fn files(&self) -> Result<Vec<(&'static str, String)>, Error> {
        let mut files = vec![("shader.ll", self.request.text.to_owned())];
        let witness = self.verified.and_then(|verified| verified.counterexample.as_ref());
        files.extend(witness.map(|text| ("witness.ron", format!("{text}\n"))));
        let report = match (self.subject, &self.campaign.compiler) {
            (Subject::Build(build), Some(compiler)) => {
                let (listing, flags) = (self.listing(build), quoted(build.flags()));
                let command = format!("{} {flags} < shader.ll", compiler.file_name());
                files.push(("compiler.txt", format!("{}\n{command}\n", compiler.version)));
                files.extend(listing.clone().map(|listing| ("shader.s", listing)));
                self.on_llc(build, compiler, listing.as_deref())
            }
            (Subject::Policy(policy), _) => {
                let options = policy.flags(policy.lanes(self.request.options)?);
                self.report("A mask policy changes a shader's result", &[], &options)
            }
            _ => unreachable!("a campaign judges builds or policies"),
        };
        files.push(("report.md", report));
        Ok(files)
    }

    /// What every report has. `options` make `verify` repeat the failure.
    fn report(&self, title: &str, facts: &[String], options: &str) -> String {
        let seen = self.verified.map_or(
            "It failed among the other shaders of its batch, but not alone.".to_owned(),
            |verified| {
                verified.report.render(false) + verified.trace.as_deref().unwrap_or_default()
            },
        );
        format!(
            "# {title}: {}\n\n{}- Found by `quadwave fuzz`, as shader {} of seed {}. It was run in a simulator, not on a GPU.\n\
             - To repeat it: `quadwave verify shader.ll {options}`\n{}{}",
            self.cause.name.trim_start_matches("crashes/"),
            String::from_iter(facts.iter().map(|fact| format!("- {fact}\n"))),
            self.index,
            self.campaign.fuzz.seed,
            section("IR", "llvm", self.request.text),
            section("What goes wrong", "text", &seen),
        )
    }

    fn on_llc(&self, build: &Build, compiler: &Compiler, listing: Option<&str>) -> String {
        let mut facts = Vec::from_iter(self.verified.and_then(|verified| verified.culprit.clone()));
        facts.push(format!("Compiler: {}", compiler.version));
        facts.push(format!("Flags: `{}`", quoted(build.flags())));
        let pass = self.cause.pass.as_ref();
        facts.extend(pass.map(|(name, _)| {
            format!("First optional pass with which it fails (`-opt-bisect-limit`): {name}")
        }));
        facts.push(self.machine_verifier(build));
        facts.push(self.other_releases(build));
        let title = match listing {
            Some(_) => "[AMDGPU] Wrong code",
            None => "[AMDGPU] llc fails",
        };
        let mut options = format!("--llc {}", quoted(&[compiler.file_name()]));
        if !self.campaign.how.llc_flags.is_empty() {
            options += &format!(" -- {}", quoted(&self.campaign.how.llc_flags));
        }
        let mut report = self.report(title, &facts, &options);
        let change = pass.and_then(|(_, before)| self.change(build, *before));
        report.extend(change.map(|change| section("What that pass changes", "diff", &change)));
        report.extend(listing.map(|listing| section("The whole listing", "asm", &code(listing))));
        report
    }

    fn listing(&self, build: &Build) -> Option<String> {
        build.compile(self.request.text, self.request.file).ok()?.1
    }

    /// The difference between the right code after `before` optional passes and the wrong code
    /// after one more.
    fn change(&self, build: &Build, before: usize) -> Option<String> {
        let [right, wrong] =
            [before, before + 1].map(|passes| self.listing(&build.limited_to(passes)));
        let (right, wrong) = (code(&right?), code(&wrong?));
        Some(
            TextDiff::from_lines(&right, &wrong)
                .unified_diff()
                .header("right", "wrong")
                .to_string(),
        )
    }

    fn machine_verifier(&self, build: &Build) -> String {
        match build.with("-verify-machineinstrs").compile(self.request.text, self.request.file) {
            Ok(_) => "`-verify-machineinstrs` finds nothing.".to_owned(),
            Err(error) => format!("With `-verify-machineinstrs`: `{}`", Error::from(error).cause()),
        }
    }

    fn other_releases(&self, build: &Build) -> String {
        let wanted = self.verified.map(|verified| &verified.function[..]);
        let budget = SearchBudget { explains: false, ..SearchBudget::FULL };
        let outcome = |(major, build): (u32, Build)| {
            let judged = Request { wanted, budget, ..self.request }.judge(&Subject::Build(build));
            let outcome = match judged.ok().and_then(|mut all| all.pop()) {
                None => "does not take this IR or these flags".to_owned(),
                Some(Verified { report, .. }) => match report.verdict() {
                    Verdict::Pass => "passes".to_owned(),
                    Verdict::Fail => "fails too".to_owned(),
                    Verdict::Inconclusive => {
                        format!("is inconclusive ({})", report.unknowns[0].kind().name())
                    }
                },
            };
            format!("llc {major} {outcome}")
        };
        match &Vec::from_iter(build.by_other_releases().into_iter().rev().map(outcome))[..] {
            [] => "Other releases: no other `llc-NN` was on `PATH`.".to_owned(),
            outcomes => format!("Other releases: {}.", outcomes.join("; ")),
        }
    }
}

fn section(heading: &str, language: &str, text: &str) -> String {
    format!("\n## {heading}\n\n```{language}\n{}\n```\n", text.trim_end())
}

/// A listing's labels and instructions, without its directives, comments and metadata.
fn code(listing: &str) -> String {
    let lines = listing.lines().take_while(|line| !line.contains("_metadata"));
    let lines = lines.map(|line| line.split(';').next().unwrap_or_default().trim_end());
    let is_code =
        |line: &&str| line.ends_with(':') || line.trim_start().starts_with(char::is_alphabetic);
    lines.filter(is_code).flat_map(|line| [line, "\n"]).collect()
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
