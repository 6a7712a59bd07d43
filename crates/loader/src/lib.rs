//! Shader files to code and its ABI.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod abi;
mod assembly;
mod assumptions;
mod bundle;
mod child;
mod elf;
mod entry;
mod error;
mod limits;
mod link;
mod listing;
mod llc;
mod load;
mod metadata;
mod object;
mod options;
mod read;
mod shader;
mod usage;

pub use abi::*;
pub use child::Cancel;
pub use error::*;
pub use limits::MAX_NESTING;
pub use listing::{Build, Listing};
pub use load::{assemble_file, disassemble_file, llc_version, load_file, load_text};
pub use options::Options;
pub use read::{read_ir, read_text};
pub use shader::*;
