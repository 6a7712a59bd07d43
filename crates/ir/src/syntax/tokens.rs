//! The lexer, and the splitting of tokens into statements.

use std::ops::Range;

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t\r\f]+")]
#[logos(skip(r";[^\n]*", allow_greedy = true))]
pub(super) enum TokenKind {
    #[token("\n")]
    Newline,
    #[regex(r#"%([-a-zA-Z$._0-9]+|"[^"\n]*")"#)]
    Local,
    #[regex(r#"@([-a-zA-Z$._0-9]+|"[^"\n]*")"#)]
    Global,
    #[regex(r#"([-a-zA-Z$._0-9]+|"[^"\n]*"):"#)]
    Label,
    #[regex(r"![-a-zA-Z$._0-9]*")]
    Metadata,
    #[regex(r"#[a-z_0-9]+")]
    Group,
    #[regex(r#"c?"[^"]*""#)]
    Text,
    #[regex(r"[-+]?[0-9]+(\.[0-9]*([eE][-+]?[0-9]+)?)?|[us]?0x[HRKLM]?[0-9a-fA-F]+", priority = 3)]
    Number,
    #[regex(r"[a-zA-Z_][a-zA-Z_0-9]*")]
    Word,
    #[regex(r"[-=,*()\[\]{}<>|:]|\.\.\.")]
    Mark,
    Unknown,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Range<usize>,
}

impl<'a> Token<'a> {
    /// The token's text without its sigil, colon or quotes.
    pub(super) fn name(&self) -> &'a str {
        let bare = match self.kind {
            TokenKind::Local | TokenKind::Global => &self.text[1..],
            TokenKind::Label => &self.text[..self.text.len() - 1],
            _ => self.text,
        };
        bare.trim_matches('"')
    }

    /// 1 for an opening bracket, -1 for a closing one, and otherwise 0.
    pub(super) fn nesting(&self) -> i32 {
        match self.text {
            "(" | "[" | "<" | "{" => 1,
            ")" | "]" | ">" | "}" => -1,
            _ => 0,
        }
    }
}

pub(super) fn tokenize(text: &str) -> Vec<Token<'_>> {
    let token = |(kind, span): (Result<TokenKind, ()>, Range<usize>)| Token {
        kind: kind.unwrap_or(TokenKind::Unknown),
        text: text.get(span.clone()).unwrap_or(""),
        span,
    };
    TokenKind::lexer(text).spanned().map(token).collect()
}

/// Splits tokens into statements at each newline outside brackets, unless the tokens around it show
/// that the statement continues. A `define` at the start of a line always begins a statement, so a
/// syntax error affects only one function.
pub(super) fn statements<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let (mut statements, mut start, mut depth, mut last) = (Vec::new(), 0, 0, "");
    for (at, token) in tokens.iter().enumerate() {
        if token.kind != TokenKind::Newline {
            (depth, last) = (depth + token.nesting(), token.text);
            continue;
        }
        let next = tokens.get(at + 1);
        // Of several newlines in a row, as after comment lines, only the last can end the
        // statement.
        let lacks_body = tokens[start].text == "define" && last != "}";
        let lacks_callee = last == ")"
            && next.is_some_and(|token| token.kind == TokenKind::Global)
            && tokens[start..at].iter().any(|token| token.text == "call");
        let leads_on = lacks_body
            || lacks_callee
            || matches!(last, "," | "=")
            || next.is_some_and(|token| {
                matches!(token.kind, TokenKind::Text | TokenKind::Newline)
                    || matches!(token.text, "{" | "," | "[" | "(" | "to")
            });
        if at == start
            || depth <= 0 && !leads_on
            || next.is_some_and(|token| token.text == "define")
        {
            statements.extend((at > start).then(|| &tokens[start..at]));
            (start, depth, last) = (at + 1, 0, "");
        }
    }
    statements.extend((start < tokens.len()).then(|| &tokens[start..]));
    statements
}
