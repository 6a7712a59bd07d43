//! The stated limits on a capture, which the recorder and the reader both enforce.
//! `docs/limits.md` lists them.

/// Bytes in the file.
pub(crate) const FILE_BYTES: u64 = 16 << 30;
/// Launches in the file.
pub(crate) const LAUNCHES: usize = 1 << 20;
/// Distinct pages in the file.
pub(crate) const PAGES: usize = 1 << 24;
/// Bytes in the index or in a block of launches, before compression.
pub(crate) const BLOCK_BYTES: usize = 32 << 20;

/// Pages that one launch touches.
pub(crate) const LAUNCH_PAGES: usize = 1 << 20;
/// Mappings that one launch uses.
pub(crate) const LAUNCH_MAPPINGS: usize = 1 << 15;
/// Bytes in the buffers that they show, touched or not.
pub(crate) const LAUNCH_BUFFER_BYTES: u64 = 64 << 30;
