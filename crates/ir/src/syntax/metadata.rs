//! What follows an instruction's operands: its alignment, attributes and metadata.

use super::parser::{ParseResult, Parser};
use super::tokens::{Token, TokenKind};
use crate::attributes::{Effects, TbaaTag};
use crate::module::Instruction;
use crate::ordering::SharedSpace;

/// The longest chain of TBAA types that is followed. A damaged file may have a cycle.
const TBAA_DEPTH: usize = 64;

/// The words that commonly begin an instruction with no named result.
const UNNAMED_OPCODES: &[&str] =
    &["store", "call", "tail", "br", "switch", "ret", "unreachable", "fence"];

/// A metadata tuple.
#[derive(Clone, Copy)]
pub(super) struct Node<'t, 'a> {
    /// The byte offset of the node's `!{`, which identifies it.
    id: usize,
    /// The tokens between its braces.
    contents: &'t [Token<'a>],
}

impl<'t, 'a> Parser<'t, 'a> {
    /// Parses a reference to a node, or an inline node. Strings and debug information give `None`.
    pub(super) fn node(&mut self) -> ParseResult<Option<Node<'t, 'a>>> {
        self.eat("distinct");
        let first = self.peek().filter(|token| token.kind == TokenKind::Metadata);
        let first = first.ok_or_else(|| self.expected("metadata"))?;
        let (refusal, _) = (self.expected("metadata that is defined"), self.take()?);
        if first.text == "!" || self.is_at("(") {
            let (is_tuple, before) = (self.is_at("{"), self.rest);
            self.skip()?;
            let contents = before.get(1..(before.len() - self.rest.len()).saturating_sub(1));
            return Ok(contents
                .filter(|_| is_tuple)
                .map(|contents| Node { id: first.span.start, contents }));
        }
        let definition = self.tables.metadata.get(first.text).ok_or(refusal)?;
        let mut parser = Parser { depth: self.depth, ..Parser::new(self.tables, definition) };
        parser.nested(Self::node)
    }

    /// The integers of a node.
    pub(super) fn integers(&self, node: Node) -> Vec<u128> {
        let integer = |tokens| Parser::new(self.tables, tokens).operand().ok()?.constant();
        node.contents.split(|token| token.text == ",").filter_map(integer).collect()
    }

    /// For each element of a node, the node that it refers to.
    fn children(&self, node: Node<'t, 'a>) -> Vec<Option<Node<'t, 'a>>> {
        let (mut parser, mut children) = (Parser::new(self.tables, node.contents), Vec::new());
        while let Some(first) = parser.peek() {
            children
                .push((first.kind == TokenKind::Metadata).then(|| parser.node().ok()?).flatten());
            while !parser.eat(",") && parser.skip().is_ok() {}
        }
        children
    }

    /// Reads the rest of an instruction's statement.
    pub(super) fn trailer(&mut self, instruction: &mut Instruction) -> ParseResult<()> {
        // A constrained float intrinsic has become a plain instruction, but keeps its attributes.
        let is_call = instruction.is_intrinsic
            || matches!(&instruction.opcode[..], "call" | "asm")
            || self.is_at("strictfp")
            || self.peek().is_some_and(|token| token.kind == TokenKind::Group);
        if is_call {
            self.call_attributes(instruction)?;
        }
        while let Some(token) = self.peek() {
            match (token.kind, token.text) {
                (TokenKind::Metadata, kind) => {
                    self.take()?;
                    if let Some(node) = self.node()? {
                        self.attach(instruction, &kind[1..], node);
                    }
                }
                (_, "align") => {
                    self.take()?;
                    let alignment = self.large_number()? as usize;
                    instruction.indices.extend(instruction.pointer().map(|_| alignment));
                }
                (_, "addrspace") => self.take().and_then(|_| self.skip())?,
                (_, "syncscope") => self.take().and_then(|_| self.sync_scope(instruction))?,
                (
                    _,
                    "," | "unordered" | "monotonic" | "acquire" | "release" | "acq_rel" | "seq_cst",
                ) => instruction.ordering.add_keyword(self.take()?.text),
                // Another instruction may follow on the same line.
                (TokenKind::Local | TokenKind::Label, _) => break,
                (_, word) if UNNAMED_OPCODES.contains(&word) => break,
                _ => return Err(self.expected("the end of the instruction")),
            }
        }
        Ok(())
    }

    /// Reads the bracketed name that follows `syncscope`.
    pub(super) fn sync_scope(&mut self, instruction: &mut Instruction) -> ParseResult<()> {
        self.expect("(")?;
        instruction.ordering.set_scope(self.take()?.name());
        self.expect(")")
    }

    /// The address space to which the tags of an `!mmra` node restrict a fence, if it is just one.
    fn synchronized_space(&self, node: Node<'t, 'a>) -> Option<SharedSpace> {
        let tags = self.children(node).into_iter().flatten().chain([node]);
        let spaces = tags.filter_map(|tag| {
            let strings = tag.contents.iter().filter(|token| token.kind == TokenKind::Text);
            match Vec::from_iter(strings.map(Token::name))[..] {
                ["amdgpu-synchronize-as" | "amdgpu-as", "global"] => Some(SharedSpace::Global),
                ["amdgpu-synchronize-as" | "amdgpu-as", "local"] => Some(SharedSpace::Lds),
                _ => None,
            }
        });
        let spaces = Vec::from_iter(spaces);
        spaces.first().copied().filter(|first| spaces.iter().all(|space| space == first))
    }

    fn call_attributes(&mut self, call: &mut Instruction) -> ParseResult<()> {
        let before = self.rest;
        while self.peek().filter(|token| !UNNAMED_OPCODES.contains(&token.text)).is_some_and(
            |token| {
                matches!(token.kind, TokenKind::Word | TokenKind::Text | TokenKind::Group)
                    || matches!(token.text, "=" | "(")
            },
        ) {
            self.skip()?;
        }
        let tokens = &before[..before.len() - self.rest.len()];
        let function = self.function_attributes(tokens);
        let effects = Effects::of(&function);
        if effects != Effects::default() || call.opcode == "call" {
            let annotations = call.annotations.get_or_insert_default();
            (annotations.effects, annotations.function) = (effects, function);
        }
        if self.eat("[") {
            self.list("]", |parser| {
                parser.expect("\"convergencectrl\"").and_then(|()| parser.skip())
            })?;
        }
        Ok(())
    }

    /// Applies one metadata attachment. The kinds that are not listed cannot affect a result.
    fn attach(&self, instruction: &mut Instruction, kind: &str, node: Node<'t, 'a>) {
        let numbers = self.integers(node);
        let ranges = || numbers.as_chunks().0.iter().map(|&[low, high]| (low, high)).collect();
        let first = numbers.first().copied().unwrap_or(0);
        let ids = || self.children(node).into_iter().flatten().map(|child| child.id).collect();
        let mut annotations = instruction.annotations.take().unwrap_or_default();
        match kind {
            "fpmath" if instruction.opcode != "call" => instruction.words.insert(0, "afn".into()),
            "mmra" => instruction.ordering.only = self.synchronized_space(node),
            "range" => annotations.result.ranges = ranges(),
            "nofpclass" => annotations.result.excluded_classes = first as u32,
            "align" => annotations.result.alignment = Some(first as u64),
            "nonnull" | "noundef" => annotations.result.names.push(kind.to_owned()),
            "dereferenceable" | "dereferenceable_or_null" => {
                annotations.result.dereferenceable = first as u64;
                annotations.result.names.push(kind.to_owned());
            }
            "invariant.load" | "invariant.group" | "amdgpu.noclobber" => {
                annotations.is_invariant = true;
            }
            "amdgpu.uniform" | "structurizecfg.uniform" => annotations.is_uniform = true,
            "noalias.addrspace" => annotations.excluded_spaces = ranges(),
            "alias.scope" => annotations.aliasing.scopes = ids(),
            "noalias" => annotations.aliasing.noalias = ids(),
            "tbaa" => {
                annotations.aliasing.tbaa = Some(self.tbaa_tag(node));
                // A tag's second integer, after the offset, marks constant memory.
                annotations.is_invariant |= numbers.get(1) == Some(&1);
            }
            _ => {}
        }
        instruction.annotations = Some(annotations);
    }

    /// Parses a TBAA tag: a base type, an access type and an offset. In the old scalar format, the
    /// tag is the type itself.
    fn tbaa_tag(&self, tag: Node<'t, 'a>) -> TbaaTag {
        let (access, has_path) = match self.children(tag)[..] {
            [Some(base), Some(access), ..] => (access, base.id != access.id),
            _ => (tag, false),
        };
        let parent = |node: &Node<'t, 'a>| self.children(*node).into_iter().flatten().next();
        let types = std::iter::successors(Some(access), parent).take(TBAA_DEPTH);
        TbaaTag { node: tag.id, types: types.map(|ancestor| ancestor.id).collect(), has_path }
    }
}
