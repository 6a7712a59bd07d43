//! Float arithmetic, comparisons and conversions. Nothing depends on the sign or payload of a NaN.

use super::state::Generator;
use super::types::{Element, I32, Typed};

const UNARY: [&str; 8] = ["fabs", "fabs", "floor", "ceil", "trunc", "rint", "round", "sqrt"];
const FLOAT_PREDICATES: [&str; 14] = [
    "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une",
    "uno",
];
const INTEGER_PREDICATES: [&str; 10] =
    ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];

impl Generator {
    pub(super) fn float(&mut self, a: &Typed) -> Typed {
        let (of, suffix, llvm) = (a.of, a.of.suffix(), self.dialect.llvm);
        match self.random.u8(..16) {
            0 | 1 => self.emit(of, format!("fneg {a}")),
            2..5 => {
                let name = self.pick(&UNARY);
                self.intrinsic(of, &format!("{name}.{suffix}"), &[a])
            }
            5 | 6 => {
                let (b, c) = (self.partner(a), self.partner(a));
                self.intrinsic(of, &format!("fma.{suffix}"), &[a, &b, &c])
            }
            7 => {
                let sign = self.partner(a);
                let sign = self.without_nan(&sign);
                self.intrinsic(of, &format!("copysign.{suffix}"), &[a, &sign])
            }
            8 | 9 if llvm >= 19 => {
                let (name, b) = (self.pick(&["minimum", "maximum"]), self.partner(a));
                self.intrinsic(of, &format!("{name}.{suffix}"), &[a, &b])
            }
            10 if llvm >= 17 && of.element != Element::Bfloat => {
                let exponent = self.variable(of.of_bits(32));
                self.intrinsic(
                    of,
                    &format!("ldexp.{suffix}.{}", exponent.of.suffix()),
                    &[a, &exponent],
                )
            }
            _ => {
                let (opcode, b) = (self.pick(&["fadd", "fsub", "fmul"]), self.partner(a));
                if self.chance(50) {
                    self.binary(opcode, a, &b.text)
                } else {
                    self.binary(opcode, &b, &a.text)
                }
            }
        }
    }

    fn without_nan(&mut self, a: &Typed) -> Typed {
        let is_number = self.compare("fcmp ord", a, &a.text);
        self.select(&is_number, a, &a.of.splat("1.0"))
    }

    /// One flag for each element of `a`.
    pub(super) fn test(&mut self, a: &Typed) -> Typed {
        if !a.of.is_int() && self.dialect.llvm >= 16 && self.chance(15) {
            // The two lowest bits, for signalling and quiet NaNs, go together.
            let classes = (self.random.u32(..256) << 2) | self.pick(&[0, 3]);
            let classes = Typed { of: I32, text: classes.to_string() };
            return self.intrinsic(
                a.of.of_bits(1),
                &format!("is.fpclass.{}", a.of.suffix()),
                &[a, &classes],
            );
        }
        let predicate = match a.of.is_int() {
            true => format!("icmp {}", self.pick(&INTEGER_PREDICATES)),
            false => format!("fcmp {}", self.pick(&FLOAT_PREDICATES)),
        };
        let b = self.partner(a);
        self.compare(&predicate, a, &b.text)
    }

    /// Tests `a`, and selects by the result or turns it into a number.
    pub(super) fn choose(&mut self, a: &Typed) -> Typed {
        let mut flags = self.test(a);
        if self.chance(25) {
            let (other, opcode) = (self.test(a), self.pick(&["and", "or", "xor"]));
            flags = self.binary(opcode, &flags, &other.text);
        }
        let of = if self.chance(60) { a.of } else { self.element_for(a.of.count) };
        if of.is_int() && self.chance(30) {
            return self.resize(&flags, of);
        }
        let yes = if of == a.of { a.clone() } else { self.variable(of) };
        let no = self.partner(&yes);
        self.select(&flags, &yes, &no.text)
    }

    pub(super) fn convert(&mut self, a: &Typed) -> Typed {
        let (from, to) = (a.of, self.element_for(a.of.count));
        let is_supported = from.bits().max(to.bits()) <= 64;
        match (from.is_int(), to.is_int()) {
            (true, true) => self.resize(a, to),
            (true, false) if from.bits() == to.bits() && self.chance(40) => {
                self.cast("bitcast", a, to)
            }
            (true, false) if is_supported => {
                let opcode = self.pick(&["sitofp", "uitofp"]);
                self.cast(opcode, a, to)
            }
            (true, false) => self.passable(a),
            (false, true) if is_supported && self.chance(60) => {
                let name = self.pick(&["fptosi", "fptoui"]);
                self.intrinsic(to, &format!("{name}.sat.{}.{}", to.suffix(), from.suffix()), &[a])
            }
            (false, false) if from.bits() < to.bits() => self.cast("fpext", a, to),
            (false, false) if from.bits() > to.bits() => self.cast("fptrunc", a, to),
            (false, _) => self.bits_of(a),
        }
    }

    /// The bits of a float, or an integer itself.
    pub(super) fn bits_of(&mut self, a: &Typed) -> Typed {
        let number = if a.of.is_int() { a.clone() } else { self.without_nan(a) };
        self.cast("bitcast", &number, a.of.of_bits(a.of.bits()))
    }
}
