//! Text to machine code: picks the encoding that a line fits.

use super::lexer::{Kind, tokenize};
use super::mnemonic::{rows_named, split_suffix, unknown};
use super::modifier;
use super::operands::Pending;
use super::reader::{Fixup, Parsed, Reader};
use crate::chip::generation::Generation;
use crate::encoding::{Encoded, Family, Field, Form, Layout, Slot, Table, code};
use crate::{AsmError, Body, Chip, Instruction, Op, Operand, Target, WaveSize, decode};

/// The code of one instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assembled {
    /// The machine code, with zeros where the fixup goes.
    pub bytes: Vec<u8>,
    /// A field that waits for a label.
    pub fixup: Option<Fixup>,
}

/// Assembles one instruction that has no label or comment. `symbols` gives absolute symbols; any
/// other symbol makes a fixup.
pub fn assemble(
    text: &str,
    target: Target,
    symbols: &dyn Fn(&str) -> Option<i64>,
) -> Result<Assembled, AsmError> {
    let tokens = tokenize(text)?;
    let mut reader = Reader::new(&tokens, symbols);
    let error = |message: &str| AsmError::new(0..text.trim_end().len(), message);
    let first = instruction(&mut reader, target, false)?;
    let mut bytes = first.bytes();
    if first.row.family == Family::VopdX {
        reader.cursor.expect("::")?;
        bytes = pair(&first, &instruction(&mut reader, target, true)?).map_err(error)?;
    }
    if !reader.cursor.at_end() {
        return Err(reader.cursor.expected("the end of the line"));
    }
    let decoded = decode(&bytes, target).map_err(|cause| error(&cause.to_string()))?;
    check_scalar_reads(&decoded, target.chip()).map_err(|message| error(&message))?;
    Ok(Assembled { bytes, fixup: reader.fixup })
}

fn suffix_allows(suffix: &str, layout: &Layout) -> bool {
    let short = layout.words == 1 || layout.family.is_short_vector();
    match layout.form {
        Form::Dpp | Form::Dpp8 => matches!(
            (suffix, short),
            ("" | "_dpp", _) | ("_e32", true) | ("_e64" | "_e64_dpp", false)
        ),
        Form::Sdwa => matches!(suffix, "" | "_sdwa"),
        Form::Plain | Form::Nsa => {
            matches!((suffix, short), ("", _) | ("_e32", true) | ("_e64", false))
        }
    }
}

fn instruction(reader: &mut Reader, target: Target, second_half: bool) -> Parsed<Encoded> {
    if reader.cursor.peek().kind != Kind::Name {
        return Err(reader.cursor.expected("an instruction"));
    }
    let token = reader.cursor.take();
    let text = token.text.to_ascii_lowercase();
    let (name, suffix) = split_suffix(&text);
    let rows =
        rows_named(name, target.chip()).ok_or_else(|| unknown(token, name, target.chip()))?;
    let layouts = &Table::of(target.chip()).layouts;
    let forms = [Form::Plain, Form::Nsa, Form::Sdwa, Form::Dpp, Form::Dpp8];
    let mut best = (0, token.error("this instruction has no such encoding here"));
    for (form, row) in forms.into_iter().flat_map(|form| rows.iter().map(move |&row| (form, row))) {
        let fits = |l: &&Layout| {
            (l.family, l.form) == (row.family, form)
                && row.has_form(form)
                && suffix_allows(suffix, l)
        };
        for layout in
            layouts.iter().filter(fits).filter(|_| (row.family == Family::VopdY) == second_half)
        {
            let may_omit = row.family.is_flat() || row.family.is_buffer();
            for omits_destination in [false, true].into_iter().take(1 + usize::from(may_omit)) {
                let (mut attempt, mut encoded) =
                    (reader.clone(), Encoded::blank(target, row, layout));
                match fill(&mut attempt, &mut encoded, omits_destination) {
                    Ok(()) => {
                        *reader = attempt;
                        return Ok(encoded);
                    }
                    // The encoding that read furthest is the one that was meant.
                    Err(error) => {
                        let progress = 2 * attempt.cursor.peek().span().start
                            + usize::from(form == Form::Plain && !omits_destination);
                        best = if progress >= best.0 { (progress, error) } else { best };
                    }
                }
            }
        }
    }
    Err(best.1)
}

fn fill(reader: &mut Reader, e: &mut Encoded, omits_destination: bool) -> Parsed<()> {
    let start = reader.cursor;
    let mut modifiers = modifier::of(e);
    modifiers.iter().for_each(|modifier| modifier.reset(e));
    let mut pending = Vec::new();
    if e.row.family == Family::Exp {
        pending.push(reader.export(e)?);
    }
    for (position, slot) in e.row.slots.iter().enumerate().skip(omits_destination.into()) {
        reader.cursor.eat(",");
        // Like `llvm-mc`, let a final VCC be left out.
        if !(*slot == Slot::Vcc && position > 1 && reader.cursor.at_end()) {
            pending.extend(reader.slot(e, slot)?);
        }
    }
    'modifiers: while !(reader.cursor.at_end() || reader.cursor.peek().is("::")) {
        reader.cursor.eat(",");
        for position in 0..modifiers.len() {
            if modifiers[position].parse(reader, e)? {
                modifiers.remove(position);
                continue 'modifiers;
            }
        }
        return Err(reader
            .cursor
            .expected("a modifier of this instruction or the end of the line"));
    }
    if let Some(missing) = modifiers.iter().find_map(|modifier| modifier.required()) {
        return Err(reader.cursor.expected(missing));
    }
    if e.omits_destination() != omits_destination {
        return Err(reader.error_since(
            &start,
            "the modifiers disagree with the operands about whether a VGPR is written",
        ));
    }
    if e.layout.form == Form::Dpp8 && !e.layout.holds(Field::Fi, e.fields[Field::Fi]) {
        return Err(reader.error_since(&start, "`fi` belongs to the other DPP8 encoding"));
    }
    let no_address = |p: &_| matches!(p, Pending::Width(_, 0, _));
    if e.row.family == Family::Scratch
        && e.chip().generation == Generation::Gfx10
        && pending.iter().filter(|p| no_address(p)).count() == 2
    {
        e.fields[Field::Saddr] = code::NO_ADDRESS;
    }
    pending.into_iter().try_for_each(|operand| operand.finish(e))
}

fn pair(x: &Encoded, y: &Encoded) -> Result<Vec<u8>, &'static str> {
    if x.target.wave_size == WaveSize::W64 {
        return Err("dual-issue instructions need wave32");
    }
    if (x.fields[Field::Vdst] ^ y.fields[Field::Vdst]) & 1 == 0 {
        return Err("one destination must be even and the other odd");
    }
    if x.literal.zip(y.literal).is_some_and(|(x, y)| x != y) {
        return Err("an instruction can hold only one literal");
    }
    let words =
        x.layout.pack(&x.fields).into_iter().zip(y.layout.pack(&y.fields)).map(|(x, y)| x | y);
    Ok(words.take(2).chain(x.literal.or(y.literal)).flat_map(u32::to_le_bytes).collect())
}

/// Enforces the constant bus limit: a vector instruction reads only one or two scalar values.
fn check_scalar_reads(instruction: &Instruction, chip: &'static Chip) -> Result<(), String> {
    let Body::Vector(alu) = &instruction.body else { return Ok(()) };
    let sources = alu.sources.iter().flatten().map(|source| source.operand).chain(alu.mask_source);
    let mut scalars: Vec<_> = sources
        .filter(|it| matches!(it, Operand::Scalar(_) | Operand::Literal(_)))
        .map(|it| code::of(it, chip))
        .collect();
    scalars.sort_unstable();
    scalars.dedup();
    // The lane select of `v_writelane_b32` may be a second scalar on every chip.
    let limit =
        if instruction.op() == Op::V_WRITELANE_B32 { 2 } else { chip.constant_bus_limit.into() };
    if scalars.len() > limit {
        return Err(format!("it reads {} scalar values, but {chip} allows {limit}", scalars.len()));
    }
    Ok(())
}
