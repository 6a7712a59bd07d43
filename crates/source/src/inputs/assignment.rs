//! Deals a list of values out to the leaves that a name covers.

use quadwave_report::Error;

use super::given::Given;
use crate::spirv::types::Shape;

pub(super) struct Assignment<'a> {
    /// `None` for an initialiser in the source.
    pub given: Option<&'a Given<Vec<f64>>>,
    /// Without the block's name, so empty for the whole block.
    pub path: &'a str,
    pub values: &'a [f64],
    /// How many scalars have been met, which may be more than there are values.
    pub met: usize,
}

impl Assignment<'_> {
    /// The values for the next leaf within the path, if some are left.
    pub(super) fn take(&mut self, shape: Shape) -> Result<Option<Vec<f64>>, Error> {
        let rest = self.values.get(self.met..).unwrap_or_default();
        self.met += shape.count();
        match (rest.get(..shape.count()), self.given) {
            (Some(values), Some(given)) => {
                given.expect_in_range(shape.scalar, values).map(|()| Some(values.into()))
            }
            (None, Some(given)) if !rest.is_empty() => Err(given.miscounted(self.met)),
            (Some(values), None) => Ok(Some(values.into())),
            // A constructor with one number fills a vector, or the diagonal of a matrix.
            (None, None) if rest.len() == 1 => {
                let is_set = |at: u32| shape.columns == 1 || at / shape.rows == at % shape.rows;
                let cells = 0..shape.rows * shape.columns;
                Ok(Some(cells.map(|at| if is_set(at) { rest[0] } else { 0.0 }).collect()))
            }
            (None, _) => Ok(None),
        }
    }

    /// The user's name, if it covered any leaf. Fails if values are left over.
    pub(super) fn finish(&self) -> Result<Option<String>, Error> {
        match self.given.filter(|_| self.met > 0) {
            Some(given) if self.values.is_empty() || self.values.len() > self.met => {
                Err(given.miscounted(self.met))
            }
            given => Ok(given.map(|given| given.name.clone())),
        }
    }
}
