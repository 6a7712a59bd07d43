//! Describes what the loader had to assume about a shader.

use crate::abi::Stage;
use crate::object::Object;
use crate::shader::{Driver, Origin, Shader};
use crate::usage;

/// The phrases of `Shader::assumptions`. The flags tell whether the file itself states the stage
/// and the MODE register.
pub(crate) fn of(
    shader: &Shader,
    object: &Object,
    is_stage_stated: bool,
    is_mode_stated: bool,
) -> Vec<String> {
    let is_mesa = matches!(shader.driver, Some(Driver::Radv | Driver::Radeonsi));
    let wave_size = format!("wave{}", shader.target.wave_size.lanes());
    let choices = [
        (shader.chip_origin, shader.target.chip().to_string(), "the", "--target"),
        (shader.wave_size_origin, wave_size, if is_mesa { "Mesa's" } else { "the" }, "--wave-size"),
    ];
    let choice = |(origin, choice, whose, flag)| match origin {
        Origin::Code => Some(format!("{choice}, judging by the code; {flag} changes it")),
        Origin::Default => Some(format!("{choice}, {whose} default; {flag} changes it")),
        Origin::Caller | Origin::File => None,
    };
    let mut assumptions: Vec<_> = choices.into_iter().filter_map(choice).collect();
    let stage = match shader.abi.stage {
        Some(Stage::Pixel) => Some("a pixel shader"),
        Some(Stage::Compute) => Some("a compute shader"),
        Some(Stage::Function) => Some("a function"),
        _ => None,
    };
    let stage = stage.filter(|_| !is_stage_stated);
    assumptions.extend(stage.map(|stage| format!("{stage}, judging by the code")));
    if !is_mode_stated && usage::computes_f32(object, shader.entry.offset) {
        assumptions.push(match shader.driver {
            Some(_) => "f32 denormals are flushed, the driver's default".to_owned(),
            None => "f32 denormals are kept, LLVM's default".to_owned(),
        });
    }
    assumptions.extend(object.assumptions.iter().cloned());
    assumptions
}
