//! Lowers control flow: branches, loops, jumps and the shader's exit.

use super::lower::{Edge, Lowering, VARIABLES, Variables, type_of};
use super::tree::{ControlShape, Ending, Selectors, Statement, StatementKind};
use super::weights;
use crate::builder::{Value, label};

impl Lowering<'_> {
    fn edge(&self) -> Edge {
        (self.code.block, self.variables.clone())
    }

    fn go_to(&mut self, block: usize) -> Edge {
        self.code.effect(format!("br label {}", label(block)));
        self.edge()
    }

    fn branch(&mut self, condition: &str, yes: usize, no: usize) -> Edge {
        self.code.effect(format!("br i1 {condition}, label {}, label {}", label(yes), label(no)));
        self.edge()
    }

    /// Starts `block` with a phi for each variable. `close_phis` adds their incoming values.
    fn open_phis(&mut self, block: usize) -> Variables {
        (self.code.block, self.code.feature) = (block, "");
        self.variables =
            std::array::from_fn(|variable| self.code.value(format!("phi {} ", type_of(variable))));
        self.variables.clone()
    }

    fn close_phis(&mut self, phis: &Variables, edges: &[Edge]) {
        for (variable, phi) in phis.iter().enumerate() {
            self.code.close_phi(
                phi,
                &Vec::from_iter(edges.iter().map(|(block, values)| (*block, &values[variable]))),
            );
        }
    }

    /// Starts `block`, with phis that merge the variables of its incoming `edges`.
    fn enter(&mut self, block: usize, edges: &[Edge]) {
        let phis = self.open_phis(block);
        self.close_phis(&phis, edges);
        for variable in (0..VARIABLES)
            .filter(|&index| edges.iter().all(|edge| edge.1[index] == edges[0].1[index]))
        {
            self.variables[variable].clone_from(&edges[0].1[variable]);
        }
    }

    /// Lowers one arm of a branch, and returns its edge to `join`.
    fn arm(&mut self, block: usize, edges: &[Edge], body: &[Statement], join: usize) -> Edge {
        let was_unstructured = self.is_in_unstructured_arm;
        self.is_in_unstructured_arm |= edges.len() > 1;
        self.enter(block, edges);
        self.statements(body);
        self.is_in_unstructured_arm = was_unstructured;
        self.go_to(join)
    }

    pub(crate) fn nested(
        &mut self,
        shape: ControlShape,
        selectors: Selectors,
        [first, second]: &[Vec<Statement>; 2],
    ) {
        self.code.feature = shape.into();
        self.depth += 1;
        let [yes, no, join] = [(); 3].map(|()| self.code.new_block());
        let edges = match shape {
            ControlShape::Loop => self.repeat(selectors, [first, second], [yes, no, join]),
            ControlShape::Switch => {
                let key = self.code.int("and", &self.defined_word(selectors.first), 3);
                let [to_yes, to_no, to_join] = [yes, no, join].map(label);
                self.code.effect(format!("switch i32 {key}, label {to_join} [ i32 1, label {to_yes} i32 2, label {to_no} ]"));
                let from = [self.edge()];
                vec![
                    self.arm(yes, &from, first, join),
                    self.arm(no, &from, second, join),
                    from[0].clone(),
                ]
            }
            ControlShape::Branch => {
                let condition = self.condition(selectors);
                let from =
                    [self.branch(&condition, yes, if second.is_empty() { join } else { no })];
                let other = |this: &mut Self| {
                    if second.is_empty() {
                        from[0].clone()
                    } else {
                        this.arm(no, &from, second, join)
                    }
                };
                vec![self.arm(yes, &from, first, join), other(self)]
            }
            ControlShape::ShortCircuit => {
                // Half of the first body runs between the two tests, and the rest once both have
                // passed.
                let (condition, middle) = (self.condition(selectors), self.code.new_block());
                let early = self.branch(&condition, middle, no);
                self.code.block = middle;
                let (before, after) = first.split_at(first.len().div_ceil(2));
                self.statements(before);
                let condition = self.condition(Selectors {
                    first: selectors.second,
                    form: selectors.target,
                    ..selectors
                });
                let late = self.branch(&condition, yes, no);
                vec![
                    self.arm(yes, std::slice::from_ref(&late), after, join),
                    self.arm(no, &[early, late], second, join),
                ]
            }
        };
        self.depth -= 1;
        self.enter(join, &edges);
    }

    /// Lowers a counted loop, and returns its exit edges.
    fn repeat(
        &mut self,
        selectors: Selectors,
        bodies: [&[Statement]; 2],
        [header, latch, exit]: [usize; 3],
    ) -> Vec<Edge> {
        let extra_iterations =
            self.code.int("and", &self.defined_word(selectors.first), weights::EXTRA_ITERATIONS);
        let before = self.go_to(header);
        let (phis, iteration) = (self.open_phis(header), self.code.value("phi i32 ".to_owned()));
        if selectors.form.is_multiple_of(2) {
            let shifted = self.code.int("add", &self.defined_word(selectors.target), &iteration);
            self.assign(selectors, shifted);
        }
        self.loops.push([(latch, Vec::new()), (exit, Vec::new())]);
        bodies.into_iter().for_each(|body| self.statements(body));
        let [(_, mut continues), (_, mut breaks)] = self.loops.pop().expect("it was pushed");
        continues.push(self.go_to(latch));
        self.enter(latch, &continues);
        let (next, again) = (
            self.code.int("add", &iteration, 1),
            self.code.int("icmp ult", &iteration, extra_iterations),
        );
        let back = self.branch(&again, header, exit);
        self.code.close_phi(&iteration, &[(before.0, &"0".to_owned()), (latch, &next)]);
        self.close_phis(&phis, &[before, back.clone()]);
        breaks.push(back);
        breaks
    }

    /// Lowers a conditional `break`, `continue` or early return. `None` if no loop encloses a
    /// `break` or `continue`.
    pub(crate) fn jump(&mut self, kind: StatementKind, selectors: Selectors) -> Option<()> {
        let target_index = usize::from(kind == StatementKind::Break);
        let target = match kind {
            StatementKind::Leave if self.shader.ending == Ending::Stores => self.code.new_block(),
            StatementKind::Leave => self.exit.0,
            _ => self.loops.last()?[target_index].0,
        };
        let (condition, next) = (self.condition(selectors), self.code.new_block());
        let edge = self.branch(&condition, target, next);
        match kind {
            StatementKind::Leave if self.shader.ending == Ending::Stores => {
                self.code.block = target;
                self.code.effect("ret void".to_owned());
            }
            StatementKind::Leave => self.exit.1.push(edge),
            _ => self.loops.last_mut()?[target_index].1.push(edge),
        }
        self.may_lack_lanes |= kind == StatementKind::Leave;
        self.code.block = next;
        Some(())
    }

    /// Lowers the exit block, which outputs the variables as the shader's [`Ending`] says.
    pub(crate) fn end(&mut self) {
        self.release_held();
        self.code.feature = "";
        let (exit, mut edges) = std::mem::take(&mut self.exit);
        edges.push(self.go_to(exit));
        self.enter(exit, &edges);
        let words = self.results();
        let floats = words.clone().map(|word| {
            format!("float {}", self.code.value(format!("bitcast i32 {word} to float")))
        });
        match self.shader.ending {
            Ending::Return => {
                let insert = |vector, (at, value): (usize, &Value)| {
                    self.code
                        .value(format!("insertelement <4 x float> {vector}, {value}, i32 {at}"))
                };
                let vector = floats.iter().enumerate().fold("zeroinitializer".to_owned(), insert);
                return self.code.effect(format!("ret <4 x float> {vector}"));
            }
            Ending::Stores => words.iter().for_each(|word| self.store(word)),
            Ending::DualSource if self.dialect.chip.has_dual_source_export_targets => {
                self.export_pair(&words[0], &words[1])
            }
            _ => {
                // Exports all four channels to MRT0, with `done` and `vm` set.
                let [red, green, blue, alpha] = &floats;
                self.code.call(
                    "void",
                    "amdgcn.exp.f32",
                    &["i32 0", "i32 15", red, green, blue, alpha, "i1 true", "i1 true"],
                );
            }
        }
        self.code.effect("ret void".to_owned());
    }
}
