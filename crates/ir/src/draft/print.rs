//! Prints an edited function as IR.

use super::edit::{EditableFunction, EditableInstruction, EditableOperand};
use crate::module::Function;

impl EditableFunction<'_> {
    /// The function's `define`, renamed to `name`.
    pub fn print(&self, name: &str) -> String {
        let Function { parameters, span, .. } = self.function;
        let (source, used) = (&self.text[span.clone()], self.used());
        let sigil = source.find('@').unwrap_or(0);
        let end = parameters.last().map_or(sigil, |last| last.span.end - span.start);
        let first = self
            .function
            .instructions()
            .map(|instruction| instruction.span.start - span.start)
            .min()
            .unwrap_or(source.len());
        let trailer = source[end..first].split_once(')').map_or("", |halves| halves.1);
        // Of the attachments, only the workgroup's size affects what the function does.
        let mut parts = trailer.split('{').next().unwrap_or("").split('!');
        let attributes = parts.next().unwrap_or("").trim();
        let size = parts.skip_while(|part| part.trim() != "reqd_work_group_size").nth(1);
        let size = size.map(|node| format!(" !reqd_work_group_size !{node}")).unwrap_or_default();
        let kept = parameters
            .iter()
            .enumerate()
            .filter(|(index, _)| !self.drops_parameters || used.contains(index));
        let kept = kept.map(|(number, parameter)| {
            let text = &self.text[parameter.span.clone()];
            let unnamed = text
                .strip_suffix(&format!("%{}", parameter.name))
                .or(text.strip_suffix(&format!("%\"{}\"", parameter.name)));
            format!(
                "{} {}",
                unnamed.unwrap_or(text).trim_end(),
                self.term(EditableOperand::Value(number))
            )
        });
        let header = format!(
            "{}@{name}({}) {attributes}{size}",
            &source[..sigil],
            Vec::from_iter(kept).join(", ")
        );
        let mut text = format!("{} {{\n", header.trim_end());
        let mut order =
            Vec::from_iter((0..self.blocks.len()).filter(|&block| !self.blocks[block].is_empty()));
        order.sort_by_key(|&block| self.function.blocks[block].instructions[0].span.start);
        for block in order {
            text += &format!("{}:\n", &self.label(block)[1..]);
            text.extend(self.blocks[block].iter().map(|line| format!("  {}\n", self.line(line))));
        }
        text + "}\n"
    }

    fn term(&self, term: EditableOperand) -> String {
        match term {
            EditableOperand::Value(value) => spell(&self.function.names[value], "v"),
            EditableOperand::Constant(text) => text.to_owned(),
        }
    }

    fn label(&self, block: usize) -> String {
        spell(&self.function.blocks[block].label, "b")
    }

    fn line(&self, line: &EditableInstruction) -> String {
        let EditableInstruction { instruction, terms, blocks } = line;
        let (whole, operands) = (&self.text[instruction.span.clone()], &instruction.operands);
        let start = match whole.split_once('=').filter(|_| whole.starts_with('%')) {
            Some((_, rest)) => instruction.span.end - rest.trim_start().len(),
            None => instruction.span.start,
        };
        let mut text = instruction
            .result
            .map(|result| self.term(EditableOperand::Value(result)) + " = ")
            .unwrap_or_default();
        let entries =
            || terms.iter().zip(blocks).map(|(&term, &block)| (self.term(term), self.label(block)));
        match (&instruction.opcode[..], &blocks[..]) {
            ("phi", _) => {
                text += self.text[start..operands[0].span.start].trim_end().trim_end_matches('[');
                text + &Vec::from_iter(
                    entries().map(|(term, block)| format!("[ {term}, {block} ]")),
                )
                .join(", ")
            }
            (_, &[to]) => format!("br label {}", self.label(to)),
            ("br", &[yes, no]) => format!(
                "br i1 {}, label {}, label {}",
                self.term(terms[0]),
                self.label(yes),
                self.label(no)
            ),
            ("switch", _) => {
                let bits = operands[0].value_type.bits();
                let cases = Vec::from_iter(
                    entries().map(|(term, block)| format!("i{bits} {term}, label {block}")),
                );
                format!("switch {} [ {} ]", cases[0], cases[1..].join(" "))
            }
            _ => {
                let mut at = start;
                for (operand, &term) in operands.iter().zip(terms) {
                    text = text + &self.text[at..operand.span.start] + &self.term(term);
                    at = operand.span.end;
                }
                // An access's ordering, alignment and address space follow its operands.
                let tail = self.text[instruction.span.end..].lines().next().unwrap_or("");
                let tail = tail.split(['!', ';']).next().unwrap_or("").trim_end_matches([' ', ',']);
                let is_access = instruction.pointer().is_some() || instruction.opcode == "alloca";
                text + &self.text[at..instruction.span.end] + if is_access { tail } else { "" }
            }
        }
    }
}

/// Prints a local name. LLVM requires numbered values to be consecutive, which edits break, so
/// numbers get `prefix`.
fn spell(name: &str, prefix: &str) -> String {
    match name.chars().all(|c| c.is_ascii_alphanumeric() || "-$._".contains(c)) {
        true if name.starts_with(|c: char| c.is_ascii_digit()) => format!("%{prefix}.{name}"),
        true => format!("%{name}"),
        false => format!("%\"{name}\""),
    }
}
