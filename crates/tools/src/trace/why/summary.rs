//! An explanation as text: the pixel's fragments first, and then the instructions that matter most.

use std::collections::BTreeMap;

use anstyle::Style;
use quadwave_report::words;

use super::explanation::{Explanation, FragmentHistory, TargetHistory};
use super::fate::Fate;
use crate::trace::layout::abridge;
use crate::trace::page::Trace;
use crate::trace::places::printable;
use crate::trace::render;

/// How many of the last fragments are told in full: of the first target, and of each other one.
const FRAGMENTS: [usize; 2] = [12, 3];
/// The most other targets that are told of.
const OTHER_TARGETS: usize = 3;

impl Explanation {
    /// The explanation as text, in ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        let limit = |count: usize| if self.is_unfolded { usize::MAX } else { count };
        let bold = if color { Style::new().bold() } else { Style::new() };
        let mut writer = Writer { pixel: self.pixel, bold, text: String::new() };
        let (first, others) = (&self.targets[0], &self.targets[1..]);
        writer.target(first, !others.is_empty(), limit(FRAGMENTS[0]));
        for target in others.iter().take(limit(OTHER_TARGETS)) {
            writer.text.push('\n');
            writer.target(target, true, limit(FRAGMENTS[1]));
        }
        if let more @ 1.. = others.len().saturating_sub(limit(OTHER_TARGETS)) {
            let more = words::count(more, "more target");
            writer.text += &format!("\n... and {more}, which --unfold lists\n");
        }
        let traced = self.traced();
        for (fragment, trace) in &traced {
            writer.title(&format!("\nwhat decided {}:", name(fragment)));
            writer.text.extend(vertex_waves(fragment).map(|waves| waves + "\n"));
            let lines = &trace.page.lines;
            let abridged = (!self.is_unfolded).then(|| abridge(lines, trace.rows()));
            writer.text += &render::table(trace, abridged.as_ref().unwrap_or(lines), color);
        }
        if !traced.is_empty() {
            writer.text += &render::legend(traced.iter().map(|(_, trace)| *trace));
        }
        writer.text
    }

    /// The fragments whose instructions are shown. Unless all are, these are the last that wrote
    /// the pixel and the last that was shaded.
    fn traced(&self) -> Vec<(&FragmentHistory, &Trace)> {
        let targets = if self.is_unfolded { &self.targets[..] } else { &self.targets[..1] };
        let fragments = targets.iter().flat_map(|target| &target.fragments);
        let mut traced = Vec::from_iter(
            fragments.filter_map(|own| Some((own, own.lane.as_ref()?.trace.as_ref()?))),
        );
        let kept = [last_writer(&targets[0]), traced.last().map(|(own, _)| *own)];
        let kept = kept.map(|own| own.map(|own| own.order));
        traced.retain(|(own, _)| self.is_unfolded || kept.contains(&Some(own.order)));
        traced
    }
}

struct Writer {
    pixel: (u32, u32),
    bold: Style,
    text: String,
}

impl Writer {
    fn title(&mut self, title: &str) {
        self.text += &format!("{0}{title}{0:#}\n", self.bold);
    }

    /// Tells of the last `limit` fragments and the last that wrote, and counts the rest.
    fn target(&mut self, target: &TargetHistory, is_named: bool, limit: usize) {
        self.headline(target, is_named);
        if let Some(start) = target.start.filter(|_| !target.fragments.is_empty()) {
            self.text += &format!("it starts as {}\n", words::color(&start));
        }
        let (fragments, writer) = (&target.fragments, last_writer(target).map(|own| own.order));
        // Helpers do nothing, so they give way to the fragments that did something.
        let is_crowded = fragments.len() > limit;
        let candidates = fragments.iter().filter(|own| !is_crowded || own.fate != Fate::Helper);
        let first_told = candidates.clone().rev().take(limit).last().map(|own| own.order);
        let mut told = candidates
            .map(|own| own.order)
            .filter(|&order| Some(order) >= first_told || Some(order) == writer)
            .peekable();
        let (mut skipped, mut last_color) = (Vec::new(), None);
        for fragment in fragments {
            if told.next_if_eq(&fragment.order).is_some() {
                self.skipped(&std::mem::take(&mut skipped));
                self.outside_change(last_color, fragment);
                self.fragment(fragment);
            } else {
                skipped.push(fragment);
            }
            last_color = fragment.colors.map(|[_, after]| after).or(last_color);
        }
        self.skipped(&skipped);
    }

    fn headline(&mut self, target: &TargetHistory, is_named: bool) {
        let (x, y) = self.pixel;
        let mut title = format!("pixel {x},{y}");
        let has_only_depth = target.color_view.is_none() && !target.depth_addresses.is_empty();
        if is_named || has_only_depth {
            title += &format!(" of {}", target_name(target));
        }
        if has_only_depth {
            return self.title(&title);
        }
        title += &match (target.end, target.last_launch) {
            (Some(end), None) => format!(" ends as {}", words::color(&end)),
            (Some(end), Some(launch)) => {
                format!(" is {} after launch {launch}", words::color(&end))
            }
            (None, _) => " has no known colour".to_owned(),
        };
        let is_covered = target.fragments.iter().any(|own| own.fate != Fate::Helper);
        title += &match last_writer(target) {
            Some(writer) => format!(": {} wrote it last", name(writer)),
            None if is_covered => ": no fragment wrote it".to_owned(),
            None if target.end.is_some() => ": no primitive covers it".to_owned(),
            None => String::new(),
        };
        self.title(&title);
    }

    /// Says so if a fragment found another colour than the one before it left.
    fn outside_change(&mut self, left: Option<[f32; 4]>, fragment: &FragmentHistory) {
        if let Some((left, [found, _])) = left.zip(fragment.colors)
            && left.map(f32::to_bits) != found.map(f32::to_bits)
        {
            let found = words::color(&found);
            self.text += &format!("\na dispatch, a copy or the CPU changes it to {found}\n");
        }
    }

    fn fragment(&mut self, fragment: &FragmentHistory) {
        self.text += &format!("\n{}: {}", name(fragment), fragment.fate.words());
        if let Some(lane) = &fragment.lane {
            self.text += &format!(", in lane {} of wave {}", lane.lane, lane.wave);
        }
        self.text.push('\n');
        if fragment.fate != Fate::Helper {
            let events = fragment.events.iter();
            self.text.extend(events.map(|event| format!("  {}\n", printable(event))));
        }
        if matches!(fragment.fate, Fate::Culled | Fate::Clipped) {
            self.text.extend(vertex_waves(fragment).map(|waves| format!("  {waves}\n")));
        }
    }

    fn skipped(&mut self, fragments: &[&FragmentHistory]) {
        let (Some(first), Some(last)) = (fragments.first(), fragments.last()) else { return };
        let launches = match first.launch.zip(last.launch) {
            Some((first, last)) if first == last => format!(" of launch {first}"),
            Some((first, last)) => format!(" of launches {first}-{last}"),
            None => String::new(),
        };
        let mut counts = BTreeMap::new();
        fragments.iter().for_each(|own| *counts.entry(own.fate).or_insert(0) += 1);
        let counts = counts.iter().map(|(fate, count)| format!("{count} {}", fate.words()));
        self.text += &format!(
            "\n... {}{launches}, which --unfold lists: {}\n",
            words::count(fragments.len(), "fragment"),
            Vec::from_iter(counts).join("; ")
        );
    }
}

fn last_writer(target: &TargetHistory) -> Option<&FragmentHistory> {
    target.fragments.iter().rfind(|own| own.written_samples != 0)
}

/// Says which lanes exported the primitive's vertices, if a shader did.
fn vertex_waves(fragment: &FragmentHistory) -> Option<String> {
    let origins: Vec<_> = fragment.vertices.iter().map(|own| own.origin).collect::<Option<_>>()?;
    let of_wave = |run: &[(u32, u8)]| {
        let lanes = Vec::from_iter(run.iter().map(|(_, lane)| lane.to_string())).join(", ");
        format!("lane{} {lanes} of wave {}", if run.len() == 1 { "" } else { "s" }, run[0].0)
    };
    let waves = Vec::from_iter(origins.chunk_by(|a, b| a.0 == b.0).map(of_wave)).join(" and ");
    Some(format!(
        "its {} from {waves}",
        if origins.len() == 1 { "vertex is" } else { "vertices are" }
    ))
}

/// Such as `sample 2 of triangle 3 of launch 7`.
fn name(fragment: &FragmentHistory) -> String {
    let sample = fragment.lane.as_ref().and_then(|lane| lane.sample);
    let sample = sample.map(|sample| format!("sample {sample} of ")).unwrap_or_default();
    let launch = fragment.launch.map(|launch| format!(" of launch {launch}")).unwrap_or_default();
    format!("{sample}{} {}{launch}", fragment.kind, fragment.number)
}

/// Such as `the 640x480 target at 0x100000`.
fn target_name(target: &TargetHistory) -> String {
    let Some(view) = target.color_view else {
        let address = target.depth_addresses.first();
        return address.map_or("no target".to_owned(), |at| format!("the depth target at {at:#x}"));
    };
    let [width, height, _] = view.surface.level_size(view.level);
    let layer = match view.first_layer + u32::from(target.layer) {
        0 => String::new(),
        layer => format!("layer {layer} of "),
    };
    format!("{layer}the {width}x{height} target at {:#x}", view.surface.address)
}
