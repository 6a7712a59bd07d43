//! Turns a shader's variables and plain statements into IR.

use quadwave_isa::Generation;

use crate::builder::{Builder, Printed, Value};
use crate::flow::{Edge, Loop};
use crate::odds;
use crate::shader::{Ending, Kind, Picks, Shader, Statement};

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
const SURE: usize = 5;
const WORDS: usize = 8;
pub(crate) const VARIABLES: usize = 11;
/// These words and the last flag begin uniform, and mostly stay so.
const UNIFORM: std::ops::Range<usize> = 3..SURE;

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
    pub is_shared_side: bool,
    pub open_operations: usize,
    /// Each store and atomic has memory of its own.
    pub sites: u32,
    /// What register pressure keeps alive to the end.
    pub held: Vec<Value>,
}

impl Shader {
    /// Its IR, as a function of this name.
    pub fn print(&self, name: &str, dialect: Dialect) -> Printed {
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
            is_shared_side: false,
            open_operations: 0,
            sites: 0,
            held: Vec::new(),
        };
        lowering.statements(&self.statements);
        let attributes = if lowering.held.is_empty() {
            String::new()
        } else {
            format!(" \"amdgpu-num-vgpr\"=\"{}\"", odds::PRESSED_VGPRS)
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
                Statement::Nested(shape, picks, ref bodies) => self.nested(shape, picks, bodies),
                Statement::Plain(kind, picks) if self.shader.is_muted[kind as usize] => {
                    self.plain(pick(&self.shader.favourites, picks.form / 7), picks)
                }
                Statement::Plain(kind, picks) => self.plain(kind, picks),
            }
        }
    }

    fn plain(&mut self, kind: Kind, picks: Picks) {
        self.code.feature = kind.into();
        let was_lowered = match kind {
            Kind::Compute | Kind::Compare | Kind::Logic | Kind::Select | Kind::Index => {
                self.arithmetic(kind, picks)
            }
            Kind::Load
            | Kind::ScalarLoad
            | Kind::Store
            | Kind::PointerStore
            | Kind::Atomic
            | Kind::Pressure => self.access(kind, picks),
            Kind::Break | Kind::Continue | Kind::Leave => self.jump(kind, picks),
            _ => self.lanes(kind, picks),
        };
        if was_lowered.is_none() {
            self.plain(pick(&[Kind::Compute, Kind::Compare], picks.second), picks);
        }
    }

    /// A word that is defined in every live lane.
    pub(crate) fn sure(&self, number: usize) -> Value {
        self.variables[number % SURE].clone()
    }

    pub(crate) fn any(&self, number: usize) -> Value {
        self.variables[number % WORDS].clone()
    }

    pub(crate) fn flag(&self, number: usize) -> Value {
        self.variables[WORDS + number % (VARIABLES - WORDS)].clone()
    }

    /// Keeps a value where branches can see it if it is sure to be defined, and else for the output.
    pub(crate) fn assign(&mut self, picks: Picks, value: Value, is_sure: bool) {
        self.variables
            [if is_sure { picks.target % WORDS } else { SURE + picks.target % (WORDS - SURE) }] =
            value;
    }

    pub(crate) fn set_flag(&mut self, picks: Picks, value: Value) {
        self.variables[WORDS + picks.target % (VARIABLES - WORDS)] = value;
    }

    /// A flag, or a new comparison.
    pub(crate) fn condition(&mut self, picks: Picks) -> Value {
        if picks.form.is_multiple_of(2) { self.flag(picks.first) } else { self.comparison(picks) }
    }

    fn comparison(&mut self, picks: Picks) -> Value {
        let (first, form) = (self.sure(picks.first), picks.form / 2);
        let predicate = pick(&["icmp eq", "icmp ne", "icmp ult", "icmp ugt", "icmp slt"], form);
        match form / 5 % 5 {
            0 => {
                let bit = self.code.int("and", &first, 1 << (picks.second % 3));
                self.code.int("icmp ne", &bit, 0)
            }
            1 if first != self.sure(picks.second) => {
                self.code.int(predicate, &first, self.sure(picks.second))
            }
            2 => {
                let number = self.float(&first);
                self.code.value(format!(
                    "fcmp {} float {number}, {}.5",
                    pick(&["ogt", "ole"], form),
                    picks.constant % odds::SMALL
                ))
            }
            _ => self.code.int(predicate, &first, 1 + picks.constant % odds::SMALL),
        }
    }

    /// A small whole number, on which float arithmetic is exact.
    pub(crate) fn float(&mut self, word: &str) -> Value {
        let byte = self.code.int("and", word, 255);
        self.code.value(format!("uitofp i32 {byte} to float"))
    }

    fn arithmetic(&mut self, kind: Kind, picks: Picks) -> Option<()> {
        let target = picks.target % WORDS;
        let operand = |number: usize| match target {
            _ if UNIFORM.contains(&target) => {
                self.variables[UNIFORM.start + number % UNIFORM.len()].clone()
            }
            ..SURE => self.sure(number),
            _ => self.any(number),
        };
        let (first, second) = (operand(picks.first), operand(picks.second));
        // An operand that cancels out would let the compiler drop what it depends on.
        let second = if first == second || picks.form.is_multiple_of(3) {
            (picks.constant.max(1) as i32).to_string()
        } else {
            second
        };
        let (flag, other) = (self.flag(picks.first), self.flag(picks.second));
        let value = match kind {
            Kind::Compute => self.code.int(
                pick(&["add", "sub", "xor", "add", "mul"], picks.form),
                &first,
                second,
            ),
            Kind::Select => {
                self.code.value(format!("select i1 {other}, i32 {first}, i32 {second}"))
            }
            Kind::Index => {
                let index = self.code.int("and", &first, 3);
                let vector = self.code.value(format!(
                    "insertelement <4 x i32> <i32 5, i32 2, i32 7, i32 1>, i32 {second}, i32 1"
                ));
                self.code.value(format!("extractelement <4 x i32> {vector}, i32 {index}"))
            }
            _ => {
                let value = match kind {
                    Kind::Compare => self.comparison(picks),
                    _ if flag == other => self.code.value(format!("xor i1 {flag}, true")),
                    _ => self.code.value(format!(
                        "{} i1 {flag}, {other}",
                        pick(&["and", "or", "xor"], picks.form)
                    )),
                };
                self.set_flag(picks, value);
                return Some(());
            }
        };
        self.assign(picks, value, true);
        Some(())
    }

    /// The words that may be undefined stay apart, so that each spoils only itself.
    pub(crate) fn results(&mut self) -> [Value; 4] {
        let mut digest = self.variables[0].clone();
        for variable in (1..SURE).chain(WORDS..VARIABLES) {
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
        [digest, self.any(SURE), self.any(SURE + 1), self.any(SURE + 2)]
    }
}
