//! What the user asks of a trace.

/// Which wave to trace, and what to show of it.
#[derive(Clone, Debug, Default)]
pub struct TraceOptions {
    /// The wave with this number in launch order. The default is the last stage's first wave.
    pub wave: Option<u64>,
    /// The last wave that covers this pixel, or else the last in which it is a helper.
    pub pixel: Option<(u32, u32)>,
    /// The first wave of the stage with this name, such as `vertex`.
    pub stage: Option<String>,
    /// Only the instructions that decided this lane's result.
    pub lane: Option<u32>,
    /// Registers to show wherever they are written, such as `v2`, `v[0:3]`, `s4` or `vcc`. A
    /// suffix of `:f`, `:i`, `:u` or `:x` asks for floats, integers or hexadecimal.
    pub registers: Vec<String>,
    /// The text has every trip of every loop, and every fragment.
    pub unfold: bool,
}
