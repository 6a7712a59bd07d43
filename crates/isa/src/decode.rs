//! Machine code to an [`Instruction`].

use crate::chip::generation::Generation;
use crate::encoding::{Encoded, Family, Field, Form, Slot, Value, code};
use crate::*;

/// The instruction at the start of `bytes`. Fields that it does not use may hold anything.
pub fn decode(bytes: &[u8], target: Target) -> Result<Instruction, DecodeError> {
    let (first, second) = Encoded::read(bytes, target)?;
    let body = match &second {
        Some(second) => {
            dual_half(&first).zip(dual_half(second)).map(|halves| Body::Dual(halves.into()))
        }
        None => body(&first),
    };
    let body = body.ok_or(DecodeError::Invalid)?;
    Ok(Instruction { opcode: &first.row.opcode, size: first.size() as u8, body })
}

fn body(e: &Encoded) -> Option<Body> {
    let family = e.row.family;
    let is_address = |value: &Value| family.is_image() && value.field == Field::Vaddr;
    if e.row.values().any(|v| !is_address(v) && e.dwords(v) > 0 && e.operand(v).is_none()) {
        return None;
    }
    Some(match family {
        _ if family.is_scalar_alu() => Body::Scalar(scalar(e)),
        _ if family == Family::Ldsdir || e.row.slots.contains(&Slot::Attribute) => {
            Body::Parameter(parameter(e)?)
        }
        _ if family.is_vector_alu() => Body::Vector(vector(e)?),
        _ if family.is_buffer() => Body::Buffer(buffer(e)),
        _ if family.is_flat() => Body::Flat(flat(e)),
        _ if family.is_image() => Body::Image(image(e)?),
        Family::Smem => Body::ScalarMemory(scalar_memory(e)?),
        Family::Ds => Body::Lds(lds(e)),
        _ => Body::Export(export(e)),
    })
}

fn operand(e: &Encoded, field: Field) -> Option<Operand> {
    Some(e.operand(e.row.value(field)?)?.0)
}

fn vgprs(e: &Encoded, field: Field) -> Option<Registers> {
    if let Operand::Vector(registers) = operand(e, field)? { Some(registers) } else { None }
}

fn first_three<T>(mut items: impl Iterator<Item = T>) -> [Option<T>; 3] {
    std::array::from_fn(|_| items.next())
}

fn scalar(e: &Encoded) -> ScalarAlu {
    // These name a source in the field that other operations use for their destination.
    let only_reads = match e.info().class {
        Class::ScalarCompare(_) | Class::Wait(_) => true,
        Class::HardwareRegister(access) => access == HardwareRegisterOp::Set,
        Class::Branch(branch) => branch.is_conditional(),
        _ => false,
    };
    let sources = e.row.slots.iter().filter_map(|slot| match slot {
        Slot::Value(value) if value.field != Field::Sdst || only_reads => {
            Some((e.operand(value)?.0, value.value_type))
        }
        Slot::Literal(value_type) => Some((Operand::Literal(e.literal?), *value_type)),
        _ => None,
    });
    let immediate = e.row.slots.iter().find_map(|slot| match slot {
        Slot::Immediate(field, _) => Some(e.fields[*field] as u16),
        _ => None,
    });
    ScalarAlu {
        destination: operand(e, Field::Sdst).filter(|_| !only_reads),
        sources: first_three(sources),
        immediate: immediate.unwrap_or(0),
    }
}

fn part(e: &Encoded, value: &Value, high: bool) -> Option<Part> {
    use Part::*;
    if e.layout.form == Form::Sdwa {
        let select = match value.field {
            Field::Src0 => Field::Src0Sel,
            Field::Src1 => Field::Src1Sel,
            _ => Field::DstSel,
        };
        return [Byte0, Byte1, Byte2, Byte3, Word0, Word1, Whole]
            .get(e.fields[select] as usize)
            .copied();
    }
    let is_half = matches!(value.value_type, ValueType::I16 | ValueType::F16 | ValueType::Bf16);
    let selects = if e.row.family == Family::Vop3p { value.field != Field::Vdst } else { is_half };
    let selected = value.field.modifier_bit().is_some_and(|bit| e.fields.bit(Field::OpSel, bit));
    Some(match () {
        () if high || selects && selected => Word1,
        () if value.half => Word0,
        () => Whole,
    })
}

fn source(e: &Encoded, value: &Value) -> Option<Source> {
    let (operand, high) = e.operand(value)?;
    let bit = |field| value.field.modifier_bit().is_some_and(|bit| e.fields.bit(field, bit));
    let packed = e.row.family == Family::Vop3p;
    Some(Source {
        part: part(e, value, high)?,
        negate: bit(Field::Neg) && !value.extends,
        absolute: bit(Field::Abs) && !packed,
        sign_extend: bit(Field::Sext),
        select_high: bit(Field::OpSelHi),
        negate_high: bit(Field::Abs) && packed,
        ..Source::plain(operand, value.value_type)
    })
}

fn destination(e: &Encoded, value: &Value) -> Option<Destination> {
    use UnusedBits::{Pad, Preserve, SignExtend};
    let (operand, high) = e.operand(value)?;
    let unused = match e.layout.form {
        Form::Sdwa => Some(*[Pad, SignExtend, Preserve].get(e.fields[Field::DstUnused] as usize)?),
        _ => None,
    };
    Some(Destination { operand, value_type: value.value_type, part: part(e, value, high)?, unused })
}

fn vector(e: &Encoded) -> Option<VectorAlu> {
    let valu = e.info().valu();
    let (mut result, mut mask_destination, mut mask_source) = (None, None, None);
    let mut sources = Vec::new();
    for slot in &e.row.slots {
        let mask = if sources.is_empty() { &mut mask_destination } else { &mut mask_source };
        match slot {
            Slot::Vcc => *mask = Some(e.implicit_mask()?),
            Slot::Value(value) if value.value_type == ValueType::LaneMask => {
                *mask = Some(e.operand(value)?.0)
            }
            Slot::Value(value) if matches!(value.field, Field::Vdst | Field::Sresult) => {
                result = Some(destination(e, value)?);
            }
            Slot::Value(value) => sources.push(source(e, value)?),
            Slot::Literal(value_type) => {
                sources.push(Source::plain(Operand::Literal(e.literal?), *value_type))
            }
            _ => {}
        }
    }
    if let Some(result) = result.filter(|_| valu.is_some_and(|valu| valu.accumulates)) {
        sources
            .push(Source { part: result.part, ..Source::plain(result.operand, result.value_type) });
    }
    // `v_div_fmas` and VOPD's `v_dual_cndmask_b32` read VCC without naming it.
    let reads_mask =
        valu.is_some_and(|valu| matches!(valu.kind, AluKind::DivideFma | AluKind::Select));
    if mask_source.is_none() && reads_mask {
        mask_source = e.implicit_mask();
    }
    Some(VectorAlu {
        destination: result,
        mask_destination,
        sources: first_three(sources.into_iter()),
        mask_source,
        clamp: e.fields.is_set(Field::Clamp),
        output_modifier: e.fields[Field::Omod] as u8,
        op_sel: e.fields[Field::OpSel] as u8,
        dpp: if matches!(e.layout.form, Form::Dpp | Form::Dpp8) { Some(dpp(e)?) } else { None },
        wait_exp: (e.row.family == Family::Vinterp).then_some(e.fields[Field::Wait] as u8),
    })
}

fn dual_half(e: &Encoded) -> Option<DualHalf> {
    Some(DualHalf { opcode: &e.row.opcode, alu: vector(e)? })
}

fn dpp(e: &Encoded) -> Option<Dpp> {
    let eight = e.layout.form == Form::Dpp8;
    let mask = |field| if eight { 0xf } else { e.fields[field] as u8 };
    Some(Dpp {
        pattern: dpp_pattern(e.fields[Field::Dpp], eight, e.chip())?,
        row_mask: mask(Field::RowMask),
        bank_mask: mask(Field::BankMask),
        bound_control: e.fields.is_set(Field::BoundCtrl),
        fetch_inactive: e.fields.is_set(Field::Fi),
    })
}

pub(crate) fn dpp_pattern(control: u32, eight: bool, chip: &'static Chip) -> Option<DppPattern> {
    use DppPattern::*;
    let (count, spans_rows) = (control as u8 & 15, chip.has_dpp_wavefront_shifts);
    Some(match control {
        _ if eight => Dpp8(std::array::from_fn(|lane| (control >> (3 * lane)) as u8 & 7)),
        0..=0xff => QuadPermute(std::array::from_fn(|lane| (control >> (2 * lane)) as u8 & 3)),
        0x101..=0x10f => RowShiftLeft(count),
        0x111..=0x11f => RowShiftRight(count),
        0x121..=0x12f => RowRotateRight(count),
        0x130 if spans_rows => WaveShiftLeft,
        0x134 if spans_rows => WaveRotateLeft,
        0x138 if spans_rows => WaveShiftRight,
        0x13c if spans_rows => WaveRotateRight,
        0x140 => RowMirror,
        0x141 => RowHalfMirror,
        0x142 if spans_rows => RowBroadcast15,
        0x143 if spans_rows => RowBroadcast31,
        0x150..=0x15f if !spans_rows => RowShare(count),
        0x160..=0x16f if !spans_rows => RowXorMask(count),
        _ => return None,
    })
}

fn parameter(e: &Encoded) -> Option<Parameter> {
    let source = |field| source(e, e.row.value(field)?);
    let selector =
        if e.row.slots.contains(&Slot::Selector) { e.fields[Field::Src1] as u8 } else { 0 };
    (selector < 3).then_some(Parameter {
        destination: e.fields[Field::Vdst] as u8,
        attribute: e.fields[Field::Attribute] as u8,
        channel: e.fields[Field::Channel] as u8,
        sources: [source(Field::Src1), source(Field::Src2)],
        selector,
        high: e.fields.is_set(Field::High),
        high_result: e.fields.bit(Field::OpSel, 3),
        clamp: e.fields.is_set(Field::Clamp),
        output_modifier: e.fields[Field::Omod] as u8,
        wait_va_vdst: e.fields[Field::Wait] as u8,
        wait_vm_vsrc: e.fields[Field::WaitVmVsrc] as u8,
    })
}

fn cache_policy(e: &Encoded) -> u8 {
    let f = &e.fields;
    (f[Field::Glc] | f[Field::Slc] << 1 | f[Field::Dlc] << 2 | f[Field::Th] | f[Field::Scope] << 3)
        as u8
}

fn scalar_memory(e: &Encoded) -> Option<ScalarMemory> {
    let (register, offset) =
        if e.row.slots.contains(&Slot::ScalarOffset) { e.scalar_offset() } else { (None, 0) };
    let scalar_offset = match register {
        Some(register) => Some(code::operand(register, 1, 0, e.chip())?),
        None => None,
    };
    let (data, base) = (operand(e, Field::Sdata), operand(e, Field::Sbase));
    Some(ScalarMemory { data, base, scalar_offset, offset, cache_policy: cache_policy(e) })
}

fn buffer(e: &Encoded) -> BufferAccess {
    let address = vgprs(e, Field::Vaddr);
    BufferAccess {
        data: vgprs(e, Field::Vdata).filter(|_| !e.omits_destination()),
        index: address.filter(|_| e.fields.is_set(Field::Idxen)).map(|vgprs| vgprs.first),
        vector_offset: address
            .filter(|_| e.fields.is_set(Field::Offen))
            .map(|vgprs| vgprs.first + (vgprs.count - 1)),
        resource: operand(e, Field::Rsrc),
        scalar_offset: operand(e, Field::Soffset),
        offset: e.fields[Field::Offset],
        format: e.is_typed_buffer().then_some(e.fields[Field::Format] as u8),
        returns: e.returns(),
        tfe: e.fields.is_set(Field::Tfe),
        lds: e.fields.is_set(Field::Lds),
        cache_policy: cache_policy(e),
    }
}

fn flat(e: &Encoded) -> FlatAccess {
    let segment = match e.row.family {
        Family::Flat => Segment::Flat,
        Family::Global => Segment::Global,
        _ => Segment::Scratch,
    };
    // Before gfx12, flat offsets are unsigned and their top bit is ignored.
    let unsigned = segment == Segment::Flat && e.chip().generation != Generation::Gfx12;
    let kept = if unsigned { (1 << (e.layout.width(Field::Offset) - 1)) - 1 } else { -1 };
    FlatAccess {
        segment,
        destination: vgprs(e, Field::Vdst).filter(|_| !e.omits_destination()),
        data: vgprs(e, Field::Vdata),
        vector_address: vgprs(e, Field::Vaddr),
        scalar_address: operand(e, Field::Saddr),
        offset: e.signed(Field::Offset) & kept,
        lds: e.fields.is_set(Field::Lds),
        cache_policy: cache_policy(e),
    }
}

fn lds(e: &Encoded) -> LdsAccess {
    LdsAccess {
        destination: vgprs(e, Field::Vdst),
        address: vgprs(e, Field::Vaddr).map(|vgprs| vgprs.first),
        data: [vgprs(e, Field::Vdata), vgprs(e, Field::Vdata1)],
        offset: e.fields[Field::Offset] as u16,
        gds: e.fields.is_set(Field::Gds),
    }
}

fn image(e: &Encoded) -> Option<ImageAccess> {
    let set = |field| e.fields.is_set(field);
    let address = e.address_groups().into_iter().flat_map(Registers::indices);
    let dimension = crate::ImageKind::ALL[e.fields[Field::Dim] as usize];
    // With `lwe` but no `tfe`, the assembler's operand leaves out the status word.
    let mut data = vgprs(e, Field::Vdata)?;
    data.count += u8::from(set(Field::Lwe) && !set(Field::Tfe) && data.indices().end < 256);
    Some(ImageAccess {
        data: Some(data),
        address: address.map(|number| u8::try_from(number).ok()).collect::<Option<_>>()?,
        resource: operand(e, Field::Rsrc)?,
        sampler: operand(e, Field::Sampler),
        channel_mask: e.fields[Field::Dmask] as u8,
        dimension: e.chip().has_image_dim.then_some(dimension),
        array: set(Field::Da),
        unnormalized: set(Field::Unorm),
        r128: set(Field::R128),
        a16: set(Field::A16),
        d16: set(Field::D16),
        tfe: set(Field::Tfe),
        lwe: set(Field::Lwe),
        returns: e.returns(),
        cache_policy: cache_policy(e),
    })
}

fn export(e: &Encoded) -> Export {
    Export {
        target: e.fields[Field::Target] as u8,
        sources: std::array::from_fn(|number| e.fields[Field::address(number)] as u8),
        enabled: e.fields[Field::Enable] as u8,
        compressed: e.fields.is_set(Field::Compr),
        done: e.fields.is_set(Field::Done),
        valid_mask: e.fields.is_set(Field::Vm),
        row: e.fields.is_set(Field::RowEn),
    }
}
