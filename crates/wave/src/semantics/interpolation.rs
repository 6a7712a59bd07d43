//! Instructions that read attributes.

use half::f16;
use quadwave_isa::{
    Destination, Interpolation, Op, Operand, Parameter, Part, Registers, Source, UnusedBits,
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
    /// Fills the spare VGPR `staged`. `lanes` turns a quad's P0, P10 and P20 into its four words.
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

/// `lds_param_load` puts P0, P10 and P20 in lanes 0 to 2 of every quad that has a lane on.
pub(super) fn load(parameter: &Parameter, builder: &mut StepBuilder) -> BuildResult {
    let Parameter { attribute, channel, destination, .. } = *parameter;
    let channel = Channel { attribute, channel, is_f16: false, feeds_f16: builder.loads_halves };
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
    Ok(())
}

/// Before gfx11, one VINTRP instruction both fetches the terms and does the arithmetic. It is built
/// as a step that stages the terms, and then the equivalent operation of gfx11.
pub(super) fn vintrp(
    step: Interpolation,
    parameter: &Parameter,
    builder: &mut StepBuilder,
) -> BuildResult {
    let written = Operand::Vector(Registers { first: parameter.destination, count: 1 });
    // A placeholder for a term, until the lowering is pointed at the staged copy.
    let word = |value_type| Some(Source::plain(written, value_type));
    let part = if parameter.high { Part::Word1 } else { Part::Word0 };
    let single = word(ValueType::F32);
    let half = word(ValueType::F16).map(|source| Source { part, ..source });
    let [weight, partial] = parameter.sources;
    // `terms` are staged for the first source and the third.
    let (op, sources, terms) = match step {
        Interpolation::Move => {
            let term = [P10, P20, P0]
                .get(usize::from(parameter.selector))
                .ok_or_else(unsupported_operation)?;
            let is_modified = parameter.clamp || parameter.output_modifier != 0;
            let op = if is_modified { Op::V_INTERP_MOV_F32 } else { Op::V_MOV_B32 };
            (op, [single, None, None], [Some(*term), None])
        }
        Interpolation::P1 => (Op::V_INTERP_P2_F32, [single, weight, single], [Some(P10), Some(P0)]),
        Interpolation::P2 => (Op::V_INTERP_P2_F32, [single, weight, single], [Some(P20), None]),
        Interpolation::P1llF16 => {
            (Op::V_INTERP_P10_F16_F32, [half, weight, half], [Some(P10), Some(P0)])
        }
        Interpolation::P1lvF16 => {
            let p0 = partial.map(|source| Source { value_type: ValueType::F16, part, ..source });
            (Op::V_INTERP_P10_F16_F32, [half, weight, p0], [Some(P10), None])
        }
        Interpolation::P2F16 | Interpolation::P2LegacyF16 => {
            (Op::V_INTERP_P2_F16_F32, [half, weight, partial], [Some(P20), None])
        }
        // These have only the VINTERP encoding.
        Interpolation::P10 | Interpolation::P10F16F32 { .. } | Interpolation::P2F16F32 { .. } => {
            return Err(unsupported_operation());
        }
    };
    let channel = Channel {
        attribute: parameter.attribute,
        channel: parameter.channel,
        is_f16: sources[0] == half,
        feeds_f16: false,
    };
    if builder.target.chip().interpolation_may_be_unfused && step != Interpolation::Move {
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
    let value_type = if op == Op::V_INTERP_P2_F16_F32 { ValueType::F16 } else { ValueType::F32 };
    let (part, unused) = match (step == Interpolation::P2F16, parameter.high_result) {
        (true, true) => (Part::Word1, UnusedBits::Preserve),
        (true, false) => (Part::Word0, UnusedBits::Preserve),
        (false, _) => (Part::Whole, UnusedBits::Pad),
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
    let mut lowering = VectorLowering::new(op, &alu, builder)?;
    lowering.sources[0] = SourceLocation::Vector(spare::STAGED_VECTORS);
    if terms[1].is_some() {
        lowering.sources[2] = SourceLocation::Vector(spare::STAGED_VECTORS + 1);
    }
    lowering.finish(None, builder)
}
