//! Parses IR as LLVM 14 to 22 print it, and as people type it.

mod attributes;
mod instruction;
mod metadata;
mod tokens;
mod value;

use std::collections::{BTreeMap, HashMap};

use self::tokens::{Token, TokenKind, statements, tokenize};
use crate::attributes::Effects;
use crate::module::{Block, Global, Instruction};
use crate::{Function, Module, Parameter, ParseError, Type};

/// The words that begin a statement outside the functions, and that change no result.
#[rustfmt::skip]
const OTHER_STATEMENTS: &[&str] =
    &["declare", "attributes", "target", "source_filename", "module", "uselistorder", "uselistorder_bb"];

type ParseResult<T> = Result<T, ParseError>;

/// The statements of a file that others refer to, by name.
#[derive(Default)]
struct Tables<'t, 'a> {
    types: HashMap<&'a str, &'t [Token<'a>]>,
    groups: HashMap<&'a str, &'t [Token<'a>]>,
    metadata: HashMap<&'a str, &'t [Token<'a>]>,
}

/// Numbers names in the order in which they are met.
#[derive(Default)]
struct Names(HashMap<String, usize>);

impl Names {
    fn number(&mut self, name: &str) -> usize {
        let next = self.0.len();
        *self.0.entry(name.to_owned()).or_insert(next)
    }

    fn in_order(&self) -> Vec<String> {
        let mut names = vec![String::new(); self.0.len()];
        self.0.iter().for_each(|(name, &number)| names[number].clone_from(name));
        names
    }
}

struct Parser<'t, 'a> {
    tables: &'t Tables<'t, 'a>,
    rest: &'t [Token<'a>],
    /// Where the last token ended.
    end: usize,
    depth: usize,
    values: Names,
    blocks: Names,
    /// The number that the next unnamed value or block gets.
    unnamed: usize,
}

impl Module {
    /// Reads what it can. A function that it cannot read says why.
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
                (TokenKind::Global, _) => {
                    module.globals.insert(statement[0].name().to_owned(), parser.global());
                }
                // Types, metadata, comdats and summaries.
                (TokenKind::Local | TokenKind::Metadata, _) | (_, "$" | "^")
                    if statement.iter().any(|it| it.text == "=") => {}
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

impl<'t, 'a> Parser<'t, 'a> {
    fn new(tables: &'t Tables<'t, 'a>, rest: &'t [Token<'a>]) -> Self {
        let end = rest.first().map_or(0, |first| first.span.start);
        Self {
            tables,
            rest,
            end,
            depth: 0,
            values: Names::default(),
            blocks: Names::default(),
            unnamed: 0,
        }
    }

    fn peek(&self) -> Option<&'t Token<'a>> {
        self.rest.iter().find(|token| token.kind != TokenKind::Newline)
    }

    fn is_at(&self, text: &str) -> bool {
        self.peek().is_some_and(|token| token.text == text)
    }

    fn take(&mut self) -> ParseResult<&'t Token<'a>> {
        let at = self
            .rest
            .iter()
            .position(|token| token.kind != TokenKind::Newline)
            .ok_or_else(|| self.expected("more"))?;
        let token = &self.rest[at];
        (self.rest, self.end) = (&self.rest[at + 1..], token.span.end);
        Ok(token)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.is_at(text) && self.take().is_ok()
    }

    fn expect(&mut self, text: &str) -> ParseResult<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expected(&self, what: &str) -> ParseError {
        let (span, found) = self.peek().map_or((self.end..self.end, "the end".to_owned()), |it| {
            (it.span.clone(), format!("`{}`", it.text))
        });
        ParseError { span, message: format!("expected {what}, found {found}") }
    }

    fn number(&mut self) -> ParseResult<u32> {
        self.parsed_number()
    }

    fn large_number(&mut self) -> ParseResult<u64> {
        self.parsed_number()
    }

    fn parsed_number<T: std::str::FromStr>(&mut self) -> ParseResult<T> {
        let number = self
            .peek()
            .and_then(|token| token.text.parse().ok())
            .ok_or_else(|| self.expected("a number"))?;
        self.take().map(|_| number)
    }

    /// Takes one token or, if it opens a bracket, everything up to its partner.
    fn skip(&mut self) -> ParseResult<()> {
        let mut depth = self.take()?.nesting();
        while depth > 0 {
            depth += self.take()?.nesting();
        }
        Ok(())
    }

    /// Items up to a closing bracket, with commas between them.
    fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            self.eat(",");
        }
        Ok(items)
    }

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
            mentions: global_names(self.rest).skip(1).collect(),
            span,
            ..Function::default()
        };
        function.unreadable =
            self.header(&mut function).and_then(|()| self.body(&mut function)).err();
        if function.unreadable.is_some() {
            function.blocks.clear();
        }
        function.assume_own_float_options();
        function.mark_lifetimes();
        // Intel's compiler marks a pixel shader in metadata, and has no convention for it.
        if function.convention.is_empty() && function.instructions().any(|it| it.names("GenISA")) {
            function.convention = "amdgpu_ps".to_owned();
        }
        function
    }

    /// The given name or, with none, the next number.
    fn named(&mut self, name: Option<&str>) -> String {
        let name = name.map_or_else(|| self.unnamed.to_string(), str::to_owned);
        self.unnamed = name.parse().map_or(self.unnamed, |number: usize| number.saturating_add(1));
        name
    }

    fn header(&mut self, function: &mut Function) -> ParseResult<()> {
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
        function.parameters = self.list(")", |parser| {
            let start = parser.peek().map_or(parser.end, |token| token.span.start);
            let (value_type, attributes) = (parser.value_type()?, parser.attributes()?);
            let name = parser
                .peek()
                .filter(|it| it.kind == TokenKind::Local)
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
            .map_or(0, |at| at + 1);
        let (trailer, body) = self.rest.split_at(if self.is_at("{") { 0 } else { length });
        function.attributes = self.function_attributes(trailer);
        function.effects = Effects::of(&function.attributes);
        if let Some(at) = trailer.iter().position(|it| it.text == "!reqd_work_group_size") {
            self.rest = &trailer[at + 1..];
            let sizes = self.node()?.map(|node| self.integers(node)).unwrap_or_default();
            function.required_group_size =
                <[_; 3]>::try_from(sizes).ok().map(|it| it.map(|it| it as u32));
        }
        self.rest = body;
        self.expect("{")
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
                .filter_map(|(index, it)| Some((index, it.result?)))
            {
                function.definitions[result] = Some((number, index));
            }
        }
        let fault = |message: String| Err(ParseError { span: function.span.clone(), message });
        let is_missing = |value: &(&String, &usize)| {
            *value.1 >= function.parameters.len() && function.definitions[*value.1].is_none()
        };
        let is_closed =
            |block: &Block| block.instructions.last().is_some_and(|it| it.is_terminator());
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

    /// Guards against types and constants that nest without end.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        const DEEPEST: usize = 24;
        if self.depth == DEEPEST {
            return Err(self.expected(&format!("at most {DEEPEST} levels of nesting")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn address_space(&mut self) -> ParseResult<u32> {
        if !self.eat("addrspace") {
            return Ok(0);
        }
        self.expect("(")?;
        let space = self.number()?;
        self.expect(")").map(|()| space)
    }

    fn named_type(&mut self, token: &Token) -> ParseResult<Type> {
        let missing = || ParseError {
            span: token.span.clone(),
            message: format!("the type `{}` is not defined", token.text),
        };
        let definition = self.tables.types.get(token.name()).ok_or_else(missing)?;
        Parser { depth: self.depth, ..Parser::new(self.tables, definition) }.value_type()
    }
}

fn global_names(tokens: &[Token]) -> impl Iterator<Item = String> {
    tokens.iter().filter(|it| it.kind == TokenKind::Global).map(|it| it.name().to_owned())
}

impl Function {
    /// Gives the word `lifetime` to each `alloca` that is dead until its `lifetime.start`.
    fn mark_lifetimes(&mut self) {
        let starts = self.instructions().filter(|it| it.calls("lifetime.start"));
        let slots = starts.filter_map(|it| *self.definitions.get(it.operands.last()?.local()?)?);
        for (block, index) in Vec::from_iter(slots) {
            let slot = &mut self.blocks[block].instructions[index];
            if slot.opcode == "alloca" && !slot.has("lifetime") {
                slot.words.push("lifetime".to_owned());
            }
        }
    }
}
