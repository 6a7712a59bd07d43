//! Parses instructions.

use super::parser::{ParseResult, Parser};
use super::tokens::{Token, TokenKind};
use super::value;
use crate::assembly::Assembly;
use crate::attributes::{Annotations, Attributes};
use crate::module::{Instruction, ParseError};
use crate::types::Type;

#[rustfmt::skip]
const BINARY: &[&str] = &[
    "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor",
    "fadd", "fsub", "fmul", "fdiv", "frem", "icmp", "fcmp",
];
#[rustfmt::skip]
const CASTS: &[&str] = &[
    "trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "bitcast",
    "addrspacecast", "inttoptr", "ptrtoint", "ptrtoaddr",
];

/// The keywords that may stand between an opcode and its operands. Any other is refused, since it
/// might make a result poison.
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
        callee.split_once("GenISA").filter(|halves| matches!(halves.0, "" | "llvm.genx." | "genx."))
    {
        return Some(format!("GenISA.{}", name.get(1..)?.split('.').next()?));
    }
    let name = callee.strip_prefix("llvm.")?;
    let mut parts: Vec<_> = name.strip_prefix("amdgcn.").unwrap_or(name).split('.').collect();
    // Some names end in a component that looks like a type suffix. `kept` components always stay.
    let kept = match parts[..] {
        ["interp", "inreg", _, "f16", ..] => 4,
        ["interp", "inreg", ..] | ["interp", _, "f16", ..] | ["cvt", "pk" | "pknorm", ..] => 3,
        ["fdot2", "f16" | "bf16" | "f32", "f16" | "bf16"] => 3,
        ["interp" | "mul" | "mulhi", ..] => 2,
        ["wmma" | "swmmac", _, _, "fp8" | "bf8", ..] | ["wmma", _, _, _, "tied", ..] => 5,
        ["wmma" | "swmmac", ..] => 4,
        _ => 1,
    };
    let is_type = |part: &str| {
        let element = part
            .strip_prefix('v')
            .map_or(part, |vector| vector.trim_start_matches(char::is_numeric));
        part.starts_with("sl_")
            || ["i", "f", "bf", "p"]
                .iter()
                .filter_map(|prefix| element.strip_prefix(prefix))
                .any(|width| width.starts_with(char::is_numeric))
    };
    while parts.len() > kept && parts.last().is_some_and(|part| is_type(part)) {
        parts.pop();
    }
    Some(parts.join("."))
}

/// Turns a constrained float intrinsic into the plain operation, if it runs in the default rounding
/// mode. `arguments` are its tokens, whose strings name that mode and any predicate.
fn unconstrain(call: &mut Instruction, arguments: &[Token]) {
    let Some(name) = call.opcode.strip_prefix("experimental.constrained.") else { return };
    let mut strings =
        arguments.iter().filter(|token| token.kind == TokenKind::Text).map(Token::name);
    if strings.clone().any(|text| {
        text.starts_with("round.") && !matches!(text, "round.tonearest" | "round.dynamic")
    }) {
        return;
    }
    call.opcode = name.replace("fcmps", "fcmp");
    call.is_intrinsic = !BINARY.contains(&&call.opcode[..]) && !CASTS.contains(&&call.opcode[..]);
    call.operands.retain(|operand| operand.value_type != Type::Void);
    call.words.extend(strings.next().filter(|_| call.opcode == "fcmp").map(str::to_owned));
}

impl Parser<'_, '_> {
    /// Parses one instruction, with its result name and metadata.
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
        // The span leaves out metadata, which the reducer drops when it prints the instruction.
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

    /// Consumes a comma if another operand follows it, and returns whether it did.
    fn has_more(&mut self) -> bool {
        let mut next = self.rest.iter().filter(|token| token.kind != TokenKind::Newline).skip(1);
        let is_operand = next.next().is_some_and(|token| {
            token.kind != TokenKind::Metadata && !matches!(token.text, "align" | "addrspace")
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

    /// Parses an opcode and its operands. With `is_constant` it is a constant expression, whose
    /// operands are in brackets.
    pub(super) fn operation(&mut self, is_constant: bool) -> ParseResult<Instruction> {
        let _ = self.eat("tail") || self.eat("musttail") || self.eat("notail");
        let token = self.take()?;
        let (opcode, mut instruction) = (
            token.text,
            Instruction {
                opcode: token.text.to_owned(),
                span: token.span.clone(),
                ..Instruction::default()
            },
        );
        if opcode == "call" {
            return self.call(instruction);
        }
        while let Some(word) = self.peek().filter(|word| word.kind == TokenKind::Word) {
            // A predicate or an atomic's operation may be spelled like the start of a value.
            let is_named = matches!(
                (opcode, word.text),
                ("fcmp", "true" | "false") | ("atomicrmw", "add" | "sub")
            );
            if !is_named && value::begins_type_or_value(word.text) {
                break;
            }
            if !KNOWN_WORDS.contains(&word.text) {
                return Err(self.expected("a flag, a predicate or an operation that is supported"));
            }
            instruction.words.push(self.take()?.text.to_owned());
            match word.text {
                "inrange" => self.skip()?,
                "syncscope" => self.sync_scope(&mut instruction)?,
                other => instruction.ordering.add_keyword(other),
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
                instruction.operands = vec![first.clone(), self.value(first.value_type)?];
                2
            }
            "phi" => {
                instruction.explicit_type = self.small_type()?;
                while self.eat("[") {
                    instruction.operands.push(self.value(instruction.explicit_type.clone())?);
                    self.expect(",")?;
                    instruction.blocks.push(self.label()?);
                    self.expect("]")?;
                    self.has_more();
                }
                0
            }
            "switch" => {
                self.operands(&mut instruction)?;
                self.expect("[")?;
                while !self.eat("]") {
                    self.operands(&mut instruction)?;
                }
                instruction.blocks.len().max(1)
            }
            "alloca" | "load" | "getelementptr" => {
                instruction.explicit_type =
                    if opcode == "load" { self.small_type()? } else { self.value_type()? };
                if self.has_more() {
                    self.operands(&mut instruction)?;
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
                            span: instruction.span,
                            message: format!("the instruction `{opcode}` is not supported"),
                        });
                    }
                };
                self.operands(&mut instruction)?;
                if CASTS.contains(&opcode) {
                    self.expect("to")?;
                    instruction.explicit_type = self.small_type()?;
                }
                count
            }
        };
        if instruction.operands.len() < count
            || opcode == "br" && instruction.blocks.len() != instruction.operands.len() + 1
            || opcode == "switch" && instruction.blocks.len() != instruction.operands.len()
        {
            return Err(self.expected("another operand"));
        }
        if is_constant { self.expect(")").map(|()| instruction) } else { Ok(instruction) }
    }

    /// Parses the keywords, template and constraints that follow `asm`.
    fn assembly(&mut self, call: &mut Instruction) -> ParseResult<()> {
        let mut has_side_effects = false;
        while self.peek().is_some_and(|token| token.kind == TokenKind::Word) {
            has_side_effects |= self.take()?.text == "sideeffect";
        }
        let template = self.take()?;
        self.expect(",")?;
        let (text, start) = (template.name(), template.span.start + 1);
        call.opcode = "asm".to_owned();
        call.assembly =
            Assembly::parse(text, start..start + text.len(), self.take()?.name(), has_side_effects)
                .map(Box::new);
        Ok(())
    }

    fn call(&mut self, mut call: Instruction) -> ParseResult<Instruction> {
        let result = self.attributes()?;
        call.words.clone_from(&result.names);
        call.explicit_type = self.small_type()?;
        let mut pointer = None;
        if self.eat("asm") {
            self.assembly(&mut call)?;
        } else if let Some(callee) = self.peek().filter(|token| token.kind == TokenKind::Global) {
            let callee = self.take().map(|_| self.resolved(callee))?;
            call.is_amdgcn = callee.starts_with("llvm.amdgcn.");
            match intrinsic(callee) {
                Some(name) => (call.opcode, call.is_intrinsic) = (name, true),
                None => call.words.push(callee.to_owned()),
            }
        } else {
            pointer = Some(self.value(Type::Pointer(0))?);
        }
        self.expect("(")?;
        let before = self.rest;
        let mut arguments: Vec<_>;
        (arguments, call.operands) = self.list(")", Self::argument)?.into_iter().unzip();
        pointer.into_iter().for_each(|pointer| call.set_callee(pointer));
        call.unwrap_call(&mut arguments);
        unconstrain(&mut call, &before[..before.len() - self.rest.len()]);
        let is_restricted = |attributes: &Attributes| {
            attributes.restricts_values()
                || attributes.dereferenceable > 0
                || ["noundef", "readonly", "readnone", "noalias", "dead_on_return"]
                    .iter()
                    .any(|name| attributes.has(name))
        };
        if call.opcode == "call" || arguments.iter().chain([&result]).any(is_restricted) {
            call.annotations = Some(Annotations { result, arguments, ..Default::default() }.into());
        }
        Ok(call)
    }
}
