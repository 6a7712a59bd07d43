//! Compact forms for a page's bulky data.

use std::collections::HashMap;
use std::hash::Hash;
use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::ZlibEncoder;

/// Gives each distinct value a number, in the order of first use.
pub(super) struct Interner<T> {
    numbers: HashMap<T, u32>,
    pub values: Vec<T>,
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub(super) fn new() -> Self {
        Self { numbers: HashMap::new(), values: Vec::new() }
    }

    pub(super) fn number(&mut self, value: T) -> u32 {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() as u32 - 1
        })
    }
}

/// Little-endian words, deflated and in base 64.
pub(super) fn pack(words: &[u32]) -> String {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    let written = encoder.write_all(bytemuck::cast_slice(words));
    STANDARD.encode(written.and_then(|()| encoder.finish()).expect("a vector takes any bytes"))
}

/// The low and the high word.
pub(super) fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

pub(super) fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("its keys are text")
}
