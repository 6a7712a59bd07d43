//! Where a tessellation factor puts the points along an edge.
//!
//! Points are placed as Direct3D 11 specifies, in 16.16 fixed point, and mirrored about the middle.
//! Two patches that share an edge therefore get the same points from either end.

use crate::job::tessellation::Spacing;

/// 1.0 in fixed point.
pub(super) const ONE: u32 = 1 << 16;

/// A factor in fixed point, clamped to its spacing's range. NaN gives the least.
pub(super) fn clamp_factor(factor: f32, spacing: Spacing) -> u32 {
    let factor = if factor.is_nan() { 0.0 } else { factor };
    let clamped = match spacing {
        Spacing::Equal => factor.ceil().clamp(1.0, 64.0),
        Spacing::FractionalOdd => factor.clamp(1.0, 63.0),
        Spacing::FractionalEven => factor.clamp(2.0, 64.0),
    };
    (clamped * ONE as f32).round_ties_even() as u32
}

/// The places of an edge's points, rising from 0 to [`ONE`], for a clamped factor.
pub(super) fn divide(factor: u32, spacing: Spacing) -> Vec<u32> {
    let odd = match spacing {
        Spacing::Equal => factor / ONE % 2,
        Spacing::FractionalOdd => 1,
        Spacing::FractionalEven => 0,
    };
    // Each half is a blend of the divisions into the next fewer and the next more segments.
    let half = factor.div_ceil(2) + odd * ONE / 2;
    let (fewer, more, blend) = (half / ONE, half.div_ceil(ONE), u64::from(half % ONE));
    let segments = |half: u32| 2 * half - odd;
    let length = |half: u32| (ONE + segments(half) / 2) / segments(half);
    // The point after this one is the newest. New points halve the older segments in turn.
    let split = match fewer - odd {
        _ if fewer == more => more,
        0 => 0,
        older => 2 * (older - (1 << older.ilog2())) + 1,
    };
    let in_first_half = |point: u32| {
        let coarse = u64::from((point - u32::from(point > split)) * length(fewer));
        let fine = u64::from(point * length(more));
        let sum = coarse * (u64::from(ONE) - blend) + fine * blend;
        ((sum + u64::from(ONE / 2)) / u64::from(ONE)) as u32
    };
    let count = segments(more);
    let place = |point: u32| match (2 * point).cmp(&count) {
        std::cmp::Ordering::Less => in_first_half(point),
        std::cmp::Ordering::Equal => ONE / 2,
        std::cmp::Ordering::Greater => ONE - in_first_half(count - point),
    };
    (0..=count).map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lengths(factor: f32, spacing: Spacing) -> Vec<i64> {
        let places = divide(clamp_factor(factor, spacing), spacing);
        assert_eq!((places[0], places[places.len() - 1]), (0, ONE));
        places.windows(2).map(|pair| i64::from(pair[1]) - i64::from(pair[0])).collect()
    }

    #[test]
    fn each_spacing_rounds_and_clamps_its_count_of_segments() {
        let counts =
            |spacing| [f32::NAN, 1.0, 2.5, 3.0, 4.0, 1e9].map(|f| lengths(f, spacing).len());
        assert_eq!(counts(Spacing::Equal), [1, 1, 3, 3, 4, 64]);
        assert_eq!(counts(Spacing::FractionalOdd), [1, 1, 3, 3, 5, 63]);
        assert_eq!(counts(Spacing::FractionalEven), [2, 2, 4, 4, 4, 64]);
    }

    #[test]
    fn segments_are_symmetric_and_at_most_two_are_shorter() {
        for spacing in [Spacing::Equal, Spacing::FractionalOdd, Spacing::FractionalEven] {
            for factor in (8..=512).map(|eighths| eighths as f32 / 8.0) {
                let lengths = lengths(factor, spacing);
                assert!(lengths.iter().eq(lengths.iter().rev()), "{spacing:?} {factor}");
                assert!(lengths.iter().all(|&length| length > 0), "{spacing:?} {factor}");
                // The middle segments take up the rounding of all the others.
                let longest = lengths.iter().max().unwrap();
                let shorter = lengths.iter().filter(|&&length| length < longest - 40).count();
                let most = if spacing == Spacing::Equal { 0 } else { 2 };
                assert!(shorter <= most, "{spacing:?} {factor}: {lengths:?}");
            }
        }
    }
}
