//! The values of one queue's registers.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::layout::{Field, RegisterMap, Row, Treatment};
use super::space::Space;
use super::table::SECTIONS;
use crate::cause::{Cause, unsupported};

/// SH registers from this byte address on belong to dispatches, and those before it to draws.
const FIRST_COMPUTE_REGISTER: u32 = 0xb800;

/// Where each register of the table is stored.
struct Slots {
    /// By word address.
    slot_of: Vec<Option<u16>>,
    /// By slot.
    registers: Vec<Slot>,
}

struct Slot {
    address: u32,
    cleared: u32,
    /// The bits that are decoded or ignored. Any other makes a launch inconclusive.
    accepted: u32,
}

impl Slots {
    fn of(map: RegisterMap) -> &'static Self {
        static ALL: LazyLock<[Slots; 3]> = LazyLock::new(|| RegisterMap::ALL.map(Slots::new));
        &ALL[map as usize]
    }

    fn new(map: RegisterMap) -> Self {
        let mut slot_of = vec![None; Space::Uconfig.addresses().end as usize / 4];
        let mut registers = Vec::new();
        for row in SECTIONS.iter().copied().flatten() {
            let accepted = row.fields.iter().rev().fold(0, |accepted, (field, treatment)| {
                let mask = field.mask.get(map).unwrap_or(0);
                match treatment {
                    Treatment::Decoded | Treatment::Ignored(_) => accepted | mask,
                    Treatment::Refused(_) => accepted & !mask,
                }
            });
            let elements = 0..row.register.count;
            for address in elements.filter_map(|element| row.register.address_of(map, element)) {
                let taken = slot_of[address as usize / 4].replace(registers.len() as u16);
                assert!(taken.is_none(), "{map:?} has two registers at {address:#x}");
                registers.push(Slot { address, cleared: row.register.cleared, accepted });
            }
        }
        Self { slot_of, registers }
    }

    fn find(&self, address: u32) -> Option<usize> {
        self.slot_of.get(address as usize / 4).copied().flatten().map(usize::from)
    }
}

/// The register state of a queue.
#[derive(Clone)]
pub struct RegisterFile {
    map: RegisterMap,
    slots: &'static Slots,
    values: Vec<u32>,
    /// By byte address: registers that are not in the table, and not zero.
    unknown: BTreeMap<u32, u32>,
}

impl RegisterFile {
    /// Every register is zero.
    pub(crate) fn new(map: RegisterMap) -> Self {
        let slots = Slots::of(map);
        Self { map, slots, values: vec![0; slots.registers.len()], unknown: BTreeMap::new() }
    }

    /// The byte address and value of every register that is not zero.
    pub fn contents(&self) -> impl Iterator<Item = (u32, u32)> {
        let addresses = self.slots.registers.iter().map(|slot| slot.address);
        let known = addresses.zip(self.values.iter().copied()).filter(|&(_, value)| value != 0);
        known.chain(self.unknown.iter().map(|(&address, &value)| (address, value)))
    }

    /// Gives the context registers their values after CLEAR_STATE.
    pub(crate) fn clear_context(&mut self) {
        let context = Space::Context.addresses();
        for (value, slot) in self.values.iter_mut().zip(&self.slots.registers) {
            if context.contains(&slot.address) {
                *value = slot.cleared;
            }
        }
        self.unknown.retain(|address, _| !context.contains(address));
    }

    /// Sets the register at a byte address that lies in a [`Space`].
    pub(crate) fn write(&mut self, address: u32, value: u32) {
        match self.slots.find(address) {
            Some(slot) => self.values[slot] = value,
            None if value == 0 => drop(self.unknown.remove(&address)),
            None => drop(self.unknown.insert(address, value)),
        }
    }

    /// The value that was last written to a byte address.
    pub(crate) fn read(&self, address: u32) -> u32 {
        match self.slots.find(address) {
            Some(slot) => self.values[slot],
            None => self.unknown.get(&address).copied().unwrap_or(0),
        }
    }

    /// Sets the whole register that holds `field`, if the chip has it.
    pub(crate) fn write_register_of(&mut self, field: Field, value: u32) {
        if let Some(address) = field.register.address_of(self.map, field.element) {
            self.write(address, value);
        }
    }

    /// The value at a byte address, if it is that of one of `array`'s registers.
    pub(crate) fn read_within(&self, array: Field, address: u32) -> Option<u32> {
        let is_there = |element| array.register.address_of(self.map, element) == Some(address);
        (0..array.register.count).any(is_there).then(|| self.read(address))
    }

    /// A field's value, or `None` if the chip lacks the field.
    pub(crate) fn try_get(&self, field: Field) -> Option<u32> {
        let address = field.register.address_of(self.map, field.element)?;
        let mask = field.mask.get(self.map)?;
        Some((self.read(address) & mask) >> mask.trailing_zeros())
    }

    /// A field's value. A field that the chip lacks reads as zero.
    pub(crate) fn get(&self, field: Field) -> u32 {
        self.try_get(field).unwrap_or(0)
    }

    /// The value of a field that moves between registers: of whichever the chip has.
    pub(crate) fn either(&self, first: Field, second: Field) -> u32 {
        self.try_get(first).unwrap_or_else(|| self.get(second))
    }

    pub(crate) fn is_set(&self, field: Field) -> bool {
        self.get(field) != 0
    }

    pub(crate) fn float(&self, field: Field) -> f32 {
        f32::from_bits(self.get(field))
    }

    /// A byte address that two registers give in units of 256 bytes. Bit 47 is extended, as in the
    /// pointers that a driver passes.
    pub(crate) fn address(&self, low: Field, high: Field) -> u64 {
        let address = u64::from(self.get(high)) << 40 | u64::from(self.get(low)) << 8;
        ((address << 16) as i64 >> 16) as u64
    }

    /// The cause of a launch that is inconclusive because of this field's value.
    pub(crate) fn refusal(&self, field: Field, feature: &str) -> Cause {
        unsupported!("{feature} ({field} = {:#x})", self.get(field))
    }

    /// What a field's value stands for, given the meanings in the order of their codes.
    pub(crate) fn choose<T: Copy>(&self, field: Field, meanings: &[T]) -> Result<T, Cause> {
        let meaning = meanings.get(self.get(field) as usize);
        meaning.copied().ok_or_else(|| self.refusal(field, "a reserved value"))
    }

    /// Refuses a feature unless the field has this value or the chip lacks it.
    pub(crate) fn require(&self, field: Field, value: u32, feature: &str) -> Result<(), Cause> {
        match self.try_get(field) {
            Some(found) if found != value => Err(self.refusal(field, feature)),
            _ => Ok(()),
        }
    }

    /// Refuses every bit of a section that is set, and neither decoded nor ignored.
    pub(crate) fn audit(&self, section: &[Row]) -> Result<(), Cause> {
        section.iter().try_for_each(|row| {
            (0..row.register.count).try_for_each(|element| self.audit_row(row, element))
        })
    }

    /// The same for one element of a section of arrays, such as one colour target.
    pub(crate) fn audit_element(&self, section: &[Row], element: usize) -> Result<(), Cause> {
        section.iter().try_for_each(|row| self.audit_row(row, element as u32))
    }

    fn audit_row(&self, row: &Row, element: u32) -> Result<(), Cause> {
        let address = row.register.address_of(self.map, element);
        let Some(slot) = address.and_then(|address| self.slots.find(address)) else {
            return Ok(());
        };
        let stray = self.values[slot] & !self.slots.registers[slot].accepted;
        if stray == 0 {
            return Ok(());
        }
        for &(field, treatment) in row.fields {
            let holds_stray_bit = field.mask.get(self.map).is_some_and(|mask| mask & stray != 0);
            if let (Treatment::Refused(feature), true) = (treatment, holds_stray_bit) {
                return Err(self.refusal(field.at(element as usize), feature));
            }
        }
        let register = Field { name: "", element, ..row.fields[0].0 };
        Err(unsupported!("bit {} of {register}, whose effect is unknown", stray.trailing_zeros()))
    }

    /// Refuses a dispatch if a register that may bear on it is set and not in the table.
    pub(crate) fn audit_unknown_for_dispatch(&self) -> Result<(), Cause> {
        self.audit_unknown(|address| match Space::of(address) {
            Some(Space::Sh) => address >= FIRST_COMPUTE_REGISTER,
            space => space != Some(Space::Context),
        })
    }

    /// Refuses a draw if a register that may bear on it is set and not in the table.
    pub(crate) fn audit_unknown_for_draw(&self) -> Result<(), Cause> {
        let compute = FIRST_COMPUTE_REGISTER..Space::Sh.addresses().end;
        self.audit_unknown(|address| !compute.contains(&address))
    }

    fn audit_unknown(&self, matters: impl Fn(u32) -> bool) -> Result<(), Cause> {
        match self.unknown.iter().find(|(address, _)| matters(**address)) {
            Some((address, value)) => {
                Err(unsupported!("the unknown register {address:#x}, which is set to {value:#x}"))
            }
            None => Ok(()),
        }
    }
}
