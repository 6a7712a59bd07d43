//! Attributes of values, calls and functions.

use std::collections::BTreeMap;

use super::parser::{ParseResult, Parser};
use super::tokens::{Token, TokenKind};
use super::value;
use crate::attributes::{Attributes, Effects};
use crate::module::{Function, ParseError};

/// Every keyword that LLVM 22 allows before a type or a value, apart from the `amdgpu_*`
/// conventions. Any other is refused, since it might make a value poison in a way that the
/// interpreter does not know.
#[rustfmt::skip]
const KNOWN_WORDS: &[&str] = &[
    "define", "private", "internal", "external", "available_externally", "linkonce", "linkonce_odr", "weak",
    "weak_odr", "extern_weak", "dso_local", "dso_preemptable", "default", "hidden", "protected", "dllimport",
    "dllexport", "ccc", "fastcc", "coldcc", "cc", "spir_kernel", "spir_func", "addrspace",
    "align", "alignstack", "allocalign", "allocptr", "byref", "byval", "captures", "dead_on_return",
    "dead_on_unwind", "dereferenceable", "dereferenceable_or_null", "elementtype", "immarg", "initializes",
    "inreg", "nest", "noalias", "nocapture", "noext", "nofpclass", "nofree", "nonnull", "noundef", "range",
    "readnone", "readonly", "returned", "signext", "sret", "writable", "writeonly", "zeroext",
    "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "fast",
    "sideeffect", "inteldialect", "unwind",
];

/// The names in `nofpclass`, with their bits.
#[rustfmt::skip]
const CLASSES: &[(&str, u32)] = &[
    ("all", 0x3ff), ("nan", 0x3), ("snan", 0x1), ("qnan", 0x2), ("inf", 0x204), ("ninf", 0x4), ("pinf", 0x200),
    ("norm", 0x108), ("nnorm", 0x8), ("pnorm", 0x100), ("sub", 0x90), ("nsub", 0x10), ("psub", 0x80),
    ("zero", 0x60), ("nzero", 0x20), ("pzero", 0x40),
];

/// The function attributes and options of `llc` that stand for fast-math flags on every instruction.
const FLOAT_OPTIONS: &[(&str, &[&str])] = &[
    ("unsafe-fp-math", &["contract", "reassoc", "afn", "arcp", "nsz"]),
    ("no-nans-fp-math", &["nnan"]),
    ("no-infs-fp-math", &["ninf"]),
    ("no-signed-zeros-fp-math", &["nsz"]),
    ("approx-func-fp-math", &["afn"]),
    ("less-precise-fpmad", &["contract"]),
    ("fp-contract", &["contract"]),
];

impl Parser<'_, '_> {
    /// Parses the attributes that precede a type or a value.
    pub(super) fn attributes(&mut self) -> ParseResult<Attributes> {
        let mut attributes = Attributes::default();
        while let Some(token) = self.peek() {
            let is_quoted = token.kind == TokenKind::Text && !token.text.starts_with('c');
            if !is_quoted
                && (token.kind != TokenKind::Word || value::begins_type_or_value(token.text))
            {
                break;
            }
            self.take()?;
            if is_quoted && self.eat("=") {
                self.take()?;
            } else if !is_quoted {
                self.attribute_arguments(token, &mut attributes)?;
            }
            attributes.names.push(token.name().to_owned());
        }
        Ok(attributes)
    }

    fn attribute_arguments(
        &mut self,
        name: &Token,
        attributes: &mut Attributes,
    ) -> ParseResult<()> {
        let has_brackets = self.is_at("(");
        match name.text {
            "align" if !has_brackets => attributes.alignment = Some(self.large_number()?),
            "cc" => attributes.names.push(convention_of(self.number()?)),
            "align"
            | "dereferenceable"
            | "dereferenceable_or_null"
            | "range"
            | "nofpclass"
            | "byval"
            | "byref" => {
                self.expect("(")?;
                match name.text {
                    "align" => attributes.alignment = Some(self.large_number()?),
                    "range" => {
                        let low = self.operand()?;
                        self.expect(",")?;
                        let high = self.value(low.value_type.clone())?;
                        attributes.ranges.extend(low.constant().zip(high.constant()));
                    }
                    "nofpclass" => attributes.excluded_classes = self.classes()?,
                    "byval" | "byref" => attributes.pointee = Some(self.small_type()?),
                    _ => attributes.dereferenceable = self.large_number()?,
                }
                self.expect(")")?;
            }
            word if KNOWN_WORDS.contains(&word) || word.starts_with("amdgpu_") => {
                if has_brackets {
                    self.skip()?;
                }
            }
            word => {
                let message = format!("the attribute or convention `{word}` is not supported");
                return Err(ParseError { span: name.span.clone(), message });
            }
        }
        Ok(())
    }

    fn classes(&mut self) -> ParseResult<u32> {
        let mut mask = 0;
        while !self.is_at(")") {
            mask |= match CLASSES.iter().find(|class| self.is_at(class.0)) {
                Some(class) => self.take().map(|_| class.1)?,
                None => self.number()?,
            };
        }
        Ok(mask)
    }

    /// Collects the function attributes in `tokens` and in the attribute groups that they name. The
    /// value of a keyword such as `memory(read)` is the text in its brackets.
    pub(super) fn function_attributes(&self, tokens: &[Token]) -> BTreeMap<String, String> {
        let groups = tokens.iter().filter_map(|token| self.tables.groups.get(token.text).copied());
        let mut attributes = BTreeMap::new();
        for mut rest in groups.chain([tokens]) {
            while let [name, after @ ..] = rest {
                let length = match after.first().map(|token| token.text) {
                    Some("=") => after.len().min(2),
                    Some("(") => after.iter().position(|token| token.text == ")").unwrap_or(0),
                    _ => 0,
                };
                if matches!(name.kind, TokenKind::Word | TokenKind::Text) {
                    let value =
                        Vec::from_iter(after[..length].iter().skip(1).map(
                            |token| match token.kind {
                                TokenKind::Text => token.name(),
                                _ => token.text,
                            },
                        ));
                    attributes.insert(name.name().to_owned(), value.join(" "));
                }
                rest = &after[length..];
            }
        }
        attributes
    }
}

fn convention_of(number: u32) -> String {
    match number {
        0 | 8 | 9 => "ccc".into(),
        87 => "amdgpu_vs".into(),
        88 => "amdgpu_gs".into(),
        89 => "amdgpu_ps".into(),
        90 => "amdgpu_cs".into(),
        91 => "amdgpu_kernel".into(),
        100 => "amdgpu_gfx".into(),
        _ => format!("amdgpu_cc{number}"),
    }
}

impl Effects {
    pub(super) fn of(attributes: &BTreeMap<String, String>) -> Self {
        let has = |name| attributes.contains_key(name);
        let mut effects = Self {
            never_reads: has("readnone") || has("writeonly"),
            never_writes: has("readnone") || has("readonly"),
            avoids_variables: has("argmemonly") || has("inaccessiblemem_or_argmemonly"),
            never_returns: has("noreturn"),
        };
        if let Some(memory) = attributes.get("memory") {
            let entries = Vec::from_iter(memory.split(',').map(str::trim));
            let default =
                entries.iter().copied().find(|entry| !entry.contains(':')).unwrap_or("none");
            let of_arguments = entries
                .iter()
                .find_map(|entry| entry.strip_prefix("argmem:"))
                .unwrap_or(default)
                .trim();
            effects.never_reads = !of_arguments.contains("read");
            effects.never_writes = !of_arguments.contains("write");
            effects.avoids_variables = !default.contains(of_arguments) && of_arguments != "none";
        }
        effects
    }
}

impl Function {
    /// Gives every float instruction the fast-math flags that an option such as `no-nans-fp-math` implies.
    pub fn assume_float_option(&mut self, option: &str) {
        let Some((_, flags)) = FLOAT_OPTIONS.iter().find(|entry| entry.0 == option) else { return };
        for instruction in self.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
            let types = instruction.operands.iter().map(|operand| &operand.value_type);
            if types
                .chain([&instruction.explicit_type])
                .any(|value_type| value_type.float_format().is_some())
                && !matches!(&instruction.opcode[..], "load" | "phi" | "bitcast" | "call" | "asm")
            {
                // The flags go first, because a predicate or an atomic's operation must stay the
                // last word.
                instruction.words.splice(..0, flags.iter().map(|&flag| flag.to_owned()));
            }
        }
    }

    pub(super) fn assume_own_float_options(&mut self) {
        for (option, _) in FLOAT_OPTIONS {
            if self.attributes.get(*option).is_some_and(|value| value == "true") {
                self.assume_float_option(option);
            }
        }
    }
}
