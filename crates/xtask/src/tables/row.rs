//! Finds an opcode's operands by giving each field a register number of its own.

use quadwave_isa::WaveSize;
use quadwave_isa::encoding::{self, Family, Field, Layout, words_of};

use super::probe::{Named, Oracle, Probe, operands};
use super::{modifiers, operations, types};

/// The source operand code of v0.
const VGPR: u32 = 256;
/// The offset that SMEM probes use, and how `llvm-mc` prints it.
const SCALAR_OFFSET: (u32, &str) = (0x48, "0x48");
const SOURCES: [Field; 3] = [Field::Src0, Field::Src1, Field::Src2];

/// Each field's marker: a register number that no other field gets, so that a printed operand shows
/// which field it came from.
#[rustfmt::skip]
const MARKERS: [(Field, u32); 14] = [
    (Field::Vdst, 8), (Field::Sdst, 16), (Field::Src0, 24), (Field::Src1, 32), (Field::Src2, 40),
    (Field::Sdata, 48), (Field::Vaddr, 56), (Field::Sbase, 64), (Field::Rsrc, 72),
    (Field::Sampler, 80), (Field::Soffset, 88), (Field::Saddr, 92), (Field::Vdata, 96),
    (Field::Vdata1, 104),
];

/// The table's line for an opcode number, if it is in use.
pub(super) fn find(oracle: &Oracle, layout: &Layout, number: u32) -> Option<String> {
    let family = layout.family;
    // Asking about all starting probes at once saves runs of llvm-mc.
    let starts: Vec<_> = starts(&oracle.probe(family, number)?)
        .into_iter()
        .map(|probe| (probe.ask(), probe))
        .collect();
    let decoded = starts.into_iter().filter_map(|(listed, probe)| Some((listed?, probe)));
    let (listed, start) = decoded.min_by_key(|start| !start.0.is_valid())?;
    if layout.unpack(&words_of(&listed.bytes))[Field::Op] != number {
        return None;
    }
    let printed = listed.text.split(' ').next()?;
    let mnemonic = printed.trim_end_matches("_e32").trim_end_matches("_e64");
    let operation = operations::shared_name(mnemonic);
    let mut words = vec![family.name().to_owned(), number.to_string(), printed.to_owned()];
    words.extend((operation != mnemonic).then(|| format!("as={operation}")));
    if family == Family::Exp {
        words[1] = "0".to_owned();
        return Some(words.join(" "));
    }
    let probe = marked(&start);
    let text = probe.ask()?.text;
    let slots = operands(&text).into_iter().enumerate().map(|(position, operand)| {
        slot(&probe, &operation, position, operand).unwrap_or_else(|| format!("unknown:{operand}"))
    });
    words.extend(slots);
    let presets = presets(&probe, &words[3..], &operation)?;
    words.extend(modifiers::accepted(&probe));
    words.extend(presets);
    Some(words.join(" "))
}

/// Settings of the other fields under which an opcode may decode. Those that show the most operands
/// come first.
fn starts<'a>(blank: &Probe<'a>) -> Vec<Probe<'a>> {
    use Field::*;
    let chip = blank.oracle.chip;
    let (null, off) = (encoding::null(chip), encoding::no_scalar_address(chip));
    let set = |values: &[(Field, u32)]| {
        values.iter().fold(blank.clone(), |probe, &(field, value)| probe.with(field, value))
    };
    let mut starts = match blank.layout.family {
        Family::Sopp | Family::Sopk => vec![set(&[(Simm, 1)]), set(&[(Simm, 1), (Sdst, null)])],
        Family::Smem => {
            let soffset = if encoding::has_null(chip) { null } else { 0 };
            vec![set(&[(HasOffset, 1), (Offset, SCALAR_OFFSET.0), (Soffset, soffset)])]
        }
        Family::Ds => vec![blank.clone(), set(&[(Gds, 1)])],
        Family::Flat | Family::Global | Family::Scratch => {
            let old_flat = blank.layout.family == Family::Flat && !encoding::has_null(chip);
            let address = (Saddr, if old_flat { 0 } else { off });
            vec![set(&[address, (HasVaddr, 1), (Glc, 1), (Th, 1)]), set(&[address])]
        }
        Family::Mubuf | Family::Mtbuf | Family::Vbuffer => {
            vec![set(&[(Offen, 1), (Format, 1)]), set(&[(Lds, 1)])]
        }
        family if family.is_image() => vec![
            set(&[(Dmask, 1)]),
            set(&[(Dmask, 3)]),
            set(&[(Dmask, 1), (Dim, 6)]),
            set(&[(Dmask, 15), (Unorm, 1), (R128, 1)]),
        ],
        family if family.is_vector_alu() => {
            let sources = |count| SOURCES.map(|field| (field, VGPR))[..count].to_vec();
            let extras = [(OpSelHi, 7), (Vdst, 126), (OpSelHi, 0)];
            let with_extras =
                |count| extras.map(|extra| set(&[sources(count), vec![extra]].concat()));
            (0..=3).flat_map(with_extras).collect()
        }
        _ => Vec::new(),
    };
    starts.push(blank.clone());
    starts
}

/// The registers that a field's marker prints as, if it is an operand that takes them.
fn shown(probe: &Probe, field: Field, code: u32) -> Option<Named> {
    let text = probe.with(field, code).ask()?.text;
    let named = operands(&text).into_iter().filter_map(Named::parse);
    named.into_iter().find(|named| named.first == code % VGPR)
}

/// `start`, with its marker in each field that prints as a register operand.
fn marked<'a>(start: &Probe<'a>) -> Probe<'a> {
    let mut probe = start.clone();
    for (field, marker) in MARKERS.into_iter().filter(|marker| start.has(marker.0)) {
        let is_offset = field == Field::Soffset && start.layout.family == Family::Smem;
        // `saddr` stays `off`. A register there would change the width of `vaddr`, and the tables
        // hold the width for `off`.
        if is_offset || field == Field::Saddr {
            continue;
        }
        let codes = [marker + VGPR, marker].map(|code| (code, shown(start, field, code)));
        if let Some((code, _)) = codes.into_iter().find(|code| code.1.is_some()) {
            probe = probe.with(field, code);
        }
    }
    probe
}

/// The table's entry, such as `saddr:2`, for the printed operand at `position`.
fn slot(probe: &Probe, operation: &str, position: usize, operand: &str) -> Option<String> {
    let family = probe.layout.family;
    if family.is_image() && position == 1 {
        let count = Named::parse(operand).map_or(1, |named| named.count);
        return Some(format!("vaddr:{count}"));
    }
    if let Some(named) = Named::parse(operand) {
        return registers(probe, operation, position, named);
    }
    let word = match operand {
        "vcc" | "vcc_lo" => "vcc",
        "off" if family == Family::Global => "saddr:2",
        "off" => "saddr:1",
        "null" if family == Family::Smem => "soffset:1",
        "null" => "sdst:i32",
        "p10" => "selector",
        _ if operand.starts_with("attr") => "attribute",
        _ if family == Family::Smem && operand == SCALAR_OFFSET.1 => "offset",
        _ if operand.ends_with("1234") => {
            return Some(format!("literal:{}", types::of(operation, Field::Src0, 1)));
        }
        _ => return immediate(probe, operation, position, operand),
    };
    Some(word.to_owned())
}

/// The table's entry for a register operand: its field, its type or width, and its flags.
fn registers(probe: &Probe, operation: &str, position: usize, named: Named) -> Option<String> {
    let family = probe.layout.family;
    let (mut field, marker) = MARKERS.into_iter().find(|marker| marker.1 == named.first)?;
    let mut in_wave64 = named.count;
    if matches!(family, Family::Vop3 | Family::Vop3p)
        && encoding::has_vop3_literal(probe.oracle.chip)
    {
        let text = Probe { wave_size: WaveSize::W64, ..probe.clone() }.ask()?.text;
        in_wave64 = Named::parse(operands(&text).get(position)?)?.count;
    }
    let mut flags = String::new();
    if family.is_vector_alu() && SOURCES.contains(&field) {
        let takes = |code, vector| shown(probe, field, code).is_some_and(|n| n.is_vector == vector);
        flags += modifiers::sign_flag(probe, field, position);
        let has_scalar_codes = probe.layout.width(field) == 9 && family == Family::Vop3
            || matches!(family, Family::Vop3p | Family::Vinterp)
            || field == Field::Src0;
        flags += if has_scalar_codes && !takes(marker, false) { ":vector" } else { "" };
        flags += if takes(marker + VGPR, true) { "" } else { ":scalar" };
    }
    if field == Field::Vdst && !named.is_vector {
        field = Field::Sresult;
    }
    let kind = match () {
        () if family.is_vector_alu() && types::is_lane_mask(operation, field) => "mask".to_owned(),
        () if named.count != in_wave64 || operation.contains("mma") => {
            format!("{}/{in_wave64}", named.count)
        }
        () if named.count > 2 || !(family.is_vector_alu() || family.is_scalar_alu()) => {
            named.count.to_string()
        }
        () => types::of(operation, field, named.count).to_owned(),
    };
    Some(format!("{}:{kind}{}{flags}", field.name(), if named.is_half { ":half" } else { "" }))
}

/// The table's entry for an immediate operand: its field, and the style in which it is printed.
fn immediate(probe: &Probe, operation: &str, position: usize, operand: &str) -> Option<String> {
    let field = match probe.layout.family {
        Family::Sopp | Family::Sopk => Field::Simm,
        Family::Sop1 => Field::Src0,
        Family::Sopc => Field::Src1,
        Family::Smem => Field::Sdata,
        _ => return None,
    };
    let prints = |value| {
        let text = probe.with(field, value).text();
        text.map(|text| operands(&text).get(position).map(|operand| (*operand).to_owned()))
    };
    let samples = [0, 1, 65].map(prints);
    let calls = ["hwreg", "sendmsg", "gpr_idx", "depctr"];
    let style = match () {
        () if let Some(call) = calls.into_iter().find(|call| operand.starts_with(call)) => call,
        () if operation.contains("_barrier_") && field == Field::Src0 => "i32",
        () if operation == "s_waitcnt" => "waitcnt",
        () if operation == "s_delay_alu" => "delay",
        () if operation == "s_version" => "version",
        () if ["branch", "s_call", "subvector"].iter().any(|part| operation.contains(part)) => {
            "branch"
        }
        () => match samples.each_ref().map(|sample| sample.as_ref().map(Option::as_deref)) {
            [Some(None), ..] => "optional",
            [_, Some(Some("0x1")), _] => "hex",
            [.., Some(Some("0x41"))] => "small",
            _ => "decimal",
        },
    };
    Some(format!("{}:{style}", field.name()))
}

/// The fields that `llvm-mc` sets although nothing in the text names them.
fn presets(probe: &Probe, slots: &[String], operation: &str) -> Option<Vec<String>> {
    use Field::*;
    let encoded = probe.layout.unpack(&words_of(&probe.ask()?.bytes));
    let has_slot = |name: &str| slots.iter().any(|slot| slot.starts_with(name));
    let is_preset = |&field: &Field| match field {
        Vdst => probe.layout.family == Family::Vop3 && !has_slot("vdst") && !has_slot("sresult"),
        Src0 | Src1 | Src2 => {
            matches!(probe.layout.family, Family::Vop3 | Family::Vop3p)
                && !has_slot(field.name())
                && !has_slot("attribute")
        }
        Saddr | Soffset => !has_slot(field.name()) && !has_slot("offset"),
        Format => !operation.starts_with("tbuffer"),
        Dmask | Unorm | R128 => operation.contains("_bvh"),
        OpSelHi | Gds | Lds => true,
        _ => false,
    };
    let set = probe
        .layout
        .fields()
        .filter(is_preset)
        .filter(|&field| !encoded[field].is_multiple_of(VGPR));
    Some(set.map(|field| format!("{}={}", field.name(), encoded[field])).collect())
}
