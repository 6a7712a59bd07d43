//! Lowers loads, stores and atomics. Lanes never race, because each store gives every lane its own
//! word.

use super::lower::{Lowering, pick};
use super::tree::{Selectors, StatementKind};
use super::weights;
use crate::builder::Value;

/// Each store or atomic has its own range of the output buffer, called a site: a word for each of
/// 64 lanes.
const SITE_BYTES: u32 = 256;
/// How many sites fit in the buffer.
const SITES: u32 = 60;

impl Lowering<'_> {
    /// Lowers a memory statement. `None` if it cannot be used here or in this dialect.
    pub(crate) fn access(&mut self, kind: StatementKind, selectors: Selectors) -> Option<()> {
        // Four sites are reserved for the stores of the exit block.
        let (has_room, has_opaque_pointers) = (self.sites + 4 < SITES, self.dialect.llvm >= 15);
        match kind {
            StatementKind::Load => {
                let offset = self.code.int("and", &self.defined_word(selectors.first), 0xfc);
                let word = self.load("i32", &offset);
                self.assign(selectors, word);
            }
            StatementKind::ScalarLoad if has_opaque_pointers => {
                let index = self.code.int("and", &self.defined_word(selectors.first), 63);
                let first = self.first_lane(&index)?;
                let address = self
                    .code
                    .value(format!("getelementptr i32, ptr addrspace(4) %table, i32 {first}"));
                let word = self.code.value(format!("load i32, ptr addrspace(4) {address}"));
                // The first active lane may be a helper, so the IR does not fix the index.
                self.assign_maybe_undefined(selectors, word);
            }
            StatementKind::Store if has_room => self.store(&self.any(selectors.first)),
            StatementKind::PointerStore if has_room && has_opaque_pointers => {
                let offset = self.own_word();
                let address = self
                    .code
                    .value(format!("getelementptr i8, ptr addrspace(1) %memory, i32 {offset}"));
                self.code.effect(format!(
                    "store i32 {}, ptr addrspace(1) {address}",
                    self.any(selectors.first)
                ));
            }
            StatementKind::Atomic if has_room => self.atomic(selectors),
            StatementKind::Pressure if self.depth == 0 && self.held.is_empty() => {
                let start = self.code.int("shl", &self.lane.clone(), 4);
                for number in 0..weights::HELD_VECTORS {
                    let offset = self.code.int("add", &start, 16 * number);
                    let vector = self.load("<4 x i32>", &offset);
                    self.held.push(vector);
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn load(&mut self, result: &str, offset: &str) -> Value {
        let name =
            format!("amdgcn.raw.buffer.load.{}", if result == "i32" { result } else { "v4i32" });
        self.code.call(
            result,
            &name,
            &["<4 x i32> %in", &format!("i32 {offset}"), "i32 0", "i32 0"],
        )
    }

    /// Reserves a new site, and returns its byte offset.
    fn site(&mut self) -> u32 {
        self.sites += 1;
        SITE_BYTES * (self.sites - 1)
    }

    /// The byte offset of this lane's word in a new site.
    fn own_word(&mut self) -> Value {
        let (within, start) = (self.code.int("shl", &self.lane.clone(), 2), self.site());
        if start == 0 { within } else { self.code.int("add", &within, start) }
    }

    pub(crate) fn store(&mut self, word: &str) {
        let (data, offset) = (format!("i32 {word}"), format!("i32 {}", self.own_word()));
        self.code.call(
            "void",
            "amdgcn.raw.buffer.store.i32",
            &[&data, "<4 x i32> %out", &offset, "i32 0", "i32 0"],
        );
    }

    /// Lowers an atomic. Only commutative operations are used, so the lanes' order does not affect
    /// memory.
    fn atomic(&mut self, selectors: Selectors) {
        let offset = if selectors.second.is_multiple_of(4) {
            self.own_word()
        } else {
            self.site().to_string()
        };
        let data = if selectors.form.is_multiple_of(2) {
            "1".to_owned()
        } else {
            self.defined_word(selectors.first)
        };
        let name = format!(
            "amdgcn.raw.buffer.atomic.{}.i32",
            pick(&["add", "add", "add", "sub", "umax", "xor", "smin"], selectors.form)
        );
        let old = self.code.call(
            "i32",
            &name,
            &[&format!("i32 {data}"), "<4 x i32> %out", &format!("i32 {offset}"), "i32 0", "i32 0"],
        );
        if selectors.constant.is_multiple_of(3) && !self.is_in_unstructured_arm {
            // The old value depends on the lanes' order, and is undefined in helper lanes.
            self.assign_maybe_undefined(selectors, old);
        }
    }

    /// Uses the vectors that were kept live for register pressure: XORs them together, and adds the
    /// elements of the result to variable 0.
    pub(crate) fn release_held(&mut self) {
        self.code.feature = StatementKind::Pressure.into();
        let held = std::mem::take(&mut self.held).into_iter();
        let Some(mixed) = held
            .reduce(|mixed, vector| self.code.value(format!("xor <4 x i32> {mixed}, {vector}")))
        else {
            return;
        };
        let word =
            self.code.call("i32", "vector.reduce.add.v4i32", &[&format!("<4 x i32> {mixed}")]);
        self.variables[0] = self.code.int("add", &self.defined_word(0), word);
    }
}
