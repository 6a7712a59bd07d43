//! A timing as text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use quadwave_report::words;

use super::timing::{LaneCycles, Timing};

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

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:>10} {:>9} {:>7}  instruction", "place", "runs", "stall")?;
        for row in &self.listing {
            let (stall, place) = (row.stalls.values().sum::<u64>(), row.location.short());
            let mean = if stall == 0 {
                String::new()
            } else {
                format!("{:.1}", stall as f64 / row.count as f64)
            };
            let text = Vec::from_iter(row.location.text().split_whitespace()).join(" ");
            let causes =
                if stall == 0 { String::new() } else { format!("; {}", causes(&row.stalls)) };
            writeln!(
                f,
                "{}",
                format!("{place:>10} {:>9} {mean:>7}  {text:48} {causes}", row.count).trim_end()
            )?;
        }
        writeln!(
            f,
            "\nA stall is the mean number of cycles that a wave waited to issue the instruction.\n"
        )?;
        let counts = [
            (self.waves, "wave"),
            (self.instructions, "instruction"),
            (self.compute_units, "compute unit"),
        ];
        let [waves, instructions, units] = counts.map(|(count, noun)| words::count(count, noun));
        writeln!(f, "cycles       {} ({waves} and {instructions} on {units})", self.cycles)?;
        writeln!(
            f,
            "occupancy    {} waves a SIMD, limited by {}",
            self.occupancy, self.occupancy_limit
        )?;
        let pipes = self.pipes.iter().map(|(name, share)| format!("{name} {:.1}%", 100.0 * share));
        writeln!(f, "pipes busy   {}", Vec::from_iter(pipes).join(", "))?;
        writeln!(
            f,
            "stalls       {} cycles of all waves: {}",
            self.stalls.values().sum::<u64>(),
            causes(&self.stalls)
        )?;
        let lanes = self.lane_cycles.named().map(|(name, cycles)| format!("{name} {cycles}"));
        write!(f, "lane-cycles  {}", lanes.join(", "))?;
        for (number, (part, figures)) in self.assumed.iter().enumerate() {
            write!(
                f,
                "\n{:13}{part}: {}",
                if number == 0 { "assumed" } else { "" },
                figures.join(", ")
            )?;
        }
        Ok(())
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
        let occupancy =
            format!("{:30} {:>14} {:>14}", "waves a SIMD", self.occupancy, other.occupancy);
        Vec::from_iter([heading].into_iter().chain(rows.into_iter().map(row)).chain([occupancy]))
            .join("\n")
    }
}
