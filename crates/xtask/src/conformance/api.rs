//! Holds the public API of the crate `quadwave` to that of the release.

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::harness::tally;
use crate::outside::{project, target_dir};
use crate::release::{COMMIT, api, records};

/// A sample crate with known breaking edits. The comparison runs on it first, to show that it still
/// detects them.
const SAMPLE: &str = "
    mod inner { pub struct Moved(u8); }
    pub use inner::Moved;
    #[derive(Clone)] pub struct Closed { pub a: u8, }
    #[non_exhaustive] pub struct Open { pub b: u8, }
    pub struct Opaque { c: u8, raw: *const u8, }
    pub enum Either { Left, Right { d: u8, }, }
    #[non_exhaustive] pub enum Chip { Old, }
    pub trait Visitor { fn visit(&self); }
    pub const KINDS: [u8; 1] = [0];
    pub fn run(count: u32) {}
";

/// Each edit of the sample is a text and its replacement.
const BREAKS: [(&str, &str); 15] = [
    ("pub fn run", "fn run"),
    ("count: u32", "count: u64"),
    ("pub use inner::Moved;", ""),
    ("pub use inner::Moved;", "pub use std::time::Duration as Moved;"),
    ("Moved(u8)", "Moved(std::rc::Rc<u8>)"),
    ("#[derive(Clone)]", ""),
    ("#[derive(Clone)]", "#[derive(Clone)] #[non_exhaustive]"),
    ("pub a: u8,", "pub a: u8, pub new: u8,"),
    ("pub a: u8,", "pub a: u8, private: u8,"),
    ("pub b: u8,", "pub b: u16,"),
    ("d: u8, },", "d: u8, }, New,"),
    ("d: u8,", "d: u8, new: u8,"),
    ("Old,", "New, Old,"),
    ("fn visit(&self);", "fn visit(&self); fn new(&self);"),
    ("[u8; 1] = [0]", "[u8; 2] = [0, 1]"),
];

const HARMLESS: [(&str, &str); 8] = [
    ("pub struct Moved(u8)", "#[repr(transparent)] pub struct Moved(u8)"),
    ("pub fn run", "pub fn new() {} pub const fn run"),
    ("count: u32", "renamed: u32"),
    (
        "mod inner { pub struct Moved(u8); }",
        "mod other { pub struct Moved(u8); } use other as inner;",
    ),
    ("pub b: u8,", "pub b: u8, pub new: u8,"),
    ("raw: *const u8,", "new: u8,"),
    ("Old,", "Old, New,"),
    ("fn visit(&self);", "fn visit(&self); fn new(&self) {}"),
];

pub(super) fn run() -> Result<()> {
    let sample = api::of_source(SAMPLE)?;
    for (what, edits, breaks) in [
        ("breaking edits are caught", &BREAKS[..], true),
        ("harmless edits pass", &HARMLESS, false),
    ] {
        let outcomes = edits.par_iter().map(|(old, new)| {
            ensure!(SAMPLE.contains(old), "the sample has no `{old}`");
            let edited = api::of_source(&SAMPLE.replace(old, new))?;
            ensure!(sample.is_subset(&edited) != breaks, "`{old}` to `{new}` is misjudged");
            Ok(())
        });
        tally(what, outcomes.collect())?;
    }
    let released = std::fs::read_to_string(records("api.txt")).context("tests/release/api.txt")?;
    let today = api::of_tree(project(), &target_dir())?;
    let outcomes = released.lines().filter(|line| !line.starts_with("# ")).map(|line| {
        ensure!(today.contains(line), "no longer holds: {line}");
        Ok(())
    });
    tally(&format!("statements of the API of {COMMIT} hold"), outcomes.collect())
}
