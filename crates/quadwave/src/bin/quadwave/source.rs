//! The options for GLSL and SPIR-V.

use std::path::PathBuf;

use quadwave::Options;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "GLSL and SPIR-V", about = None, long_about = None)]
pub(crate) struct SourceArgs {
    /// The picture, or the invocations that a dispatch covers
    #[arg(long, global = true, value_name = "WxH", value_parser = size)]
    size: Option<(u32, u32)>,

    /// The workgroups of a dispatch
    #[arg(long, global = true, value_name = "X[,Y[,Z]]", value_parser = groups)]
    groups: Option<[u32; 3]>,

    /// A uniform, a specialisation constant or a varying, by its name in the source
    #[arg(long, global = true, value_name = "NAME=V[,V...]", value_parser = uniform)]
    uniform: Vec<(String, Vec<f64>)>,

    /// A .png or .exr file for an image
    #[arg(long, global = true, value_name = "NAME=FILE", value_parser = named_file)]
    texture: Vec<(String, PathBuf)>,

    /// A file with the bytes of a whole block
    #[arg(long, global = true, value_name = "NAME=FILE", value_parser = named_file)]
    buffer: Vec<(String, PathBuf)>,

    /// A macro
    #[arg(long, global = true, value_name = "NAME[=VALUE]", value_parser = define)]
    define: Vec<(String, String)>,

    /// A folder to look for includes in
    #[arg(long, global = true, value_name = "DIR")]
    include: Vec<PathBuf>,
}

impl SourceArgs {
    pub(crate) fn add_to(&self, options: &mut Options) {
        let Self { size, groups, uniform, texture, buffer, define, include } = self.clone();
        (options.size, options.groups, options.uniforms) = (size, groups, uniform);
        (options.textures, options.buffers) = (texture, buffer);
        (options.defines, options.include_folders) = (define, include);
    }
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let parse = |(width, height): (&str, &str)| width.parse().ok().zip(height.parse().ok());
    text.split_once(['x', 'X']).and_then(parse).ok_or("expected a size such as 64x32")
}

fn groups(text: &str) -> Result<[u32; 3], &'static str> {
    let sides = text.split([',', 'x']).map(|side| side.trim().parse().ok());
    match sides.collect::<Option<Vec<_>>>().as_deref() {
        Some(&[x]) => Ok([x, 1, 1]),
        Some(&[x, y]) => Ok([x, y, 1]),
        Some(&[x, y, z]) => Ok([x, y, z]),
        _ => Err("expected one to three counts, such as 4,2"),
    }
}

fn uniform(text: &str) -> Result<(String, Vec<f64>), String> {
    let (name, values) = named(text).ok_or("expected NAME=V[,V...]")?;
    let values = values
        .split(',')
        .map(str::trim)
        .map(|value| number(value).ok_or(format!("`{value}` is not a number, `true` or `false`")));
    Ok((name, values.collect::<Result<_, _>>()?))
}

/// A literal as GLSL spells it.
fn number(text: &str) -> Option<f64> {
    match (text, text.strip_prefix("0x")) {
        ("true", _) => Some(1.0),
        ("false", _) => Some(0.0),
        (_, Some(digits)) => u64::from_str_radix(digits, 16).ok().map(|value| value as f64),
        _ => text.parse().or(text.trim_end_matches(['f', 'u']).parse()).ok(),
    }
}

fn named(text: &str) -> Option<(String, &str)> {
    let (name, value) = text.split_once('=')?;
    (!name.trim().is_empty()).then(|| (name.trim().into(), value))
}

fn named_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    named(text).map(|(name, file)| (name, file.into())).ok_or("expected NAME=FILE")
}

fn define(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = named(text).unwrap_or((text.into(), "1"));
    let is_one_line = !name.is_empty() && !text.contains(['\n', '\r']);
    is_one_line.then(|| (name, value.into())).ok_or("expected NAME or NAME=VALUE, on one line")
}
