//! Scenarios whose work grows with one number.

use std::fmt::Write;

use anyhow::{Result, ensure};

use crate::outside::shared;

const EXPORT: &str = "exp mrt0 v0, v1, v0, v1 done\ns_endpgm";

/// A scenario from `../shared` with `old` replaced by `new`, and with its file paths made absolute.
fn edited(folder: &str, name: &str, [old, new]: [&str; 2]) -> Result<String> {
    let folder = shared(folder)?.canonicalize()?;
    let text = std::fs::read_to_string(folder.join(name))?;
    ensure!(text.contains(old), "{name} no longer has `{old}`");
    Ok(text.replace(old, new).replace("file: \"", &format!("file: \"{}/", folder.display())))
}

/// The same view of `heavy-mask` in another number of pixels.
pub(super) fn mask([width, height]: [u32; 2]) -> Result<String> {
    let size = format!("({width}, {height})");
    let mut text = edited("pixel-cases/heavy-mask", "1080p.ron", ["(1920, 1080)", &size])?;
    // Each constant of the scenario is the extent of the view divided by the pixels along that
    // axis.
    let scales = [("0.0015625000232830644", 3.0, width), ("0.002314814832061529", 2.5, height)];
    for (old, span, pixels) in scales {
        ensure!(text.contains(old), "heavy-mask no longer has the scale {old}");
        text = text.replace(old, &(span / f64::from(pixels)).to_string());
    }
    Ok(text)
}

pub(super) fn pixels(factor: u32) -> Result<String> {
    mask([1920, 216 * factor])
}

pub(super) fn triangles(factor: u32) -> Result<String> {
    let (mut random, mut vertices) = (fastrand::Rng::with_seed(1), String::new());
    for _ in 0..10_000 * factor {
        let [x, y] = [random.f32(), random.f32()].map(|fraction| 2.0 * fraction - 1.0);
        for [x, y] in [[x, y], [x + 0.02, y], [x, y + 0.02]] {
            writeln!(vertices, "(position: ({x}, {y}, 0, 1)),")?;
        }
    }
    Ok(format!(
        r#"(shader: (inputs: [PerspCenter], code: "{EXPORT}"), launch: Draw(size: (512, 512), vertices: [{vertices}]))"#
    ))
}

pub(super) fn workgroups(factor: u32) -> Result<String> {
    let groups = 50_000 * factor;
    Ok(format!(
        r#"(shader: (code: "v_add_nc_u32 v1, v0, v0\ns_barrier\ns_endpgm"), launch: Dispatch(groups: ({groups}, 1, 1), group_size: (64, 1, 1)))"#
    ))
}

pub(super) fn instructions(factor: u32) -> Result<String> {
    let body = "v_add_f32 v0, 1.0, v0\nv_mul_f32 v1, 0.5, v0\ns_mov_b32 s0, exec_lo\nv_xor_b32 v2, s0, v1\n";
    let code = body.repeat(2_500 * factor as usize) + EXPORT;
    Ok(format!(
        r#"(shader: (inputs: [PerspCenter], code: "{code}"), launch: Draw(size: (32, 32), vertices: [(position: (-1, -1, 0, 1)), (position: (3, -1, 0, 1)), (position: (-1, 3, 0, 1))]))"#
    ))
}
