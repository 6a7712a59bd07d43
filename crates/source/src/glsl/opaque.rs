//! Moves samplers out of the structs of uniforms, where OpenGL allows them and Vulkan does not.
//!
//! `material.diffuse` becomes a uniform of its own, and `lights[i].shadow` an element of an array.

use std::collections::{BTreeMap, HashMap};

use super::tokens::Token;

/// Stands for the dot in the name of such a uniform.
pub(super) const DOT: &str = "_qw_";

/// New text for tokens, by their indices.
type Edits = BTreeMap<usize, String>;

/// The samplers of one struct.
#[derive(Default)]
struct Samplers<'a> {
    /// Each one's type, its name, and what follows that, such as `[4]`.
    members: Vec<(String, &'a str, String)>,
    has_other_members: bool,
}

impl Samplers<'_> {
    fn has(&self, name: &str) -> bool {
        self.members.iter().any(|member| member.1 == name)
    }
}

pub(super) fn edits(tokens: &[Token]) -> Edits {
    let (mut edits, mut structs, mut uniforms) = (Edits::new(), HashMap::new(), HashMap::new());
    let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
    for (index, token) in tokens.iter().enumerate() {
        if token.text == "struct" && text(index + 2) == "{" {
            let samplers = take_samplers(tokens, index + 3, &mut edits);
            structs.extend((!samplers.members.is_empty()).then_some((text(index + 1), samplers)));
        } else if let ("uniform", Some(samplers)) = (token.text, structs.get(text(index + 1))) {
            let names = declare_samplers(tokens, index, samplers, &mut edits);
            uniforms.extend(names.into_iter().map(|name| (name, text(index + 1))));
        } else if let Some(kind) = uniforms.get(token.text) {
            let dot = after_subscript(tokens, index + 1);
            if text(dot) == "." && structs[kind].has(text(dot + 1)) {
                edits.insert(index, format!("{}{DOT}{}", token.text, text(dot + 1)));
                edits.extend([dot, dot + 1].map(|index| (index, String::new())));
            }
        }
    }
    edits
}

/// Removes the samplers from the struct whose first member begins at `start`.
fn take_samplers<'a>(tokens: &[Token<'a>], mut start: usize, edits: &mut Edits) -> Samplers<'a> {
    let mut samplers = Samplers::default();
    let length =
        tokens[start..].iter().take_while(|token| !["{", "}"].contains(&token.text)).count();
    let end = start + length;
    for member in tokens[start..end].split_inclusive(|token| token.text == ";") {
        let is_sampler = |[kind, name]: &[Token; 2]| {
            kind.text.trim_start_matches(['i', 'u']).starts_with("sampler") && name.is_word()
        };
        let is_plain = member.iter().all(|token| !token.is_in_directive);
        match member.array_windows().position(is_sampler).filter(|_| is_plain) {
            Some(at) => {
                let (kind, names) = member[..member.len() - 1].split_at(at + 1);
                let named = declarators(names).map(|(name, rest)| (spell(kind), name, rest));
                samplers.members.extend(named);
                edits.extend((start..start + member.len()).map(|index| (index, String::new())));
            }
            None => samplers.has_other_members = true,
        }
        start += member.len();
    }
    if !samplers.has_other_members && !samplers.members.is_empty() {
        edits.insert(end - 1, "int unused;".into());
    }
    samplers
}

/// Declares the samplers of the `uniform` at `start`, and returns the names that it declares.
fn declare_samplers<'a>(
    tokens: &[Token<'a>],
    start: usize,
    samplers: &Samplers,
    edits: &mut Edits,
) -> Vec<&'a str> {
    let rest = &tokens[start + 2..];
    let ends = |token: &Token| [";", "uniform"].contains(&token.text);
    let Some(length) = rest.iter().position(ends).filter(|&at| rest[at].text == ";") else {
        return Vec::new();
    };
    let (end, mut text, mut names) = (start + 2 + length, String::new(), Vec::new());
    if samplers.has_other_members {
        text.push(';');
    } else {
        edits.extend((start..end).map(|index| (index, String::new())));
    }
    for (name, outer) in declarators(&rest[..length]) {
        for (kind, member, inner) in &samplers.members {
            text += &format!(" uniform {kind} {name}{DOT}{member}{outer}{inner};");
        }
        names.push(name);
    }
    edits.insert(end, text);
    names
}

/// Each name of a list, with what follows it.
fn declarators<'a>(list: &[Token<'a>]) -> impl Iterator<Item = (&'a str, String)> {
    let declarators = list.split(|token| token.text == ",").filter_map(<[Token]>::split_first);
    declarators.map(|(name, rest)| (name.text, spell(rest)))
}

fn spell(tokens: &[Token]) -> String {
    Vec::from_iter(tokens.iter().map(|token| token.text)).join(" ")
}

/// The index just past the subscript that begins at `start`, if one does.
fn after_subscript(tokens: &[Token], start: usize) -> usize {
    /// Keeps the search linear in a file whose brackets do not close.
    const LONGEST: usize = 256;
    let mut depth = 0;
    let is_inside = |token: &&Token| {
        let was_inside = depth > 0;
        depth += i32::from(token.text == "[") - i32::from(token.text == "]");
        was_inside || depth > 0
    };
    start + tokens[start..].iter().take(LONGEST).take_while(is_inside).count()
}
