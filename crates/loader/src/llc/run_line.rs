//! A test's RUN lines, as far as they say how `llc` is called.

use std::collections::BTreeMap;

use super::sed::SedCommand;

/// One RUN line.
pub(crate) struct RunLine {
    /// The line, with its continuations joined.
    pub text: String,
    /// The words of each command that calls `llc`, directly or through `not`.
    pub llc_commands: Vec<Vec<String>>,
    /// The edits to the file before `llc` reads it. `None` if a call of `sed` is not understood.
    pub edits: Option<Vec<SedCommand>>,
}

impl RunLine {
    /// The file's RUN lines, in order.
    pub(crate) fn all_in(ir: &str) -> Vec<Self> {
        let lines =
            ir.lines().filter_map(|line| line.trim_start_matches([';', ' ']).strip_prefix("RUN:"));
        let lines = Vec::from_iter(lines.map(str::trim)).join("\n").replace("\\\n", " ");
        let mut edited_files = BTreeMap::new();
        lines.lines().map(|line| Self::parse(line, &mut edited_files)).collect()
    }

    /// `edited_files` has the edits behind each file that `sed` has written, such as `%t.ll`.
    fn parse(text: &str, edited_files: &mut BTreeMap<String, Option<Vec<SedCommand>>>) -> Self {
        let (mut llc_commands, mut edits) = (Vec::new(), Some(Vec::new()));
        for words in commands(text) {
            let file = |word: &String| edited_files.get(word.trim_start_matches('<'));
            if let Some(earlier) = words.iter().find_map(file).filter(|_| llc_commands.is_empty()) {
                edits.clone_from(earlier);
            }
            if words.iter().take(3).any(|word| word == "llc") {
                llc_commands.push(words);
            } else if words[0] == "sed" && llc_commands.is_empty() {
                let own = SedCommand::of_arguments(&words[1..]);
                edits = edits.zip(own).map(|(earlier, own)| [earlier, own].concat());
                if let Some(at) = words.iter().rposition(|word| word.starts_with('>')) {
                    edited_files.insert(words[at..].concat()[1..].to_owned(), edits.clone());
                }
            }
        }
        Self { text: text.to_owned(), llc_commands, edits }
    }
}

/// The words of each command of a line, which `|` and `&` separate outside quotes.
fn commands(line: &str) -> impl Iterator<Item = Vec<String>> {
    let mut quote = None;
    let is_separator = move |letter: char| {
        match quote {
            None if matches!(letter, '\'' | '"') => quote = Some(letter),
            Some(open) if open == letter => quote = None,
            _ => {}
        }
        quote.is_none() && matches!(letter, '|' | '&')
    };
    line.split(is_separator).filter_map(shlex::split).filter(|words| !words.is_empty())
}
