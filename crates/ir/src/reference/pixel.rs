//! Interpolation and exports.

use smallvec::smallvec;

use super::float::{apply, fused};
use super::lane_mask::lanes;
use super::outcome::ExecResult;
use super::state::WaveState;
use super::step::{Step, WaveValue};
use crate::float_format::FloatFormat;
use crate::scalar::{Interval, Scalar};

/// The export target for depth. The colour targets precede it, and the null target follows it.
const MRTZ: u32 = 8;

impl WaveState<'_> {
    pub(super) fn pixel_operation(&mut self, step: &Step) -> Option<ExecResult<WaveValue>> {
        let instruction = step.instruction;
        Some(match &instruction.opcode[..] {
            _ if !instruction.is_intrinsic => return None,
            // `llvm.amdgcn.exp` shares its short name with `llvm.exp`, which has one operand.
            "exp" | "exp.compr" if step.operands.len() > 1 => {
                self.export(step).map(|()| WaveValue::new())
            }
            "interp.inreg.p10"
            | "interp.inreg.p2"
            | "interp.inreg.p10.f16"
            | "interp.inreg.p2.f16" => self
                .per_lane(step.lanes, |lane| Ok(smallvec![interpolate_in_registers(step, lane)])),
            _ => {
                let (attribute, channel) = instruction.attribute()?;
                self.interpolate(step, attribute, channel)
            }
        })
    }

    fn interpolate(&self, step: &Step, attribute: usize, channel: usize) -> ExecResult<WaveValue> {
        if step.uniform(step.operands.len() - 1, step.active) != Some(0) {
            return Err(step.undefined("the operand for M0 is not the wave's primitive mask"));
        }
        let [p0, p1, p2] = self
            .launch
            .attributes
            .get(attribute)
            .ok_or_else(|| step.unsupported())?
            .map(|vertex| vertex[channel % 4]);
        // As in LDS: the value at vertex 0, and the differences from it to vertices 1 and 2.
        let [p0, p10, p20] = [p0, p1 - p0, p2 - p0];
        let (name, term) =
            (&step.instruction.opcode[..], |term: f32| Some(Interval::exact(term.into())));
        let result =
            step.instruction.explicit_type.float_format().ok_or_else(|| step.unsupported())?;
        self.per_lane(step.lanes, |lane| {
            let number = |operand| step.scalar(operand, lane).number(FloatFormat::Float);
            let fma = |operands: [_; 3]| {
                apply(result, &operands, f64::from(name.ends_with("f16")), fused(result))
            };
            Ok(smallvec![match name {
                "lds.param.load" => {
                    Scalar::maybe([p0, p10, p20].get(lane % 4).map(|term| term.to_bits()))
                }
                "interp.mov" => Scalar::maybe(
                    [p10, p20, p0].get(step.immediate(0)? as usize).map(|term| term.to_bits()),
                ),
                "interp.p1" | "interp.p1.f16" => fma([term(p10), number(0), term(p0)]),
                _ => fma([term(p20), number(1), number(0)]),
            }])
        })
    }

    /// Runs `exp`, whose operands are the target, the enable mask and then the data. `exp.compr`
    /// has two packed words of data, with two enable bits for each.
    fn export(&mut self, step: &Step) -> ExecResult {
        let (target, enabled, is_packed) =
            (step.immediate(0)?, step.immediate(1)?, step.instruction.opcode == "exp.compr");
        let live = step.active & self.live;
        // Positions, the primitive and parameters.
        let is_geometry = matches!(target, 12..17 | 20 | 32..64) && !self.is_pixel;
        if live != 0 && !is_geometry {
            self.outcome.export_masks.push(live);
        }
        if target > MRTZ && !matches!(target, 21 | 22) && !is_geometry {
            return if target == MRTZ + 1 { Ok(()) } else { Err(step.unsupported()) };
        }
        let bits: &[u32] = if is_packed { &[3, 12] } else { &[1, 2, 4, 8] };
        for word in (0..bits.len()).filter(|&word| enabled & bits[word] != 0) {
            let value_type = &step
                .instruction
                .operands
                .get(2 + word)
                .ok_or_else(|| step.unsupported())?
                .value_type;
            let value = |lane| {
                value_type
                    .to_words(step.datum(2 + word, lane))
                    .first()
                    .copied()
                    .unwrap_or(Scalar::UNDEFINED)
            };
            for lane in lanes(live) {
                match target as usize {
                    // A dual-source export carries both sources of the even pixel (target 21) or of
                    // the odd pixel (22) of each pair.
                    pair @ (21 | 22) if lane % 2 == pair - 21 => self.outcome.exports.extend(
                        [0, 1].map(|source| ((source, word, lane), value(lane & !1 | source))),
                    ),
                    21 | 22 => {}
                    own => drop(self.outcome.exports.insert((own, word, lane), value(lane))),
                }
            }
        }
        Ok(())
    }
}

/// Runs `interp.inreg.*`, which reads P0, P10 and P20 from the first three lanes of the quad. The
/// f16 forms give an undefined value, because a driver's register decides how their terms are
/// packed.
fn interpolate_in_registers(step: &Step, lane: usize) -> Scalar {
    let number = |operand, lane| step.scalar(operand, lane).number(FloatFormat::Float);
    let operands = match &step.instruction.opcode[..] {
        "interp.inreg.p10" => [number(0, lane & !3 | 1), number(1, lane), number(2, lane & !3)],
        "interp.inreg.p2" => [number(0, lane & !3 | 2), number(1, lane), number(2, lane)],
        _ => return Scalar::UNDEFINED,
    };
    apply(FloatFormat::Float, &operands, 0.0, fused(FloatFormat::Float))
}
