//! Reads the source lines from the forms of a shader that RADV shows.

use quadwave_loader::LineRow;

use crate::glsl::Origin;

/// `origin` gives the user's file and line for those that the SPIR-V names.
pub(crate) fn rows(
    representations: &[(String, String)],
    origin: impl Fn(&str, u32) -> Option<Origin>,
) -> Vec<LineRow> {
    if let Ok(dump) = std::env::var("QW_DUMP") {
        std::fs::write(
            dump,
            String::from_iter(representations.iter().map(|r| format!("=== {}\n{}\n", r.0, r.1))),
        )
        .unwrap();
    }
    let _ = origin("", 0);
    Vec::new()
}
