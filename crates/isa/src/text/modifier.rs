//! What follows the operands: which modifiers an instruction has, and how each is written.

use super::immediate::join;
use super::memory::{DEFAULT_FORMAT, DIMENSIONS, SCOPES};
use super::reader::{Parsed, Reader};
use super::{lanes, memory};
use crate::Addressing;
use crate::chip::generation::Generation;
use crate::encoding::{Encoded, Family, Field, Form};

const PARTS: &[&str] = &["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
const UNUSED: &[&str] = &["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];
const OUTPUT: [&str; 4] = ["mul:1", "mul:2", "mul:4", "div:2"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum ModifierKind {
    Flag,
    /// `name:1`.
    One,
    Decimal,
    Signed,
    Hex,
    Choice(&'static [&'static str]),
    /// One byte of the field, from this bit.
    Byte(u32),
    /// A list of single bits. Each digit is the position of that item's bit in the field.
    Bits(&'static str),
    /// A number made of these bits, lowest first.
    Gathered(&'static str),
    Output,
    Dpp,
    Dpp8,
    Swizzle,
    Format,
    Dimension,
    Hint,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Modifier {
    name: &'static str,
    field: Field,
    kind: ModifierKind,
    default: u32,
    /// Printed even when it has its default.
    always: bool,
}

fn modifier(field: Field, kind: ModifierKind) -> Modifier {
    Modifier { name: field.name(), field, kind, default: 0, always: false }
}

fn named(name: &'static str, field: Field, kind: ModifierKind) -> Modifier {
    Modifier { name, ..modifier(field, kind) }
}

fn flags<const N: usize>(fields: [Field; N]) -> [Modifier; N] {
    fields.map(|field| modifier(field, ModifierKind::Flag))
}

/// The modifiers of an instruction, in the order that they are printed.
pub(super) fn of(e: &Encoded) -> Vec<Modifier> {
    use Field::*;
    let family = e.row.family;
    let addressing = e.info().memory().map(|memory| memory.addressing);
    let gfx12 = e.chip().generation == Generation::Gfx12;
    let policy = [modifier(Th, ModifierKind::Hint), modifier(Scope, ModifierKind::Choice(SCOPES))];
    let policy = [&flags([Glc, Slc, Dlc])[..], &policy, &flags([Nv])].concat();
    let offset = |kind| [modifier(Offset, kind)];
    let mut all = match family {
        _ if family.is_vector_alu() => arithmetic(e),
        _ if e.row.slots.is_empty() && family != Family::Exp && !gfx12 && family != Family::Ds => {
            Vec::new()
        }
        _ if family.is_flat() => {
            let kind = if family == Family::Flat && !gfx12 {
                ModifierKind::Decimal
            } else {
                ModifierKind::Signed
            };
            [&offset(kind)[..], &policy, &flags([Lds])].concat()
        }
        _ if family.is_buffer() => {
            let format =
                [Modifier { default: DEFAULT_FORMAT, ..modifier(Format, ModifierKind::Format) }];
            let typed = usize::from(e.is_typed_buffer());
            let offset = offset(if gfx12 { ModifierKind::Signed } else { ModifierKind::Decimal });
            [&format[..typed], &flags([Idxen, Offen]), &offset, &policy, &flags([Lds, Tfe])]
                .concat()
        }
        _ if e.traces_rays() => [&policy[..], &flags([A16])].concat(),
        _ if family.is_image() => {
            let dimension = modifier(Dim, ModifierKind::Dimension).always(0);
            let first = [
                modifier(Dmask, ModifierKind::Hex),
                dimension,
                modifier(Unorm, ModifierKind::Flag),
            ];
            [&first[..], &policy, &flags([R128, A16, Tfe, Lwe, Da, D16])].concat()
        }
        Family::Ds if matches!(addressing, Some(Addressing::Two | Addressing::TwoStride64)) => {
            let offsets = [
                named("offset0", Offset, ModifierKind::Byte(0)),
                named("offset1", Offset, ModifierKind::Byte(8)),
            ];
            [&offsets[..], &flags([Gds])].concat()
        }
        Family::Ds => [
            offset(if e.row.opcode.op() == crate::Op::DS_SWIZZLE_B32 {
                ModifierKind::Swizzle
            } else {
                ModifierKind::Decimal
            }),
            flags([Gds]),
        ]
        .concat(),
        Family::Ldsdir => {
            let wait = named(
                if gfx12 { "wait_va_vdst" } else { "wait_vdst" },
                Wait,
                ModifierKind::Decimal,
            );
            vec![wait.always(0), modifier(WaitVmVsrc, ModifierKind::Decimal).always(0)]
        }
        Family::Exp => flags([Done, Compr, Vm, RowEn]).to_vec(),
        _ => policy,
    };
    // DPP8 has no field for `fi`, but an encoding for each of its values.
    let is_dpp8 = |field| field == Fi && e.layout.form == Form::Dpp8;
    all.retain(|modifier| e.layout.width(modifier.field) > 0 || is_dpp8(modifier.field));
    all
}

fn arithmetic(e: &Encoded) -> Vec<Modifier> {
    use Field::*;
    let listed = |name, field, kind: fn(&'static str) -> ModifierKind| {
        // By default `op_sel_hi` is all ones, but for mixed precision it is zero, which means f32.
        let all_ones = field == OpSelHi && e.info().valu().is_none_or(|valu| valu.mix.is_none());
        let default = if all_ones { u32::MAX } else { 0 };
        e.row.modifier(name).map(|bits| Modifier { default, ..named(name, field, kind(bits)) })
    };
    let clamp = listed("clamp", Clamp, |_| ModifierKind::Flag);
    let selects = listed("op_sel", OpSel, ModifierKind::Bits);
    let mut all = match e.layout.form {
        _ if e.row.family == Family::Vinterp => {
            vec![clamp, selects, Some(named("wait_exp", Wait, ModifierKind::Decimal).always(0))]
        }
        Form::Sdwa => {
            let part = |field| modifier(field, ModifierKind::Choice(PARTS)).always(6);
            let unused = modifier(DstUnused, ModifierKind::Choice(UNUSED)).always(2);
            let all = [
                modifier(Clamp, ModifierKind::Flag),
                modifier(Omod, ModifierKind::Output),
                part(DstSel),
                unused,
                part(Src0Sel),
                part(Src1Sel),
            ];
            all.map(Some).to_vec()
        }
        _ => vec![
            selects,
            listed("op_sel_hi", OpSelHi, ModifierKind::Bits),
            listed("index_key", OpSel, ModifierKind::Gathered),
            listed("neg_lo", Neg, ModifierKind::Bits),
            listed("neg_hi", Abs, ModifierKind::Bits),
            listed("byte_sel", OpSel, ModifierKind::Gathered),
            listed("high", High, |_| ModifierKind::Flag),
            clamp,
            listed("omod", Omod, |_| ModifierKind::Output),
        ],
    };
    let mask = |field| modifier(field, ModifierKind::Hex).always(15);
    let lanes = match e.layout.form {
        Form::Dpp => &[
            modifier(Dpp, ModifierKind::Dpp).always(0),
            mask(RowMask),
            mask(BankMask),
            modifier(BoundCtrl, ModifierKind::One),
            modifier(Fi, ModifierKind::One),
        ][..],
        Form::Dpp8 => {
            &[modifier(Dpp, ModifierKind::Dpp8).always(0), modifier(Fi, ModifierKind::One)]
        }
        _ => &[],
    };
    all.extend(lanes.iter().copied().map(Some));
    all.into_iter().flatten().collect()
}

/// The bit at each place of a list. A `-` is a place that the encoding cannot set.
fn places(digits: &str) -> impl Iterator<Item = Option<u8>> {
    digits.chars().map(|digit| digit.to_digit(10).map(|bit| bit as u8))
}

impl Modifier {
    fn always(self, default: u32) -> Self {
        Self { default, always: true, ..self }
    }

    /// If the modifier must be given, how to name it in the error about its absence.
    pub(super) fn required(&self) -> Option<&'static str> {
        match self.kind {
            ModifierKind::Dpp | ModifierKind::Dpp8 => Some("a DPP control"),
            ModifierKind::Dimension => Some("`dim:`"),
            _ => None,
        }
    }

    /// The bits of the field that the modifier stands for.
    fn mask(&self) -> u32 {
        match self.kind {
            ModifierKind::Byte(first) => 0xff << first,
            ModifierKind::Bits(digits) | ModifierKind::Gathered(digits) => {
                places(digits).flatten().map(|bit| 1 << bit).sum()
            }
            _ => u32::MAX,
        }
    }

    pub(super) fn reset(&self, e: &mut Encoded) {
        e.fields[self.field] = e.fields[self.field] & !self.mask() | self.default & self.mask();
    }

    pub(super) fn print(&self, e: &Encoded) -> Option<String> {
        let value = e.fields[self.field];
        if !self.always && (value ^ self.default) & self.mask() == 0 {
            return None;
        }
        let bits = |digits| places(digits).map(|bit| bit.map_or(0, |bit| value >> bit & 1));
        let text = match self.kind {
            ModifierKind::Flag => return Some(self.name.to_owned()),
            ModifierKind::Output => return Some(OUTPUT[value as usize].to_owned()),
            ModifierKind::Dpp => return Some(lanes::print_dpp(value)),
            ModifierKind::Dpp8 => return Some(lanes::print_dpp8(value)),
            ModifierKind::One | ModifierKind::Decimal => value.to_string(),
            ModifierKind::Signed => e.signed(self.field).to_string(),
            ModifierKind::Hex => format!("{value:#x}"),
            ModifierKind::Choice(names) => (*names.get(value as usize)?).to_owned(),
            ModifierKind::Byte(first) => (value >> first & 0xff).to_string(),
            ModifierKind::Bits(digits) => format!("[{}]", join(bits(digits), ",")),
            ModifierKind::Gathered(digits) => {
                bits(digits).zip(0..).map(|(bit, at)| bit << at).sum::<u32>().to_string()
            }
            ModifierKind::Swizzle => lanes::print_swizzle(value),
            ModifierKind::Format => memory::print_format(value, e.chip()),
            ModifierKind::Dimension => format!("SQ_RSRC_IMG_{}", DIMENSIONS[value as usize]),
            ModifierKind::Hint => memory::print_hint(e),
        };
        Some(format!("{}:{text}", self.name))
    }

    /// Parses the modifier if it comes next, and returns whether it did.
    pub(super) fn parse(&self, reader: &mut Reader, e: &mut Encoded) -> Parsed<bool> {
        let value = match self.kind {
            ModifierKind::Flag if reader.cursor.eat(&format!("no{}", self.name)) => Some(0),
            ModifierKind::Flag => reader.cursor.eat(self.name).then_some(1),
            ModifierKind::Dpp => reader.dpp(e.chip())?,
            ModifierKind::Dpp8 => reader.dpp8()?,
            ModifierKind::Output => output_modifier(reader)?,
            _ if reader.cursor.eat_pair(self.name, ":") => Some(self.argument(reader, e)?),
            _ => None,
        };
        if let Some(value) = value {
            // `.h` has set bits of `op_sel` already.
            let kept = if self.field == Field::OpSel { u32::MAX } else { !self.mask() };
            e.fields[self.field] = e.fields[self.field] & kept | value;
        }
        Ok(value.is_some())
    }

    fn argument(&self, reader: &mut Reader, e: &Encoded) -> Parsed<u32> {
        let largest = (1 << e.layout.width(self.field)) - 1;
        let scatter = |digits, bits: &[u32]| {
            places(digits).zip(bits).filter_map(|(to, bit)| Some(bit << to?)).sum()
        };
        Ok(match self.kind {
            // Before gfx11, `bound_ctrl:0` sets the bit too.
            ModifierKind::One
                if self.field == Field::BoundCtrl
                    && matches!(e.chip().generation, Generation::Gfx9 | Generation::Gfx10) =>
            {
                reader.within(0..=1)? | 1
            }
            ModifierKind::Signed => reader.within(!(largest / 2)..=largest / 2)? & largest as u32,
            ModifierKind::Choice(names) => reader.position(names)?,
            ModifierKind::Byte(first) => reader.within(0..=0xff)? << first,
            ModifierKind::Bits(digits) => {
                scatter(digits, &reader.list(1..=digits.len().max(4), 1)?)
            }
            ModifierKind::Gathered(digits) => {
                let value = reader.within(0..=(1 << digits.len()) - 1)?;
                scatter(digits, &[value & 1, value >> 1])
            }
            ModifierKind::Swizzle if reader.cursor.eat_pair("swizzle", "(") => reader.swizzle()?,
            ModifierKind::Format => reader.format(e.chip())?,
            ModifierKind::Dimension => reader.dimension()?,
            ModifierKind::Hint => reader.hint(e)?,
            _ => reader.within(0..=largest)?,
        })
    }
}

fn output_modifier(reader: &mut Reader) -> Parsed<Option<u32>> {
    let start = reader.cursor;
    let Some(name) = ["mul", "div"].into_iter().find(|name| reader.cursor.eat_pair(name, ":"))
    else {
        return Ok(None);
    };
    let text = format!("{name}:{}", reader.integer()?).replace("div:1", "mul:1");
    let found = OUTPUT.iter().position(|known| *known == text).map(|at| Some(at as u32));
    found.ok_or_else(|| reader.error_since(&start, "expected mul:2, mul:4 or div:2"))
}
