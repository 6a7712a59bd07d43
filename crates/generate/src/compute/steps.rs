//! Chooses each step, and generates those that contain others: branches, loops and calls.

use std::ops::RangeInclusive;

use super::state::{Generator, Inputs, weighted};
use super::types::{I32, Type, Typed};
use super::weights::{self, Step};
use crate::builder::{Builder, ShaderIr, label};

impl Generator {
    pub(super) fn steps(&mut self, count: RangeInclusive<u32>) {
        let mut left = self.random.u32(count);
        while left > 0 {
            let step = weighted(&mut self.random, &weights::STEPS);
            let outer = std::mem::replace(&mut self.code.feature, step.into());
            if let Some(value) = self.step(step) {
                self.values.push((value, false));
                left -= 1;
            }
            self.code.feature = outer;
        }
    }

    /// `None` if the step cannot be used here.
    fn step(&mut self, step: Step) -> Option<Typed> {
        let is_kernel_body = matches!(self.inputs, Inputs::Kernel { .. }) && self.depth == 0;
        match step {
            Step::Branch | Step::Loop | Step::Call if self.depth >= weights::DEPTH => None,
            Step::Lds | Step::LdsAtomic if !is_kernel_body => None,
            Step::Private => self.private_access(),
            Step::LdsAtomic => self.accumulate(),
            Step::Pressure => self.hold(),
            Step::Call => Some(self.call()),
            Step::Arithmetic => Some(self.on_subject(Self::arithmetic)),
            Step::Division => self.on_subject(Self::division),
            Step::Compare => Some(self.on_subject(Self::choose)),
            Step::Convert => Some(self.on_subject(Self::convert)),
            Step::Vector => Some(self.on_subject(Self::vector)),
            Step::Branch => Some(self.on_subject(Self::branch)),
            Step::Loop => Some(self.on_subject(Self::repeat)),
            Step::Lds => self.on_subject(Self::exchange),
        }
    }

    fn on_subject<T>(&mut self, step: impl FnOnce(&mut Self, &Typed) -> T) -> T {
        let feature = std::mem::take(&mut self.code.feature);
        let subject = self.subject();
        self.code.feature = feature;
        step(self, &subject)
    }

    fn arithmetic(&mut self, a: &Typed) -> Typed {
        self.code.feature = if a.of.is_int() { "integer" } else { "float" };
        if a.of.is_int() { self.integer(a) } else { self.float(a) }
    }

    fn division(&mut self, a: &Typed) -> Option<Typed> {
        if a.of.is_int() {
            return self.integer_division(a);
        }
        let b = self.partner(a);
        Some(self.binary("fdiv", a, &b.text))
    }

    /// Runs some steps on `a`, and returns a value of its type.
    fn body(&mut self, a: &Typed) -> Typed {
        self.depth += 1;
        self.values.push((a.clone(), false));
        self.steps(weights::INNER_STEPS);
        let last = self.variable(a.of);
        self.depth -= 1;
        if last == *a { self.arithmetic(a) } else { last }
    }

    fn branch(&mut self, a: &Typed) -> Typed {
        let of = self.element_for(1);
        let tested = self.variable(of);
        let condition = self.test(&tested);
        let [yes, no, join] = [(); 3].map(|()| self.code.new_block());
        self.code.effect(format!("br {condition}, label {}, label {}", label(yes), label(no)));
        let incoming = [yes, no].map(|arm| {
            let dominating = self.values.len();
            self.code.block = arm;
            let value = if arm == yes || self.chance(50) { self.body(a) } else { a.clone() };
            self.values.truncate(dominating);
            self.code.effect(format!("br label {}", label(join)));
            format!("[ {}, {} ]", value.text, label(self.code.block))
        });
        self.code.block = join;
        self.emit(a.of, format!("phi {} {}", a.of, incoming.join(", ")))
    }

    /// A loop of one to four trips. Values from its body stay usable, so lanes that left at
    /// different times see different ones.
    fn repeat(&mut self, a: &Typed) -> Typed {
        let (extra_trips, before) = (self.index_below(4), self.code.block);
        let [header, exit] = [(); 2].map(|()| self.code.new_block());
        self.code.effect(format!("br label {}", label(header)));
        self.code.block = header;
        let [trip, carried] = [I32, a.of].map(|of| self.emit(of, format!("phi {of} ")));
        let result = self.body(&carried);
        let (next, again) =
            (self.binary("add", &trip, "1"), self.compare("icmp ult", &trip, &extra_trips.text));
        self.code.effect(format!("br {again}, label {}, label {}", label(header), label(exit)));
        let latch = std::mem::replace(&mut self.code.block, exit);
        self.code.close_phi(&trip.text, &[(before, &"0".into()), (latch, &next.text)]);
        self.code.close_phi(&carried.text, &[(before, &a.text), (latch, &result.text)]);
        result
    }

    fn call(&mut self) -> Typed {
        let mut callee = Self {
            random: self.random.fork(),
            name: format!("{}.callee{}", self.name, self.callees.len()),
            code: Builder::default(),
            inputs: Inputs::Parameters { inreg_words: 0 },
            palette: self.palette.clone(),
            parameters: Vec::new(),
            values: Vec::new(),
            depth: self.depth + 1,
            callees: Vec::new(),
            private: None,
            held: Vec::new(),
            ..*self
        };
        callee.allocate_private();
        callee.steps(weights::INNER_STEPS);
        let (of, name) = (callee.return_one(), callee.name.clone());
        let types = Vec::from_iter(callee.parameters.iter().map(|parameter| parameter.0));
        let head = format!("define hidden {}{of}", self.convention);
        self.callees.push(callee.finish(&head, &[], ""));
        let arguments = Vec::from_iter(types.into_iter().map(|of| self.variable(of).to_string()));
        let text = format!("call {}{of} @{name}({})", self.convention, arguments.join(", "));
        Typed { of, text: self.code.kept_value(text) }
    }

    fn return_one(&mut self) -> Type {
        let result = self.results().remove(0);
        self.code.effect(format!("ret {result}"));
        result.of
    }

    /// The newest values that nothing has used, in types that memory and calls can hold.
    pub(super) fn results(&mut self) -> Vec<Typed> {
        let unused = self.values.iter().rev().filter(|(_, is_used)| !is_used);
        let mut results = Vec::from_iter(unused.map(|(value, _)| value.clone()));
        if let Some(hash) = self.release_held(&results[0].clone()) {
            results.insert(1, hash);
        }
        results.iter().take(weights::RESULTS).map(|value| self.passable(value)).collect()
    }

    /// The function, after those that it calls. `fixed` are the parameters before its inputs, and
    /// `trailer` follows them all.
    pub(super) fn finish(self, head: &str, fixed: &[&str], trailer: &str) -> ShaderIr {
        let inputs = self.parameters.iter().map(|parameter| &parameter.1[..]);
        let parameters = Vec::from_iter(fixed.iter().copied().chain(inputs)).join(", ");
        let pressure = if self.held.is_empty() { "" } else { weights::PRESSED_REGISTERS };
        let own =
            self.code.print(|_| format!("{head} @{}({parameters}){pressure}{trailer}", self.name));
        self.callees.into_iter().rfold(own, ShaderIr::after)
    }
}
