//! From the bytes that an instruction's lanes access to cache lines and LDS passes.

/// Consecutive bytes that one lane accesses.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// The address of the first.
    pub address: u64,
    /// How many there are.
    pub size: u32,
}

impl Span {
    /// The numbers of the aligned units that it touches.
    fn units(self, bytes: u64) -> std::ops::RangeInclusive<u64> {
        let last = self.address.saturating_add(u64::from(self.size.max(1)) - 1);
        if bytes.is_power_of_two() {
            self.address >> bytes.ilog2()..=last >> bytes.ilog2()
        } else {
            self.address / bytes..=last / bytes
        }
    }
}

/// Appends each line that the spans touch, once.
pub fn add_lines(lines: &mut Vec<u64>, spans: &[Span], line_bytes: u64) {
    // A bit for each value of a line's low bits saves most searches.
    let (start, mut seen) = (lines.len(), 0u128);
    for line in spans.iter().flat_map(|span| span.units(line_bytes)) {
        let bit = 1 << ((line ^ line >> 7 ^ line >> 14) % 128);
        if seen & bit == 0 || !lines[start..].iter().rev().any(|&known| known == line) {
            lines.push(line);
        }
        seen |= bit;
    }
}

/// The passes that an LDS access of up to 32 lanes takes: the most words in any one bank. Lanes that
/// name the same word share a pass, except in an atomic.
pub fn lds_passes(spans: &[Span], banks: u64, is_atomic: bool) -> u16 {
    if spans.is_empty() {
        return 0;
    }
    // A bit for each word of LDS would be slow to clear, so each bank lists its words.
    const LISTED: usize = 8;
    let (mut counts, mut listed) = ([0u16; 64], [[0u16; LISTED]; 64]);
    let mut more = Vec::new();
    for word in spans.iter().flat_map(|span| span.units(4)).map(|word| word as u16) {
        let bank = usize::from(if banks == 32 { word % 32 } else { word % banks as u16 });
        let count = usize::from(counts[bank]);
        let is_known = listed[bank][..count.min(LISTED)].contains(&word)
            || count > LISTED && more.contains(&word);
        if is_atomic || !is_known {
            match listed[bank].get_mut(count) {
                Some(place) => *place = word,
                None => more.push(word),
            }
            counts[bank] += 1;
        }
    }
    counts.into_iter().max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spans(size: u32, address: impl Fn(u64) -> u64) -> Vec<Span> {
        (0..32).map(|lane| Span { address: address(lane), size }).collect()
    }

    #[test]
    fn lanes_share_a_pass_only_for_the_same_word() {
        let passes = |size, address: fn(u64) -> u64| lds_passes(&spans(size, address), 32, false);
        assert_eq!([passes(4, |_| 0), passes(4, |lane| 132 * lane)], [1, 1]);
        assert_eq!([passes(4, |lane| lane % 2 * 128), passes(16, |lane| 16 * lane)], [2, 4]);
        assert_eq!([passes(4, |lane| lane % 16 * 128), passes(4, |lane| 128 * lane)], [16, 32]);
        assert_eq!(lds_passes(&spans(4, |_| 0), 32, true), 32);
    }

    #[test]
    fn a_span_across_two_lines_has_both() {
        let mut lines = vec![1];
        add_lines(&mut lines, &spans(16, |lane| 120 + lane % 2 * 1024), 128);
        assert_eq!(lines, [1, 0, 1, 8, 9]);
    }
}
