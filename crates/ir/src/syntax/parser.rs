//! The parser's state, and its primitives for reading tokens.

use std::collections::HashMap;

use super::tokens::{Token, TokenKind};
use crate::module::ParseError;
use crate::types::Type;

pub(super) type ParseResult<T> = Result<T, ParseError>;

/// The definitions of a file's named types, attribute groups and metadata nodes.
#[derive(Default)]
pub(super) struct Tables<'t, 'a> {
    pub types: HashMap<&'a str, &'t [Token<'a>]>,
    /// What each alias stands for, if that is just another name.
    pub aliases: HashMap<&'a str, &'a str>,
    pub groups: HashMap<&'a str, &'t [Token<'a>]>,
    pub metadata: HashMap<&'a str, &'t [Token<'a>]>,
}

/// Assigns numbers to names in order of first appearance.
#[derive(Default)]
pub(super) struct Names(pub HashMap<String, usize>);

impl Names {
    pub(super) fn number(&mut self, name: &str) -> usize {
        let next = self.0.len();
        *self.0.entry(name.to_owned()).or_insert(next)
    }

    pub(super) fn in_order(&self) -> Vec<String> {
        let mut names = vec![String::new(); self.0.len()];
        self.0.iter().for_each(|(name, &number)| names[number].clone_from(name));
        names
    }
}

pub(super) struct Parser<'t, 'a> {
    pub tables: &'t Tables<'t, 'a>,
    pub rest: &'t [Token<'a>],
    /// The byte offset at which the last consumed token ended.
    pub end: usize,
    pub depth: usize,
    pub values: Names,
    pub blocks: Names,
    /// The number that the next unnamed value or block gets.
    pub unnamed: usize,
}

impl<'t, 'a> Parser<'t, 'a> {
    pub(super) fn new(tables: &'t Tables<'t, 'a>, rest: &'t [Token<'a>]) -> Self {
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

    pub(super) fn peek(&self) -> Option<&'t Token<'a>> {
        self.rest.iter().find(|token| token.kind != TokenKind::Newline)
    }

    pub(super) fn is_at(&self, text: &str) -> bool {
        self.peek().is_some_and(|token| token.text == text)
    }

    pub(super) fn take(&mut self) -> ParseResult<&'t Token<'a>> {
        let at = self
            .rest
            .iter()
            .position(|token| token.kind != TokenKind::Newline)
            .ok_or_else(|| self.expected("more"))?;
        let token = &self.rest[at];
        (self.rest, self.end) = (&self.rest[at + 1..], token.span.end);
        Ok(token)
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        self.is_at(text) && self.take().is_ok()
    }

    pub(super) fn expect(&mut self, text: &str) -> ParseResult<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub(super) fn expected(&self, what: &str) -> ParseError {
        let (span, found) =
            self.peek().map_or((self.end..self.end, "the end".to_owned()), |token| {
                (token.span.clone(), format!("`{}`", token.text))
            });
        ParseError { span, message: format!("expected {what}, found {found}") }
    }

    pub(super) fn number(&mut self) -> ParseResult<u32> {
        self.parsed_number()
    }

    pub(super) fn large_number(&mut self) -> ParseResult<u64> {
        self.parsed_number()
    }

    pub(super) fn parsed_number<T: std::str::FromStr>(&mut self) -> ParseResult<T> {
        let number = self
            .peek()
            .and_then(|token| token.text.parse().ok())
            .ok_or_else(|| self.expected("a number"))?;
        self.take().map(|_| number)
    }

    /// Consumes one token or, if it is an opening bracket, everything through the matching closing
    /// one.
    pub(super) fn skip(&mut self) -> ParseResult<()> {
        let mut depth = self.take()?.nesting();
        while depth > 0 {
            depth += self.take()?.nesting();
        }
        Ok(())
    }

    /// Parses comma-separated items through the bracket `close`.
    pub(super) fn list<T>(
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

    /// Returns `name` or, for an unnamed value or block, the next implicit number.
    pub(super) fn named(&mut self, name: Option<&str>) -> String {
        let name = name.map_or_else(|| self.unnamed.to_string(), str::to_owned);
        self.unnamed = name.parse().map_or(self.unnamed, |number: usize| number.saturating_add(1));
        name
    }

    /// Runs `parse` one level deeper, and fails if types or constants nest too deeply.
    pub(super) fn nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<T> {
        const DEEPEST: usize = 24;
        if self.depth == DEEPEST {
            return Err(self.expected(&format!("at most {DEEPEST} levels of nesting")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub(super) fn address_space(&mut self) -> ParseResult<u32> {
        if !self.eat("addrspace") {
            return Ok(0);
        }
        self.expect("(")?;
        let space = self.number()?;
        self.expect(")").map(|()| space)
    }

    /// The function or variable that a `@name` stands for.
    pub(super) fn resolved(&self, token: &Token<'a>) -> &'a str {
        self.tables.aliases.get(token.name()).copied().unwrap_or(token.name())
    }

    pub(super) fn named_type(&mut self, token: &Token) -> ParseResult<Type> {
        let missing = || ParseError {
            span: token.span.clone(),
            message: format!("the type `{}` is not defined", token.text),
        };
        let definition = self.tables.types.get(token.name()).ok_or_else(missing)?;
        Parser { depth: self.depth, ..Parser::new(self.tables, definition) }.value_type()
    }
}
