//! Numbers and lanes as messages write them.

use quadwave_wave::LaneMask;

/// `1 wave` or `2 waves`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    match number.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

/// `lane 3` or `lanes 0-3, 8`.
pub fn lanes(mask: LaneMask) -> String {
    format!("lane{} {mask}", if mask.count() == 1 { "" } else { "s" })
}

/// A register's word, as the float or the integer that it most likely is.
pub fn word(bits: u32) -> String {
    let float = f32::from_bits(bits);
    match bits as i32 {
        integer @ -99_999..=999_999 => integer.to_string(),
        _ if (1e-4..1e6).contains(&float.abs()) => short_float(float),
        _ => format!("{bits:#010x}"),
    }
}

/// A float in ten characters or fewer.
pub fn short_float(value: f32) -> String {
    let spellings = [format!("{value:?}"), format!("{value:.6}"), format!("{value:.3}")];
    let is_fit = |text: &String| {
        text.len() <= 10 && (value.abs() >= 1e-4 || value == 0.0 || !value.is_finite())
    };
    spellings.into_iter().find(is_fit).unwrap_or_else(|| format!("{value:.3e}"))
}

/// `(1.0, 0.5, -, -)`, where a dash is a missing channel.
pub fn color<T: Into<Option<f32>> + Copy>(channels: &[T]) -> String {
    let channel =
        |&value: &T| value.into().map_or("-".to_owned(), |value: f32| format!("{value:?}"));
    format!("({})", channels.iter().map(channel).collect::<Vec<_>>().join(", "))
}

/// A byte count, rounded up, as the message for a limit gives it.
pub fn mebibytes(bytes: u64) -> String {
    format!("{} MiB", bytes.div_ceil(1 << 20))
}
