//! Listings and dumps as tools print them and people edit them.

mod chips;
mod directives;
mod encodings;
mod mesa;
mod other_tools;
mod source_lines;

use quadwave_loader::{Error, Options, Shader, load_text};

fn try_load(text: &str) -> Result<Shader, Error> {
    load_text(text, "in.txt".as_ref(), 1, &Options::default())
}

#[track_caller]
fn load(text: &str) -> Shader {
    try_load(text).unwrap()
}

/// The text must be refused at this line, with a message that has these words.
#[track_caller]
fn assert_refused(text: &str, line: u32, words: &str) {
    let error = try_load(text).map(|shader| shader.listing).unwrap_err();
    assert_eq!(error.location.as_ref().map(|at| at.line), Some(line), "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

fn words(shader: &Shader) -> Vec<u32> {
    shader.image.bytes().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn assumes(shader: &Shader, words: &str) -> bool {
    shader.assumptions.iter().any(|it| it.contains(words))
}

/// A pixel shader of RADV's, whose own lines begin with line 4.
fn radv(code: &str) -> String {
    format!("Pixel Shader\ndisasm:\nBB0:\n{code}\n")
}
