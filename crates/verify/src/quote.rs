//! Quotes a line of IR or of assembly in a message.

use quadwave_report::Location;

/// The line's text, and where it is.
pub(crate) fn quote(location: &Location) -> String {
    let text = Vec::from_iter(location.text().split_whitespace()).join(" ");
    format!("`{text}` ({})", location.short())
}
