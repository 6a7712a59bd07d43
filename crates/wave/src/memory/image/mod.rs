//! Image instructions.

mod address;
mod operands;
mod sample;
mod texel;

use quadwave_isa::{ImageAccess, ImageOp};

pub use self::address::{SampleInputs, address_vgprs, derivative_inputs, sample_inputs};
use self::operands::ImageOperands;
use self::sample::Query;
use self::texel::TexelOperation;
use super::port::each_lane;
use crate::step::{BuildResult, StepBuilder, unsupported_operation};

/// Adds the steps of an image instruction.
pub(crate) fn build(op: ImageOp, access: &ImageAccess, builder: &mut StepBuilder) -> BuildResult {
    let (converts, writes) = match op {
        ImageOp::IntersectRay => return Err("ray tracing is not supported".to_owned()),
        ImageOp::Load(texel) => (!texel.is_packed, false),
        ImageOp::Store(texel) => (!texel.is_packed, true),
        ImageOp::Atomic(_) => (false, true),
        ImageOp::GetLod | ImageOp::GetResinfo => (false, false),
        ImageOp::LoadSamples | ImageOp::Sample(_) => (true, false),
        ImageOp::Gather(_) | ImageOp::GatherHorizontal => (true, false),
    };
    let mut operands = ImageOperands::new(access)?;
    if access.d16 && !converts {
        return Err("the guides do not allow `d16` on it".to_owned());
    }
    if access.channel_mask == 0 {
        if writes {
            return Err("the guides do not say what it stores with a `dmask` of 0".to_owned());
        }
        load_nothing(&operands, builder);
        return Ok(());
    }
    let operation = match op {
        ImageOp::GatherHorizontal | ImageOp::IntersectRay => return Err(unsupported_operation()),
        ImageOp::Sample(_) => return sample::build(op, Query::Filter, operands, builder),
        ImageOp::GetLod => return sample::build(op, Query::Lod, operands, builder),
        ImageOp::Gather(_) => {
            let query = Query::Gather(operands.chosen_channel()?);
            return sample::build(op, query, operands.with_four_values(), builder);
        }
        ImageOp::Load(texel) if texel.is_packed => {
            TexelOperation::LoadPacked { is_signed: texel.is_signed }
        }
        ImageOp::Load(_) => TexelOperation::load(builder),
        ImageOp::LoadSamples => {
            operands = operands.with_four_values();
            TexelOperation::load_samples(builder.target.chip(), &operands)?
        }
        ImageOp::Store(texel) => TexelOperation::store(texel.is_packed, builder),
        ImageOp::Atomic(atomic) => TexelOperation::atomic(atomic, &operands)?,
        ImageOp::GetResinfo => TexelOperation::Size,
    };
    operation.build(operands, op.has_mip(), builder);
    Ok(())
}

/// With a `dmask` of 0 nothing is fetched, and the result is zeros and LWE's status (RDNA4 10.1).
fn load_nothing(operands: &ImageOperands, builder: &mut StepBuilder) {
    let first = operands.channels.first;
    let has_status = operands.access.lwe && usize::from(first) + operands.words < 256;
    let words = operands.words + usize::from(has_status);
    builder.action(move |wave, context| {
        each_lane(wave, context, |port| {
            (0..words).for_each(|word| *port.vgpr_mut(first, word) = 0);
            Ok(())
        })
    });
}
