//! Parses a module's top-level statements: global variables and functions.

use std::collections::BTreeMap;

use super::parser::{ParseResult, Parser, Tables};
use super::tokens::{Token, TokenKind, statements, tokenize};
use crate::attributes::Effects;
use crate::module::{Block, Function, Global, Instruction, Module, Parameter, ParseError};

/// The keywords of the top-level statements that cannot affect a result.
#[rustfmt::skip]
const OTHER_STATEMENTS: &[&str] =
    &["attributes", "target", "source_filename", "module", "uselistorder", "uselistorder_bb"];

impl Module {
    /// Parses as much as possible. A function that cannot be parsed is kept, with its error.
    pub fn parse(text: &str) -> Self {
        let tokens = tokenize(text);
        let (statements, mut tables, mut module) =
            (statements(&tokens), Tables::default(), Self::default());
        for statement in &statements {
            match statement {
                [name, _, keyword, rest @ ..]
                    if name.kind == TokenKind::Local && keyword.text == "type" =>
                {
                    tables.types.insert(name.name(), rest);
                }
                [name, between @ .., target]
                    if target.kind == TokenKind::Global
                        && between.iter().any(|token| token.text == "alias") =>
                {
                    tables.aliases.insert(name.name(), target.name());
                }
                [keyword, name, rest @ ..] if keyword.text == "attributes" => {
                    tables.groups.insert(name.text, rest);
                }
                [name, _, rest @ ..] if name.kind == TokenKind::Metadata => {
                    tables.metadata.insert(name.text, rest);
                }
                _ => {}
            }
        }
        for statement in statements {
            let mut parser = Parser::new(&tables, statement);
            if matches!(statement[0].kind, TokenKind::Global | TokenKind::Metadata) {
                module.named_by_globals.extend(global_names(&statement[1..]));
            }
            match (statement[0].kind, statement[0].text) {
                (_, "define") => module.functions.push(parser.function()),
                (_, "declare") => module.declarations.extend(parser.declaration()),
                (TokenKind::Global, _) => {
                    module.globals.insert(statement[0].name().to_owned(), parser.global());
                }
                // Types, metadata, comdats and summaries.
                (TokenKind::Local | TokenKind::Metadata, _) | (_, "$" | "^")
                    if statement.iter().any(|token| token.text == "=") => {}
                (_, word) if OTHER_STATEMENTS.contains(&word) => {}
                _ => {
                    module
                        .unreadable
                        .get_or_insert_with(|| parser.expected("a definition or a declaration"));
                }
            }
        }
        module
    }
}

impl Parser<'_, '_> {
    fn global(&mut self) -> ParseResult<Global> {
        let (mut space, mut is_exported, mut is_external) = (0, true, false);
        while !self.is_at("global") && !self.is_at("constant") {
            is_exported &= !self.is_at("private") && !self.is_at("internal");
            is_external |= self.is_at("external") || self.is_at("extern_weak");
            if self.is_at("addrspace") { space = self.address_space()? } else { self.skip()? }
        }
        let (is_constant, value_type) = (self.take()?.text == "constant", self.value_type()?);
        let initial = (!is_external).then(|| self.value(value_type.clone())).transpose()?;
        Ok(Global { space, initial, value_type, is_exported, is_constant })
    }

    fn function(&mut self) -> Function {
        let name =
            self.rest.iter().find(|token| token.kind == TokenKind::Global).map_or("", Token::name);
        let span = self.end
            ..self
                .rest
                .iter()
                .rfind(|token| token.kind != TokenKind::Newline)
                .map_or(self.end, |last| last.span.end);
        let mut function = Function {
            name: name.to_owned(),
            mentions: self
                .rest
                .iter()
                .filter(|token| token.kind == TokenKind::Global)
                .skip(1)
                .map(|token| self.resolved(token).to_owned())
                .collect(),
            span,
            ..Function::default()
        };
        function.unreadable =
            self.header(&mut function, true).and_then(|()| self.body(&mut function)).err();
        if function.unreadable.is_some() {
            function.blocks.clear();
        }
        function.assume_own_float_options();
        function.mark_lifetimes();
        // Intel's compiler marks a pixel shader in metadata, and has no convention for it.
        if function.convention.is_empty()
            && function.instructions().any(|instruction| instruction.names("GenISA"))
        {
            function.convention = "amdgpu_ps".to_owned();
        }
        function
    }

    /// `None` for an intrinsic.
    fn declaration(&mut self) -> Option<Function> {
        let name = global_names(self.rest).next().filter(|name| !name.starts_with("llvm."))?;
        let mut function = Function { name, ..Function::default() };
        self.eat("declare");
        while self.peek().is_some_and(|token| token.kind == TokenKind::Metadata) {
            self.take().ok()?;
        }
        function.unreadable = self.header(&mut function, false).err();
        Some(function)
    }

    fn header(&mut self, function: &mut Function, has_body: bool) -> ParseResult<()> {
        function.result_attributes = self.attributes()?;
        let is_convention = |word: &&String| word.starts_with("amdgpu_") || *word == "spir_kernel";
        function.convention = function
            .result_attributes
            .names
            .iter()
            .find(is_convention)
            .cloned()
            .unwrap_or_default();
        function.result = self.value_type()?;
        self.take()?;
        self.expect("(")?;
        let is_kernel = function.is_kernel();
        function.parameters = self.list(")", |parser| {
            let start = parser.peek().map_or(parser.end, |token| token.span.start);
            let (value_type, mut attributes) = (parser.value_type()?, parser.attributes()?);
            // Only a kernel gets the pointee of `byref` in place of the pointer.
            if attributes.has("byref") && !is_kernel {
                attributes.names.retain(|name| name != "byref");
                attributes.pointee = None;
            }
            let name = parser
                .peek()
                .filter(|token| token.kind == TokenKind::Local)
                .and_then(|_| parser.take().ok())
                .map(Token::name);
            let name = parser.named(name);
            parser.values.number(&name);
            Ok(Parameter { name, value_type, attributes, span: start..parser.end })
        })?;
        let length = self
            .rest
            .windows(2)
            .position(|pair| pair[1].text == "{" && pair[0].text != "!")
            .map_or(if has_body { 0 } else { self.rest.len() }, |at| at + 1);
        let (trailer, body) = self.rest.split_at(if self.is_at("{") { 0 } else { length });
        function.attributes = self.function_attributes(trailer);
        function.effects = Effects::of(&function.attributes);
        if let Some(at) = trailer.iter().position(|token| token.text == "!reqd_work_group_size") {
            self.rest = &trailer[at + 1..];
            let sizes = self.node()?.map(|node| self.integers(node)).unwrap_or_default();
            function.required_group_size =
                <[_; 3]>::try_from(sizes).ok().map(|sizes| sizes.map(|size| size as u32));
        }
        self.rest = body;
        if has_body { self.expect("{") } else { Ok(()) }
    }

    fn body(&mut self, function: &mut Function) -> ParseResult<()> {
        let close = self
            .rest
            .iter()
            .rposition(|token| token.text == "}")
            .ok_or_else(|| self.expected("a body that ends with `}`"))?;
        let (mut blocks, mut current) = (BTreeMap::<usize, Block>::new(), None);
        for statement in statements(&self.rest[..close]) {
            self.rest = statement;
            while let Some(first) = self.peek() {
                // A debug record, such as `#dbg_value(…)`.
                if first.kind == TokenKind::Group {
                    self.take().and_then(|_| self.skip())?;
                    continue;
                }
                let label = (first.kind == TokenKind::Label).then(|| first.name());
                let block = match current.filter(|_| label.is_none()) {
                    Some(block) => block,
                    None => {
                        let name = self.named(label);
                        self.blocks.number(&name)
                    }
                };
                current = Some(block);
                if label.is_some() {
                    self.take()?;
                    continue;
                }
                let instruction = Instruction { parent_block: block, ..self.instruction()? };
                current = current.filter(|_| !instruction.is_terminator());
                blocks.entry(block).or_default().instructions.push(instruction);
            }
        }
        function.blocks = blocks.into_values().collect();
        function
            .blocks
            .iter_mut()
            .zip(self.blocks.in_order())
            .for_each(|(block, label)| block.label = label);
        function.names = self.values.in_order();
        function.definitions = vec![None; self.values.0.len()];
        for (number, block) in function.blocks.iter().enumerate() {
            for (index, result) in block
                .instructions
                .iter()
                .enumerate()
                .filter_map(|(index, instruction)| Some((index, instruction.result?)))
            {
                function.definitions[result] = Some((number, index));
            }
        }
        let fault = |message: String| Err(ParseError { span: function.span.clone(), message });
        let is_missing = |value: &(&String, &usize)| {
            *value.1 >= function.parameters.len() && function.definitions[*value.1].is_none()
        };
        let is_closed =
            |block: &Block| block.instructions.last().is_some_and(|last| last.is_terminator());
        match self.values.0.iter().filter(is_missing).min() {
            Some((name, _)) => fault(format!("`%{name}` is not defined")),
            None if function.blocks.len() != self.blocks.0.len().max(1)
                || !function.blocks.iter().all(is_closed) =>
            {
                fault("a block is missing or does not end".to_owned())
            }
            None => Ok(()),
        }
    }
}

fn global_names(tokens: &[Token]) -> impl Iterator<Item = String> {
    tokens
        .iter()
        .filter(|token| token.kind == TokenKind::Global)
        .map(|token| token.name().to_owned())
}

impl Function {
    /// Adds the flag `lifetime` to each `alloca` that is dead until its `lifetime.start`.
    fn mark_lifetimes(&mut self) {
        let starts = self.instructions().filter(|instruction| instruction.calls("lifetime.start"));
        let slots =
            starts.filter_map(|start| *self.definitions.get(start.operands.last()?.local()?)?);
        for (block, index) in Vec::from_iter(slots) {
            let slot = &mut self.blocks[block].instructions[index];
            if slot.opcode == "alloca" && !slot.has("lifetime") {
                slot.words.push("lifetime".to_owned());
            }
        }
    }
}
