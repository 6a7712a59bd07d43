//! Shader files to code and its ABI.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod abi;
mod aco_lines;
mod assembly;
mod assumptions;
mod build;
mod bundle;
pub mod child;
mod dwarf;
mod elf;
mod entry;
mod error;
mod file_kind;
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
mod source_map;
mod stdin;
mod text;
mod usage;

pub use abi::*;
pub use aco_lines::aco_line_rows;
pub use build::Build;
pub use child::Cancel;
pub use error::*;
pub use file_kind::extension;
pub use limits::MAX_NESTING;
pub use listing::Listing;
pub use llc::tools::on_llc_choice;
pub use load::{assemble_file, disassemble_file, llc_version, load_file, load_text};
pub use options::Options;
pub use read::read_ir;
pub use shader::*;
pub use source_map::{LineRow, SourceMap, SourcePosition};
pub use stdin::is_standard_input;
pub use text::{read_bytes, read_text};
