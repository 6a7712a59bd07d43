//! What messages call the parts of a workload.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use quadwave_loader::Shader;
use quadwave_report::{Diagnostic, Location};

/// The user's names for a workload's code, memory and launch. No result depends on them.
#[derive(Clone)]
pub struct Names {
    /// The file that the code came from, with its listing.
    pub shader: Arc<Shader>,
    /// The name and address of each buffer and image.
    pub buffers: Vec<(String, u64)>,
    /// How a command opens this workload again.
    pub invocation: Invocation,
    /// The number of the launch, if it is one of a capture.
    pub launch: Option<u64>,
    /// What was assumed to make the inputs. Empty if the user supplied them.
    pub assumptions: Arc<[String]>,
    /// Finds where the user described the launch. That can mean parsing a file, so it is lazy.
    pub locate_launch: Arc<dyn Fn() -> Location + Send + Sync>,
}

/// The file and the options with which the `quadwave` command opens a workload.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// The file that the user named.
    pub file: PathBuf,
    /// Options with their values, quoted for a shell.
    pub options: Vec<String>,
}

impl Invocation {
    /// Text as one word of a shell command.
    pub fn quote(text: &str) -> String {
        shlex::try_quote(text).map(String::from).unwrap_or_default()
    }

    /// A path as one word that cannot be taken for an option. A lone `-` is standard input.
    pub fn quote_path(path: &Path) -> String {
        match path.to_string_lossy() {
            name if name.starts_with('-') && name != "-" => Self::quote(&format!("./{name}")),
            name => Self::quote(&name),
        }
    }

    /// The shell command that gives the workload to a subcommand, with further flags.
    pub fn command(&self, subcommand: &str, flags: &str) -> String {
        let file = Self::quote_path(&self.file);
        let options = self.options.iter().map(String::as_str);
        let words = ["quadwave", subcommand, &file].into_iter().chain(options).chain([flags]);
        Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
    }

    /// The note that offers `quadwave trace` with these flags.
    pub fn trace_note(&self, flags: &str) -> String {
        Diagnostic::trace_note(&self.command("trace", flags))
    }
}
