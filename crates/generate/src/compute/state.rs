//! The state of generating one function: its values, and where new ones come from.

use fastrand::Rng;

use super::types::{Element, I32, Type, Typed};
use super::weights;
use crate::builder::{Builder, ShaderIr};
use crate::dialect::Dialect;

/// How a function gets its inputs.
pub(super) enum Inputs {
    /// As parameters. `inreg_words` SGPRs are still free.
    Parameters { inreg_words: u32 },
    /// As a kernel's arguments, or from its memory at the index `item`.
    Kernel { item: Typed, group_size: u32 },
}

pub(super) struct Generator {
    pub random: Rng,
    pub dialect: Dialect,
    pub name: String,
    /// The calling convention of this function's callees, with a space after it unless it is empty.
    pub convention: &'static str,
    pub code: Builder,
    pub inputs: Inputs,
    pub uniform_percent: u32,
    /// The element types and the numbers of elements that this program favours.
    pub palette: (Vec<Element>, Vec<u32>),
    /// The type and the declaration of each parameter.
    pub parameters: Vec<(Type, String)>,
    /// The values that dominate the next instruction, and whether each has been used.
    pub values: Vec<(Typed, bool)>,
    pub depth: u32,
    pub callees: Vec<ShaderIr>,
    /// The address of an array on the stack, and the type of its elements.
    pub private: Option<(String, Type)>,
    /// Vectors that stay live until the end.
    pub held: Vec<Typed>,
}

/// Draws from a table of weights and choices. Only `u32`s are drawn, as `usize` varies by host.
pub(super) fn weighted<T: Copy>(random: &mut Rng, table: &[(u32, T)]) -> T {
    let mut left = random.u32(..table.iter().map(|entry| entry.0).sum::<u32>());
    let is_drawn = |entry: &&(u32, T)| {
        let is_drawn = left < entry.0;
        left = left.wrapping_sub(entry.0);
        is_drawn
    };
    table.iter().find(is_drawn).expect("the number is below the sum").1
}

impl Generator {
    pub(super) fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.u32(..options.len() as u32) as usize]
    }

    pub(super) fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    /// `count` of one of the palette's elements. A vector has no odd width, since no front end
    /// makes such vectors, and their faults would crowd out the others.
    pub(super) fn element_for(&mut self, count: u32) -> Type {
        let own = Type { element: self.pick(&self.palette.0.clone()), count };
        let fits = own.is_passable() && own.bits() * count <= weights::MAX_BITS;
        if count == 1 || fits { own } else { own.of_bits(32) }
    }

    pub(super) fn random_type(&mut self) -> Type {
        let count = self.pick(&self.palette.1.clone());
        self.element_for(count)
    }

    pub(super) fn emit(&mut self, of: Type, text: String) -> Typed {
        Typed { of, text: self.code.value(text) }
    }

    pub(super) fn binary(&mut self, opcode: &str, a: &Typed, b: &str) -> Typed {
        self.emit(a.of, format!("{opcode} {a}, {b}"))
    }

    pub(super) fn compare(&mut self, predicate: &str, a: &Typed, b: &str) -> Typed {
        self.emit(a.of.of_bits(1), format!("{predicate} {a}, {b}"))
    }

    pub(super) fn select(&mut self, condition: &Typed, yes: &Typed, no: &str) -> Typed {
        self.emit(yes.of, format!("select {condition}, {yes}, {} {no}", yes.of))
    }

    pub(super) fn cast(&mut self, opcode: &str, value: &Typed, to: Type) -> Typed {
        if value.of == to {
            value.clone()
        } else {
            self.emit(to, format!("{opcode} {value} to {to}"))
        }
    }

    /// Truncates or extends an integer.
    pub(super) fn resize(&mut self, value: &Typed, to: Type) -> Typed {
        let opcode =
            if to.bits() < value.of.bits() { "trunc" } else { self.pick(&["zext", "sext"]) };
        self.cast(opcode, value, to)
    }

    /// Calls `llvm.NAME`, which has no side effect.
    pub(super) fn intrinsic(&mut self, of: Type, name: &str, arguments: &[&Typed]) -> Typed {
        Typed { of, text: self.intrinsic_of(&of.to_string(), name, arguments) }
    }

    /// The same, for a result of any type.
    pub(super) fn intrinsic_of(
        &mut self,
        result: &str,
        name: &str,
        arguments: &[&Typed],
    ) -> String {
        let types = Vec::from_iter(arguments.iter().map(|argument| argument.of.to_string()));
        let arguments = Vec::from_iter(arguments.iter().map(ToString::to_string));
        self.code.declare(format!("declare {result} @llvm.{name}({})", types.join(", ")));
        self.code.value(format!("call {result} @llvm.{name}({})", arguments.join(", ")))
    }

    pub(super) fn constant(&mut self, of: Type) -> Typed {
        let (is_splat, random) = (self.chance(60), &mut self.random);
        let text = match is_splat {
            true => of.splat(of.random_element(random)),
            false => of.constant(|| of.random_element(random)),
        };
        Typed { of, text }
    }

    /// A new input of the function.
    pub(super) fn input(&mut self, of: Type) -> Typed {
        let (passed, is_uniform) = (of.passable(), self.chance(self.uniform_percent));
        let value = match &mut self.inputs {
            Inputs::Kernel { item, .. } if !is_uniform => {
                let item = item.clone();
                self.load_input(passed, &item)
            }
            Inputs::Kernel { .. } => self.parameter(passed, ""),
            Inputs::Parameters { inreg_words } => {
                let words = passed.count * passed.bits().div_ceil(32);
                let left = inreg_words.checked_sub(words).filter(|_| is_uniform);
                *inreg_words = left.unwrap_or(*inreg_words);
                self.parameter(passed, if left.is_some() { "inreg " } else { "" })
            }
        };
        let value = self.resize(&value, of);
        self.values.push((value.clone(), true));
        value
    }

    fn parameter(&mut self, of: Type, attribute: &str) -> Typed {
        let text = format!("%p{}", self.parameters.len());
        self.parameters.push((of, format!("{of} {attribute}{text}")));
        Typed { of, text }
    }

    fn load_input(&mut self, of: Type, item: &Typed) -> Typed {
        let distance = self.random.u32(..8).to_string();
        let indices = match self.chance(weights::SUMMED_INDEX_PERCENT) {
            true => vec![self.binary("add", item, &distance)],
            false => vec![item.clone(), Typed { of: item.of, text: distance }],
        };
        let address = indices.iter().fold("%in".to_owned(), |base, index| {
            self.code.value(format!("getelementptr {of}, ptr addrspace(1) {base}, {index}"))
        });
        let alignment = self.alignment(of);
        self.emit(of, format!("load {of}, ptr addrspace(1) {address}{alignment}"))
    }

    /// The end of a load or store: usually nothing, and sometimes too small an alignment.
    pub(super) fn alignment(&mut self, of: Type) -> String {
        match self.random.u8(..8) {
            0 => ", align 1".into(),
            1 => format!(", align {}", of.bits() / 8),
            _ => String::new(),
        }
    }

    /// The newest unused value that `fits`, or else any that does.
    fn existing(&mut self, fits: impl Fn(Type) -> bool) -> Option<Typed> {
        let all = Vec::from_iter((0..self.values.len()).filter(|&at| fits(self.values[at].0.of)));
        let unused = all.iter().copied().rfind(|&at| !self.values[at].1);
        let at = unused.or_else(|| (!all.is_empty()).then(|| self.pick(&all)))?;
        self.values[at].1 = true;
        Some(self.values[at].0.clone())
    }

    /// The value that the next step works on. Taking unused ones chains the steps together.
    pub(super) fn subject(&mut self) -> Typed {
        let is_new = self.chance(15);
        let existing = if is_new { None } else { self.existing(|of| of.bits() > 1) };
        existing.unwrap_or_else(|| {
            let of = self.random_type();
            self.input(of)
        })
    }

    /// A value of this type that is no constant.
    pub(super) fn variable(&mut self, of: Type) -> Typed {
        let is_new = self.chance(weights::INPUT_PERCENT);
        let existing = if is_new { None } else { self.existing(|own| own == of) };
        existing.unwrap_or_else(|| self.input(of))
    }

    /// A second operand for `first`. It is not `first`, as `x - x` would let the compiler drop `x`.
    pub(super) fn partner(&mut self, first: &Typed) -> Typed {
        if self.chance(weights::CONSTANT_PERCENT) {
            return self.constant(first.of);
        }
        let other = self.variable(first.of);
        if other == *first { self.input(first.of) } else { other }
    }

    /// An `i32` below `limit`.
    pub(super) fn index_below(&mut self, limit: u32) -> Typed {
        let any = self.variable(I32);
        self.binary("and", &any, &((1 << limit.ilog2()) - 1).to_string())
    }

    /// `value`, extended or truncated if a call or memory cannot hold its type.
    pub(super) fn passable(&mut self, value: &Typed) -> Typed {
        // The upper half of a wide integer would be lost, so it is folded into the lower.
        let value = match value.of.bits() {
            65.. => {
                let upper = self.binary("lshr", value, &value.of.splat(64));
                self.binary("add", value, &upper.text)
            }
            _ => value.clone(),
        };
        self.resize(&value, value.of.passable())
    }
}
