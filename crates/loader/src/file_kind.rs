//! The kind of a file, from its name or, for standard input, from its contents.

use std::path::Path;

use regex_lite::Regex;

use crate::bundle::is_bundle;
use crate::llc::bitcode::is_bitcode;
use crate::stdin::{EXTENSION, contents, is_standard_input};
use crate::text::text;

/// A file's extension in lower case. Standard input has the one that suits its contents, or none if
/// they leave it open.
pub fn extension(path: &Path) -> String {
    match is_standard_input(path) {
        true => EXTENSION.get_or_init(|| contents().as_deref().map_or("", kind)).to_string(),
        false => path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase(),
    }
}

fn kind(bytes: &[u8]) -> &'static str {
    /// `s_endpgm` up to gfx10, and from gfx11.
    const ENDS: [u32; 2] = [0xbf81_0000, 0xbfb0_0000];
    let mut words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    match bytes {
        [0x7f, b'E', b'L', b'F', ..] => "o",
        [0x89, b'Q', b'W', b'C', ..] => "qwc",
        [3, 2, 0x23, 7, ..] | [7, 0x23, 2, 3, ..] => "spv",
        _ if is_bundle(bytes) => "o",
        _ if is_bitcode(bytes) => "ll",
        _ => match text(bytes) {
            Ok(text) => kind_of_text(&text),
            Err(_) if words.any(|word| ENDS.contains(&word)) => "bin",
            Err(_) => "",
        },
    }
}

fn kind_of_text(text: &str) -> &'static str {
    const SCENARIO: &str = r"^(?:#!\[|(?:Scenario\s*)?\()";
    const MIR: &str = r"^body:\s+\|";
    const LISTING: &str = r"^[ \t]*(?:s_endpgm|[sv]_\w+_[bfiu](?:16|32|64)\w*[ \t]+[a-z])";
    const IR: &str = r"^[ \t]*(?:define|declare)[ \t][^@\n]*@";
    const GLSL: &str = r"^[ \t]*(?:#[ \t]*version[ \t]+\d|void\s+main(?:Image)?\s*\()";
    let regex = |pattern| Regex::new(pattern).expect("the patterns are valid");
    let has_line = |pattern| {
        let regex = regex(pattern);
        text.lines().any(|line| regex.is_match(line))
    };
    // A scenario may hold a listing, MIR holds IR, and a driver's dump may hold IR and GLSL.
    if regex(SCENARIO).is_match(after_comments(text)) {
        return "ron";
    } else if has_line(LISTING) {
        return "s";
    } else if has_line(MIR) {
        return "mir";
    }
    match (has_line(IR), has_line(GLSL)) {
        (true, false) => "ll",
        (false, true) => "glsl",
        _ => "",
    }
}

/// The text from its first character that is neither white space nor in a comment.
fn after_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let end = match text.get(..2) {
            Some("//") => "\n",
            Some("/*") => "*/",
            _ => return text,
        };
        text = text[2..].split_once(end).map_or("", |(_, rest)| rest);
    }
}

#[cfg(test)]
mod tests {
    use super::kind;

    #[test]
    fn the_contents_give_the_kind() {
        let ir = "; void main() {}\ndefine amdgpu_ps void @main() {\ns_label:\n  ret void\n}\n";
        for (contents, expected) in [
            (&b"\xef\xbb\xbf// (a) note\r\n/* b\n */ (shader: (code: \"\ns_endpgm\"))"[..], "ron"),
            (b"#![enable(implicit_some)]\n(shader: ())", "ron"),
            (b"// (a note)\n  v_mov_b32_e32 v0, 0\n", "s"),
            (&[ir.as_bytes(), b"\ts_endpgm ; BF810000"].concat(), "s"),
            (ir.as_bytes(), "ll"),
            (&[b"--- |\n", ir.as_bytes(), b"body:   |\n"].concat(), "mir"),
            (b"#define A\nvoid mainImage(out vec4 c, vec2 p) {\n  v_is_f32 = 1;\n}", "glsl"),
            (b"\xff\xfe#\0v\0e\0r\0s\0i\0o\0n\0 \x004\0", "glsl"),
            (&[b"#version 450\n", ir.as_bytes()].concat(), ""),
            (b"\x03\x02\x23\x07\0\0\x01\0", "spv"),
            (b"\0\0\x80\xbf\0\0\xb0\xbf", "bin"),
            (b"\x1f\x8b\x08\0", ""),
        ] {
            assert_eq!(kind(contents), expected, "{}", String::from_utf8_lossy(contents));
        }
    }
}
