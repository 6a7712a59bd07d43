//! `quadwave exec`, with no Mesa. The programs are shell scripts, or this test binary acting as a
//! small driver.

#![cfg(target_os = "linux")]

mod calls;
mod captures;
mod checks;
mod driver;
mod harness;
mod launches;
mod processes;
mod usage;
