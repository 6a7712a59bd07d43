//! Standard output and error. Write colours freely: they are stripped unless a terminal wants them.

use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

pub(crate) const PASS: Style = AnsiColor::Green.on_default().bold();
pub(crate) const FAIL: Style = AnsiColor::Red.on_default().bold();
pub(crate) const INCONCLUSIVE: Style = AnsiColor::Yellow.on_default().bold();

/// Buffered standard output, for long listings. Flush it, so that a full disk is reported.
pub(crate) fn stdout() -> impl Write {
    BufWriter::new(anstream::stdout().lock())
}

/// Whether standard output shows colours.
pub(crate) fn has_color() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// Prints text as it is.
pub(crate) fn write(text: &str) -> io::Result<()> {
    let mut out = stdout();
    out.write_all(text.as_bytes()).and_then(|()| out.flush())
}

/// A closed pipe must not change the exit status of a result.
pub(crate) fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}

/// Prints a line of a result that has an exit status.
pub(crate) fn print(text: &str) -> io::Result<()> {
    unless_closed(write(&format!("{text}\n")))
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
