//! The real implementation.

mod channel;
mod environment;
mod files;
mod folder;
mod hardware;
mod janitor;
mod launcher;
mod rerun;
mod server;
mod session;
mod supervisor;
mod tally;

pub use session::Session;
