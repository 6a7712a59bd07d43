//! Collects instructions, and prints those that matter.

use std::collections::{BTreeMap, BTreeSet};

/// A constant, a parameter, or `%` and the number of an instruction.
pub(crate) type Value = String;

/// A shader as IR.
#[derive(Clone, Debug)]
pub struct ShaderIr {
    /// Its function.
    pub definition: String,
    /// The intrinsics that it calls.
    pub declarations: BTreeSet<String>,
    /// The kinds of statement that are left in it.
    pub features: BTreeSet<&'static str>,
}

impl ShaderIr {
    /// A file that holds these shaders.
    pub fn module<'a>(shaders: impl IntoIterator<Item = &'a Self>) -> String {
        let (mut text, mut declarations) = (String::new(), BTreeSet::new());
        for shader in shaders {
            text += &shader.definition;
            declarations.extend(&shader.declarations);
        }
        declarations.into_iter().fold(text, |text, it| text + it + "\n")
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
    /// Phis that turned out to have one value.
    aliases: BTreeMap<usize, Value>,
    blocks: usize,
    pub block: usize,
    /// What the instructions that follow are part of.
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

    fn add(
        &mut self,
        text: String,
        has_result: bool,
        has_effect: bool,
        declaration: Option<String>,
    ) -> Value {
        self.lines.push(Instruction {
            block: self.block,
            text,
            has_result,
            has_effect,
            declaration,
            feature: self.feature,
        });
        format!("%{}", self.lines.len() - 1)
    }

    pub(crate) fn value(&mut self, text: String) -> Value {
        self.add(text, true, false, None)
    }

    pub(crate) fn effect(&mut self, text: String) {
        self.add(text, false, true, None);
    }

    pub(crate) fn int(&mut self, operation: &str, a: &str, b: impl std::fmt::Display) -> Value {
        self.value(format!("{operation} i32 {a}, {b}"))
    }

    /// Calls `llvm.NAME`. Each argument is a type, a space and a value.
    pub(crate) fn call(&mut self, result: &str, name: &str, arguments: &[&str]) -> Value {
        let types = Vec::from_iter(arguments.iter().filter_map(|it| Some(it.rsplit_once(' ')?.0)));
        let declaration = format!("declare {result} @llvm.{name}({})", types.join(", "));
        let text = format!("call {result} @llvm.{name}({})", arguments.join(", "));
        self.add(
            text,
            result != "void",
            result == "void" || name.contains("atomic"),
            Some(declaration),
        )
    }

    /// Completes a phi that was begun with [`value`](Self::value).
    pub(crate) fn close_phi(&mut self, phi: &str, entries: &[(usize, &Value)]) {
        let number = numbers(phi).next().expect("a phi is an instruction");
        let entries =
            Vec::from_iter(entries.iter().map(|&(block, value)| (block, self.resolve(value))));
        let others = BTreeSet::from_iter(entries.iter().map(|it| &it.1).filter(|it| *it != phi));
        if let (Some(&only), 1) = (others.first(), others.len()) {
            self.aliases.insert(number, only.clone());
        }
        let entries = Vec::from_iter(
            entries.iter().map(|(block, value)| format!("[ {value}, {} ]", label(*block))),
        );
        self.lines[number].text += &entries.join(", ");
    }

    /// The text with no alias in it.
    fn resolve(&self, text: &str) -> String {
        rename(text, |number| {
            self.aliases.get(&number).map_or(format!("%{number}"), |it| self.resolve(it))
        })
    }

    /// `parameters` are those that it may use, each ending in its name.
    pub(crate) fn print(&self, head: &str, parameters: &[&str], attributes: &str) -> ShaderIr {
        let mut open =
            Vec::from_iter((0..self.lines.len()).filter(|&it| self.lines[it].has_effect));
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
        let words = BTreeSet::from_iter(body.split([' ', ',', ')', '\n']));
        let used = parameters
            .iter()
            .filter(|it| it.rsplit(' ').next().is_some_and(|name| words.contains(name)));
        let lines = || kept.keys().map(|key| &self.lines[key.1]);
        ShaderIr {
            definition: format!(
                "{head}({}){attributes} {{\n{body}}}\n",
                Vec::from_iter(used.copied()).join(", ")
            ),
            declarations: lines().filter_map(|it| it.declaration.clone()).collect(),
            features: lines().map(|it| it.feature).filter(|it| !it.is_empty()).collect(),
        }
    }
}

/// Each part of a text after a `%`: the number that it begins with, if any, and the rest.
fn references(text: &str) -> impl Iterator<Item = (Option<usize>, &str)> {
    text.split('%').skip(1).map(|part| {
        let rest = part.trim_start_matches(|it: char| it.is_ascii_digit());
        (part[..part.len() - rest.len()].parse().ok(), rest)
    })
}

fn numbers(text: &str) -> impl Iterator<Item = usize> {
    references(text).filter_map(|it| it.0)
}

fn rename(text: &str, name: impl Fn(usize) -> String) -> String {
    let start = text.split('%').next().unwrap_or_default().to_owned();
    references(text)
        .fold(start, |text, (number, rest)| text + &number.map_or("%".to_owned(), &name) + rest)
}
