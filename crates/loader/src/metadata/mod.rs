//! What a file says about its functions, in each of the ways that compilers say it.

mod config;
pub(crate) mod descriptor;
mod hsa;
mod pal;
pub(crate) mod raw;
pub(crate) mod registers;
mod tree;

use self::raw::StatedAbi;
use self::registers::known_bits;
use crate::object::Object;

pub(crate) fn of_function(object: &Object, offset: u32) -> StatedAbi {
    let (metadata, chip) = (&object.metadata, object.chip);
    let index = object.functions.iter().rposition(|function| function.0 == offset);
    let name = index.map_or("", |index| &object.functions[index].1);
    let mut stated = hsa::read(metadata, name, chip)
        .or_else(|| pal::read(&metadata.document, name, chip))
        .or_else(|| config::read(object, index))
        .or_else(|| metadata.dumped.clone())
        .unwrap_or_default();
    let abi = &mut stated.abi;
    abi.mode = abi.mode.or(metadata.modes.get(name).map(|&mode| known_bits(mode, chip)));
    if metadata.is_mesa && abi.kernel.is_none() {
        abi.first_user_sgpr = 2;
    }
    stated
}
