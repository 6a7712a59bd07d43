//! Lines that have both text and an encoding, as disassemblers print them.
//!
//! Text loses bits, such as whether a small constant was a literal, so the encoding is used while
//! the two agree. Where they do not, a user has edited the text, and the text is used.

use std::collections::BTreeSet;

use quadwave_isa::{
    Assembled, DecodeError, Target, WaveSize, assemble, decode, disassemble, intended_operation,
};

use super::assembler::Assembler;
use super::line::Line;
use super::original::{OriginalEncoding, PartialInstruction};
use crate::error::LoadResult;

/// Modifiers that AMD's syntax may omit although their value is not LLVM's default.
const AMD_DEFAULTS: &[&str] = &["dmask:", "wait_exp:", "wait_v", "op_sel_hi:", "dst_unused:"];

impl<'a> Assembler<'a> {
    pub(super) fn encoded_instruction(&mut self, line: Line<'a>, bytes: Vec<u8>) -> LoadResult<()> {
        if line.words().1 == "\"\"" {
            let cause = "Mesa's LLVM printed no target for this branch; dump the shader with ACO";
            return Err(line.invalid(line.code, cause));
        }
        let address = line.address().unwrap_or(self.encoded_size);
        self.encoded_size += bytes.len() as u64;
        if let Some(mut unfinished) = self.unfinished.take() {
            unfinished.bytes.extend(bytes);
            return self.append_decoded(unfinished, line);
        }
        match self.assemble(&line, self.target) {
            Ok(mut code) => {
                let is_edited = code.fixup.is_none() && !agree(&line, &code, &bytes, self.target);
                if is_edited {
                    self.mismatches.edited.push(line.number);
                } else if code.fixup.is_none() {
                    code.bytes.clone_from(&bytes);
                }
                let original = OriginalEncoding { part: self.part, address, bytes, is_edited };
                self.append(line, code, None, Some(original))
            }
            Err(problem) => {
                let is_wrong_size =
                    !self.hints.is_wave_size_stated && self.fits_other_wave_size(&line);
                if is_wrong_size || !may_describe(&line, &bytes, self.target) {
                    return Err(problem);
                }
                self.mismatches.unread.push(line.number);
                self.append_decoded(PartialInstruction { line, address, bytes }, line)
            }
        }
    }

    fn fits_other_wave_size(&self, line: &Line) -> bool {
        let is_narrow = self.target.wave_size == WaveSize::W32;
        let wave_size = if is_narrow { WaveSize::W64 } else { WaveSize::W32 };
        self.assemble(line, Target::new(self.target.chip(), wave_size)).is_ok()
    }

    /// Appends each whole instruction in `words`, whose last bytes came from `last_line`. An
    /// incomplete one is kept for the next line to finish.
    fn append_decoded(
        &mut self,
        words: PartialInstruction<'a>,
        last_line: Line<'a>,
    ) -> LoadResult<()> {
        let (mut line, mut address, mut rest) = (words.line, words.address, &words.bytes[..]);
        while !rest.is_empty() {
            let (text, size) = match disassemble(rest, self.target) {
                Ok(instruction) => instruction,
                Err(DecodeError::Truncated) => {
                    self.unfinished =
                        Some(PartialInstruction { line, address, bytes: rest.to_vec() });
                    break;
                }
                Err(DecodeError::Invalid) => {
                    let cause = format!("this encoding is no instruction of {}", self.target);
                    return Err(line.invalid(line.comment, cause));
                }
            };
            let bytes = rest[..size].to_vec();
            let code = Assembled { bytes: bytes.clone(), fixup: None };
            let original = OriginalEncoding { part: self.part, address, bytes, is_edited: false };
            self.append(line, code, Some(text), Some(original))?;
            (line, address, rest) = (last_line, address.wrapping_add(size as u64), &rest[size..]);
        }
        Ok(())
    }

    pub(super) fn expect_whole_instructions(&self) -> LoadResult<()> {
        match &self.unfinished {
            Some(PartialInstruction { line, .. }) => {
                Err(line.invalid(line.comment, "this encoding stops within an instruction"))
            }
            None => Ok(()),
        }
    }
}

/// Whether a disassembler could print this line's text for the encoding.
fn agree(line: &Line, code: &Assembled, encoding: &[u8], target: Target) -> bool {
    if code.bytes == encoding {
        return true;
    }
    let Some((ours, _)) =
        disassemble(encoding, target).ok().filter(|printed| printed.1 == encoding.len())
    else {
        return false;
    };
    let is_mixed = decode(&code.bytes, target)
        .is_ok_and(|decoded| decoded.info().valu().is_some_and(|valu| valu.mix.is_some()));
    // Old LLVM takes a literal of `v_fma_mix` for 16 bits, and prints only those.
    let has_short_literal = is_mixed
        && (encoding.len(), code.bytes.len()) == (12, 12)
        && code.bytes[..10] == encoding[..10]
        && code.bytes[10..] == [0, 0];
    // Older LLVM has no `lit(…)`, and AMD's syntax no `_e64`.
    let mut plain = ours.replace("lit(", "(");
    if !line.words().0.contains("_e32") {
        plain = plain.replacen("_e64 ", " ", 1);
    }
    if line.is_in_amd_syntax() {
        let is_left_out = |word: &&str| {
            AMD_DEFAULTS.iter().any(|name| word.starts_with(name) && !line.code.contains(name))
        };
        plain = Vec::from_iter(plain.split(' ').filter(|word| !is_left_out(word))).join(" ");
    }
    let spells =
        |text: &str| assemble(text, target, &|_| None).is_ok_and(|assembled| assembled == *code);
    has_short_literal || spells(&ours) || spells(&plain) || spells(&ours.replace("lit(", "("))
}

/// Whether text that does not assemble is plausibly what a disassembler printed for `encoding`. If
/// not, it is a mistake in the user's edit.
fn may_describe(line: &Line, encoding: &[u8], target: Target) -> bool {
    let (mnemonic, operands) = line.words();
    // ACO prints these where LLVM's disassembler fails.
    if mnemonic.starts_with(['(', '<']) || operands.ends_with("+ clamp") || operands == "+ sdwa" {
        return true;
    }
    let (Ok(decoded), Ok((ours, _))) = (decode(encoding, target), disassemble(encoding, target))
    else {
        return false;
    };
    let intended = intended_operation(mnemonic, target.chip());
    let (named, encoded) = (registers(operands), registers(&ours));
    // For an image variant that LLVM lacks, it prints only the first register of each operand.
    let has_registers =
        named == encoded || decoded.info().image().is_some() && named.is_subset(&encoded);
    if intended.is_some_and(|intended| intended != decoded.op()) || !has_registers {
        return false;
    }
    // AMD's disassembler, known by its addresses, has its own keywords. Mesa uses LLVM's.
    let takes_any_word = intended.is_none() || line.address().is_some();
    let is_in_encoding = |number: u64| {
        encoding.as_chunks().0.iter().any(|&word| u64::from(u32::from_le_bytes(word)) == number)
    };
    words(operands).all(|word| {
        let number = match word.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => word.parse().ok(),
        };
        words(&ours).any(|own| own == word)
            || encoded.contains(word)
            || number.is_some_and(is_in_encoding)
            || takes_any_word && number.is_none_or(|number| number <= 0xffff)
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

/// The first register of each SGPR or VGPR operand in the text.
fn registers(text: &str) -> BTreeSet<String> {
    let is_register = |word: &&str| {
        word.strip_prefix(['s', 'v']).is_some_and(|number| number.parse::<u32>().is_ok())
    };
    words(&text.replace("v[", "v").replace("s[", "s"))
        .filter(is_register)
        .map(str::to_owned)
        .collect()
}
