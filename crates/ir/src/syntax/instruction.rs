//! Instructions.

use super::tokens::TokenKind;
use super::{ParseResult, Parser};
use crate::attributes::Annotations;
use crate::module::Instruction;
use crate::{Attributes, ParseError, Type};

#[rustfmt::skip]
const BINARY: &[&str] = &[
    "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor",
    "fadd", "fsub", "fmul", "fdiv", "frem", "icmp", "fcmp",
];
#[rustfmt::skip]
const CASTS: &[&str] = &[
    "trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "bitcast",
    "addrspacecast", "inttoptr", "ptrtoint",
];

/// The words between an opcode and its operands. An unknown flag might make a result poison.
#[rustfmt::skip]
const KNOWN_WORDS: &[&str] = &[
    "nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "inbounds", "nusw", "inrange",
    "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "fast",
    "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle",
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "une", "uno", "true",
    "volatile", "atomic", "weak", "syncscope", "acquire", "release", "acq_rel", "seq_cst",
    "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "fadd", "fsub", "fmax", "fmin",
    "fmaximum", "fminimum", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat",
];

/// The name of an intrinsic without its prefix and its suffixes of types.
fn intrinsic(callee: &str) -> Option<String> {
    if let Some((_, name)) =
        callee.split_once("GenISA").filter(|it| matches!(it.0, "" | "llvm.genx." | "genx."))
    {
        return Some(format!("GenISA.{}", name.get(1..)?.split('.').next()?));
    }
    let name = callee.strip_prefix("llvm.")?;
    let mut parts: Vec<_> = name.strip_prefix("amdgcn.").unwrap_or(name).split('.').collect();
    // These end in what looks like a type.
    let kept = match parts[..] {
        ["interp", "inreg", _, "f16", ..] => 4,
        ["interp", "inreg", ..] | ["interp", _, "f16", ..] | ["cvt", "pk" | "pknorm", ..] => 3,
        ["fdot2", "f16" | "bf16" | "f32", "f16" | "bf16"] => 3,
        ["interp" | "mul" | "mulhi", ..] => 2,
        _ => 1,
    };
    let is_type = |part: &str| {
        let element =
            part.strip_prefix('v').map_or(part, |it| it.trim_start_matches(char::is_numeric));
        part.starts_with("sl_")
            || ["i", "f", "bf", "p"]
                .iter()
                .filter_map(|it| element.strip_prefix(it))
                .any(|it| it.starts_with(char::is_numeric))
    };
    while parts.len() > kept && parts.last().is_some_and(|part| is_type(part)) {
        parts.pop();
    }
    Some(parts.join("."))
}

impl Parser<'_, '_> {
    /// One statement.
    pub(super) fn instruction(&mut self) -> ParseResult<Instruction> {
        let start = self.peek().map_or(self.end, |token| token.span.start);
        let name =
            self.peek().filter(|token| token.kind == TokenKind::Local).map(|token| token.name());
        if name.is_some() {
            self.take()?;
            self.expect("=")?;
        }
        let mut instruction = self.operation(false)?;
        let is_call = instruction.is_intrinsic || matches!(&instruction.opcode[..], "call" | "asm");
        let has_result = !matches!(
            &instruction.opcode[..],
            "store" | "fence" | "br" | "switch" | "ret" | "unreachable"
        );
        if name.is_some() || has_result && !(is_call && instruction.explicit_type == Type::Void) {
            let name = self.named(name);
            instruction.result = Some(self.values.number(&name));
        }
        // The reducer prints an instruction from its span, and keeps no metadata.
        instruction.span = start..self.end;
        self.trailer(&mut instruction)?;
        Ok(instruction)
    }

    fn label(&mut self) -> ParseResult<usize> {
        self.eat("label");
        let token = self
            .peek()
            .filter(|token| token.kind == TokenKind::Local)
            .ok_or_else(|| self.expected("a label"))?;
        self.take().map(|_| self.blocks.number(token.name()))
    }

    /// Takes a comma if an operand follows it.
    fn has_more(&mut self) -> bool {
        let mut next = self.rest.iter().filter(|token| token.kind != TokenKind::Newline).skip(1);
        let is_operand = next.next().is_some_and(|it| {
            it.kind != TokenKind::Metadata && !matches!(it.text, "align" | "addrspace")
        });
        is_operand && self.eat(",")
    }

    fn operands(&mut self, instruction: &mut Instruction) -> ParseResult<()> {
        loop {
            match self.peek().map(|token| token.kind) {
                Some(TokenKind::Number) => instruction.indices.push(self.number()? as usize),
                _ if self.is_at("label") => instruction.blocks.push(self.label()?),
                _ => instruction.operands.push(self.operand()?),
            }
            if !self.has_more() {
                return Ok(());
            }
        }
    }

    /// A constant expression has its operands in brackets.
    pub(super) fn operation(&mut self, is_constant: bool) -> ParseResult<Instruction> {
        let _ = self.eat("tail") || self.eat("musttail") || self.eat("notail");
        let token = self.take()?;
        let (opcode, mut it) = (
            token.text,
            Instruction {
                opcode: token.text.to_owned(),
                span: token.span.clone(),
                ..Instruction::default()
            },
        );
        if opcode == "call" {
            return self.call(it);
        }
        while let Some(word) = self.peek().filter(|word| word.kind == TokenKind::Word) {
            // A predicate or an atomic's operation may be spelled like the start of a value.
            let is_named = matches!(
                (opcode, word.text),
                ("fcmp", "true" | "false") | ("atomicrmw", "add" | "sub")
            );
            if !is_named && super::value::begins_type_or_value(word.text) {
                break;
            }
            if !KNOWN_WORDS.contains(&word.text) {
                return Err(self.expected("a flag, a predicate or an operation that is supported"));
            }
            it.words.push(self.take()?.text.to_owned());
            if matches!(word.text, "syncscope" | "inrange") {
                self.skip()?;
            }
        }
        if is_constant {
            self.expect("(")?;
        }
        let count = match opcode {
            "fence" | "unreachable" => 0,
            "ret" if self.eat("void") => 0,
            _ if BINARY.contains(&opcode) && !is_constant => {
                let first = self.operand()?;
                self.expect(",")?;
                it.operands = vec![first.clone(), self.value(first.value_type)?];
                2
            }
            "phi" => {
                it.explicit_type = self.small_type()?;
                while self.eat("[") {
                    it.operands.push(self.value(it.explicit_type.clone())?);
                    self.expect(",")?;
                    it.blocks.push(self.label()?);
                    self.expect("]")?;
                    self.has_more();
                }
                0
            }
            "switch" => {
                self.operands(&mut it)?;
                self.expect("[")?;
                while !self.eat("]") {
                    self.operands(&mut it)?;
                }
                it.blocks.len().max(1)
            }
            "alloca" | "load" | "getelementptr" => {
                it.explicit_type =
                    if opcode == "load" { self.small_type()? } else { self.value_type()? };
                if self.has_more() {
                    self.operands(&mut it)?;
                }
                usize::from(opcode != "alloca")
            }
            _ => {
                let count = match opcode {
                    "br" => 0,
                    _ if CASTS.contains(&opcode) => 1,
                    "ret" | "fneg" | "freeze" | "extractvalue" => 1,
                    "store" | "atomicrmw" | "extractelement" | "insertvalue" | "add" | "sub" => 2,
                    "select" | "insertelement" | "shufflevector" | "cmpxchg" => 3,
                    _ => {
                        return Err(ParseError {
                            span: it.span,
                            message: format!("the instruction `{opcode}` is not supported"),
                        });
                    }
                };
                self.operands(&mut it)?;
                if CASTS.contains(&opcode) {
                    self.expect("to")?;
                    it.explicit_type = self.small_type()?;
                }
                count
            }
        };
        if it.operands.len() < count
            || opcode == "br" && it.blocks.len() != it.operands.len() + 1
            || opcode == "switch" && it.blocks.len() != it.operands.len()
        {
            return Err(self.expected("another operand"));
        }
        if is_constant { self.expect(")").map(|()| it) } else { Ok(it) }
    }

    fn call(&mut self, mut call: Instruction) -> ParseResult<Instruction> {
        let result = self.attributes()?;
        call.words.clone_from(&result.names);
        call.explicit_type = self.small_type()?;
        if self.eat("asm") {
            while self.peek().is_some_and(|it| it.kind == TokenKind::Word) {
                self.take()?;
            }
            call.opcode = "asm".to_owned();
            call.words.push(self.take()?.name().to_owned());
            self.expect(",")?;
            self.take()?;
        } else {
            let callee = self
                .peek()
                .filter(|it| it.kind == TokenKind::Global)
                .ok_or_else(|| {
                    self.expected("the name of a function, as indirect calls are not supported")
                })?
                .name();
            self.take()?;
            call.is_amdgcn = callee.starts_with("llvm.amdgcn.");
            match intrinsic(callee) {
                Some(name) => (call.opcode, call.is_intrinsic) = (name, true),
                None => call.words.push(callee.to_owned()),
            }
        }
        self.expect("(")?;
        let arguments: Vec<_>;
        (arguments, call.operands) = self.list(")", Self::argument)?.into_iter().unzip();
        let is_restricted = |it: &Attributes| {
            it.restricts_values()
                || it.dereferenceable > 0
                || ["noundef", "readonly", "readnone", "noalias", "dead_on_return"]
                    .iter()
                    .any(|name| it.has(name))
        };
        if call.opcode == "call" || arguments.iter().chain([&result]).any(is_restricted) {
            call.annotations = Some(Annotations { result, arguments, ..Default::default() }.into());
        }
        Ok(call)
    }
}
