//! Adds a draw's whole pictures to its capture, although it may touch only part of them.

use std::ops::Range;

use quadwave_memory::{AddressSpace, TrackedSpace};
use quadwave_pipeline::{Draw, Picture, SurfaceView};

/// How many targets' pages are remembered.
const REMEMBERED: usize = 64;

/// Where the pictures of recent targets lie. Finding that out reads every texel.
#[derive(Default)]
pub(crate) struct TargetPages(Vec<(SurfaceView, Vec<Range<u64>>)>);

impl TargetPages {
    /// Logs a read of each picture that a replay of the draw returns.
    pub(crate) fn note_reads(
        &mut self,
        draw: &Draw,
        memory: &AddressSpace,
        tracked: &TrackedSpace,
    ) {
        let colors = draw.targets.colors.iter().flatten().map(|color| color.view);
        for view in colors.chain(draw.targets.depth.map(|depth| depth.view)) {
            let known = self.0.iter().position(|(known, _)| *known == view);
            let pages =
                known.map(|index| self.0.remove(index).1).or_else(|| pages_of(&view, memory));
            let Some(pages) = pages else { continue };
            pages
                .iter()
                .for_each(|page| tracked.note_read(page.start, (page.end - page.start) as usize));
            self.0.truncate(REMEMBERED - 1);
            self.0.insert(0, (view, pages));
        }
    }
}

/// The addresses of each page that holds part of a view's picture, if that can be read.
fn pages_of(view: &SurfaceView, memory: &AddressSpace) -> Option<Vec<Range<u64>>> {
    let tracked = TrackedSpace::new(memory);
    Picture::copy(tracked.memory(), view, [0, 1, 2, 3], Default::default())?;
    let mut pages = Vec::new();
    for storage in tracked.used() {
        pages.extend(
            storage.pages().filter_map(|page| storage.views[0].addresses_of_page(page.index)),
        );
    }
    Some(pages)
}
