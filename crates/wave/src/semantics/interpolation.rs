//! Instructions that read attributes.

use half::f16;
use quadwave_isa::{
    Destination, Generation, Opcode, Operand, Parameter, Part, Registers, Source, UnusedBits,
    ValueType, VectorAlu, slot,
};
use quadwave_simd::spare;

use super::lowering::{SourceLocation, VectorLowering};
use super::relative::refuse_while_indexing;
use crate::merge::merge;
use crate::step::{BuildResult, StepBuilder, unsupported_operation};
use crate::stop::Stop;
use crate::wave::Wave;

const P0: usize = 0;
const P10: usize = 1;
const P20: usize = 2;

/// The arithmetic of the older instructions, by the names that gfx11 gives it.
static SINGLE: Opcode = Opcode { mnemonic: "v_interp_p2_f32", operation: "v_interp_p2_f32" };
static HALF_FIRST: Opcode =
    Opcode { mnemonic: "v_interp_p10_f16_f32", operation: "v_interp_p10_f16_f32" };
static HALF_SECOND: Opcode =
    Opcode { mnemonic: "v_interp_p2_f16_f32", operation: "v_interp_p2_f16_f32" };
static MOVE: Opcode = Opcode { mnemonic: "v_mov_b32", operation: "v_mov_b32" };
/// A move that has output modifiers.
static FLOAT_MOVE: Opcode = Opcode { mnemonic: "v_interp_mov_f32", operation: "v_interp_mov_f32" };

/// One channel of one attribute.
#[derive(Clone, Copy)]
struct Channel {
    attribute: u8,
    channel: u8,
    /// The instruction is one of VINTRP's 16-bit forms.
    is_f16: bool,
    /// The instruction is a parameter load whose result the code interpolates as halves.
    feeds_f16: bool,
}

impl Channel {
    /// Fills a spare vector with what `lanes` makes of each quad's three terms.
    #[inline]
    fn stage(
        self,
        wave: &mut Wave,
        staged: u16,
        lanes: impl Fn([u32; 3]) -> [u32; 4],
    ) -> Result<(), Stop> {
        let (m0, quads) = (wave.sgpr(slot::M0), wave.lanes() / 4);
        // An attribute that is given as 32-bit floats is rounded into both halves of each word.
        let rounds = match wave.parameters.packed_halves {
            Some(packed) => self.is_f16 && packed.unbounded_shr(self.attribute.into()) & 1 == 0,
            None => self.is_f16 || self.feeds_f16,
        };
        let terms = wave.parameters.by_quad(m0, quads, self.attribute, self.channel)?;
        let as_halves = |term| u32::from(f16::from_f32(f32::from_bits(term)).to_bits()) * 0x1_0001;
        let words = wave.registers.vectors[usize::from(staged)].as_chunks_mut().0;
        for (words, terms) in words.iter_mut().zip(terms) {
            *words = lanes(if rounds { terms.map(as_halves) } else { terms });
        }
        Ok(())
    }
}

pub(super) fn build(
    operation: &str,
    parameter: &Parameter,
    builder: &mut StepBuilder,
) -> BuildResult {
    let channel = Channel {
        attribute: parameter.attribute,
        channel: parameter.channel,
        is_f16: operation.ends_with("f16"),
        feeds_f16: builder.loads_halves,
    };
    if operation.ends_with("param_load") {
        load(channel, parameter.destination, builder);
        return Ok(());
    }
    if !operation.starts_with("v_interp_") {
        return Err("direct reads of LDS by pixel shaders are not supported".to_owned());
    }
    interpolate(operation, parameter, channel, builder)
}

/// gfx11's parameter load writes every quad that has a lane on.
fn load(channel: Channel, destination: u8, builder: &mut StepBuilder) {
    builder.describe(|_, effects| effects.written = effects.exec.whole_quads());
    builder.action(move |wave, _| {
        let (written, lanes) = (wave.exec().whole_quads(), wave.lanes());
        if !written.is_empty() {
            channel.stage(wave, spare::STAGED_VECTORS, |[p0, p10, p20]| [p0, p10, p20, 0])?;
            let (vgprs, staged) = wave.registers.vectors.split_at_mut(spare::STAGED_VECTORS.into());
            merge(&mut vgprs[usize::from(destination)], &staged[0][..lanes], written.bits());
        }
        Ok(())
    });
}

/// Before gfx11, one instruction fetches the terms and does the arithmetic.
fn interpolate(
    name: &str,
    parameter: &Parameter,
    channel: Channel,
    builder: &mut StepBuilder,
) -> BuildResult {
    let written = Operand::Vector(Registers { first: parameter.destination, count: 1 });
    // Stands for a term until the plan is pointed at the staged one.
    let word = |value_type| Some(Source::plain(written, value_type));
    let part = if parameter.high { Part::Word1 } else { Part::Word0 };
    let single = word(ValueType::F32);
    let half = word(ValueType::F16).map(|source| Source { part, ..source });
    let [weight, partial] = parameter.sources;
    let (opcode, sources, terms) = match name.trim_start_matches("v_interp_") {
        "mov_f32" => {
            let term = [P10, P20, P0]
                .get(usize::from(parameter.selector))
                .ok_or_else(unsupported_operation)?;
            let is_modified = parameter.clamp || parameter.output_modifier != 0;
            (
                if is_modified { &FLOAT_MOVE } else { &MOVE },
                [single, None, None],
                [Some(*term), None],
            )
        }
        "p1_f32" => (&SINGLE, [single, weight, single], [Some(P10), Some(P0)]),
        "p2_f32" => (&SINGLE, [single, weight, single], [Some(P20), None]),
        "p1ll_f16" => (&HALF_FIRST, [half, weight, half], [Some(P10), Some(P0)]),
        "p1lv_f16" => {
            let p0 = partial.map(|it| Source { value_type: ValueType::F16, part, ..it });
            (&HALF_FIRST, [half, weight, p0], [Some(P10), None])
        }
        "p2_f16" | "p2_legacy_f16" => (&HALF_SECOND, [half, weight, partial], [Some(P20), None]),
        _ => return Err(unsupported_operation()),
    };
    if builder.target.generation == Generation::Gfx9 && name != "v_interp_mov_f32" {
        builder.approximate("1 ULP, as the multiply-add may not be fused");
    }
    refuse_while_indexing(builder);
    builder.action(move |wave, _| {
        for (term, staged) in terms.into_iter().flatten().zip(spare::STAGED_VECTORS..) {
            if !wave.exec().is_empty() {
                channel.stage(wave, staged, |terms| [terms[term]; 4])?;
            }
        }
        Ok(())
    });
    let value_type = if *opcode == HALF_SECOND { ValueType::F16 } else { ValueType::F32 };
    let (part, unused) = match name {
        "v_interp_p2_f16" if parameter.high_result => (Part::Word1, UnusedBits::Preserve),
        "v_interp_p2_f16" => (Part::Word0, UnusedBits::Preserve),
        _ => (Part::Whole, UnusedBits::Pad),
    };
    let alu = VectorAlu {
        destination: Some(Destination { operand: written, value_type, part, unused: Some(unused) }),
        mask_destination: None,
        sources,
        mask_source: None,
        clamp: parameter.clamp,
        output_modifier: parameter.output_modifier,
        op_sel: 0,
        dpp: None,
        wait_exp: None,
    };
    let mut lowering = VectorLowering::new(opcode, &alu, builder)?;
    lowering.sources[0] = SourceLocation::Vector(spare::STAGED_VECTORS);
    if terms[1].is_some() {
        lowering.sources[2] = SourceLocation::Vector(spare::STAGED_VECTORS + 1);
    }
    lowering.finish(None, builder)
}
