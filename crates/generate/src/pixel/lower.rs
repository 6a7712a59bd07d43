//! Lowers a shader to IR: its variables, conditions and arithmetic statements.

use std::collections::BTreeSet;

use super::tree::{Ending, Selectors, Shader, Statement, StatementKind};
use super::weights;
use crate::builder::{Builder, ShaderIr, Value};
use crate::dialect::Dialect;

/// The parameters that a shader may use: descriptors, pointers, the uniform `%s` and `%t`, and the
/// divergent `%x`, `%y` and `%z`.
#[rustfmt::skip]
const PARAMETERS: [&str; 11] = [
    "<4 x i32> inreg %in", "<4 x i32> inreg %out", "<8 x i32> inreg %image", "<4 x i32> inreg %sampler",
    "ptr addrspace(1) inreg %memory", "ptr addrspace(4) inreg %table", "i32 inreg %s", "i32 inreg %t",
    "i32 %x", "i32 %y", "i32 %z",
];

/// Variables below `DEFINED_WORDS` are `i32`s that are always defined. Those from there to `WORDS`
/// are `i32`s that may be undefined, and the rest are `i1` flags.
const DEFINED_WORDS: usize = 5;
const WORDS: usize = 8;
pub(crate) const VARIABLES: usize = 11;
/// The `i32` variables that start uniform and mostly stay so, as the last flag also does.
const UNIFORM: std::ops::Range<usize> = 3..DEFINED_WORDS;

pub(crate) type Variables = [Value; VARIABLES];

/// A control-flow edge: its source block, and the variables' values at the end of that block.
pub(crate) type Edge = (usize, Variables);

/// The targets of `continue` (`[0]`) and `break` (`[1]`), each with the edges that lead to it so
/// far.
pub(crate) type Loop = [(usize, Vec<Edge>); 2];

pub(crate) fn type_of(variable: usize) -> &'static str {
    if variable < WORDS { "i32" } else { "i1" }
}

pub(crate) fn pick<T: Copy>(options: &[T], number: usize) -> T {
    options[number % options.len()]
}

/// The state of lowering one shader.
pub(crate) struct Lowering<'a> {
    pub shader: &'a Shader,
    pub dialect: Dialect,
    pub code: Builder,
    /// Each variable's current SSA value.
    pub variables: Variables,
    initial: Variables,
    /// The lane's index in its wave.
    pub lane: Value,
    /// The loops around the current statement, innermost last.
    pub loops: Vec<Loop>,
    /// The exit block, and the edges of the early returns that lead to it.
    pub exit: (usize, Vec<Edge>),
    /// How many branches and loops enclose the current statement.
    pub depth: usize,
    /// A kill or an early return may have removed lanes from a quad, so derivatives may be
    /// undefined.
    pub may_lack_lanes: bool,
    /// The current arm has several predecessors, so the IR does not say whether its lanes have
    /// reconverged.
    pub is_in_unstructured_arm: bool,
    pub cross_lane_ops: usize,
    /// How many stores and atomics there are so far. Each gets its own range of memory.
    pub sites: u32,
    /// Vectors that stay live until the exit, to raise register pressure.
    pub held: Vec<Value>,
}

impl Shader {
    /// Lowers the shader to a function called `name`.
    pub fn print(&self, name: &str, dialect: Dialect) -> ShaderIr {
        let mut code = Builder::default();
        if self.sets_coverage {
            code.feature = "init-exec";
            code.call("void", "amdgcn.init.exec", &["i64 63"]);
            code.feature = "";
        }
        let low = code.call("i32", "amdgcn.mbcnt.lo", &["i32 -1", "i32 0"]);
        let lane = if dialect.lanes == 64 {
            code.call("i32", "amdgcn.mbcnt.hi", &["i32 -1", &format!("i32 {low}")])
        } else {
            low
        };
        let flags = [("ult", "%x", 3), ("ugt", "%y", 1), ("ne", "%s", 2)]
            .map(|(how, parameter, bound)| code.int(&format!("icmp {how}"), parameter, bound));
        let mut start = ["%x", "%y", "%z", "%s", "%t", "%x", "0", "1"]
            .map(Value::from)
            .into_iter()
            .chain(flags);
        let initial: Variables = std::array::from_fn(|_| start.next().unwrap_or_default());
        let mut lowering = Lowering {
            shader: self,
            dialect,
            exit: (code.new_block(), Vec::new()),
            code,
            variables: initial.clone(),
            initial,
            lane,
            loops: Vec::new(),
            depth: 0,
            may_lack_lanes: false,
            is_in_unstructured_arm: false,
            cross_lane_ops: 0,
            sites: 0,
            held: Vec::new(),
        };
        lowering.statements(&self.statements);
        let attributes = if lowering.held.is_empty() {
            String::new()
        } else {
            format!(" \"amdgpu-num-vgpr\"=\"{}\"", weights::PRESSED_VGPRS)
        };
        lowering.end();
        let result = if self.ending == Ending::Return { "<4 x float>" } else { "void" };
        lowering.code.print(|body| {
            let words = BTreeSet::from_iter(body.split([' ', ',', ')', '\n']));
            let is_used = |parameter: &&str| {
                parameter.rsplit(' ').next().is_some_and(|name| words.contains(name))
            };
            let used = Vec::from_iter(PARAMETERS.into_iter().filter(is_used)).join(", ");
            format!("define amdgpu_ps {result} @{name}({used}){attributes}")
        })
    }
}

impl Lowering<'_> {
    pub(crate) fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match *statement {
                Statement::Nested(shape, selectors, ref bodies) => {
                    self.nested(shape, selectors, bodies)
                }
                Statement::Plain(kind, selectors) if self.shader.is_disabled[kind as usize] => {
                    self.plain(pick(&self.shader.substitutes, selectors.form / 7), selectors)
                }
                Statement::Plain(kind, selectors) => self.plain(kind, selectors),
            }
        }
    }

    fn plain(&mut self, kind: StatementKind, selectors: Selectors) {
        self.code.feature = kind.into();
        let was_lowered = match kind {
            StatementKind::Compute
            | StatementKind::Compare
            | StatementKind::Logic
            | StatementKind::Select
            | StatementKind::Index => self.arithmetic(kind, selectors),
            StatementKind::Load
            | StatementKind::ScalarLoad
            | StatementKind::Store
            | StatementKind::PointerStore
            | StatementKind::Atomic
            | StatementKind::Pressure => self.access(kind, selectors),
            StatementKind::Break | StatementKind::Continue | StatementKind::Leave => {
                self.jump(kind, selectors)
            }
            _ => self.lanes(kind, selectors),
        };
        if was_lowered.is_none() {
            self.plain(
                pick(&[StatementKind::Compute, StatementKind::Compare], selectors.second),
                selectors,
            );
        }
    }

    /// An `i32` variable that is defined in every live lane.
    pub(crate) fn defined_word(&self, number: usize) -> Value {
        self.variables[number % DEFINED_WORDS].clone()
    }

    /// Any `i32` variable, which may be undefined.
    pub(crate) fn any(&self, number: usize) -> Value {
        self.variables[number % WORDS].clone()
    }

    pub(crate) fn flag(&self, number: usize) -> Value {
        self.variables[WORDS + number % (VARIABLES - WORDS)].clone()
    }

    /// Assigns `value` to any `i32` variable. It must be defined, unless that variable may be
    /// undefined.
    pub(crate) fn assign(&mut self, selectors: Selectors, value: Value) {
        self.variables[selectors.target % WORDS] = value;
    }

    /// Assigns a value that may be undefined, to one of the variables that reach only outputs.
    pub(crate) fn assign_maybe_undefined(&mut self, selectors: Selectors, value: Value) {
        self.variables[DEFINED_WORDS + selectors.target % (WORDS - DEFINED_WORDS)] = value;
    }

    pub(crate) fn set_flag(&mut self, selectors: Selectors, value: Value) {
        self.variables[WORDS + selectors.target % (VARIABLES - WORDS)] = value;
    }

    /// A branch condition: an existing flag, or a new comparison.
    pub(crate) fn condition(&mut self, selectors: Selectors) -> Value {
        if selectors.form.is_multiple_of(2) {
            self.flag(selectors.first)
        } else {
            self.comparison(selectors)
        }
    }

    fn comparison(&mut self, selectors: Selectors) -> Value {
        let (first, form) = (self.defined_word(selectors.first), selectors.form / 2);
        let predicate = pick(&["icmp eq", "icmp ne", "icmp ult", "icmp ugt", "icmp slt"], form);
        match form / 5 % 5 {
            0 => {
                let bit = self.code.int("and", &first, 1 << (selectors.second % 3));
                self.code.int("icmp ne", &bit, 0)
            }
            1 if first != self.defined_word(selectors.second) => {
                self.code.int(predicate, &first, self.defined_word(selectors.second))
            }
            2 => {
                let number = self.float(&first);
                self.code.value(format!(
                    "fcmp {} float {number}, {}.5",
                    pick(&["ogt", "ole"], form),
                    selectors.constant % weights::SMALL
                ))
            }
            _ => self.code.int(predicate, &first, 1 + selectors.constant % weights::SMALL),
        }
    }

    /// Converts the low byte of `word` to a float. Arithmetic on such small integers is exact.
    pub(crate) fn float(&mut self, word: &str) -> Value {
        let byte = self.code.int("and", word, 255);
        self.code.value(format!("uitofp i32 {byte} to float"))
    }

    fn arithmetic(&mut self, kind: StatementKind, selectors: Selectors) -> Option<()> {
        let target = selectors.target % WORDS;
        // The operands are as uniform and as defined as the target must be.
        let operand = |number: usize| match target {
            _ if UNIFORM.contains(&target) => {
                self.variables[UNIFORM.start + number % UNIFORM.len()].clone()
            }
            ..DEFINED_WORDS => self.defined_word(number),
            _ => self.any(number),
        };
        let (first, second) = (operand(selectors.first), operand(selectors.second));
        // With equal operands, `x - x` or `x ^ x` would let the compiler delete the code that
        // computes `x`.
        let second = if first == second || selectors.form.is_multiple_of(3) {
            (selectors.constant.max(1) as i32).to_string()
        } else {
            second
        };
        let (flag, other) = (self.flag(selectors.first), self.flag(selectors.second));
        let value = match kind {
            StatementKind::Compute => self.code.int(
                pick(&["add", "sub", "xor", "add", "mul"], selectors.form),
                &first,
                second,
            ),
            StatementKind::Select => {
                self.code.value(format!("select i1 {other}, i32 {first}, i32 {second}"))
            }
            StatementKind::Index => {
                let index = self.code.int("and", &first, 3);
                let vector = self.code.value(format!(
                    "insertelement <4 x i32> <i32 5, i32 2, i32 7, i32 1>, i32 {second}, i32 1"
                ));
                self.code.value(format!("extractelement <4 x i32> {vector}, i32 {index}"))
            }
            _ => {
                let value = match kind {
                    StatementKind::Compare => self.comparison(selectors),
                    _ if flag == other => self.code.value(format!("xor i1 {flag}, true")),
                    _ => self.code.value(format!(
                        "{} i1 {flag}, {other}",
                        pick(&["and", "or", "xor"], selectors.form)
                    )),
                };
                self.set_flag(selectors, value);
                return Some(());
            }
        };
        self.assign(selectors, value);
        Some(())
    }

    /// The four output words: a hash of the defined variables, and then each variable that may be
    /// undefined. Those stay separate so that they cannot poison the hash.
    pub(crate) fn results(&mut self) -> [Value; 4] {
        let mut digest = self.variables[0].clone();
        for variable in (1..DEFINED_WORDS).chain(WORDS..VARIABLES) {
            let value = self.variables[variable].clone();
            if value == self.initial[variable] {
                continue;
            }
            let word = if variable < WORDS {
                value
            } else {
                self.code.value(format!("select i1 {value}, i32 {variable}, i32 1"))
            };
            let scaled = self.code.int("mul", &digest, 31);
            digest = self.code.int("add", &scaled, word);
        }
        [digest, self.any(DEFINED_WORDS), self.any(DEFINED_WORDS + 1), self.any(DEFINED_WORDS + 2)]
    }
}
