//! Machine code to text.

use super::register::register_name;
use super::{constant, immediate, modifier};
use crate::chip::generation::Generation;
use crate::encoding::{Encoded, Family, Field, Form, Slot, Table, Value, code};
use crate::{DecodeError, Operand, Registers, Target, ValueType, decode};

pub(super) const SELECTORS: [&str; 3] = ["p10", "p20", "p0"];
pub(super) const CHANNELS: [&str; 4] = ["x", "y", "z", "w"];

/// The text and the length of the instruction at the start of `bytes`.
pub fn disassemble(bytes: &[u8], target: Target) -> Result<(String, usize), DecodeError> {
    decode(bytes, target)?;
    let (first, second) = Encoded::read(bytes, target)?;
    let halves = std::iter::once(&first).chain(&second).map(line).collect::<Option<Vec<_>>>();
    Ok((halves.ok_or(DecodeError::Invalid)?.join(" :: "), first.size()))
}

fn line(e: &Encoded) -> Option<String> {
    let mnemonic = e.row.opcode.mnemonic;
    let name = match e.layout.form {
        Form::Plain | Form::Nsa => e.row.printed.to_owned(),
        Form::Sdwa => format!("{mnemonic}_sdwa"),
        _ if e.row.family.is_short_vector() => format!("{mnemonic}_dpp"),
        _ => format!("{mnemonic}_e64_dpp"),
    };
    let operands = match e.row.family {
        Family::Exp => export(e)?,
        _ => {
            let slots = e.row.slots.iter().enumerate().skip(e.omits_destination().into());
            slots.map(|(at, it)| slot(e, it, at)).collect::<Option<Vec<_>>>()?.join(", ")
        }
    };
    let modifiers = modifier::of(e).into_iter().filter_map(|modifier| modifier.print(e));
    Some(immediate::join(
        [name, operands].into_iter().chain(modifiers).filter(|part| !part.is_empty()),
        " ",
    ))
}

fn slot(e: &Encoded, slot: &Slot, position: usize) -> Option<String> {
    let chip = e.chip();
    Some(match *slot {
        Slot::Value(Value { field: Field::Vaddr, .. }) if e.row.family.is_image() => {
            let groups = e
                .address_groups()
                .into_iter()
                .map(|group| register_name(Operand::Vector(group), chip));
            match &groups.collect::<Option<Vec<_>>>()?[..] {
                [only] => only.clone(),
                groups => format!("[{}]", groups.join(", ")),
            }
        }
        Slot::Value(it) if e.dwords(&it) == 0 => "off".to_owned(),
        Slot::Value(it) => value(e, &it)?,
        Slot::Vcc if position == 0 => register_name(e.implicit_mask()?, chip)?,
        Slot::Vcc => ["vcc_lo", "vcc"][e.target.wave_size as usize].to_owned(),
        Slot::Literal(_) if e.row.family == Family::Sopk => constant::print_word(e.literal?),
        Slot::Literal(_) => format!("{:#x}", e.literal?),
        Slot::Immediate(field, style) => immediate::print(style, e.fields[field], chip),
        Slot::Attribute => format!(
            "attr{}.{}",
            e.fields[Field::Attribute],
            CHANNELS[e.fields[Field::Channel] as usize]
        ),
        Slot::Selector => SELECTORS[e.fields[Field::Src1] as u8 as usize].to_owned(),
        Slot::ScalarOffset => scalar_offset(e)?,
    })
}

fn value(e: &Encoded, value: &Value) -> Option<String> {
    let (operand, high) = e.operand(value)?;
    let register = register_name(operand, e.chip());
    let value_type = if e.dwords(value) == 2 && value.value_type == ValueType::LaneMask {
        ValueType::U64
    } else {
        value.value_type
    };
    let mut text = register.clone().unwrap_or_else(|| constant::print(operand, value_type));
    if value.half && matches!(operand, Operand::Vector(_)) {
        text += if high { ".h" } else { ".l" };
    }
    let bit = |field| value.field.modifier_bit().is_some_and(|bit| e.fields.bit(field, bit));
    let negates = value.negates || e.layout.form == Form::Sdwa;
    Some(match (negates && bit(Field::Neg), negates && bit(Field::Abs)) {
        _ if bit(Field::Sext) || value.extends && bit(Field::Neg) => format!("sext({text})"),
        (true, false) if register.is_none() => format!("neg({text})"),
        (true, false) => format!("-{text}"),
        (true, true) => format!("-|{text}|"),
        (false, true) => format!("|{text}|"),
        (false, false) => text,
    })
}

fn scalar_offset(e: &Encoded) -> Option<String> {
    let chip = e.chip();
    let (register, offset) = e.scalar_offset();
    let number = format!("{}{:#x}", if offset < 0 { "-" } else { "" }, offset.unsigned_abs());
    if e.row.value(Field::Soffset).is_some() {
        return Some(number);
    }
    let has_number = match chip.generation {
        Generation::Gfx9 => e.fields.is_set(Field::HasOffset),
        Generation::Gfx12 => true,
        _ => offset != 0,
    };
    let name = |code| register_name(code::operand(code, 1, 0, chip)?, chip);
    match (register, has_number) {
        (Some(register), true) => Some(format!("{} offset:{number}", name(register)?)),
        (None, true) => Some(number),
        (_, false) => name(register.unwrap_or(code::null(chip))),
    }
}

fn export(e: &Encoded) -> Option<String> {
    let source = |channel: u8| {
        let field = Field::address(usize::from(channel >> e.fields[Field::Compr]));
        let vgpr = Operand::Vector(Registers { first: e.fields[field] as u8, count: 1 });
        register_name(vgpr, e.chip())
            .filter(|_| e.fields.bit(Field::Enable, channel))
            .unwrap_or("off".to_owned())
    };
    let target = Table::of(e.chip()).name("target", e.fields[Field::Target])?;
    Some(format!("{target} {}", immediate::join((0..4).map(source), ", ")))
}
