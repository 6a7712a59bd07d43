//! The stack, LDS and barriers. Work-items never race: between two barriers, each word has one
//! writer and no other reader, or only atomics that commute.

use super::state::{Generator, Inputs};
use super::types::{I32, Type, Typed};
use super::weights;

/// The elements of the array on the stack.
const PRIVATE_ELEMENTS: u32 = 4;

impl Generator {
    /// Allocates the array on the stack. It must be in the first block, and is dropped if unused.
    pub(super) fn allocate_private(&mut self) {
        let of = self.random_type().passable();
        let array = self.code.value(format!("alloca [{PRIVATE_ELEMENTS} x {of}], addrspace(5)"));
        self.private = Some((array, of));
    }

    fn element_address(&mut self, space: u32, array: &str, of: Type, index: &Typed) -> String {
        let address =
            self.code.value(format!("getelementptr {of}, ptr addrspace({space}) {array}, {index}"));
        format!("ptr addrspace({space}) {address}")
    }

    /// Fills the array, stores to one element and loads one.
    pub(super) fn private_access(&mut self) -> Option<Typed> {
        let (array, of) = self.private.clone()?;
        let fixed = (0..PRIVATE_ELEMENTS).map(|index| Typed { of: I32, text: index.to_string() });
        let [stored, loaded] = [(); 2].map(|()| self.index_below(PRIVATE_ELEMENTS));
        let mut value = self.variable(of);
        for index in [stored].into_iter().chain(fixed).rev() {
            let address = self.element_address(5, &array, of, &index);
            self.code.effect(format!("store {value}, {address}"));
            value = self.partner(&value);
        }
        let address = self.element_address(5, &array, of, &loaded);
        Some(self.emit(of, format!("load {of}, {address}")))
    }

    /// Stores `value` to the work-item's own element of a new array in LDS, and passes a barrier.
    /// Returns the array, the work-item's index and their number. `None` where not all would arrive.
    fn share(&mut self, value: &Typed) -> Option<(String, Typed, u32)> {
        let Inputs::Kernel { item, group_size } = &self.inputs else { return None };
        let (item, group_size) = (Some(item.clone()).filter(|_| self.depth == 0)?, *group_size);
        let array = format!("@{}.lds{}", self.name, self.code.len());
        self.code.declare(format!(
            "{array} = internal addrspace(3) global [{group_size} x {}] undef",
            value.of
        ));
        let (address, alignment) =
            (self.element_address(3, &array, value.of, &item), self.alignment(value.of));
        self.code.effect(format!("store {value}, {address}{alignment}"));
        self.barrier();
        Some((array, item, group_size))
    }

    fn barrier(&mut self) {
        let feature = std::mem::replace(&mut self.code.feature, "barrier");
        self.code.effect(r#"fence syncscope("workgroup") release"#.into());
        self.code.call("void", "amdgcn.s.barrier", &[]);
        self.code.effect(r#"fence syncscope("workgroup") acquire"#.into());
        self.code.feature = feature;
    }

    /// The value that `a` has in another work-item.
    pub(super) fn exchange(&mut self, a: &Typed) -> Option<Typed> {
        let value = self.passable(a);
        let (array, item, group_size) = self.share(&value)?;
        let distance = self.pick(&[1, 31, 32, 63, 64]).to_string();
        let further = self.binary("add", &item, &distance);
        let other = self.binary("urem", &further, &group_size.to_string());
        let (address, alignment) =
            (self.element_address(3, &array, value.of, &other), self.alignment(value.of));
        Some(self.emit(value.of, format!("load {}, {address}{alignment}", value.of)))
    }

    /// Combines values of all work-items with an atomic, and reads one of the totals.
    pub(super) fn accumulate(&mut self) -> Option<Typed> {
        let of = I32.of_bits(self.pick(&[32, 32, 32, 64, 16, 8]));
        let (start, value) = (self.variable(of), self.variable(of));
        let (array, item, _) = self.share(&start)?;
        let mask = self.pick(&["0", "0", "3"]);
        let slot = self.binary("and", &item, mask);
        let address = self.element_address(3, &array, of, &slot);
        let operation =
            self.pick(&["add", "sub", "and", "or", "xor", "max", "min", "umax", "umin"]);
        self.code.kept_value(format!(
            r#"atomicrmw {operation} {address}, {value} syncscope("workgroup") monotonic"#
        ));
        self.barrier();
        Some(self.emit(of, format!("load {of}, {address}")))
    }

    /// Takes inputs that [`release_held`](Self::release_held) uses at the end.
    pub(super) fn hold(&mut self) -> Option<Typed> {
        if self.depth > 0 || !self.held.is_empty() {
            return None;
        }
        let (of, values) = (Type { count: 4, ..I32 }, self.values.len());
        self.held =
            Vec::from_iter((0..self.random.u32(weights::HELD_VECTORS)).map(|_| self.input(of)));
        self.values.truncate(values);
        Some(self.variable(of))
    }

    /// Hashes the held vectors into `last`, in an order that the compiler cannot change.
    pub(super) fn release_held(&mut self, last: &Typed) -> Option<Typed> {
        let of = self.held.first()?.of;
        let bits = self.bits_of(last);
        let first = if bits.of.count > 1 {
            self.emit(bits.of.scalar(), format!("extractelement {bits}, i32 0"))
        } else {
            bits
        };
        let word = self.resize(&first, I32);
        let one = self.emit(of, format!("insertelement {of} zeroinitializer, {word}, i32 0"));
        let mut hash = self.emit(of, format!("shufflevector {one}, {one}, {of} zeroinitializer"));
        for (number, held) in self.held.clone().iter().enumerate() {
            hash = self.binary(["add", "xor"][number % 2], &hash, &held.text);
        }
        Some(hash)
    }
}
