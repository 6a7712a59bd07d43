//! Compares and prints words and floats.

/// How far apart two floats are. A NaN equals only another NaN.
pub(super) fn distance(actual: f32, expected: f32) -> f64 {
    match (f64::from(actual) - f64::from(expected)).abs() {
        _ if actual == expected || actual.is_nan() && expected.is_nan() => 0.0,
        distance if distance.is_nan() => f64::INFINITY,
        distance => distance,
    }
}

/// Words are equal bit for bit. Floats may be within a tolerance.
pub(super) fn words_match(actual: u32, expected: u32, are_floats: bool, tolerance: f64) -> bool {
    actual == expected
        || are_floats && distance(f32::from_bits(actual), f32::from_bits(expected)) <= tolerance
}

pub(super) fn format_word(word: u32, is_float: bool) -> String {
    if is_float { format!("{:?}", f32::from_bits(word)) } else { format!("{word} ({word:#x})") }
}

/// Data for a scenario's text.
pub(super) fn data_text(words: &[u32], are_floats: bool) -> String {
    match are_floats {
        true => format!("Floats({:?})", bytemuck::cast_slice::<_, f32>(words)),
        false => format!("Words({words:?})"),
    }
}
