//! Cuts one function out of a test, so that `llc` need not compile the others.

/// A function's definition.
pub(super) struct Definition<'a> {
    pub name: &'a str,
    text: &'a str,
}

/// A test, split into its definitions and the rest.
pub(super) struct Test<'a> {
    pub definitions: Vec<Definition<'a>>,
    /// Everything else, without the comments that are not RUN lines.
    rest: String,
}

fn without_checks(text: &str) -> String {
    let is_kept = |line: &&str| !line.trim_start().starts_with(';') || line.contains("RUN:");
    text.split_inclusive('\n').filter(is_kept).collect()
}

impl<'a> Test<'a> {
    pub(super) fn new(mut text: &'a str) -> Self {
        let (mut definitions, mut rest) = (Vec::new(), String::new());
        while let Some(start) = text.find("\ndefine ")
            && let Some(length) = text[start..].find("\n}")
            && let Some((_, named)) = text[start..start + length].split_once('@')
        {
            let (name, end) = (named.split('(').next().unwrap_or(named), start + length + 2);
            definitions.push(Definition { name, text: &text[start..end] });
            rest += &text[..start];
            text = &text[end..];
        }
        Self { definitions, rest: without_checks(&(rest + text)) }
    }

    /// The test with only this definition, and those that anything kept refers to.
    pub(super) fn with_only(&self, chosen: &Definition) -> String {
        let mut text = self.rest.clone() + &without_checks(chosen.text);
        let mut others =
            Vec::from_iter(self.definitions.iter().filter(|other| other.name != chosen.name));
        while let Some(index) = others.iter().position(|other| mentions(&text, other.name)) {
            text += &without_checks(others.remove(index).text);
        }
        text + "\n"
    }
}

fn mentions(text: &str, name: &str) -> bool {
    let continues = |letter: char| letter.is_alphanumeric() || "._$-".contains(letter);
    text.split('@')
        .skip(1)
        .any(|after| after.strip_prefix(name).is_some_and(|rest| !rest.starts_with(continues)))
}

#[cfg(test)]
mod tests {
    use super::Test;

    #[test]
    fn a_function_keeps_its_callees_and_run_lines() {
        let test = Test::new(
            "; RUN: llc\ndefine void @f() {\n; CHECK: @g2\n  call void @g()\n}\n\
             define void @g() {\n}\ndefine void @g2() {\n}\n",
        );
        let text = test.with_only(&test.definitions[0]);
        assert!(text.contains("RUN: llc") && text.contains("define void @g()"), "{text}");
        assert!(!text.contains("g2"), "{text}");
    }
}
