//! Finds where a value lies in a scenario's text, for errors found after parsing and for
//! recording new values in place. It sees only text that `ron` has accepted.

use std::ops::Range;

use logos::{Lexer, Logos};

/// The fields, keys and indices that lead from the top of a scenario to one of its values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ValuePath(Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Step {
    Field(&'static str),
    Name(String),
    Number(u32),
    Item(usize),
}

impl ValuePath {
    /// A field of the scenario itself.
    pub fn top(field: &'static str) -> Self {
        Self(vec![Step::Field(field)])
    }

    /// A field of a struct.
    pub fn field(&self, field: &'static str) -> Self {
        self.then(Step::Field(field))
    }

    /// The entry of a map with string keys.
    pub fn name(&self, key: &str) -> Self {
        self.then(Step::Name(key.to_owned()))
    }

    /// The entry of a map with integer keys.
    pub(crate) fn number(&self, key: u32) -> Self {
        self.then(Step::Number(key))
    }

    /// An element of a list or tuple.
    pub(crate) fn item(&self, index: usize) -> Self {
        self.then(Step::Item(index))
    }

    fn then(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"\s+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[logos(skip(r"/\*", block_comment))]
#[logos(skip r"#\s*!\s*\[[^\]]*\]")]
enum Token {
    #[regex(r"[(\[{]")]
    Open,
    #[regex(r"[)\]}]")]
    Close,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[regex(r#""([^"\\]|\\(.|\n))*""#)]
    #[regex(r#"r#*""#, raw_string)]
    #[regex(r"[\w.+-]+")]
    Atom,
}

fn block_comment(lexer: &mut Lexer<'_, Token>) {
    let rest = lexer.remainder().as_bytes();
    let (mut depth, mut length) = (1, 0);
    while depth > 0 && length < rest.len() {
        match rest[length..] {
            [b'/', b'*', ..] => (depth, length) = (depth + 1, length + 2),
            [b'*', b'/', ..] => (depth, length) = (depth - 1, length + 2),
            _ => length += 1,
        }
    }
    lexer.bump(length);
}

fn raw_string(lexer: &mut Lexer<'_, Token>) {
    let closer = format!("\"{}", lexer.slice().trim_matches(['r', '"']));
    lexer.bump(lexer.remainder().find(&closer).map_or(0, |at| at + closer.len()));
}

/// A value with its key, if it has one, and the values between its brackets.
#[derive(Debug, Default)]
pub(crate) struct Node {
    key: Option<Range<usize>>,
    /// Its index among its siblings.
    index: usize,
    pub span: Range<usize>,
    pub children: Vec<Node>,
    /// Where the comma after it is.
    pub comma: Option<usize>,
}

impl Node {
    /// The whole text's tree.
    pub(crate) fn outline(text: &str) -> Self {
        read_values(&mut Token::lexer(text), None).pop().unwrap_or_default()
    }

    /// Outlines only the values that lead to `place`, since a list can have millions.
    pub(crate) fn outline_towards(text: &str, place: &ValuePath) -> Self {
        let way = [&[Step::Item(0)], &place.0[..]].concat();
        read_values(&mut Token::lexer(text), Some(&way)).pop().unwrap_or_default()
    }

    /// The value with its key.
    pub(crate) fn entry_span(&self) -> Range<usize> {
        self.key.as_ref().unwrap_or(&self.span).start..self.span.end
    }

    pub(crate) fn find(&self, text: &str, place: &ValuePath) -> Option<&Node> {
        place.0.iter().try_fold(self, |node, step| node.child(text, step))
    }

    /// The value at `place` or, where the text leaves it to a default, the one around it.
    pub(crate) fn nearest(&self, text: &str, place: &ValuePath) -> &Node {
        let mut node = self;
        for step in &place.0 {
            let Some(child) = node.child(text, step) else { break };
            node = child;
        }
        node
    }

    fn child(&self, text: &str, step: &Step) -> Option<&Node> {
        match step {
            Step::Item(index) => {
                let found = self.children.binary_search_by_key(index, |child| child.index);
                found.ok().map(|index| &self.children[index])
            }
            _ => self.children.iter().find(|child| child.is(text, step)),
        }
    }

    fn is(&self, text: &str, step: &Step) -> bool {
        match (step, self.key.clone().map(|key| &text[key])) {
            (Step::Item(index), _) => self.index == *index,
            (_, None) => false,
            (Step::Field(field), Some(key)) => key == *field,
            (Step::Name(name), Some(key)) => ron::from_str::<String>(key).is_ok_and(|k| k == *name),
            (Step::Number(number), Some(key)) => ron::from_str(key) == Ok(*number),
        }
    }
}

/// Reads comma-separated values up to the closing bracket. With a `way`, it keeps only those on it.
fn read_values(lexer: &mut Lexer<'_, Token>, way: Option<&[Step]>) -> Vec<Node> {
    let (mut values, mut index, mut key) = (Vec::new(), 0, None);
    let mut value: Option<Node> = None;
    let text = lexer.source();
    let is_kept =
        |node: &Node| way.is_none_or(|way| way.first().is_some_and(|step| node.is(text, step)));
    loop {
        match lexer.next() {
            Some(Ok(Token::Colon)) => key = value.take().map(|node| node.span),
            Some(Ok(Token::Comma)) => {
                let comma = Some(lexer.span().start);
                values.extend(value.take().filter(is_kept).map(|node| Node { comma, ..node }));
                index += 1;
            }
            Some(Ok(Token::Close)) | None => {
                values.extend(value.filter(is_kept));
                return values;
            }
            Some(token) => {
                let node = value.get_or_insert_with(|| Node {
                    key: key.take(),
                    index,
                    span: lexer.span(),
                    ..Node::default()
                });
                if token == Ok(Token::Open) {
                    let rest = way.map(|way| if is_kept(node) { &way[1..] } else { &[] });
                    node.children = read_values(lexer, rest);
                }
                node.span.end = lexer.span().end;
            }
        }
    }
}

/// The first bracket that is nested inside `most` others. The text need not be valid RON.
pub(crate) fn bracket_deeper_than(text: &str, most: usize) -> Option<Range<usize>> {
    let mut depth = 0_usize;
    let is_too_deep = |(token, _): &(Result<Token, ()>, _)| {
        depth += usize::from(*token == Ok(Token::Open));
        depth = depth.saturating_sub(usize::from(*token == Ok(Token::Close)));
        depth > most
    };
    Token::lexer(text).spanned().find(is_too_deep).map(|(_, span)| span)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = r##"#![enable(implicit_some)]
        ( /* a: ( /* nested */ */ shader: (code: r#"say "x", ) // y"#, entry: "a\"),"), // z: [
          resources: {"é": Buffer(data: {0x10: Words([1, -2]), 4: PrimMask})},
        )"##;

    fn text_at(place: &ValuePath) -> &'static str {
        let [whole, part] = [Node::outline(TEXT), Node::outline_towards(TEXT, place)]
            .map(|outline| outline.nearest(TEXT, place).span.clone());
        assert_eq!(whole, part);
        &TEXT[whole]
    }

    #[test]
    fn sees_through_comments_and_strings() {
        assert_eq!(text_at(&ValuePath::top("shader").field("entry")), r#""a\"),""#);
    }

    #[test]
    fn compares_keys_by_value() {
        let data = ValuePath::top("resources").name("é").field("data");
        assert_eq!(text_at(&data.number(16)), "Words([1, -2])");
        assert_eq!(text_at(&data.number(16).item(0).item(1)), "-2");
    }

    #[test]
    fn an_absent_field_gives_the_value_around_it() {
        let size = ValuePath::top("resources").name("é").field("size");
        assert!(text_at(&size).starts_with("Buffer("));
        assert!(Node::outline(TEXT).find(TEXT, &size).is_none());
    }
}
