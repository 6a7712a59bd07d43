//! Changes values in a scenario's text, and keeps every other byte.

use std::ops::Range;

use crate::outline::{Node, ValuePath};

/// One change to a scenario's text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Edit {
    /// Replaces a value.
    Set(ValuePath, String),
    /// Adds an entry at the end of a map, list or structure.
    Add(ValuePath, String),
}

/// The text with the edits made. `None` if one of them names a value that is not written.
pub(crate) fn apply(text: &str, edits: &[Edit]) -> Option<String> {
    let (sets, others): (Vec<_>, Vec<_>) =
        edits.iter().partition(|edit| matches!(edit, Edit::Set(..)));
    let mut text = splice(text, &sets)?;
    // An addition's commas depend on its neighbours, so additions are applied one at a time.
    for edit in others {
        text = splice(&text, &[edit])?;
    }
    Some(text)
}

fn splice(text: &str, edits: &[&Edit]) -> Option<String> {
    let outline = Node::outline(text);
    let mut splices = Vec::new();
    for edit in edits {
        match edit {
            Edit::Set(place, value) => {
                splices.push((outline.find(text, place)?.span.clone(), value.clone()));
            }
            Edit::Add(place, entry) => {
                splices.extend(addition(text, outline.find(text, place)?, entry));
            }
        }
    }
    splices.sort_by_key(|(span, _)| span.start);
    let (mut result, mut copied) = (String::new(), 0);
    for (span, replacement) in splices {
        result += &text[copied..span.start];
        result += &replacement;
        copied = span.end;
    }
    Some(result + &text[copied..])
}

/// Where the line of `position` starts, if only blanks come before it on that line.
fn blank_line_start(text: &str, position: usize) -> Option<usize> {
    let start = text[..position].rfind('\n')? + 1;
    text[start..position].trim().is_empty().then_some(start)
}

/// The splices that add an entry. It gets a line of its own if the closing bracket has one.
fn addition(text: &str, parent: &Node, entry: &str) -> Vec<(Range<usize>, String)> {
    let closer = parent.span.end - 1;
    let last = parent.children.last();
    let comma = last.filter(|last| last.comma.is_none()).map(|last| last.span.end);
    let (position, entry) = match blank_line_start(text, closer) {
        Some(start) => {
            let sibling = last.map(|last| last.entry_span().start);
            let indent = sibling.and_then(|at| Some(text[blank_line_start(text, at)?..at].into()));
            let indent = indent.unwrap_or(format!("{}    ", &text[start..closer]));
            let newline = if text[..start].ends_with("\r\n") { "\r\n" } else { "\n" };
            let lines = format!("{entry},");
            (start, lines.lines().flat_map(|line| [&indent, line, newline]).collect())
        }
        None => {
            let entry: String = entry.lines().map(str::trim_start).collect();
            (closer, if last.is_some() { format!(" {entry}") } else { entry })
        }
    };
    let comma = comma.map(|at| (at..at, ",".to_owned()));
    comma.into_iter().chain([(position..position, entry)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lanes() -> ValuePath {
        ValuePath::top("lanes")
    }

    #[test]
    fn entries_on_one_line_stay_on_one_line() {
        let edits =
            [Edit::Set(lanes().number(1).item(0), "5".into()), Edit::Add(lanes(), "2: [3]".into())];
        let edited = apply("(lanes: {0: [1], 1: [2 /* two */]})", &edits);
        assert_eq!(edited.unwrap(), "(lanes: {0: [1], 1: [5 /* two */], 2: [3]})");
    }

    #[test]
    fn entries_on_lines_of_their_own_keep_indent_comments_and_line_ends() {
        let text = "(lanes: {\r\n\t0: [1],\r\n\t1: [2] // kept\r\n})";
        let edits = [Edit::Add(lanes(), "2: [3]".into())];
        assert_eq!(
            apply(text, &edits).unwrap(),
            "(lanes: {\r\n\t0: [1],\r\n\t1: [2], // kept\r\n\t2: [3],\r\n})"
        );
    }
}
