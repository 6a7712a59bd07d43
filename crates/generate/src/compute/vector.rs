//! Builds vectors, rearranges them and takes them apart.

use super::state::Generator;
use super::types::{Element, I32, Type, Typed};
use super::weights;

const REDUCTIONS: [&str; 8] = ["add", "mul", "and", "or", "xor", "smax", "umin", "smin"];

impl Generator {
    pub(super) fn vector(&mut self, a: &Typed) -> Typed {
        let a = &self.passable(a);
        let count = self.pick(&[2, 2, 3, 4, 4, 8]).min(weights::MAX_BITS / a.of.bits());
        let other = Type { count, ..a.of };
        match self.random.u8(..6) {
            0 => self.regroup(a),
            _ if a.of.count == 1 => {
                let (vector, index) = (self.variable(other), self.element_index(count));
                self.emit(other, format!("insertelement {vector}, {a}, {index}"))
            }
            1 if a.of.is_int() => {
                let name = self.pick(&REDUCTIONS);
                self.intrinsic(
                    a.of.scalar(),
                    &format!("vector.reduce.{name}.{}", a.of.suffix()),
                    &[a],
                )
            }
            2 | 3 => {
                let (b, mask) = (self.partner(a), other.of_bits(32));
                let picks = mask.constant(|| self.random.u32(..2 * a.of.count).to_string());
                self.emit(other, format!("shufflevector {a}, {b}, {mask} {picks}"))
            }
            _ => {
                let index = self.element_index(a.of.count);
                self.emit(a.of.scalar(), format!("extractelement {a}, {index}"))
            }
        }
    }

    fn element_index(&mut self, count: u32) -> Typed {
        match self.chance(40) {
            true => self.index_below(count),
            false => Typed { of: I32, text: self.random.u32(..count).to_string() },
        }
    }

    /// The same bits as integers of another width.
    fn regroup(&mut self, a: &Typed) -> Typed {
        let (bits, total) = (self.bits_of(a), a.of.bits() * a.of.count);
        let fits = |width: &u32| total % width == 0 && total / width <= 8;
        let width = self.pick(&Vec::from_iter([8, 16, 32, 64].into_iter().filter(fits)));
        self.cast("bitcast", &bits, Type { element: Element::Int(width), count: total / width })
    }
}
