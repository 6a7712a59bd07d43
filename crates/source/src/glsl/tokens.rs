//! Splits GLSL just enough to find and rewrite words. Parsing is left to glslang.

/// A word, a number or one other character.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    /// The index of its line.
    pub line: usize,
    /// Its byte offset in that line.
    pub start: usize,
    /// Its line begins with `#`.
    pub is_in_directive: bool,
}

impl Token<'_> {
    pub(super) fn is_word(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }
}

/// The tokens of lines that have no comments.
pub(super) fn tokens<'a>(lines: impl IntoIterator<Item = &'a str>) -> Vec<Token<'a>> {
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mut tokens = Vec::new();
    for (line, whole) in lines.into_iter().enumerate() {
        let mut rest = whole.trim_start();
        let is_in_directive = rest.starts_with('#');
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len());
            let (text, after) = rest.split_at(word.max(first.len_utf8()));
            tokens.push(Token { text, line, start: whole.len() - rest.len(), is_in_directive });
            rest = after.trim_start();
        }
    }
    tokens
}

/// The text with a space for each comment. Every line keeps its number.
pub(super) fn without_comments(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some(start) = rest.find('/') {
        let (code, tail) = rest.split_at(start);
        let length = match tail.as_bytes().get(1) {
            Some(b'/') => line_comment_length(tail),
            Some(b'*') => match tail[2..].find("*/") {
                Some(inside) => inside + 4,
                // The compiler reports it.
                None => break,
            },
            _ => 0,
        };
        text += code;
        text.push(if length == 0 { '/' } else { ' ' });
        text.extend(tail[..length].matches('\n'));
        rest = &tail[length.max(1)..];
    }
    text + rest
}

/// A backslash at the end of a line continues a comment too.
fn line_comment_length(text: &str) -> usize {
    let mut ends = text.match_indices('\n').map(|(end, _)| end);
    ends.find(|&end| !text[..end].trim_end_matches('\r').ends_with('\\')).unwrap_or(text.len())
}
