//! Reads piglit's lists of tests, and puts them in a repeatable random order.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::read::GzDecoder;
use sha2::{Digest, Sha256};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Test {
    /// The parts of piglit's name, joined by `@`, as Mesa's lists of failures have it.
    pub name: String,
    /// A program of piglit's `bin`, and its arguments.
    pub command: Vec<String>,
}

impl Test {
    pub(super) fn folder(&self) -> &str {
        self.name.rsplit_once('@').map_or("", |(folder, _)| folder)
    }
}

/// The tests of a profile, such as `shader`.
pub(super) fn read(piglit: &Path, profile: &str) -> Result<Vec<Test>> {
    let path = piglit.join(format!("tests/{profile}.xml.gz"));
    let read = || parse(&io::read_to_string(GzDecoder::new(File::open(&path)?))?);
    read().with_context(|| path.display().to_string())
}

/// Leaves out the tests of GLX and WGL, which piglit itself skips on EGL.
fn parse(xml: &str) -> Result<Vec<Test>> {
    let document = roxmltree::Document::parse(xml)?;
    let mut tests = Vec::new();
    for node in document.root_element().children().filter(|node| node.has_tag_name("Test")) {
        // A value is a Python string, or a list of them. None has an escape or a quote inside.
        let option = |name| {
            let option = node.children().find(|option| option.attribute("name") == Some(name))?;
            let strings = option.attribute("value")?.split('\'').skip(1).step_by(2);
            Some(Vec::from_iter(strings.map(String::from)))
        };
        if option("require_platforms").is_some() {
            continue;
        }
        let name = node.attribute("name").context("a test has no name")?.to_owned();
        let command = option("command").or_else(|| option("filename"));
        let mut command = command.with_context(|| format!("{name} has no command"))?;
        match (node.attribute("type"), &mut command[..]) {
            (Some("cl"), _) => {}
            (Some("cl_prog"), _) => command.insert(0, "cl-program-tester".into()),
            (Some("gl_builtin"), [_, file]) => file.insert_str(0, "tests/"),
            _ => command.extend(["-auto", "-fbo"].map(String::from)),
        }
        tests.push(Test { name, command });
    }
    Ok(tests)
}

/// One test of each folder, and then the rest. Both parts are sorted by a hash of the name.
pub(super) fn order(mut tests: Vec<Test>, seed: u64) -> Vec<Test> {
    tests.sort_by_cached_key(|test| Sha256::digest(format!("{seed}:{}", test.name)).to_vec());
    let mut folders = HashSet::new();
    let (firsts, rest): (Vec<_>, Vec<_>) =
        tests.into_iter().partition(|test| folders.insert(test.folder().to_owned()));
    [firsts, rest].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_type_of_test_gets_its_command() {
        let xml = r#"<PiglitTestList>
            <Test type="gl" name="a@b"><option name="command" value="['p', 'tf 1']"/></Test>
            <Test type="gl" name="glx@c"><option name="require_platforms" value="['glx']"/></Test>
            <Test type="cl_prog" name="d"><option name="filename" value="'d.cl'"/></Test>
            </PiglitTestList>"#;
        let commands = parse(xml).unwrap().into_iter().map(|test| test.command.join("|"));
        assert_eq!(Vec::from_iter(commands), ["p|tf 1|-auto|-fbo", "cl-program-tester|d.cl"]);
    }

    #[test]
    fn the_order_starts_with_every_folder_and_depends_on_the_seed_alone() {
        let names = (0..50).map(|number| format!("large@{number}")).chain(["small@0".into()]);
        let tests = Vec::from_iter(names.map(|name| Test { name, command: Vec::new() }));
        let first = order(tests.clone(), 1);
        assert_ne!(first[0].folder(), first[1].folder());
        assert_eq!(first, order(tests.iter().rev().cloned().collect(), 1));
        assert_ne!(first, order(tests, 2));
    }
}
