//! Compiles this crate a second time, as the shared library that the first form embeds.
//!
//! `cargo install` installs only executables, and stable Cargo cannot depend on a `cdylib`.

use std::env;
use std::path::PathBuf;
use std::process::Command;

/// The architectures whose `struct stat` and calling convention `src/program/libc.rs` describes.
const ARCHITECTURES: [&str; 3] = ["x86_64", "aarch64", "riscv64"];

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-check-cfg=cfg(shared_library, supported)");
    let variable = |name| env::var(name).unwrap_or_else(|_| panic!("Cargo sets {name}"));
    let is_supported = variable("CARGO_CFG_TARGET_OS") == "linux"
        && variable("CARGO_CFG_TARGET_POINTER_WIDTH") == "64"
        && variable("CARGO_CFG_TARGET_ENDIAN") == "little"
        && ARCHITECTURES.contains(&variable("CARGO_CFG_TARGET_ARCH").as_str());
    if !is_supported {
        return;
    }
    println!("cargo::rustc-cfg=supported");

    // The user's RUSTFLAGS are left out: a sanitizer or a profiler would need its runtime in every
    // program that loads the library.
    let mut rustc = Command::new(variable("RUSTC"));
    rustc
        .args(["src/lib.rs", "--edition=2024", "--crate-type=cdylib", "--cfg=shared_library"])
        .args(["--crate-name=quadwave_preload", "--cap-lints=allow", "-Cstrip=symbols"])
        .args(["-Cpanic=abort", "-Copt-level=s", "-Clto", "-Ctarget-feature=-crt-static"])
        .args(["--target", &variable("TARGET"), "-o"])
        .arg(PathBuf::from(variable("OUT_DIR")).join("library.so"));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    let status = rustc.status().expect("the compiler that Cargo names can be started");
    assert!(status.success(), "the preloaded library did not compile");
}
