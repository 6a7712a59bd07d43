//! A timing as text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use quadwave_report::words;
use quadwave_timing::Level;

use super::timing::{HotSpot, LaneCycles, Sampling, Timing};

/// Each part with its percentage of the whole, the largest first.
fn shares<'a>(parts: impl IntoIterator<Item = (&'a str, u64)>) -> String {
    let mut parts = Vec::from_iter(parts.into_iter().filter(|(_, part)| *part > 0));
    let whole: u64 = parts.iter().map(|(_, part)| part).sum();
    parts.sort_by_key(|(_, part)| std::cmp::Reverse(*part));
    match parts[..] {
        [(only, _)] => only.to_owned(),
        _ => Vec::from_iter(
            parts
                .iter()
                .map(|(name, part)| format!("{name} {:.0}%", 100.0 * *part as f64 / whole as f64)),
        )
        .join(", "),
    }
}

fn causes(stalls: &BTreeMap<&'static str, u64>) -> String {
    let whole: u64 = stalls.values().sum();
    shares(
        stalls
            .iter()
            .map(|(&cause, &cycles)| (cause, cycles))
            .filter(|(_, cycles)| *cycles * 100 >= whole),
    )
}

impl LaneCycles {
    fn named(self) -> [(&'static str, u64); 5] {
        [
            ("live", self.live),
            ("helper", self.helper),
            ("discarded", self.discarded),
            ("switched off", self.off),
            ("mask transitions", self.transitions),
        ]
    }
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn percents<'a>(parts: impl IntoIterator<Item = (&'a &'a str, &'a f64)>) -> String {
    let parts = parts.into_iter().map(|(name, &share)| format!("{name} {}", percent(share)));
    Vec::from_iter(parts).join(", ")
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// Writes lines after a label, which only the first has.
fn section(
    f: &mut fmt::Formatter<'_>,
    mut label: &str,
    lines: impl IntoIterator<Item = String>,
) -> fmt::Result {
    let mut lines = lines.into_iter().filter(|line| !line.is_empty());
    lines.try_for_each(|line| writeln!(f, "{:13}{line}", std::mem::take(&mut label)))
}

impl HotSpot {
    fn describe(&self) -> String {
        let Self { location, end, count, cycles, share } = self;
        let what = match (end, location.source()) {
            (Some(end), _) => format!(
                "{} to {}: {} of {:.1} cycles",
                location.short(),
                end.short(),
                words::count(*count, "trip"),
                *cycles as f64 / *count as f64
            ),
            (None, Some(source)) => {
                format!("{source}  {}", one_line(source.text.as_deref().unwrap_or("")))
            }
            (None, None) => format!("{}  {}", location.short(), one_line(location.text())),
        };
        format!("{:>6}  {}", percent(*share), what.trim_end())
    }
}

impl Timing {
    fn write_answers(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { microseconds, card, clock_mhz, .. } = self;
        section(
            f,
            "time",
            [format!("{microseconds:.2} microseconds on a {card} at {clock_mhz} MHz")],
        )?;
        let sampled = self.sampling.map(|Sampling { waves, error }| {
            let (all, error) = (self.waves, (100.0 * error).ceil());
            format!("{waves} of {all} waves, which may be off by {error}%; --exact times them all")
        });
        section(f, "sampled", sampled)?;
        section(f, "bound by", [self.bound.clone()])?;
        section(f, "warning", self.warnings.iter().cloned())?;
        section(f, "hot loops", self.loops.iter().map(HotSpot::describe))?;
        section(f, "hot lines", self.lines.iter().map(HotSpot::describe))?;
        let [helpers, divergence] = [self.helper_share, self.divergence_share].map(percent);
        let lost = format!(
            "{helpers} of vector work to helper and discarded lanes, {divergence} to divergence"
        );
        section(f, "lost", [lost])?;
        let levels =
            Level::ALL.iter().filter_map(|level| self.hit_rates.get_key_value(<&str>::from(level)));
        section(f, "cache hits", [percents(levels)])
    }

    fn write_sums(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.waves, "wave"),
            (self.instructions, "instruction"),
            (self.compute_units, "compute unit"),
        ];
        let [waves, instructions, units] = counts.map(|(count, noun)| words::count(count, noun));
        section(f, "cycles", [format!("{} ({waves} and {instructions} on {units})", self.cycles)])?;
        section(
            f,
            "occupancy",
            [format!("{} waves a SIMD, limited by {}", self.occupancy, self.occupancy_limit)],
        )?;
        section(f, "pipes busy", [percents(&self.pipes)])?;
        section(
            f,
            "chip busy",
            [percents(self.throughputs.iter().filter(|(_, share)| **share >= 0.01))],
        )?;
        let stalls = self.stalls.values().sum::<u64>();
        section(f, "stalls", [format!("{stalls} cycles of all waves: {}", causes(&self.stalls))])?;
        let lanes = self.lane_cycles.named().map(|(name, cycles)| format!("{name} {cycles}"));
        section(f, "lane-cycles", [lanes.join(", ")])?;
        let assumed =
            self.assumed.iter().map(|(part, figures)| format!("{part}: {}", figures.join(", ")));
        section(f, "assumed", assumed)
    }

    fn write_listing(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:>10} {:>9} {:>7}  instruction", "place", "runs", "stall")?;
        for row in &self.listing {
            let (stall, place) = (row.stalls.values().sum::<u64>(), row.location.short());
            let (mean, causes) = match stall {
                0 => Default::default(),
                _ => (
                    format!("{:.1}", stall as f64 / row.count as f64),
                    format!("; {}", causes(&row.stalls)),
                ),
            };
            let text = one_line(row.location.text());
            writeln!(
                f,
                "{}",
                format!("{place:>10} {:>9} {mean:>7}  {text:48} {causes}", row.count).trim_end()
            )?;
        }
        write!(
            f,
            "\nA stall is the mean number of cycles that a wave waited to issue the instruction."
        )
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_answers(f)?;
        writeln!(f)?;
        self.write_sums(f)?;
        writeln!(f)?;
        self.write_listing(f)
    }
}

impl Timing {
    /// A table of this timing's sums beside another's.
    pub fn compare(&self, other: &Self) -> String {
        let mut rows = vec![
            ("cycles".to_owned(), self.cycles, other.cycles),
            ("instructions".to_owned(), self.instructions, other.instructions),
        ];
        for cause in BTreeSet::from_iter(self.stalls.keys().chain(other.stalls.keys())) {
            let [first, second] =
                [self, other].map(|timing| timing.stalls.get(cause).copied().unwrap_or(0));
            rows.push((format!("stalls: {cause}"), first, second));
        }
        let lanes = self.lane_cycles.named().into_iter().zip(other.lane_cycles.named());
        rows.extend(
            lanes.map(|((name, first), (_, second))| {
                (format!("lane-cycles: {name}"), first, second)
            }),
        );
        let row = |(name, first, second): (String, u64, u64)| {
            let change = if first == 0 {
                String::new()
            } else {
                format!("{:+.1}%", 100.0 * (second as f64 / first as f64 - 1.0))
            };
            format!("{name:30} {first:>14} {second:>14} {change:>9}").trim_end().to_owned()
        };
        let heading = format!("{:30} {:>14} {:>14} {:>9}", "", "first", "second", "change");
        let pair = |name: &str, of: fn(&Self) -> String| {
            format!("{name:30} {:>14} {:>14}", of(self), of(other))
        };
        let mut lines =
            vec![heading, pair("microseconds", |timing| format!("{:.2}", timing.microseconds))];
        lines.extend(rows.into_iter().map(row));
        lines.push(pair("waves a SIMD", |timing| timing.occupancy.to_string()));
        if self.sampling.or(other.sampling).is_some() {
            lines.push(pair("error of sampling", |timing| {
                percent(timing.sampling.map_or(0.0, |own| own.error))
            }));
        }
        lines.push(format!(
            "\nThe first is bound by {}.\nThe second is bound by {}.",
            self.bound, other.bound
        ));
        lines.join("\n")
    }
}
