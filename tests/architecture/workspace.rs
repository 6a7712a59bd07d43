//! The workspace's packages, as Cargo sees them.

use std::path::PathBuf;
use std::process::Command;

use serde::Deserialize;

#[derive(Deserialize)]
pub(crate) struct Package {
    name: String,
    dependencies: Vec<Dependency>,
    pub targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    /// Present for a package of this workspace.
    path: Option<PathBuf>,
}

#[derive(Deserialize)]
pub(crate) struct Target {
    pub kind: Vec<String>,
    pub src_path: PathBuf,
}

impl Package {
    /// The name that the architecture page uses.
    pub(crate) fn short_name(&self) -> &str {
        short_name(&self.name)
    }

    /// The workspace's packages that it uses, for tests and build scripts too.
    pub(crate) fn inner_dependencies(&self) -> impl Iterator<Item = &str> {
        let inner = self.dependencies.iter().filter(|dependency| dependency.path.is_some());
        inner.map(|dependency| short_name(&dependency.name))
    }
}

fn short_name(name: &str) -> &str {
    name.strip_prefix("quadwave-").unwrap_or(name)
}

pub(crate) fn packages() -> Vec<Package> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Package>,
    }
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice::<Metadata>(&output.stdout).unwrap().packages
}
