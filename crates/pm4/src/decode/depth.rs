//! The depth and stencil surfaces, and their tests.

use quadwave_device::{Compare, Format, Surface, Tiling};
use quadwave_pipeline::{DepthTarget, StencilFace, StencilOp, StencilTarget, SurfaceView};

use crate::cause::Cause;
use crate::gpu::Gpu;
use crate::registers::file::RegisterFile;
use crate::registers::layout::Field;
use crate::registers::output::{
    DB_DEPTH_CONTROL as CONTROL, DB_DEPTH_VIEW as VIEW, DB_DEPTH_VIEW1 as VIEW1,
    DB_STENCIL_CONTROL as OPERATIONS, DB_STENCILREFMASK as FRONT, DB_STENCILREFMASK_BF as BACK, *,
};

/// In the order of their codes.
const COMPARISONS: [Compare; 8] = {
    use Compare::*;
    [Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always]
};

/// In the order of their codes.
#[rustfmt::skip]
const STENCIL_OPERATIONS: [StencilOp; 16] = {
    use StencilOp::*;
    [Keep, Zero, Ones, ReplaceTest, ReplaceOp, AddClamp, SubClamp, Invert, AddWrap, SubWrap,
     And, Or, Xor, Nand, Nor, Xnor]
};

/// Where the stencil state of one face lies. Each pair has gfx12's field, and then the older one.
struct FaceFields {
    compare: Field,
    reference: [Field; 2],
    compare_mask: [Field; 2],
    write_mask: [Field; 2],
    operand: [Field; 2],
    fail: Field,
    depth_fail: Field,
    pass: Field,
}

const FRONT_FACE: FaceFields = FaceFields {
    compare: CONTROL::STENCILFUNC,
    reference: [DB_STENCIL_REF::TESTVAL, FRONT::STENCILTESTVAL],
    compare_mask: [DB_STENCIL_READ_MASK::TESTMASK, FRONT::STENCILMASK],
    write_mask: [DB_STENCIL_WRITE_MASK::WRITEMASK, FRONT::STENCILWRITEMASK],
    operand: [DB_STENCIL_OPVAL::OPVAL, FRONT::STENCILOPVAL],
    fail: OPERATIONS::STENCILFAIL,
    depth_fail: OPERATIONS::STENCILZFAIL,
    pass: OPERATIONS::STENCILZPASS,
};

const BACK_FACE: FaceFields = FaceFields {
    compare: CONTROL::STENCILFUNC_BF,
    reference: [DB_STENCIL_REF::TESTVAL_BF, BACK::STENCILTESTVAL_BF],
    compare_mask: [DB_STENCIL_READ_MASK::TESTMASK_BF, BACK::STENCILMASK_BF],
    write_mask: [DB_STENCIL_WRITE_MASK::WRITEMASK_BF, BACK::STENCILWRITEMASK_BF],
    operand: [DB_STENCIL_OPVAL::OPVAL_BF, BACK::STENCILOPVAL_BF],
    fail: OPERATIONS::STENCILFAIL_BF,
    depth_fail: OPERATIONS::STENCILZFAIL_BF,
    pass: OPERATIONS::STENCILZPASS_BF,
};

/// Where the depth surface or the stencil surface lies.
struct PlaneFields {
    read_base: [Field; 2],
    write_base: [Field; 2],
    swizzle_mode: Field,
}

const DEPTH_PLANE: PlaneFields = PlaneFields {
    read_base: [DB_Z_READ_BASE, DB_Z_READ_BASE_HI::BASE_HI],
    write_base: [DB_Z_WRITE_BASE, DB_Z_WRITE_BASE_HI::BASE_HI],
    swizzle_mode: DB_Z_INFO::SW_MODE,
};

const STENCIL_PLANE: PlaneFields = PlaneFields {
    read_base: [DB_STENCIL_READ_BASE, DB_STENCIL_READ_BASE_HI::BASE_HI],
    write_base: [DB_STENCIL_WRITE_BASE, DB_STENCIL_WRITE_BASE_HI::BASE_HI],
    swizzle_mode: DB_STENCIL_INFO::SW_MODE,
};

/// `None` if no test is on. A test whose surface has no format passes every pixel.
pub(super) fn depth(gpu: Gpu, registers: &RegisterFile) -> Result<Option<DepthTarget>, Cause> {
    let tests = registers.is_set(CONTROL::Z_ENABLE);
    let bounds = registers
        .is_set(CONTROL::DEPTH_BOUNDS_ENABLE)
        .then(|| [DB_DEPTH_BOUNDS_MIN, DB_DEPTH_BOUNDS_MAX].map(|field| registers.float(field)));
    let formats = [None, Some(Format::D16_UNORM), Some(Format::D24_UNORM), Some(Format::R32_FLOAT)];
    let format = registers.choose(DB_Z_INFO::FORMAT, &formats)?;
    let Some(format) = format.filter(|_| tests || bounds.is_some()) else { return Ok(None) };
    let is_read_only = registers.either(VIEW1::Z_READ_ONLY, VIEW::Z_READ_ONLY) != 0;
    Ok(Some(DepthTarget {
        view: DEPTH_PLANE.view(gpu, registers, format)?,
        compare: match tests {
            true => registers.choose(CONTROL::ZFUNC, &COMPARISONS)?,
            false => Compare::Always,
        },
        write: tests && registers.is_set(CONTROL::Z_WRITE_ENABLE) && !is_read_only,
        bounds,
    }))
}

/// `None` if the test is off or its surface has no format.
pub(super) fn stencil(gpu: Gpu, registers: &RegisterFile) -> Result<Option<StencilTarget>, Cause> {
    if !registers.is_set(CONTROL::STENCIL_ENABLE) || !registers.is_set(DB_STENCIL_INFO::FORMAT) {
        return Ok(None);
    }
    let back = if registers.is_set(CONTROL::BACKFACE_ENABLE) { BACK_FACE } else { FRONT_FACE };
    Ok(Some(StencilTarget {
        view: STENCIL_PLANE.view(gpu, registers, Format::R8_UINT)?,
        front: FRONT_FACE.decode(registers)?,
        back: back.decode(registers)?,
    }))
}

impl FaceFields {
    fn decode(&self, registers: &RegisterFile) -> Result<StencilFace, Cause> {
        let byte = |[newer, older]: [Field; 2]| registers.either(newer, older) as u8;
        let is_read_only = byte([VIEW1::STENCIL_READ_ONLY, VIEW::STENCIL_READ_ONLY]) != 0;
        Ok(StencilFace {
            compare: registers.choose(self.compare, &COMPARISONS)?,
            reference: byte(self.reference),
            compare_mask: byte(self.compare_mask),
            write_mask: if is_read_only { 0 } else { byte(self.write_mask) },
            operand: byte(self.operand),
            fail: registers.choose(self.fail, &STENCIL_OPERATIONS)?,
            depth_fail: registers.choose(self.depth_fail, &STENCIL_OPERATIONS)?,
            pass: registers.choose(self.pass, &STENCIL_OPERATIONS)?,
        })
    }
}

impl PlaneFields {
    fn view(
        &self,
        gpu: Gpu,
        registers: &RegisterFile,
        format: Format,
    ) -> Result<SurfaceView, Cause> {
        registers.audit(DEPTH_SURFACE)?;
        let get = |field| registers.get(field);
        for (read, write) in self.read_base.into_iter().zip(self.write_base) {
            registers.require(write, get(read), "writing another surface than is tested")?;
        }
        let first_layer = get(VIEW::SLICE_START_HI) << 11 | get(VIEW::SLICE_START);
        let last_layer = get(VIEW::SLICE_MAX_HI) << 11 | get(VIEW::SLICE_MAX);
        let surface = Surface {
            address: registers.address(self.read_base[0], self.read_base[1]),
            format,
            size: [get(DB_DEPTH_SIZE_XY::X_MAX), get(DB_DEPTH_SIZE_XY::Y_MAX), last_layer]
                .map(|last| last + 1),
            is_3d: false,
            levels: get(DB_Z_INFO::MAXMIP) + 1,
            samples: 1 << get(DB_Z_INFO::NUM_SAMPLES),
            pitch: None,
            tiling: Tiling::Hardware {
                config: gpu.addr_config,
                swizzle_mode: get(self.swizzle_mode) as u8,
            },
        };
        let level = registers.either(VIEW1::MIPID, VIEW::MIPID);
        Ok(SurfaceView { surface, level, first_layer, last_layer })
    }
}
