//! Standard output and error. Write colours freely: they are stripped unless a terminal wants them.

use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

pub(crate) const PASS: Style = AnsiColor::Green.on_default().bold();
pub(crate) const FAIL: Style = AnsiColor::Red.on_default().bold();
pub(crate) const DOUBT: Style = AnsiColor::Yellow.on_default().bold();

/// Buffered standard output, for long listings. Flush it, so that a full disk is reported.
pub(crate) fn stdout() -> impl Write {
    BufWriter::new(anstream::stdout().lock())
}

/// Whether standard output shows colours.
pub(crate) fn has_color() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// Prints part of a result that has an exit status. A closed pipe must not change that status.
pub(crate) fn print(text: &str) -> io::Result<()> {
    match writeln!(anstream::stdout().lock(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Prints one object as one line.
pub(crate) fn print_json(object: &impl Serialize) -> io::Result<()> {
    print(&serde_json::to_string(object)?)
}

/// Prints on standard error.
pub(crate) fn complain(text: &str) {
    // There is nowhere left to report a failure of standard error itself.
    let _ = writeln!(anstream::stderr().lock(), "{text}");
}
