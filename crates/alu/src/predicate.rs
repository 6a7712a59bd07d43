//! The conditions that compares test.

use std::cmp::Ordering;

/// The outcomes of a comparison that make it true.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Predicate {
    less: bool,
    equal: bool,
    greater: bool,
    unordered: bool,
}

impl Predicate {
    /// Splits the end of a mnemonic, such as `nlt_f32`, into its condition and its type.
    pub(crate) fn parse(suffix: &str) -> Option<(Self, &str)> {
        // A name's position has a bit for each outcome.
        const NAMES: [&str; 16] = [
            "f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq",
            "nlt", "t",
        ];
        let (name, operand_type) = suffix.split_once('_')?;
        let name = match name {
            "ne" => "lg",
            "tru" => "t",
            name => name,
        };
        let outcomes = NAMES.iter().position(|&known| known == name)?;
        let [less, equal, greater, unordered] = [1, 2, 4, 8].map(|bit| outcomes & bit != 0);
        Some((Self { less, equal, greater, unordered }, operand_type))
    }

    #[inline]
    pub(crate) fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        let order = a.partial_cmp(&b);
        self.less & (order == Some(Ordering::Less))
            | self.equal & (order == Some(Ordering::Equal))
            | self.greater & (order == Some(Ordering::Greater))
            | self.unordered & order.is_none()
    }
}
