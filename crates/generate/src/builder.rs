//! Builds a function's IR as text, and prints it without its dead instructions.

use std::collections::{BTreeMap, BTreeSet};

/// An operand as text: a constant, a parameter, or `%N` for the result of instruction number N.
pub(crate) type Value = String;

/// A generated shader as LLVM IR.
#[derive(Clone, Debug)]
pub struct ShaderIr {
    /// The text of the function's `define`, after those of its callees.
    pub definition: String,
    /// A line for each intrinsic, variable and metadata node that the functions refer to.
    pub declarations: BTreeSet<String>,
    /// The kinds of statement that survived dead-code removal, for the campaign's statistics.
    pub features: BTreeSet<&'static str>,
}

impl ShaderIr {
    /// This function with `callee` defined before it.
    pub(crate) fn after(mut self, mut callee: Self) -> Self {
        self.definition.insert_str(0, &callee.definition);
        self.declarations.append(&mut callee.declarations);
        self.features.append(&mut callee.features);
        self
    }

    /// The text of a module that defines all of `shaders`.
    pub fn module<'a>(shaders: impl IntoIterator<Item = &'a Self>) -> String {
        let (mut text, mut declarations) = (String::new(), BTreeSet::new());
        for shader in shaders {
            text += &shader.definition;
            declarations.extend(&shader.declarations);
        }
        declarations.into_iter().fold(text, |text, declaration| text + declaration + "\n")
    }
}

struct Instruction {
    block: usize,
    text: String,
    has_result: bool,
    has_effect: bool,
    declaration: Option<String>,
    feature: &'static str,
}

#[derive(Default)]
pub(crate) struct Builder {
    lines: Vec<Instruction>,
    /// Replacements for phis whose incoming values are all equal, by instruction number.
    aliases: BTreeMap<usize, Value>,
    blocks: usize,
    /// The declaration that the next instruction needs.
    declaration: Option<String>,
    /// The block that new instructions are appended to.
    pub block: usize,
    /// The kind of statement being lowered. New instructions are tagged with it.
    pub feature: &'static str,
}

pub(crate) fn label(block: usize) -> String {
    format!("%b{block}")
}

impl Builder {
    pub(crate) fn new_block(&mut self) -> usize {
        self.blocks += 1;
        self.blocks
    }

    /// How many instructions there are so far.
    pub(crate) fn len(&self) -> usize {
        self.lines.len()
    }

    /// Adds a top-level line to the module, provided that the next instruction is live.
    pub(crate) fn declare(&mut self, line: String) {
        self.declaration = Some(line);
    }

    fn add(&mut self, text: String, has_result: bool, has_effect: bool) -> Value {
        self.lines.push(Instruction {
            block: self.block,
            text,
            has_result,
            has_effect,
            declaration: self.declaration.take(),
            feature: self.feature,
        });
        format!("%{}", self.lines.len() - 1)
    }

    /// Appends an instruction that has a result and no side effect.
    pub(crate) fn value(&mut self, text: String) -> Value {
        let (has_result, has_effect) = (true, false);
        self.add(text, has_result, has_effect)
    }

    /// Appends an instruction that has a result and must be kept.
    pub(crate) fn kept_value(&mut self, text: String) -> Value {
        let (has_result, has_effect) = (true, true);
        self.add(text, has_result, has_effect)
    }

    /// Appends an instruction that has no result and must be kept.
    pub(crate) fn effect(&mut self, text: String) {
        let (has_result, has_effect) = (false, true);
        self.add(text, has_result, has_effect);
    }

    /// Appends a binary `i32` operation.
    pub(crate) fn int(&mut self, operation: &str, a: &str, b: impl std::fmt::Display) -> Value {
        self.value(format!("{operation} i32 {a}, {b}"))
    }

    /// Calls `llvm.NAME`. Each argument is a type, a space and a value.
    pub(crate) fn call(&mut self, result: &str, name: &str, arguments: &[&str]) -> Value {
        let types = Vec::from_iter(
            arguments.iter().filter_map(|argument| Some(argument.rsplit_once(' ')?.0)),
        );
        self.declare(format!("declare {result} @llvm.{name}({})", types.join(", ")));
        let text = format!("call {result} @llvm.{name}({})", arguments.join(", "));
        self.add(text, result != "void", result == "void" || name.contains("atomic"))
    }

    /// Adds the incoming blocks and values to a phi that was begun with [`value`](Self::value).
    pub(crate) fn close_phi(&mut self, phi: &str, entries: &[(usize, &Value)]) {
        let number = numbers(phi).next().expect("a phi is an instruction");
        let entries =
            Vec::from_iter(entries.iter().map(|&(block, value)| (block, self.resolve(value))));
        let others =
            BTreeSet::from_iter(entries.iter().map(|entry| &entry.1).filter(|value| *value != phi));
        if let (Some(&only), 1) = (others.first(), others.len()) {
            self.aliases.insert(number, only.clone());
        }
        let entries = Vec::from_iter(
            entries.iter().map(|(block, value)| format!("[ {value}, {} ]", label(*block))),
        );
        self.lines[number].text += &entries.join(", ");
    }

    /// Replaces each redundant phi in `text` with its only incoming value.
    fn resolve(&self, text: &str) -> String {
        rename(text, |number| {
            self.aliases.get(&number).map_or(format!("%{number}"), |alias| self.resolve(alias))
        })
    }

    /// Prints the live instructions as a function. `header` is given the body's text.
    pub(crate) fn print(&self, header: impl FnOnce(&str) -> String) -> ShaderIr {
        let mut open =
            Vec::from_iter((0..self.lines.len()).filter(|&index| self.lines[index].has_effect));
        let mut kept = BTreeMap::new();
        while let Some(number) = open.pop() {
            kept.entry((self.lines[number].block, number)).or_insert_with(|| {
                let text = self.resolve(&self.lines[number].text);
                open.extend(numbers(&text));
                text
            });
        }
        let (mut body, mut last) = (String::new(), None);
        for (&(block, number), text) in &kept {
            body.extend((last.replace(block) != Some(block)).then(|| format!("b{block}:\n")));
            let result = if self.lines[number].has_result {
                format!("%v{number} = ")
            } else {
                String::new()
            };
            body += &format!("  {result}{}\n", rename(text, |number| format!("%v{number}")));
        }
        let lines = || kept.keys().map(|key| &self.lines[key.1]);
        ShaderIr {
            definition: format!("{} {{\n{body}}}\n", header(&body)),
            declarations: lines().filter_map(|line| line.declaration.clone()).collect(),
            features: lines()
                .map(|line| line.feature)
                .filter(|feature| !feature.is_empty())
                .collect(),
        }
    }
}

/// For each `%` in `text`: the instruction number that follows, if any, and the text from there to
/// the next `%`.
fn references(text: &str) -> impl Iterator<Item = (Option<usize>, &str)> {
    text.split('%').skip(1).map(|part| {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
        (part[..part.len() - rest.len()].parse().ok(), rest)
    })
}

/// The instructions that `text` refers to.
fn numbers(text: &str) -> impl Iterator<Item = usize> {
    references(text).filter_map(|reference| reference.0)
}

/// Replaces each `%N` in `text` with `name(N)`.
fn rename(text: &str, name: impl Fn(usize) -> String) -> String {
    let start = text.split('%').next().unwrap_or_default().to_owned();
    references(text)
        .fold(start, |text, (number, rest)| text + &number.map_or("%".to_owned(), &name) + rest)
}
