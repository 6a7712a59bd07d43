//! Finds the modifiers of a vector opcode by toggling their bits.

use quadwave_isa::encoding::{Field, Form};

use super::probe::{Probe, operands};

pub(super) fn accepted(probe: &Probe) -> Vec<String> {
    if !probe.layout.family.is_vector_alu() {
        return Vec::new();
    }
    let form = |form, suffix| probe.in_form(form).is_some_and(|probe| probe.prints(suffix));
    let bit = |field, text| probe.has(field) && probe.toggled(field, 0).prints(text);
    let flags = [
        ("+dpp", form(Form::Dpp, "quad_perm")),
        ("+sdwa", form(Form::Sdwa, "_sdwa")),
        ("+clamp", bit(Field::Clamp, " clamp")),
        ("+omod", bit(Field::Omod, " mul:2")),
        ("+high", bit(Field::High, " high")),
    ];
    let lists = [
        ("op_sel", Field::OpSel),
        ("op_sel_hi", Field::OpSelHi),
        ("neg_lo", Field::Neg),
        ("neg_hi", Field::Abs),
        ("index_key", Field::OpSel),
        ("byte_sel", Field::OpSel),
    ];
    let flags = flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0.to_owned());
    flags.chain(lists.into_iter().filter_map(|(name, field)| list(probe, name, field))).collect()
}

/// Describes a modifier such as `op_sel:[0,1,0]`: for each element of the printed list, or each bit
/// of a printed number, the bit of `field` that it shows, or `-` for none.
fn list(probe: &Probe, name: &str, field: Field) -> Option<String> {
    let places = |probe: &Probe| -> Option<Vec<bool>> {
        let text = probe.text()?;
        let value = text.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix(':'))?;
        Some(match value.parse::<u32>() {
            Ok(number) => (0..=number.ilog2()).map(|bit| number >> bit & 1 != 0).collect(),
            Err(_) => value.trim_matches(['[', ']']).split(',').map(|digit| digit == "1").collect(),
        })
    };
    let mut digits = Vec::new();
    for bit in 0..probe.layout.width(field) {
        let Some(shown) = places(&probe.toggled(field, bit)) else { continue };
        digits.resize(digits.len().max(shown.len()), '-');
        let was_set = probe.fields[field] >> bit & 1 != 0;
        if let Some(place) = shown.iter().position(|&is_set| is_set != was_set) {
            digits[place] = char::from_digit(bit, 10)?;
        }
    }
    (!digits.is_empty()).then(|| format!("+{name}:{}", String::from_iter(digits)))
}

/// The table's flag for how a source prints its `neg` bit: as a minus sign, as `sext`, or not at
/// all. Short encodings have that bit only with DPP.
pub(super) fn sign_flag(probe: &Probe, field: Field, position: usize) -> &'static str {
    let signed = if probe.has(Field::Neg) { Some(probe.clone()) } else { probe.in_form(Form::Dpp) };
    let toggled =
        signed.zip(field.modifier_bit()).map(|(probe, bit)| probe.toggled(Field::Neg, bit.into()));
    let text = toggled.and_then(|probe| probe.text()).unwrap_or_default();
    // DPP compares leave out the VCC that plain ones print.
    let omitted = probe
        .text()
        .map_or(0, |plain| operands(&plain).len().saturating_sub(operands(&text).len()));
    match operands(&text).get(position.saturating_sub(omitted)) {
        Some(operand) if operand.starts_with('-') => ":neg",
        Some(operand) if operand.starts_with("sext") => ":sext",
        _ => "",
    }
}
