//! The conditions that compares test.

use std::cmp::Ordering;

use quadwave_isa::Predicate;

/// The outcomes of a comparison for which a predicate holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcomes {
    less: bool,
    equal: bool,
    greater: bool,
    unordered: bool,
}

impl Outcomes {
    /// `None` for the class test, which does not compare two numbers.
    pub(crate) fn of(predicate: Predicate) -> Option<Self> {
        const LESS: u8 = 1;
        const EQUAL: u8 = 2;
        const GREATER: u8 = 4;
        const UNORDERED: u8 = 8;
        let bits = match predicate {
            Predicate::Never => 0,
            Predicate::Lt => LESS,
            Predicate::Eq => EQUAL,
            Predicate::Le => LESS | EQUAL,
            Predicate::Gt => GREATER,
            Predicate::Lg => LESS | GREATER,
            Predicate::Ge => GREATER | EQUAL,
            Predicate::Ordered => !UNORDERED,
            Predicate::Unordered => UNORDERED,
            Predicate::Nge => !(GREATER | EQUAL),
            Predicate::Nlg => !(LESS | GREATER),
            Predicate::Ngt => !GREATER,
            Predicate::Nle => !(LESS | EQUAL),
            Predicate::Neq => !EQUAL,
            Predicate::Nlt => !LESS,
            Predicate::Always => !0,
            Predicate::FloatClass => return None,
        };
        let [less, equal, greater, unordered] =
            [LESS, EQUAL, GREATER, UNORDERED].map(|outcome| bits & outcome != 0);
        Some(Self { less, equal, greater, unordered })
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
