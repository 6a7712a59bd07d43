//! Reads a chip's opcode table. `cargo xtask tables` writes it and explains its format.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use strum::EnumString;

use super::field::Field;
use super::layout::{Family, Form, Layout, content_lines};
use crate::{Chip, Op, Opcode, ValueType};

/// One opcode of one family.
#[derive(Debug)]
pub(crate) struct OpcodeRow {
    pub family: Family,
    pub number: u32,
    pub opcode: Opcode,
    /// The plain form's name, with `_e32` or `_e64` if it is printed.
    pub printed: &'static str,
    pub slots: Vec<Slot>,
    /// Each modifier that the opcode accepts, with the bits that it shows.
    pub modifiers: Vec<(&'static str, &'static str)>,
    /// Fields that the assembler sets although no operand or modifier names them.
    pub presets: Vec<(Field, u32)>,
}

impl OpcodeRow {
    pub(crate) fn modifier(&self, name: &str) -> Option<&'static str> {
        self.modifiers.iter().find(|modifier| modifier.0 == name).map(|modifier| modifier.1)
    }

    pub(crate) fn has_form(&self, form: Form) -> bool {
        match form {
            Form::Plain | Form::Nsa => true,
            Form::Dpp | Form::Dpp8 => self.modifier("dpp").is_some(),
            Form::Sdwa => self.modifier("sdwa").is_some(),
        }
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> {
        self.slots
            .iter()
            .filter_map(|slot| if let Slot::Value(value) = slot { Some(value) } else { None })
    }

    pub(crate) fn value(&self, field: Field) -> Option<&Value> {
        self.values().find(|value| value.field == field)
    }
}

/// A position in the list of operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slot {
    Value(Value),
    /// The implicit lane mask of a short encoding.
    Vcc,
    /// A constant that is always in the literal word.
    Literal(ValueType),
    Immediate(Field, Style),
    Attribute,
    /// `p10`, `p20` or `p0`.
    Selector,
    /// SMEM's register, immediate or both.
    ScalarOffset,
}

/// Registers or a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Value {
    pub field: Field,
    pub value_type: ValueType,
    /// The number of registers in wave32, and in wave64.
    pub dwords: [u8; 2],
    /// The operand is written with `.l` or `.h`.
    pub half: bool,
    /// The operand takes `-` and `|…|`.
    pub negates: bool,
    /// The operand's `neg` bit is written `sext`.
    pub extends: bool,
    pub only_vector: bool,
    pub only_scalar: bool,
}

/// How an immediate is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Style {
    Decimal,
    Hex,
    /// Decimal up to 64, then hexadecimal.
    Small,
    /// Left out when zero.
    Optional,
    Branch,
    Hwreg,
    Sendmsg,
    Waitcnt,
    Depctr,
    Delay,
    GprIdx,
    Version,
}

/// A chip's layouts, opcodes and symbolic values.
#[derive(Debug)]
pub(crate) struct Table {
    pub layouts: Vec<Layout>,
    pub rows: Vec<OpcodeRow>,
    by_number: FxHashMap<(Family, u32), usize>,
    /// Symbolic values: a kind such as `hwreg`, a value and its text.
    names: Vec<(&'static str, u32, &'static str)>,
}

impl Table {
    pub(crate) fn of(chip: &'static Chip) -> &'static Self {
        static TABLES: [OnceLock<Table>; Chip::ALL.len()] = [const { OnceLock::new() }; _];
        TABLES[chip.index()].get_or_init(|| Self::read(chip))
    }

    fn read(chip: &'static Chip) -> Self {
        // Every run pays for this. Few operand texts are distinct, so each is parsed only once.
        let (mut rows, mut names, mut slots) = (Vec::new(), Vec::new(), Slots::default());
        for line in content_lines(chip.opcode_table) {
            let mut columns = line.splitn(3, [' ']);
            let mut column = || columns.next().expect("three columns");
            let (kind, number, rest) = (column(), number(column()), column());
            match kind.parse() {
                Ok(family) => rows.push(row(family, number, rest, &mut slots)),
                Err(_) => names.push((kind, number, rest)),
            }
        }
        let by_number =
            rows.iter().zip(0..).map(|(row, at)| ((row.family, row.number), at)).collect();
        Self { layouts: Layout::all(chip), rows, by_number, names }
    }

    pub(crate) fn row(&self, family: Family, number: u32) -> Option<&OpcodeRow> {
        self.by_number.get(&(family, number)).map(|&at| &self.rows[at])
    }

    /// The symbolic text of a value, such as a hardware register's name.
    pub(crate) fn name(&self, kind: &str, value: u32) -> Option<&'static str> {
        self.names(kind).find(|name| name.0 == value).map(|name| name.1)
    }

    pub(crate) fn names(&self, kind: &str) -> impl Iterator<Item = (u32, &'static str)> {
        self.names.iter().filter(move |name| name.0 == kind).map(|name| (name.1, name.2))
    }
}

fn number(text: &str) -> u32 {
    text.parse().expect("a number")
}

/// Operands by their text.
type Slots = FxHashMap<&'static str, Slot>;

fn row(family: Family, opcode_number: u32, text: &'static str, slots: &mut Slots) -> OpcodeRow {
    let mut words = text.split_ascii_whitespace().peekable();
    let printed = words.next().expect("a mnemonic");
    let mnemonic = printed.strip_suffix("_e32").or(printed.strip_suffix("_e64")).unwrap_or(printed);
    let shared_name =
        words.next_if(|word| word.starts_with("as=")).map(|word| &word["as=".len()..]);
    let op = Op::named(shared_name.unwrap_or(mnemonic));
    let op = op.expect("`cargo xtask tables --ops-only` gives every opcode an `Op`");
    let mut row = OpcodeRow {
        family,
        number: opcode_number,
        opcode: Opcode { mnemonic, op },
        printed,
        slots: Vec::new(),
        modifiers: Vec::new(),
        presets: Vec::new(),
    };
    for word in words {
        match (word.strip_prefix('+'), word.split_once(['='])) {
            (Some(modifier), _) => {
                row.modifiers.push(modifier.split_once([':']).unwrap_or((modifier, "")))
            }
            (_, Some((field, value))) => {
                row.presets.push((field.parse().expect("a field"), number(value)))
            }
            _ => row.slots.push(*slots.entry(word).or_insert_with(|| slot(word))),
        }
    }
    row
}

fn slot(text: &str) -> Slot {
    let mut parts = text.split(':');
    let (field, kind) = match (parts.next().unwrap_or(text), parts.next()) {
        ("vcc", _) => return Slot::Vcc,
        ("attribute", _) => return Slot::Attribute,
        ("selector", _) => return Slot::Selector,
        ("offset", None) => return Slot::ScalarOffset,
        ("literal", Some(kind)) => return Slot::Literal(value_type(kind).0),
        (field, kind) => (field.parse().expect("a field"), kind.expect("a kind")),
    };
    if let Ok(style) = kind.parse() {
        return Slot::Immediate(field, style);
    }
    let (value_type, dwords) = value_type(kind);
    let has = |flag| parts.clone().any(|part| part == flag);
    Slot::Value(Value {
        field,
        value_type,
        dwords,
        half: has("half"),
        negates: has("neg"),
        extends: has("sext"),
        only_vector: has("vector"),
        only_scalar: has("scalar"),
    })
}

fn value_type(text: &str) -> (ValueType, [u8; 2]) {
    use ValueType::*;
    match text {
        "i16" => (I16, [1; 2]),
        "i32" | "1" => (I32, [1; 2]),
        "i64" => (I64, [2; 2]),
        "u64" | "2" => (U64, [2; 2]),
        "f16" => (F16, [1; 2]),
        "bf16" => (Bf16, [1; 2]),
        "f32" => (F32, [1; 2]),
        "f64" => (F64, [2; 2]),
        "2i16" => (PackedI16, [1; 2]),
        "2f16" => (PackedF16, [1; 2]),
        "2bf16" => (PackedBf16, [1; 2]),
        "mask" => (LaneMask, [1, 2]),
        _ => {
            let (wave32, wave64) = text.split_once('/').unwrap_or((text, text));
            (Wide, [wave32, wave64].map(|dwords| number(dwords) as u8))
        }
    }
}
