//! The options that only a source shader takes.

use std::path::PathBuf;

use quadwave_tools::Invocation;

/// They override a scenario's values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SourceOptions {
    /// The picture's size, or the invocations that a dispatch covers.
    pub size: Option<(u32, u32)>,
    /// A dispatch's workgroups.
    pub groups: Option<[u32; 3]>,
    /// Values by name.
    pub uniforms: Vec<(String, Vec<f64>)>,
    /// A picture file for each image.
    pub textures: Vec<(String, PathBuf)>,
    /// A file with the bytes of each block.
    pub buffers: Vec<(String, PathBuf)>,
    /// Macros, with their values.
    pub defines: Vec<(String, String)>,
    /// Further folders to look for includes in.
    pub include_folders: Vec<PathBuf>,
}

impl SourceOptions {
    /// The command's options that give these choices.
    pub fn command_line(&self) -> Vec<String> {
        let named = |option, name, value: &str| {
            format!("--{option} {}", Invocation::quote(&format!("{name}={value}")))
        };
        let mut words =
            Vec::from_iter(self.size.map(|(width, height)| format!("--size {width}x{height}")));
        words.extend(self.groups.map(|[x, y, z]| format!("--groups {x},{y},{z}")));
        for (name, values) in &self.uniforms {
            let listed = Vec::from_iter(values.iter().map(f64::to_string)).join(",");
            words.push(named("uniform", name, &listed));
        }
        for (option, files) in [("texture", &self.textures), ("buffer", &self.buffers)] {
            words.extend(
                files.iter().map(|(name, file)| named(option, name, &file.to_string_lossy())),
            );
        }
        words.extend(self.defines.iter().map(|(name, value)| named("define", name, value)));
        let folders = self.include_folders.iter();
        words.extend(folders.map(|folder| format!("--include {}", Invocation::quote_path(folder))));
        words
    }
}
