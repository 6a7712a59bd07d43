//! Parses IR as LLVM 14 to 22 print it, and as it is written by hand.

mod attributes;
mod definitions;
mod instruction;
mod metadata;
mod parser;
mod tokens;
mod value;
