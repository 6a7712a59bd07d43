//! Partial workgroups, and the order of work-items.

use quadwave_pipeline::*;

use crate::gpu::*;
use crate::vertex_groups::stages;

/// Adds 1 and the lane's number times 256 to the word of each work-item, in a grid 16 items wide.
/// s2 and s3 hold a workgroup's width and height.
const COUNT: &str = "
    v_bfe_u32 v1, v0, 10, 10
    v_bfe_u32 v0, v0, 0, 10
    s_mul_i32 s4, s4, s2
    s_mul_i32 s5, s5, s3
    v_add_nc_u32 v0, s4, v0
    v_add_nc_u32 v1, s5, v1
    v_lshl_add_u32 v0, v1, 4, v0
    v_lshlrev_b32 v0, 2, v0
    v_mbcnt_lo_u32_b32 v1, -1, 0
    v_lshl_or_b32 v1, v1, 8, 1
    BARRIER
    global_atomic_add v0, v1, s[0:1]
    s_endpgm";

/// A dispatch of `COUNT`, and the address of its 16 by 32 words.
fn counting(gpu: &mut Gpu, groups: [u32; 2], [width, height]: [u32; 2]) -> (Dispatch, u64) {
    let counts = gpu.map(&[0u32; 512]);
    let shader = gpu.shader(COUNT, 0, &[counts as u32, 0, width, height]);
    let group_id = [true, true, false];
    let inputs =
        ComputeInputs { user_sgprs: 4, group_id, item_id_dimensions: 2, ..Default::default() };
    (Dispatch::new(shader, inputs, [groups[0], groups[1], 1], [width, height, 1]), counts)
}

fn words(gpu: &Gpu, address: u64) -> [u32; 512] {
    let mut words = [0; 512];
    gpu.memory.read_words(address, &mut words).unwrap();
    words
}

#[test]
fn the_last_workgroup_along_each_axis_is_partial() {
    let mut gpu = Gpu::of(CHIPS[1], quadwave_isa::WaveSize::W32);
    let (mut dispatch, counts) = counting(&mut gpu, [2, 3], [8, 10]);
    dispatch.last_group_size = Some([5, 3, 1]);
    // Whole rows of groups have 3 + 2 waves, and the last has 1 + 1.
    assert_eq!(stages(&gpu, Job::Dispatch(dispatch)).len(), 12);
    for (index, word) in words(&gpu, counts).into_iter().enumerate() {
        assert_eq!(word & 0xff, u32::from(index % 16 < 13 && index / 16 < 23), "item {index}");
    }
}

#[test]
fn lanes_fill_a_tile_before_they_move_along_a_row() {
    let mut gpu = Gpu::new();
    let (mut dispatch, counts) = counting(&mut gpu, [1, 1], [4, 4]);
    dispatch.lane_tile_log2 = [1, 1];
    gpu.try_run(Job::Dispatch(dispatch)).unwrap();
    let lanes = words(&gpu, counts).map(|word| word >> 8);
    assert_eq!(
        [&lanes[..4], &lanes[16..20], &lanes[32..36]],
        [[0, 1, 4, 5], [2, 3, 6, 7], [8, 9, 12, 13]]
    );
}
