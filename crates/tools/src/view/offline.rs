//! Chooses what a page with no server holds.

use std::collections::{BTreeSet, HashMap, HashSet};

use quadwave_report::Error;

use super::html::HeldParts;
use super::image::Image;
use super::launch::{Launch, Run, target_of};
use super::packing::to_json;
use super::part::{Part, PartKind};
use super::subject::Subject;

/// The most launches that a page lists.
const LAUNCHES: usize = 4096;
/// The most waves of a launch, and launches of a frame, that are held because they have problems.
const WITH_PROBLEMS: usize = 64;
/// The most other waves of the launch in focus, which are spread over it.
const OTHERS: u64 = 2048;
/// They hold about this many instructions together.
const STEPS: u64 = 24_000;
/// The most instructions in the partners of the needed waves.
const PARTNER_STEPS: u64 = 60_000;
/// The instructions that a frame's other launches share, and the most that one of them gets.
const FRAME_STEPS: u64 = 240_000;
const LAUNCH_STEPS: u64 = 4000;
/// About how many bytes the launches take that nothing but their place in the frame calls for.
const FRAME_BYTES: usize = 16 << 20;
/// The most pictures in a row that are stored as a change of the one before.
const PATCHES: usize = 64;

pub(super) struct Chooser<'a> {
    subject: &'a Subject,
    pub parts: HeldParts,
    /// The last held picture of a few targets, with its launch and the patches that lead to it.
    pictures: HashMap<String, (Image, u64, usize)>,
    /// The messages that some held launch has.
    messages: HashSet<String>,
    launches_with_problems: usize,
    /// Launches so far, and the bytes that the optional ones took.
    seen: usize,
    optional_bytes: usize,
}

/// A picture's part. With a base, the image is drawn over that launch's picture.
pub(super) fn picture_json(image: &Image, base: Option<u64>, at: (u32, u32)) -> String {
    to_json(&serde_json::json!({ "url": image.to_url(), "base": base, "at": at }))
}

impl<'a> Chooser<'a> {
    pub(super) fn new(subject: &'a Subject) -> Result<Self, Error> {
        if subject.frame.len() > LAUNCHES {
            return Err(Error::usage(format!(
                "a page lists at most {LAUNCHES} launches, and this capture has {}; \
                 give --serve or --launch",
                subject.frame.len()
            )));
        }
        let (pictures, messages, launches_with_problems, seen, optional_bytes) = Default::default();
        let parts = HeldParts::new();
        Ok(Self {
            subject,
            parts,
            pictures,
            messages,
            launches_with_problems,
            seen,
            optional_bytes,
        })
    }

    /// Takes the next launch. `asked` are the waves of it that the user wants.
    pub(super) fn add(&mut self, launch: Launch, asked: &[u64]) -> Result<(), Error> {
        let (subject, number) = (self.subject, launch.number);
        let part = |kind| Part { launch: number, kind };
        if !subject.frame.is_empty() {
            self.parts.add(part(PartKind::Row), launch.row_json(subject)?);
        }
        self.seen += 1;
        let messages = launch.problems.listed.iter();
        let is_new = self.launches_with_problems < WITH_PROBLEMS
            && messages.filter(|own| self.messages.insert(own.message.clone())).count() > 0;
        self.launches_with_problems += usize::from(is_new);
        let is_needed = is_new || number == subject.focus;
        if !is_needed && self.optional_bytes > FRAME_BYTES / subject.frame.len() * self.seen {
            return Ok(());
        }

        let before = self.parts.bytes;
        let waves = self.add_waves(&launch, asked, is_needed)?;
        self.parts.add(part(PartKind::Launch), launch.to_json(Some(&waves)));
        if let Ok(run) = launch.run {
            self.parts.add(part(PartKind::Code), run.listing.to_json(&run.workload));
            self.add_picture(number, run);
        }
        self.optional_bytes += if is_needed { 0 } else { self.parts.bytes - before };
        Ok(())
    }

    fn add_waves(
        &mut self,
        launch: &Launch,
        asked: &[u64],
        is_needed: bool,
    ) -> Result<BTreeSet<u64>, Error> {
        let Ok(Run { survey, .. }) = &launch.run else { return Ok(BTreeSet::new()) };
        let steps = match launch.number == self.subject.focus {
            true => STEPS,
            false => (FRAME_STEPS / self.subject.frame.len() as u64).min(LAUNCH_STEPS),
        };
        let faulty = launch.problems.listed.iter().flat_map(|own| &own.waves);
        let faulty = faulty.take(if is_needed { WITH_PROBLEMS } else { 1 });
        let stages = survey.stages.iter().map(|stage| &stage.first);
        let mut held = BTreeSet::from_iter(asked.iter().chain(faulty).chain(stages).copied());
        held.retain(|&wave| wave < survey.waves);

        let affordable =
            u128::from(steps) * u128::from(survey.waves) / u128::from(survey.instructions.max(1));
        let seeds = match affordable.min(OTHERS.into()) as u64 {
            others if others >= survey.waves => survey.waves,
            others => others / survey.group_size,
        };
        let spread = BTreeSet::from_iter((0..seeds).map(|index| index * survey.waves / seeds));
        let groups = launch.groups(&(&held | &spread))?;
        // The partners of the needed waves and the other groups each have an allowance.
        let mut allowances = [PARTNER_STEPS, 2 * steps];
        for group in &groups {
            let is_other = held.range(group.waves()).next().is_none();
            let members =
                group.waves().zip(&group.members).filter(|(wave, _)| !held.contains(wave));
            let cost = members.fold(0u64, |sum, (_, own)| sum.saturating_add(own.executed));
            if let Some(left) = allowances[usize::from(is_other)].checked_sub(cost) {
                allowances[usize::from(is_other)] = left;
                held.extend(group.waves());
            }
        }
        launch.record(held.clone(), &groups, |wave, json| {
            self.parts.add(Part { launch: launch.number, kind: PartKind::Wave(wave) }, json);
        })?;
        Ok(held)
    }

    fn add_picture(&mut self, number: u64, run: Run) {
        let target = run.workload.draw().and_then(target_of);
        let Some((image, target)) = run.picture.zip(target) else { return };
        let earlier = self.pictures.remove(&target).filter(|(earlier, _, patches)| {
            earlier.size == image.size && *patches < PATCHES && number != self.subject.focus
        });
        let (json, patches) = match earlier {
            Some((earlier, base, patches)) => {
                let (at, patch) = image.changes_since(&earlier);
                (picture_json(&patch, Some(base), at), patches + 1)
            }
            None => (picture_json(&image, None, (0, 0)), 0),
        };
        self.parts.add(Part { launch: number, kind: PartKind::Picture }, json);
        // Only the targets of the last few launches are remembered, since pictures are large.
        self.pictures.retain(|_, (_, launch, _)| number - *launch < 16);
        self.pictures.insert(target, (image, number, patches));
    }
}
