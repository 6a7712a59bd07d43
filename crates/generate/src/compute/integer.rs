//! Integer arithmetic. Shift amounts and divisors are kept in range, so no result is undefined.

use super::state::Generator;
use super::types::{I1, Typed};

const BINARY: [&str; 9] = ["add", "add", "sub", "sub", "mul", "mul", "and", "or", "xor"];
const BINARY_INTRINSICS: [&str; 8] =
    ["smin", "smax", "umin", "umax", "uadd.sat", "sadd.sat", "usub.sat", "ssub.sat"];
const WITH_OVERFLOW: [&str; 6] = ["uadd", "sadd", "usub", "ssub", "umul", "smul"];

impl Generator {
    pub(super) fn integer(&mut self, a: &Typed) -> Typed {
        let (of, suffix) = (a.of, a.of.suffix());
        let no_poison = Typed { of: I1, text: "false".into() };
        match self.random.u8(..20) {
            0..7 => {
                let (opcode, b) = (self.pick(&BINARY), self.partner(a));
                if self.chance(50) {
                    self.binary(opcode, a, &b.text)
                } else {
                    self.binary(opcode, &b, &a.text)
                }
            }
            7..10 => {
                let (opcode, amount) = (self.pick(&["shl", "lshr", "ashr"]), self.shift_amount(a));
                self.binary(opcode, a, &amount)
            }
            10..13 => {
                let (name, b) = (self.pick(&BINARY_INTRINSICS), self.partner(a));
                self.intrinsic(of, &format!("{name}.{suffix}"), &[a, &b])
            }
            13 => {
                let name = self.pick(&["abs", "ctlz", "cttz"]);
                self.intrinsic(of, &format!("{name}.{suffix}"), &[a, &no_poison])
            }
            14 => {
                let names = ["ctpop", "bitreverse", "bswap"];
                let name = self.pick(&names[..if of.bits() % 16 == 0 { 3 } else { 2 }]);
                self.intrinsic(of, &format!("{name}.{suffix}"), &[a])
            }
            15 => {
                let (name, b, amount) =
                    (self.pick(&["fshl", "fshr"]), self.partner(a), self.partner(a));
                self.intrinsic(of, &format!("{name}.{suffix}"), &[a, &b, &amount])
            }
            16 => self.with_overflow(a),
            17 if of.bits() <= 32 => self.high_product(a),
            _ => self.bit_field(a),
        }
    }

    fn shift_amount(&mut self, a: &Typed) -> String {
        let bits = a.of.bits();
        if self.chance(60) {
            return a.of.splat(self.random.u32(..bits));
        }
        let any = self.variable(a.of);
        self.binary("and", &any, &a.of.splat((1 << bits.ilog2()) - 1)).text
    }

    /// The result of an operation or, if it overflows, another value.
    fn with_overflow(&mut self, a: &Typed) -> Typed {
        let (name, b, flags) = (self.pick(&WITH_OVERFLOW), self.partner(a), a.of.of_bits(1));
        let (both, name) =
            (format!("{{ {}, {flags} }}", a.of), format!("{name}.with.overflow.{}", a.of.suffix()));
        let pair = self.intrinsic_of(&both, &name, &[a, &b]);
        let result = self.emit(a.of, format!("extractvalue {both} {pair}, 0"));
        let overflow = self.emit(flags, format!("extractvalue {both} {pair}, 1"));
        let other = self.partner(a);
        if self.chance(50) {
            return self.select(&overflow, &other, &result.text);
        }
        let (carry, sum) = (self.resize(&overflow, a.of), self.binary("xor", &result, &other.text));
        self.binary("add", &sum, &carry.text)
    }

    fn high_product(&mut self, a: &Typed) -> Typed {
        let (b, wide) = (self.partner(a), a.of.of_bits(2 * a.of.bits()));
        let [a_wide, b_wide] = [a, &b].map(|value| self.resize(value, wide));
        let product = self.binary("mul", &a_wide, &b_wide.text);
        let upper = self.binary("lshr", &product, &wide.splat(a.of.bits()));
        self.resize(&upper, a.of)
    }

    /// Some of the bits, extended. Known high bits let the compiler choose narrower instructions.
    fn bit_field(&mut self, a: &Typed) -> Typed {
        let bits = a.of.bits();
        let width = self.pick(&[1, 5, 8, 8, 16, 23, 24, 24, 25, 32]).min(bits - 1);
        let above = if self.chance(60) { bits - width } else { self.random.u32(..=bits - width) };
        let raised = self.binary("shl", a, &a.of.splat(above));
        let opcode = self.pick(&["lshr", "ashr"]);
        self.binary(opcode, &raised, &a.of.splat(bits - width))
    }

    /// `None` past 64 bits, where a division becomes a long loop.
    pub(super) fn integer_division(&mut self, a: &Typed) -> Option<Typed> {
        let (opcode, of) = (
            self.pick(&["udiv", "urem", "sdiv", "srem"]),
            Some(a.of).filter(|of| of.bits() <= 64)?,
        );
        let a = if self.chance(40) { self.bit_field(a) } else { a.clone() };
        if self.chance(40) {
            let divisor = self.pick(&[2, 3, 5, 6, 7, 4, -2, -7]);
            return Some(self.binary(opcode, &a, &of.splat(divisor)));
        }
        let any = self.variable(of);
        let any = if self.chance(40) { self.bit_field(&any) } else { any };
        // Zero is never a divisor, and nor is -1, by which the least integer cannot be divided.
        let next = self.binary("add", &any, &of.splat(1));
        let is_safe = self.compare("icmp ugt", &next, &of.splat(1));
        let divisor = self.select(&is_safe, &any, &of.splat(3));
        Some(self.binary(opcode, &a, &divisor.text))
    }
}
