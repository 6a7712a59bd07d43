//! What became of one fragment, in a word and in full.

use quadwave_pipeline::{
    Blend, ColorTarget, Draw, Fragment, PrimitiveHistory, Rect, Rejection, SampleFate, SampleTests,
    StencilOutcome, TargetWrite,
};
use quadwave_report::words;
use quadwave_wave::LaneMask;
use serde::Serialize;

/// The step that stopped a fragment, or else what it did to the first colour target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Fate {
    Written,
    Blended,
    Overwritten,
    NoColor,
    Discarded,
    MaskedOut,
    EarlyDepth,
    LateDepth,
    EarlyStencil,
    LateStencil,
    DepthBounds,
    Scissored,
    Culled,
    Clipped,
    Helper,
}

impl Fate {
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::Written => "written",
            Self::Blended => "blended",
            Self::Overwritten => "overwritten",
            Self::NoColor => "passed, with no colour",
            Self::Discarded => "discarded",
            Self::MaskedOut => "masked out",
            Self::EarlyDepth => "failed the early depth test",
            Self::LateDepth => "failed the late depth test",
            Self::EarlyStencil => "failed the early stencil test",
            Self::LateStencil => "failed the late stencil test",
            Self::DepthBounds => "failed the depth bounds test",
            Self::Scissored => "scissored",
            Self::Culled => "culled",
            Self::Clipped => "clipped",
            Self::Helper => "only a helper",
        }
    }
}

/// One primitive at the pixel, with one of its lanes if it has any.
pub(super) struct Case<'a> {
    draw: &'a Draw,
    primitive: &'a PrimitiveHistory,
    lane: Option<&'a Fragment>,
    /// Those of the primitive's tests that concern this lane's samples.
    pub tests: Vec<SampleTests>,
    /// How the shader discarded the lane, such as `demoted at line 15`.
    discard: Option<String>,
}

impl<'a> Case<'a> {
    pub(super) fn new(
        draw: &'a Draw,
        primitive: &'a PrimitiveHistory,
        lane: Option<&'a Fragment>,
        discard: Option<String>,
    ) -> Self {
        let identity = |lane: &Fragment| (lane.wave, lane.lane);
        // A sample that no lane ran for is told with the primitive's first lane.
        let owner = |sample: u8| {
            let stands_for = |lane: &&Fragment| lane.samples.iter().any(|own| own.sample == sample);
            primitive
                .fragments
                .iter()
                .find(stands_for)
                .or(primitive.fragments.first())
                .map(identity)
        };
        let tests =
            primitive.tests.iter().filter(|tests| owner(tests.sample) == lane.map(identity));
        Self { draw, primitive, lane, tests: tests.copied().collect(), discard }
    }

    /// It is never [`Fate::Overwritten`], which later fragments decide.
    pub(super) fn fate(&self) -> Fate {
        if let Some(rejection) = self.primitive.rejection {
            return describe_rejection(rejection).0;
        }
        let lane = self.lane.filter(|lane| lane.covered);
        match lane {
            Some(lane) if !lane.valid => return Fate::Discarded,
            Some(lane) if lane.masked_out => return Fate::MaskedOut,
            _ => {}
        }
        let has_passed = self.tests.iter().any(|tests| tests.passed);
        match (self.tests.first().filter(|_| !has_passed), self.write()) {
            (Some(failed), _) => self.failure(failed),
            (_, Some((target, _))) if target.blend.is_some() || target.logic_op.is_some() => {
                Fate::Blended
            }
            (_, Some(_)) => Fate::Written,
            _ if self.lane.is_some() && lane.is_none() => Fate::Helper,
            _ => Fate::NoColor,
        }
    }

    fn is_early(&self) -> bool {
        self.draw.targets.early_tests || self.draw.pixel.is_none()
    }

    fn failure(&self, tests: &SampleTests) -> Fate {
        let fails_stencil = tests.stencil.is_some_and(|stencil| !stencil.passed);
        match (tests.bounds, fails_stencil, self.is_early()) {
            (Some((_, false)), ..) => Fate::DepthBounds,
            (_, true, true) => Fate::EarlyStencil,
            (_, true, false) => Fate::LateStencil,
            (_, false, true) => Fate::EarlyDepth,
            (_, false, false) => Fate::LateDepth,
        }
    }

    /// The first colour target, and what the lane wrote to it, if anything.
    fn write(&self) -> Option<(ColorTarget, &TargetWrite)> {
        let write = self.lane.filter(|lane| lane.written)?.targets.first()?;
        let target = self.draw.targets.colors[write.target]?;
        (written_channels(&target, write) != 0).then_some((target, write))
    }

    /// A bit for each sample of the first colour target that the lane changed.
    pub(super) fn written_samples(&self) -> u8 {
        match self.lane.filter(|_| self.write().is_some()) {
            None => 0,
            Some(lane) if lane.samples.is_empty() => 1,
            Some(lane) => samples_with(lane, SampleFate::Written),
        }
    }

    /// Whether nothing is left of the samples that it wrote to.
    pub(super) fn replaces(&self) -> bool {
        self.fate() == Fate::Written
            && self.write().is_some_and(|(target, write)| {
                written_channels(&target, write) == stored_channels(&target)
            })
    }

    /// What happened, step by step.
    pub(super) fn events(&self) -> Vec<String> {
        let mut events = Vec::new();
        events.extend(self.primitive.rejection.map(|rejection| describe_rejection(rejection).1));
        if self.is_early() {
            self.add_tests(&mut events);
        }
        let Some(lane) = self.lane else { return events };
        if !lane.covered {
            events.push("a helper writes nothing".to_owned());
        } else if !lane.valid {
            let how = self.discard.as_deref().unwrap_or("it exports no colour");
            events.push(format!("{how}, so it writes nothing"));
        } else {
            add_masks(lane, self.draw, &mut events);
            if !self.is_early() {
                self.add_tests(&mut events);
            }
            for write in lane.targets.iter().filter(|_| lane.written) {
                self.add_write(lane, write, &mut events);
            }
        }
        events
    }

    /// Samples with the same outcomes share their lines, which give the first one's values.
    fn add_tests(&self, events: &mut Vec<String>) {
        let is_multisampled = self.draw.raster.multisample.stored_samples() > 1;
        let outcomes = |tests: &SampleTests| {
            (tests.bounds.map(|bounds| bounds.1), tests.stencil, tests.depth.map(|own| own.passed))
        };
        let mut remaining = self.tests.clone();
        while let Some(&first) = remaining.first() {
            let alike = remaining.extract_if(.., |tests| outcomes(tests) == outcomes(&first));
            let mask = alike.fold(0u8, |mask, tests| mask | 1 << tests.sample);
            let prefix = match (is_multisampled, mask & (mask - 1)) {
                (false, _) => String::new(),
                (true, 0) => format!("sample {}: ", first.sample),
                (true, rest) => format!("sample {}, like {}: ", first.sample, samples(rest)),
            };
            events.extend(self.describe_tests(&first).iter().map(|line| prefix.clone() + line));
        }
    }

    /// The tests up to the first that failed.
    fn describe_tests(&self, tests: &SampleTests) -> Vec<String> {
        let verb = |passed| if passed { "passes" } else { "fails" };
        let (when, mut lines) = (if self.is_early() { "early" } else { "late" }, Vec::new());
        if let Some((([low, high], passed), depth)) = tests.bounds.zip(tests.depth) {
            let (stored, verb) = (depth.stored, verb(passed));
            lines
                .push(format!("the stored depth {stored:?} {verb} the bounds {low:?} to {high:?}"));
            if !passed {
                return lines;
            }
        }
        if let Some(StencilOutcome { compare, reference, mask, before, after, passed }) =
            tests.stencil
        {
            let mask = if mask == u8::MAX { String::new() } else { format!(", mask {mask:#04x}") };
            let left =
                if after == before { String::new() } else { format!(", and leaves {after}") };
            lines.push(format!(
                "its stencil reference {reference} {} the {when} test ({compare:?}{mask}) \
                 against {before}{left}",
                verb(passed)
            ));
            if !passed {
                return lines;
            }
        }
        if let Some((depth, target)) = tests.depth.zip(self.draw.targets.depth) {
            let stored = if target.write && tests.passed { ", and is stored" } else { "" };
            lines.push(format!(
                "its depth {:?} {} the {when} test ({:?}) against {:?}{stored}",
                depth.value,
                verb(depth.passed),
                target.compare,
                depth.stored
            ));
        }
        lines
    }

    fn add_write(&self, lane: &Fragment, write: &TargetWrite, events: &mut Vec<String>) {
        let (number, [first, second]) = (write.target, write.sources);
        let Some(target) = self.draw.targets.colors[number] else { return };
        let has_second = second.iter().any(Option::is_some);
        let second =
            has_second.then(|| format!(" and the second source {}", words::color(&second)));
        let (first, second) = (words::color(&first), second.unwrap_or_default());
        events.push(format!("exports {first}{second} to target {number}"));
        let old = words::color(&write.before);
        if let Some(operation) = target.logic_op {
            events.push(format!("logic operation {operation:#06b} joins it with the old {old}"));
        } else if let Some(Blend { color, alpha }) = target.blend {
            let [color, alpha] = [color, alpha].map(|equation| {
                format!("{:?}(source * {:?}, old * {:?})", equation.op, equation.src, equation.dst)
            });
            let equations = [format!("  colour by {color}"), format!("  alpha by {alpha}")];
            let constants = equations.iter().any(|equation| equation.contains("Constant"));
            events.push(format!("blends with the old {old}"));
            events.extend(equations);
            let constant = words::color(&self.draw.targets.blend_constants);
            events.extend(constants.then(|| format!("  with the constant {constant}")));
        }
        let kept = stored_channels(&target) & !target.write_mask.unwrap_or(0xf);
        if kept != 0 {
            let names = (0..4).filter(|channel| kept >> channel & 1 != 0);
            let names = Vec::from_iter(names.map(|channel| CHANNELS[channel]));
            events.push(format!("the write mask keeps the old {}", names.join(", ")));
        }
        let after: [_; 4] = std::array::from_fn(|channel| {
            Some(write.after[channel]).filter(|_| write.undefined >> channel & 1 == 0)
        });
        let undefined = match write.undefined {
            0 => "",
            _ => ", where a dash is undefined: it was not exported",
        };
        events.push(match samples_with(lane, SampleFate::Written) {
            0 => format!("leaves {}{undefined}", words::color(&after)),
            written => format!(
                "writes {} of {}, and the pixel resolves to {}{undefined}",
                samples(written),
                self.draw.raster.multisample.samples,
                words::color(&after)
            ),
        });
    }
}

const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];

fn add_masks(lane: &Fragment, draw: &Draw, events: &mut Vec<String>) {
    if lane.samples.is_empty() {
        let cause = match draw.targets.alpha_to_coverage {
            Some(_) => "alpha to coverage or its sample mask",
            None => "its sample mask",
        };
        events.extend(lane.masked_out.then(|| format!("{cause} leaves the pixel out")));
    }
    for (fate, cause) in [
        (SampleFate::MaskedOut, "its sample mask"),
        (SampleFate::AlphaToCoverage, "alpha to coverage"),
    ] {
        let lost = samples_with(lane, fate);
        events.extend((lost != 0).then(|| format!("{cause} leaves out {}", samples(lost))));
    }
}

fn samples_with(lane: &Fragment, fate: SampleFate) -> u8 {
    lane.samples.iter().filter(|own| own.fate == fate).map(|own| 1 << own.sample).sum()
}

/// `sample 1` or `samples 0-1, 3`.
fn samples(mask: u8) -> String {
    let plural = if mask.count_ones() == 1 { "" } else { "s" };
    format!("sample{plural} {}", LaneMask::new(mask.into()))
}

/// A bit for each component that a target's format holds.
fn stored_channels(target: &ColorTarget) -> u8 {
    let components = target.components.iter().take(target.view.surface.format.channels());
    components.fold(0, |mask, component| mask | 1 << component)
}

fn written_channels(target: &ColorTarget, write: &TargetWrite) -> u8 {
    let exported = (0..4).filter(|&channel| write.sources[0][channel].is_some());
    let exported = exported.map(|channel| 1 << channel).sum();
    target.write_mask.unwrap_or(exported) & stored_channels(target)
}

fn describe_rejection(rejection: Rejection) -> (Fate, String) {
    let (fate, reason) = match rejection {
        Rejection::RasterizerDiscard => (Fate::Culled, "rasterisation is off"),
        Rejection::CullDistance => (Fate::Culled, "a cull distance is negative at every vertex"),
        Rejection::FrontFace => (Fate::Culled, "it faces the front, and front faces are culled"),
        Rejection::BackFace => (Fate::Culled, "it faces the back, and back faces are culled"),
        Rejection::UserClip => (Fate::Clipped, "a clip distance or clip plane cuts it off here"),
        Rejection::DepthClip => (Fate::Clipped, "the near or far plane cuts it off here"),
        Rejection::ClipRects => (Fate::Scissored, "the clip rectangles leave the pixel out"),
        Rejection::Stipple => (Fate::MaskedOut, "the pixel is in a gap of the line's stipple"),
        Rejection::SampleMask => (Fate::MaskedOut, "the draw's sample mask leaves its samples out"),
        Rejection::Scissor(Rect { left, top, right, bottom }) => {
            let (width, height) = (right.saturating_sub(left), bottom.saturating_sub(top));
            return (Fate::Scissored, format!("the scissor is {width}x{height} at {left},{top}"));
        }
    };
    (fate, reason.to_owned())
}
