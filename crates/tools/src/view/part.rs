//! The names of the pieces of JSON that a page reads. `web/parts.js` has their types.

use std::fmt;

/// A piece of JSON about one launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Part {
    pub launch: u64,
    pub kind: PartKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PartKind {
    /// Its row in the list of launches.
    Row,
    /// Its problems, and where its pixel waves lie.
    Launch,
    /// Its instructions.
    Code,
    /// The picture that it leaves.
    Picture,
    /// The steps of one wave.
    Wave(u64),
    /// The fragments of one pixel, in this draw and in earlier ones to the same target.
    Pixel(u32, u32),
}

impl Part {
    /// The inverse of `to_string`.
    pub(super) fn parse(name: &str) -> Option<Self> {
        let (launch, rest) = name.split_once('/')?;
        let kind = match (rest, rest.split_once('/')) {
            ("row", _) => PartKind::Row,
            ("launch", _) => PartKind::Launch,
            ("code", _) => PartKind::Code,
            ("picture", _) => PartKind::Picture,
            (_, Some(("wave", number))) => PartKind::Wave(number.parse().ok()?),
            (_, Some(("pixel", pixel))) => {
                let (x, y) = pixel.split_once(',')?;
                PartKind::Pixel(x.parse().ok()?, y.parse().ok()?)
            }
            _ => return None,
        };
        Some(Self { launch: launch.parse().ok()?, kind })
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/", self.launch)?;
        match self.kind {
            PartKind::Row => f.write_str("row"),
            PartKind::Launch => f.write_str("launch"),
            PartKind::Code => f.write_str("code"),
            PartKind::Picture => f.write_str("picture"),
            PartKind::Wave(number) => write!(f, "wave/{number}"),
            PartKind::Pixel(x, y) => write!(f, "pixel/{x},{y}"),
        }
    }
}
