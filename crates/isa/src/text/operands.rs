//! Reads an instruction's operands into its fields.

use std::ops::Range;

use super::constant::{self, Number};
use super::lexer::Kind;
use super::print::{CHANNELS, SELECTORS};
use super::reader::{FixupKind, Parsed, Reader};
use crate::chip::generation::Generation;
use crate::encoding::{Encoded, Family, Field, Form, Slot, Table, Value, code};
use crate::{AsmError, Expr, Operand, Registers, ValueType, slot};

/// An operand whose width can be checked only once the modifiers are known.
pub(super) enum Pending {
    /// An operand, and how many registers the text named for it.
    Width(Value, u8, Range<usize>),
    Address(Vec<Registers>, Range<usize>),
    Export([Option<u8>; 4], Range<usize>),
}

struct Signs {
    negate: bool,
    absolute: bool,
    extend: bool,
}

impl Reader<'_> {
    pub(super) fn slot(&mut self, e: &mut Encoded, slot: &Slot) -> Parsed<Option<Pending>> {
        let start = self.cursor;
        match *slot {
            Slot::Value(Value { field: Field::Vaddr, .. }) if e.row.family.is_image() => {
                return Ok(Some(Pending::Address(self.address(e)?, self.cursor.since(&start))));
            }
            Slot::Value(value) => {
                let count = self.value(e, &value)?;
                return Ok(
                    count.map(|count| Pending::Width(value, count, self.cursor.since(&start)))
                );
            }
            Slot::Vcc => self.implicit_mask(e)?,
            Slot::Literal(value_type) => drop(self.constant(e, value_type, true, false)?),
            Slot::Immediate(field, style) => {
                e.fields[field] = self.immediate(style, e.layout.width(field), e.chip())?
            }
            Slot::Attribute => self.attribute(e)?,
            Slot::Selector => {
                let base = if e.row.family == Family::Vintrp { code::FIRST_VGPR } else { 0 };
                e.fields[Field::Src1] = base + self.position(&SELECTORS)?;
            }
            Slot::ScalarOffset => self.scalar_offset(e)?,
        }
        Ok(None)
    }

    /// Parses a register or constant operand. Returns the number of registers, unless it is a constant.
    fn value(&mut self, e: &mut Encoded, value: &Value) -> Parsed<Option<u8>> {
        let (start, field) = (self.cursor, value.field);
        if matches!(field, Field::Vaddr | Field::Saddr) && self.cursor.eat("off") {
            let is_scalar = field == Field::Saddr;
            e.fields[field] =
                if is_scalar { code::no_scalar_address(e.chip()) } else { code::FIRST_VGPR };
            return Ok(Some(0));
        }
        let (operand, half, signs) = self.signed(e, value)?;
        let error = |message: &str| Err(self.error_since(&start, message));
        let mut code = code::of(operand, e.chip());
        let is_vector = matches!(operand, Operand::Vector(_));
        let is_source = matches!(field, Field::Src0 | Field::Src1 | Field::Src2 | Field::Soffset);
        // A matrix product's accumulator takes no SGPR, but may be a constant.
        let is_accumulator = field == Field::Src2 && value.value_type == ValueType::Wide;
        let is_spread =
            is_accumulator && matches!(operand, Operand::Integer(_) | Operand::Float(_));
        let takes_vector = !value.only_scalar && e.layout.holds(field, code::FIRST_VGPR);
        match () {
            () if is_vector && !takes_vector => {
                return error("expected a scalar operand, not a VGPR");
            }
            () if !is_vector
                && (value.only_vector && !is_spread || !e.layout.holds(field, code))
                && takes_vector =>
            {
                return error("expected a VGPR");
            }
            () if !e.layout.holds(field, code) || !is_source && (128..256).contains(&code) => {
                return error("expected scalar registers");
            }
            () if half.is_some() && !value.half => {
                return error("this operand is a whole register");
            }
            () if value.half && e.row.family.is_short_vector() && is_vector => {
                if code >= code::FIRST_VGPR + 128 {
                    return error("this encoding reaches only the halves of v0 to v127");
                }
                code += 128 * u32::from(half == Some(true));
            }
            () if half == Some(true) => {
                e.fields.set_bit(Field::OpSel, field.modifier_bit().unwrap_or(0), true)
            }
            () => {}
        }
        e.fields[field] = code;
        e.fields[Field::HasVaddr] |=
            u32::from(field == Field::Vaddr && e.layout.width(Field::HasVaddr) > 0);
        let sdwa = e.layout.form == Form::Sdwa;
        for (wanted, allowed, bits) in [
            (signs.negate, value.negates || sdwa, Field::Neg),
            (signs.absolute, value.negates || sdwa, Field::Abs),
            (signs.extend, value.extends || sdwa, if sdwa { Field::Sext } else { Field::Neg }),
        ] {
            let has_room = |&bit: &u8| allowed && u32::from(bit) < e.layout.width(bits);
            let shares_bits = bits == Field::Abs && e.row.value(Field::Sdst).is_some();
            match field.modifier_bit().filter(has_room).filter(|_| !shares_bits) {
                _ if !wanted => {}
                Some(bit) => e.fields.set_bit(bits, bit, true),
                None => return error("this operand takes no such modifier"),
            }
        }
        Ok(match operand {
            Operand::Scalar(registers) | Operand::Vector(registers) => Some(registers.count),
            _ => None,
        })
    }

    /// An operand inside any of `-`, `neg(…)`, `|…|`, `abs(…)` and `sext(…)`.
    fn signed(&mut self, e: &mut Encoded, value: &Value) -> Parsed<(Operand, Option<bool>, Signs)> {
        let mut closers = Vec::new();
        let mut opens = |reader: &mut Self, name| {
            let (found, closer) = match name {
                "|" => (reader.cursor.eat(name), name),
                _ => (reader.cursor.eat_pair(name, "("), ")"),
            };
            closers.extend(found.then_some(closer));
            found
        };
        let (extend, mut negate) = (opens(self, "sext"), opens(self, "neg"));
        let mut ahead = self.clone();
        if ahead.cursor.eat("-") {
            let after = ahead.cursor;
            if after.peek().is("|") || after.peek().is("abs") || ahead.register(e.chip())?.is_some()
            {
                (self.cursor, negate) = (after, true);
            }
        }
        let in_bars = opens(self, "|");
        let absolute = in_bars || opens(self, "abs");
        let (operand, half) = match self.register(e.chip())? {
            Some(register) => register,
            None => {
                let forced = opens(self, "lit");
                let is_pair = value.value_type == ValueType::LaneMask && e.dwords(value) == 2;
                let value_type = if is_pair { ValueType::U64 } else { value.value_type };
                (self.constant(e, value_type, forced, in_bars && !forced)?, None)
            }
        };
        closers.into_iter().rev().try_for_each(|closer| self.cursor.expect(closer))?;
        Ok((operand, half, Signs { negate, absolute, extend }))
    }

    fn constant(
        &mut self,
        e: &mut Encoded,
        value_type: ValueType,
        forced: bool,
        in_bars: bool,
    ) -> Parsed<Operand> {
        let start = self.cursor;
        let negative = usize::from(self.cursor.peek().is("-"));
        let number = if self.cursor.ahead(negative).kind == Kind::Float {
            let sign = if self.cursor.eat("-") { -1.0 } else { 1.0 };
            let token = self.cursor.take();
            Some(Number::Float(
                sign * token.text.parse::<f64>().map_err(|error| token.error(error.to_string()))?,
            ))
        } else {
            let take = if in_bars { Expr::take_primary } else { Expr::take };
            let expr = take(&mut self.cursor).map_err(|error| {
                if error.span == start.peek().span() { start.expected("an operand") } else { error }
            })?;
            self.evaluate_or_defer(expr, &start, FixupKind::Literal, 4 * e.layout.words)?
                .map(Number::Integer)
        };
        let error = |message| self.error_since(&start, message);
        let operand = number
            .map_or(Ok(Operand::Literal(0)), |number| constant::encode(number, value_type, forced))
            .map_err(error)?;
        match operand {
            Operand::Literal(_) if !e.takes_literal() => {
                Err(error("this encoding has no room for a literal"))
            }
            Operand::Literal(word) if *e.literal.get_or_insert(word) != word => {
                Err(error("an instruction can hold only one literal"))
            }
            _ => Ok(operand),
        }
    }

    fn implicit_mask(&mut self, e: &mut Encoded) -> Parsed<()> {
        let (start, count) = (self.cursor, e.target.wave_size.mask_dwords());
        match self.register(e.chip())? {
            Some((Operand::Scalar(registers), None))
                if registers == (Registers { first: slot::VCC, count }) =>
            {
                Ok(())
            }
            Some((operand, None)) if e.layout.width(Field::HasSdst) > 0 => {
                (e.fields[Field::HasSdst], e.fields[Field::Sdst]) =
                    (1, code::of(operand, e.chip()));
                let is_mask = e.fields[Field::Sdst] < 128 && e.implicit_mask() == Some(operand);
                if is_mask { Ok(()) } else { Err(self.error_since(&start, "expected a lane mask")) }
            }
            _ => {
                let name = ["vcc_lo", "vcc"][e.target.wave_size as usize];
                Err(start.expected(&format!(
                    "`{name}`, the lane mask of wave{}",
                    e.target.wave_size.lanes()
                )))
            }
        }
    }

    fn attribute(&mut self, e: &mut Encoded) -> Parsed<()> {
        let token = self.cursor.take();
        let parse = |text: &str| {
            let (number, channel) = text.strip_prefix("attr")?.split_once('.')?;
            Some((
                number.parse().ok().filter(|&number| number < 64)?,
                CHANNELS.iter().position(|&c| c == channel)? as u32,
            ))
        };
        let parsed = parse(&token.text.to_ascii_lowercase());
        (e.fields[Field::Attribute], e.fields[Field::Channel]) =
            parsed.ok_or_else(|| token.error("expected an attribute such as attr0.x"))?;
        Ok(())
    }

    fn scalar_offset(&mut self, e: &mut Encoded) -> Parsed<()> {
        let (start, chip) = (self.cursor, e.chip());
        let register = match self.register(chip)? {
            Some((it @ (Operand::Scalar(Registers { count: 1, .. }) | Operand::Null), None)) => {
                Some(code::of(it, chip))
            }
            Some(_) => {
                return Err(self.error_since(&start, "expected one scalar register or a number"));
            }
            None => None,
        };
        let half = 1 << (e.layout.width(Field::Offset) - 1);
        let has_number = register.is_none() || self.cursor.eat_pair("offset", ":");
        // Like `llvm-mc`, let an offset of zero be left out.
        let is_omitted = register.is_none()
            && (self.cursor.at_end()
                || ["glc", "dlc", "nv", "th", "scope"].iter().any(|it| self.cursor.peek().is(it)));
        let number = match has_number && !is_omitted {
            true => self.within(-half..=half - 1)? & (2 * half - 1) as u32,
            false => 0,
        };
        let fields = &mut e.fields;
        match register {
            _ if chip.generation != Generation::Gfx9 => {
                (fields[Field::Soffset], fields[Field::Offset]) =
                    (register.unwrap_or(code::null(chip)), number);
            }
            Some(register) if !has_number => fields[Field::Offset] = register,
            _ => {
                (fields[Field::HasOffset], fields[Field::Offset]) = (1, number);
                (fields[Field::HasSoffset], fields[Field::Soffset]) =
                    (register.is_some().into(), register.unwrap_or(0));
            }
        }
        Ok(())
    }

    fn vgprs(&mut self, e: &Encoded) -> Parsed<Registers> {
        let start = self.cursor;
        match self.register(e.chip())? {
            Some((Operand::Vector(registers), None)) => Ok(registers),
            _ => Err(start.expected("a VGPR")),
        }
    }

    fn address(&mut self, e: &Encoded) -> Parsed<Vec<Registers>> {
        let listed = self.cursor.eat("[");
        let mut groups = vec![self.vgprs(e)?];
        while listed && !self.cursor.eat("]") {
            self.cursor.expect(",")?;
            groups.push(self.vgprs(e)?);
        }
        Ok(groups)
    }

    pub(super) fn export(&mut self, e: &mut Encoded) -> Parsed<Pending> {
        let target = self.choice(Table::of(e.chip()).names("target"));
        e.fields[Field::Target] = target
            .ok_or_else(|| self.cursor.expected(&format!("an export target of {}", e.chip())))?;
        let start = self.cursor;
        let mut sources = [None; 4];
        for source in &mut sources {
            self.cursor.eat(",");
            let token = self.cursor.peek();
            *source = match self
                .cursor
                .eat("off")
                .then_some(None)
                .map_or_else(|| self.vgprs(e).map(Some), Ok)?
            {
                Some(Registers { count: 2.., .. }) => return Err(token.error("expected one VGPR")),
                vgpr => vgpr.map(|vgpr| vgpr.first),
            };
        }
        Ok(Pending::Export(sources, self.cursor.since(&start)))
    }
}

impl Pending {
    pub(super) fn finish(self, e: &mut Encoded) -> Parsed<()> {
        match self {
            Self::Width(value, count, span) => {
                let wanted = e.dwords(&value);
                // With `lwe` but no `tfe`, compilers count the status word and `llvm-mc` does not.
                let has_status = value.field == Field::Vdata
                    && e.fields.is_set(Field::Lwe)
                    && count == wanted + 1;
                let message = match wanted {
                    _ if count == wanted || has_status => return Ok(()),
                    _ if value.value_type == ValueType::LaneMask => {
                        format!(
                            "a lane mask of wave{} is {}",
                            e.target.wave_size.lanes(),
                            plural(wanted)
                        )
                    }
                    0 => "expected `off`".to_owned(),
                    _ => format!("expected {}, found {count}", plural(wanted)),
                };
                Err(AsmError::new(span, message))
            }
            Self::Address(groups, span) => {
                place_address(e, &groups).map_err(|message| AsmError::new(span, message))
            }
            Self::Export(sources, span) => {
                for (channel, vgpr) in
                    (0..).zip(sources).filter_map(|(channel, vgpr)| Some((channel, vgpr?)))
                {
                    let field = Field::address(usize::from(channel >> e.fields[Field::Compr]));
                    let code = code::FIRST_VGPR + u32::from(vgpr);
                    if e.fields[field] != 0 && e.fields[field] != code {
                        return Err(AsmError::new(span, "`compr` needs each register named twice"));
                    }
                    e.fields[field] = code;
                    e.fields.set_bit(Field::Enable, channel, true);
                }
                Ok(())
            }
        }
    }
}

fn plural(count: u8) -> String {
    if count == 1 { "one register".to_owned() } else { format!("{count} registers") }
}

fn place_address(e: &mut Encoded, groups: &[Registers]) -> Result<(), String> {
    let (wanted, words) = (e.address_groups(), e.address_words());
    let given: Vec<_> = groups.iter().flat_map(|group| group.indices()).collect();
    // A single range may be padded, as older assemblers required.
    let padded = groups.len() == 1 && (!e.chip().has_image_dim || given.len() > words.into());
    if given.len() != words.into() && !padded {
        return Err(format!("expected {} of address, found {}", plural(words), given.len()));
    }
    let mut rest = &given[..];
    for (number, group) in wanted.iter().enumerate() {
        let (run, later) = rest.split_at(rest.len().min(group.count.into()));
        if run.windows(2).any(|pair| pair[0] + 1 != pair[1]) || groups.len() > wanted.len() {
            return Err("this encoding needs these registers to be one range".to_owned());
        }
        e.fields[Field::address(number)] = code::FIRST_VGPR + run[0] as u32;
        rest = later;
    }
    Ok(())
}
