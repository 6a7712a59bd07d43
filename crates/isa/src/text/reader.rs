//! The state of reading one line, and the small forms that all its parts share.

use std::ops::{Range, RangeInclusive};

use super::lexer::{Cursor, Kind, Token};
use crate::{AsmError, Expr, Symbol};

pub(super) type Parsed<T> = Result<T, AsmError>;

/// A field whose value depends on a label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fixup {
    /// What to write.
    pub kind: FixupKind,
    /// Where the field starts in the instruction's bytes.
    pub offset: usize,
    /// The operand.
    pub expr: Expr,
    /// Where the operand is in the text.
    pub span: Range<usize>,
}

/// What a [`Fixup`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixupKind {
    /// 16 bits: the signed distance in words from the next instruction.
    Branch,
    /// 32 bits: the value.
    Literal,
}

#[derive(Clone)]
pub(super) struct Reader<'a> {
    pub cursor: Cursor<'a>,
    pub fixup: Option<Fixup>,
    symbols: &'a dyn Fn(&str) -> Option<i64>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(tokens: &'a [Token<'a>], symbols: &'a dyn Fn(&str) -> Option<i64>) -> Self {
        Self { cursor: Cursor::new(tokens), fixup: None, symbols }
    }

    /// The value of an expression that began at `start`.
    pub(super) fn evaluate(&self, expr: &Expr, start: &Cursor) -> Parsed<i64> {
        let value =
            |symbol: &Symbol| (self.symbols)(&symbol.name).filter(|_| symbol.relocation.is_none());
        expr.evaluate(&value)
            .map_err(|error| AsmError::new(self.cursor.since(start), error.to_string()))
    }

    /// The value of an expression, or `None` if it names a label. That case records a fixup.
    pub(super) fn evaluate_or_defer(
        &mut self,
        expr: Expr,
        start: &Cursor,
        kind: FixupKind,
        offset: usize,
    ) -> Parsed<Option<i64>> {
        let is_known = |symbol: &&Symbol| {
            symbol.relocation.is_none() && (self.symbols)(&symbol.name).is_some()
        };
        if expr.symbols().iter().all(is_known) {
            return self.evaluate(&expr, start).map(Some);
        }
        let span = self.cursor.since(start);
        if self.fixup.as_ref().is_some_and(|earlier| earlier.expr != expr) {
            return Err(AsmError::new(span, "an instruction can hold only one literal"));
        }
        self.fixup = Some(Fixup { kind, offset, expr, span });
        Ok(None)
    }

    pub(super) fn integer(&mut self) -> Parsed<i64> {
        let start = self.cursor;
        let expr = Expr::take(&mut self.cursor)?;
        self.evaluate(&expr, &start)
    }

    /// An integer in a range, as its low 32 bits.
    pub(super) fn within(&mut self, range: RangeInclusive<i64>) -> Parsed<u32> {
        let start = self.cursor;
        let value = self.integer()?;
        let message = || format!("{value} is not between {} and {}", range.start(), range.end());
        if range.contains(&value) {
            Ok(value as u32)
        } else {
            Err(self.error_since(&start, message()))
        }
    }

    /// `[a,b,…]`, with each value at most `maximum`.
    pub(super) fn list(
        &mut self,
        lengths: RangeInclusive<usize>,
        maximum: i64,
    ) -> Parsed<Vec<u32>> {
        let start = self.cursor;
        self.cursor.expect("[")?;
        let mut values = vec![self.within(0..=maximum)?];
        while self.cursor.eat(",") {
            values.push(self.within(0..=maximum)?);
        }
        self.cursor.expect("]")?;
        let message = format!("expected {} values, found {}", lengths.end(), values.len());
        if lengths.contains(&values.len()) {
            Ok(values)
        } else {
            Err(self.error_since(&start, message))
        }
    }

    /// Takes the next word if it is among `names`, and gives its value.
    pub(super) fn choice<T>(
        &mut self,
        names: impl IntoIterator<Item = (T, &'static str)>,
    ) -> Option<T> {
        names.into_iter().find(|name| self.cursor.eat(name.1)).map(|name| name.0)
    }

    /// The position of the next word in `names`.
    pub(super) fn position(&mut self, names: &[&'static str]) -> Parsed<u32> {
        let error = |cursor: Cursor| cursor.expected(&format!("one of {}", names.join(", ")));
        self.choice((0..).zip(names.iter().copied())).ok_or_else(|| error(self.cursor))
    }

    /// The words before `closer`, which it takes too, without the commas between them.
    pub(super) fn words_until(&mut self, closer: &str) -> Parsed<Vec<&'a str>> {
        let mut words = Vec::new();
        while matches!(self.cursor.peek().kind, Kind::Name | Kind::Number) {
            words.push(self.cursor.take().text);
            self.cursor.eat(",");
        }
        self.cursor.expect(closer).map(|()| words)
    }

    pub(super) fn error_since(&self, start: &Cursor, message: impl Into<String>) -> AsmError {
        AsmError::new(self.cursor.since(start), message)
    }
}
