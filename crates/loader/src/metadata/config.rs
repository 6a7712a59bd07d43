//! `.AMDGPU.config`: the registers of the mesa3d and bare triples.

use super::raw::StatedAbi;
use super::registers::{bits, compute_abi};
use crate::abi::{Abi, Kernel, KernelSgprs, PixelInputs, Stage};
use crate::object::Object;
use crate::usage;

/// The key of the last key-value pair that `llc` writes for each function.
const SPILLED_VGPRS: u32 = 8;
const PIXEL_RSRC1: u32 = 0xb028;
const COMPUTE_RSRC1: u32 = 0xb848;
const COMPUTE_RSRC2: u32 = 0xb84c;
const INPUT_ENA: u32 = 0x286cc;
const INPUT_ADDR: u32 = 0x286d0;
const SCRATCH_RINGS: [u32; 2] = [0x286e8, 0xb860];
const OTHER_STAGES: [(u32, &str); 5] = [
    (0xb128, "vertex"),
    (0xb228, "geometry"),
    (0xb328, "export"),
    (0xb428, "hull"),
    (0xb528, "local"),
];

/// If the triple names no runtime, this many bytes of grid sizes precede a kernel's arguments.
const ARGUMENTS_OFFSET: u32 = 36;

pub(super) fn read(object: &Object, function: Option<usize>) -> Option<StatedAbi> {
    let chip = object.chip;
    let pairs = object.metadata.config.as_chunks::<2>().0;
    let runs: Vec<_> = pairs.split_inclusive(|pair| pair[0] == SPILLED_VGPRS).collect();
    let run = runs.get(function?).filter(|_| runs.len() == object.functions.len())?;
    let register = |key| run.iter().find(|pair| pair[0] == key).map(|pair| pair[1]);
    let offset = object.functions[function?].0;
    let mut abi = Abi::default();
    if register(PIXEL_RSRC1).is_some() {
        abi.stage = Some(Stage::Pixel);
        abi.pixel_inputs =
            register(INPUT_ADDR).zip(register(INPUT_ENA)).map(|(address, enabled)| PixelInputs {
                address: address as u16,
                enabled: enabled as u16,
            });
    } else if let Some((rsrc1, rsrc2)) = register(COMPUTE_RSRC1).zip(register(COMPUTE_RSRC2)) {
        abi = compute_abi(rsrc1, rsrc2, chip);
        // Only for kernels does `llc` ask for the workgroup's ID.
        if bits(rsrc2, 7, 1) != 0 && !object.metadata.is_mesa {
            (abi.stage, abi.kernel) = (Some(Stage::Kernel), Some(kernel(object, offset)));
        } else {
            (abi.compute, abi.user_sgprs) = (None, None);
        }
    } else if let Some((_, stage)) = OTHER_STAGES.iter().find(|stage| register(stage.0).is_some()) {
        abi.stage = Some(Stage::Unsupported((*stage).to_owned()));
    }
    if usage::returns_to_caller(object, offset) {
        abi = Abi { stage: Some(Stage::Function), ..Abi::default() };
    }
    // TMPRING_SIZE counts bytes per wave. Dividing by 32 lanes is enough for either wave size.
    abi.scratch_size = SCRATCH_RINGS
        .into_iter()
        .find_map(register)
        .map(|ring| bits(ring, 12, 13) * chip.scratch_granule / 32);
    abi.dynamic_stack = true;
    Some(StatedAbi { abi, wave_size: None })
}

/// Infers a kernel's user SGPRs, which the registers do not list. Their order is fixed, so the
/// position of the kernarg pointer shows which ones precede it.
fn kernel(object: &Object, offset: u32) -> Kernel {
    use KernelSgprs::{ArgumentsPointer, DispatchId, DispatchPointer, QueuePointer};
    let before =
        usage::first_pointer_past(object, offset, ARGUMENTS_OFFSET).map_or(2, |sgpr| sgpr / 2);
    let mut user_sgprs = [DispatchPointer, QueuePointer][..usize::from(before.min(2))].to_vec();
    user_sgprs.push(ArgumentsPointer);
    user_sgprs.extend((before >= 2).then_some(DispatchId));
    let (arguments_offset, arguments_size) = (ARGUMENTS_OFFSET, ARGUMENTS_OFFSET);
    Kernel { user_sgprs, arguments_offset, arguments_size, ..Kernel::default() }
}
