//! What the assembler keeps of the encodings that a disassembler printed.

use super::line::Line;

/// An instruction as the disassembler saw it.
pub(super) struct OriginalEncoding {
    pub part: usize,
    /// The address that the line states, or else the total size of the encodings before it.
    pub address: u64,
    pub bytes: Vec<u8>,
    pub is_edited: bool,
}

/// The first words of an instruction whose encoding continues on the next line. A disassembler that
/// lacks an opcode skips one word, and prints the rest as other instructions.
pub(super) struct PartialInstruction<'a> {
    pub line: Line<'a>,
    pub address: u64,
    pub bytes: Vec<u8>,
}

/// The numbers of the lines whose text and encoding could not both be used.
#[derive(Default)]
pub(super) struct EncodingMismatches {
    pub unread: Vec<u32>,
    pub edited: Vec<u32>,
}

impl EncodingMismatches {
    pub(super) fn assumptions(&self) -> impl Iterator<Item = String> {
        let lines = |numbers: &[u32]| match numbers {
            [] => None,
            [only] => Some(format!("line {only}")),
            [first, rest @ ..] => Some(format!("line {first} and {} more", rest.len())),
        };
        let unread = lines(&self.unread).map(|lines| {
            format!("the encoding holds in {lines}, where the text is not understood")
        });
        let edited = lines(&self.edited)
            .map(|lines| format!("the text holds in {lines}, where the encoding differs"));
        unread.into_iter().chain(edited)
    }
}
