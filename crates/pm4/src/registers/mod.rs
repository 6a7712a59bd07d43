//! The register table, and the values of a queue's registers.
//!
//! The table has a file for each block of the hardware, such as `compute`; `syntax` says how to read
//! it. It has every field that Mesa's drivers set to something other than zero, and says for each
//! whether it is decoded, refused or ignored. Any other bit that is set makes a launch
//! inconclusive. Names, addresses and bit positions are AMD's, as Mesa's `src/amd/registers` has
//! them.

#[macro_use]
mod syntax;

pub(crate) mod compute;
pub(crate) mod file;
pub(crate) mod geometry;
pub(crate) mod layout;
pub(crate) mod legacy;
pub(crate) mod output;
pub(crate) mod pixel;
pub(crate) mod raster;
mod reasons;
pub(crate) mod space;
pub(crate) mod streamout;
mod table;
pub(crate) mod tessellation;
