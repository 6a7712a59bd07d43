//! Makes a page, and the parts that a served page asks for.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

use quadwave_report::Error;
use serde_json::{Value, json};

use super::html;
use super::launch::{Launch, target_of};
use super::offline::{Chooser, picture_json};
use super::packing::to_json;
use super::part::{Part, PartKind};
use super::subject::Subject;
use crate::trace::{self, TraceOptions};
use crate::workload::Workload;

/// How many launches stay open between requests.
const OPEN_LAUNCHES: usize = 4;
/// The most launches that a browser's list has room for.
const LISTED_LAUNCHES: usize = 200_000;
/// The most pixels with problems whose fragments an offline page holds.
const EXPLAINED_PIXELS: usize = 8;

/// Shows launches in a browser.
pub struct Viewer {
    subject: Subject,
    /// The most recently opened is first.
    open: Mutex<VecDeque<Arc<Launch>>>,
}

impl Viewer {
    /// Runs nothing yet.
    pub fn new(subject: Subject) -> Self {
        Self { subject, open: Mutex::default() }
    }

    /// A page that needs no server and no network.
    pub fn offline_page(&self) -> Result<String, Error> {
        let subject @ Subject { focus, frame, .. } = &self.subject;
        let mut chooser = Chooser::new(subject)?;
        let launch = Launch::open(subject, *focus)?;
        let asked = self.asked(&launch)?;
        let faulty =
            launch.problems.listed.iter().filter_map(|own| own.pixel).take(EXPLAINED_PIXELS);
        for (x, y) in BTreeSet::from_iter(subject.pixels.iter().copied().chain(faulty)) {
            let part = Part { launch: *focus, kind: PartKind::Pixel(x, y) };
            chooser.parts.add(part, self.pixel_json(&launch, (x, y))?);
        }
        let (earlier, later) = frame.split_at(frame.partition_point(|own| own.number < *focus));
        for entry in earlier {
            chooser.add(Launch::open(subject, entry.number)?, &[])?;
        }
        chooser.add(launch, &Vec::from_iter(asked.iter().map(|&(wave, _)| wave)))?;
        for entry in later.iter().skip(1) {
            chooser.add(Launch::open(subject, entry.number)?, &[])?;
        }
        Ok(html::page(self.start(&asked), Some(chooser.parts)))
    }

    /// A page that asks for each [part](Self::part) by its name, relative to its own address.
    pub fn served_page(&self) -> Result<String, Error> {
        if self.subject.frame.len() > LISTED_LAUNCHES {
            let cause = format!("a page lists at most {LISTED_LAUNCHES} launches; give --launch");
            return Err(Error::usage(cause));
        }
        let asked = self.asked(&*self.launch(self.subject.focus)?)?;
        Ok(html::page(self.start(&asked), None))
    }

    /// The JSON of a part, or `None` if no part has such a name.
    pub fn part(&self, name: &str) -> Option<Result<String, Error>> {
        let Subject { frame, focus, .. } = &self.subject;
        let part = Part::parse(name)?;
        let is_listed = frame.binary_search_by_key(&part.launch, |own| own.number).is_ok();
        (is_listed || part.launch == *focus).then(|| self.make(part))
    }

    fn make(&self, Part { launch: number, kind }: Part) -> Result<String, Error> {
        let launch = match kind {
            // The page asks for every row, which must not close the launch that the user is in.
            PartKind::Row => Launch::open(&self.subject, number)?.into(),
            _ => self.launch(number)?,
        };
        match kind {
            PartKind::Row => launch.row_json(&self.subject),
            PartKind::Launch => Ok(launch.to_json(None)),
            PartKind::Code => launch.run().map(|run| run.listing.to_json(&run.workload)),
            PartKind::Picture => {
                let picture = launch.run()?.picture.as_ref();
                let picture =
                    picture.ok_or_else(|| Error::usage("the launch leaves no picture"))?;
                Ok(picture_json(picture, None, (0, 0)))
            }
            PartKind::Wave(wave) => {
                launch.run()?.check_wave(wave)?;
                let (waves, mut json) = (BTreeSet::from([wave]), String::new());
                let groups = launch.groups(&waves)?;
                launch.record(waves, &groups, |_, own| json = own)?;
                Ok(json)
            }
            PartKind::Pixel(x, y) => self.pixel_json(&launch, (x, y)),
        }
    }

    fn launch(&self, number: u64) -> Result<Arc<Launch>, Error> {
        let open = || self.open.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(launch) = open().iter().find(|launch| launch.number == number) {
            return Ok(Arc::clone(launch));
        }
        let launch = Arc::new(Launch::open(&self.subject, number)?);
        let mut open = open();
        open.truncate(OPEN_LAUNCHES - 1);
        open.push_front(Arc::clone(&launch));
        Ok(launch)
    }

    /// The waves that the user named, and then those of the user's pixels with their lanes.
    fn asked(&self, launch: &Launch) -> Result<Vec<(u64, Option<usize>)>, Error> {
        let numbered = |&wave: &u64| launch.run()?.check_wave(wave).map(|()| (wave, None));
        let shading = |&(x, y): &(u32, u32)| {
            let (wave, lane) =
                trace::lane_at(&launch.run()?.workload, (x, y))?.ok_or_else(|| {
                    Error::usage(format!("no triangle touches the quad of pixel {x},{y}"))
                })?;
            Ok((wave, Some(lane)))
        };
        let Subject { waves, pixels, .. } = &self.subject;
        waves.iter().map(numbered).chain(pixels.iter().map(shading)).collect()
    }

    /// What the page reads first.
    fn start(&self, asked: &[(u64, Option<usize>)]) -> Value {
        let Subject { title, frame, focus, waves, pixels, command, .. } = &self.subject;
        let pixel = pixels.first().filter(|_| waves.is_empty());
        json!({
            "title": title,
            "command": command,
            "frame": Vec::from_iter(frame.iter().map(|own| (own.number, own.is_draw, own.waves))),
            "focus": focus,
            "opens": asked.first().map(|(wave, lane)| json!({ "wave": wave, "lane": lane, "pixel": pixel })),
        })
    }

    fn pixel_json(&self, launch: &Launch, pixel: (u32, u32)) -> Result<String, Error> {
        let workload = &launch.run()?.workload;
        let target = |workload: &Workload| workload.draw().and_then(target_of);
        let earlier = (self.subject.frame.iter())
            .filter(|entry| entry.is_draw && entry.number < launch.number)
            .map(|entry| self.subject.launches.workload(entry.number))
            .filter(|other| other.as_ref().map_or(true, |other| target(other) == target(workload)));
        let draws = earlier.chain([Ok(workload.clone())]);
        Ok(to_json(&trace::explain_draws(draws, pixel, &TraceOptions::default())?.outline()))
    }
}
