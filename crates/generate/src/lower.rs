//! Turns a shader's variables and plain statements into IR.

use quadwave_isa::Generation;

use crate::builder::{Builder, ShaderIr, Value};
use crate::flow::{Edge, Loop};
use crate::shader::{Ending, Selectors, Shader, Statement, StatementKind};
use crate::weights;

/// What the reader of the IR understands. A statement that it does not becomes a near one.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// The instruction set.
    pub generation: Generation,
    /// The size of a wave.
    pub lanes: usize,
    /// LLVM's major version.
    pub llvm: u32,
    /// Intel's intrinsics stand in for some of AMD's.
    pub has_genisa: bool,
}

#[rustfmt::skip]
const PARAMETERS: [&str; 11] = [
    "<4 x i32> inreg %in", "<4 x i32> inreg %out", "<8 x i32> inreg %image", "<4 x i32> inreg %sampler",
    "ptr addrspace(1) inreg %memory", "ptr addrspace(4) inreg %table", "i32 inreg %s", "i32 inreg %t",
    "i32 %x", "i32 %y", "i32 %z",
];

/// The variables are words that are always defined, words that may not be, and flags, in this order.
const DEFINED_WORDS: usize = 5;
const WORDS: usize = 8;
pub(crate) const VARIABLES: usize = 11;
/// These words and the last flag begin uniform, and mostly stay so.
const UNIFORM: std::ops::Range<usize> = 3..DEFINED_WORDS;

pub(crate) type Variables = [Value; VARIABLES];

pub(crate) fn type_of(variable: usize) -> &'static str {
    if variable < WORDS { "i32" } else { "i1" }
}

pub(crate) fn pick<T: Copy>(options: &[T], number: usize) -> T {
    options[number % options.len()]
}

pub(crate) struct Lowering<'a> {
    pub shader: &'a Shader,
    pub dialect: Dialect,
    pub code: Builder,
    pub variables: Variables,
    initial: Variables,
    pub lane: Value,
    pub loops: Vec<Loop>,
    /// The last block, and the early returns that lead to it.
    pub exit: (usize, Vec<Edge>),
    /// The branches and loops around this statement.
    pub depth: usize,
    /// Some lane of a quad may be missing from here on.
    pub may_lack_lanes: bool,
    /// The IR does not say whether the lanes that come here have met again.
    pub is_in_unstructured_arm: bool,
    pub cross_lane_ops: usize,
    /// Each store and atomic has memory of its own.
    pub sites: u32,
    /// What register pressure keeps alive to the end.
    pub held: Vec<Value>,
}

impl Shader {
    /// Its IR, as a function of this name.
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
            .map(|(how, it, bound)| code.int(&format!("icmp {how}"), it, bound));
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
        lowering.code.print(&format!("define amdgpu_ps {result} @{name}"), &PARAMETERS, &attributes)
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

    /// A word that is defined in every live lane.
    pub(crate) fn defined_word(&self, number: usize) -> Value {
        self.variables[number % DEFINED_WORDS].clone()
    }

    pub(crate) fn any(&self, number: usize) -> Value {
        self.variables[number % WORDS].clone()
    }

    pub(crate) fn flag(&self, number: usize) -> Value {
        self.variables[WORDS + number % (VARIABLES - WORDS)].clone()
    }

    /// Keeps a value where branches can see it if it is sure to be defined, and else for the output.
    pub(crate) fn assign(&mut self, selectors: Selectors, value: Value, is_defined: bool) {
        self.variables[if is_defined {
            selectors.target % WORDS
        } else {
            DEFINED_WORDS + selectors.target % (WORDS - DEFINED_WORDS)
        }] = value;
    }

    pub(crate) fn set_flag(&mut self, selectors: Selectors, value: Value) {
        self.variables[WORDS + selectors.target % (VARIABLES - WORDS)] = value;
    }

    /// A flag, or a new comparison.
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

    /// A small whole number, on which float arithmetic is exact.
    pub(crate) fn float(&mut self, word: &str) -> Value {
        let byte = self.code.int("and", word, 255);
        self.code.value(format!("uitofp i32 {byte} to float"))
    }

    fn arithmetic(&mut self, kind: StatementKind, selectors: Selectors) -> Option<()> {
        let target = selectors.target % WORDS;
        let operand = |number: usize| match target {
            _ if UNIFORM.contains(&target) => {
                self.variables[UNIFORM.start + number % UNIFORM.len()].clone()
            }
            ..DEFINED_WORDS => self.defined_word(number),
            _ => self.any(number),
        };
        let (first, second) = (operand(selectors.first), operand(selectors.second));
        // An operand that cancels out would let the compiler drop what it depends on.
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
        self.assign(selectors, value, true);
        Some(())
    }

    /// The words that may be undefined stay apart, so that each spoils only itself.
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
