//! Instructions as bit fields: the step between bytes and both text and meaning.

pub(crate) mod code;
mod encoded;
mod entry;
mod field;
mod layout;
mod shape;
mod table;

pub use code::{has_null, has_vop3_literal, no_scalar_address, null};
pub(crate) use encoded::Encoded;
pub use entry::{TableEntry, opcodes};
pub use field::{Field, Fields};
pub use layout::{Family, Form, Layout, words_of};
pub(crate) use table::{OpcodeRow, Slot, Style, Table, Value};
