//! Splits a line into tokens, and walks over them.

use std::ops::Range;

use logos::Logos;

use crate::AsmError;

/// Longer than any real instruction or expression. It bounds the parsers' recursion.
const MAX_TOKENS: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"\s+")]
pub(crate) enum Kind {
    #[regex(r"[A-Za-z_.$][A-Za-z0-9_.$]*")]
    Name,
    #[regex(r#""[^"]*""#)]
    Quoted,
    /// Anything that starts with a digit and is no float, such as `0x1f`, `2D` or the label `1b`.
    #[regex(r"[0-9][0-9A-Za-z_]*")]
    Number,
    #[regex(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+", priority = 10)]
    Float,
    #[regex(r"(@[A-Za-z0-9]+)+")]
    Relocation,
    #[regex(r"<<|>>|<=|>=|==|!=|&&|::|[-+*/%&|^~!<>()\[\],:]")]
    Punctuation,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) kind: Kind,
    pub(crate) text: &'a str,
    start: usize,
}

impl Token<'_> {
    pub(crate) fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Whether this is the keyword or punctuation `text`, in any case.
    pub(crate) fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> AsmError {
        AsmError::new(self.span(), message)
    }
}

/// The tokens of `text`, closed by one of kind [`Kind::End`].
pub(crate) fn tokenize(text: &str) -> Result<Vec<Token<'_>>, AsmError> {
    let mut tokens = Vec::with_capacity(16);
    for (kind, span) in Kind::lexer(text).spanned() {
        let Ok(kind) = kind else {
            let character = text[span.start..].chars().next().unwrap_or_default();
            let span = span.start..span.start + character.len_utf8();
            return Err(AsmError::new(span, format!("unexpected character {character:?}")));
        };
        if tokens.len() == MAX_TOKENS {
            return Err(AsmError::new(
                span,
                format!("a line may have at most {MAX_TOKENS} tokens"),
            ));
        }
        tokens.push(Token { kind, start: span.start, text: &text[span] });
    }
    tokens.push(Token { kind: Kind::End, text: "", start: text.trim_end().len() });
    Ok(tokens)
}

/// A position in the result of [`tokenize`]. Copy it to look ahead.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    tokens: &'a [Token<'a>],
    position: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(tokens: &'a [Token<'a>]) -> Self {
        Self { tokens, position: 0 }
    }

    pub(crate) fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub(crate) fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    pub(crate) fn at_end(&self) -> bool {
        self.peek().kind == Kind::End
    }

    pub(crate) fn take(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    /// Takes the next token if it is `text`.
    pub(crate) fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.position += usize::from(found);
        found
    }

    /// Takes `name` and `then` if they come next, as in `offset:` or `hwreg(`.
    pub(crate) fn eat_pair(&mut self, name: &str, then: &str) -> bool {
        let found = self.peek().is(name) && self.ahead(1).is(then);
        self.position += 2 * usize::from(found);
        found
    }

    pub(crate) fn expect(&mut self, text: &str) -> Result<(), AsmError> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// The error for finding the next token in place of `what`.
    pub(crate) fn expected(&self, what: &str) -> AsmError {
        let token = self.peek();
        match token.kind {
            Kind::End => token.error(format!("expected {what} before the end of the line")),
            _ => token.error(format!("expected {what}, found `{}`", token.text)),
        }
    }

    /// The span of the tokens taken since `earlier`.
    pub(crate) fn since(&self, earlier: &Self) -> Range<usize> {
        let start = earlier.peek().start;
        start..self.tokens[self.position.saturating_sub(1)].span().end.max(start)
    }
}
