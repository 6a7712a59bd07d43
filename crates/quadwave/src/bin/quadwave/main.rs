//! The `quadwave` command.

fn main() {}
