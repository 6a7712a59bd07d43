//! Makes a workload of a GLSL or SPIR-V shader.
//!
//! `glsl` has glslang make SPIR-V, and `spirv` reads what that needs. `inputs` fills those needs
//! from the user's values and from defaults, which gives a `plan`. `host` is the Vulkan program that
//! carries a plan out. `driver` runs it under `exec`, and captures the launch that RADV makes.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod check;
mod driver;
mod glsl;
#[cfg(target_os = "linux")]
mod host;
mod inputs;
mod lines;
mod model;
mod options;
mod plan;
mod request;
mod scenario;
mod shader;
mod spirv;

pub use options::SourceOptions;
pub use request::is_source;
pub use scenario::SourceScenario;
