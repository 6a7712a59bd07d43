//! The variables that make Mesa's drivers use the simulated GPU, in a way that it can run.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::folder::LIBRARY_NAME;

/// Flags that are added to the user's. `docs/exec.md` gives the reason for each.
const FLAGS: [(&str, &str); 4] = [
    ("RADV_DEBUG", "nodcc,nohiz,nofmask,nofastclears,nomeshshader"),
    ("AMD_DEBUG", "nodcc,nohyperz,nofmask"),
    ("MESA_VK_WSI_DEBUG", "sw,linear,noshm"),
    ("ASAN_OPTIONS", "verify_asan_link_order=0"),
];

/// OpenGL extensions that Mesa offers on these chips, and that the simulator cannot run.
const HIDDEN_EXTENSIONS: &str = "-GL_EXT_mesh_shader -GL_ARB_sparse_texture \
    -GL_ARB_sparse_texture2 -GL_ARB_sparse_texture_clamp -GL_EXT_shader_realtime_clock \
    -GL_ARB_fragment_shader_interlock -GL_NV_fragment_shader_interlock";

/// Variables that are set only if the user has not.
const DEFAULTS: [(&str, &str); 2] =
    [("RUSTICL_ENABLE", "radeonsi"), ("__GLX_VENDOR_LIBRARY_NAME", "mesa")];

/// With any of these, the user has chosen the Vulkan drivers.
const DRIVER_CHOICES: [&str; 3] = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "VK_ADD_DRIVER_FILES"];

/// The value that the program would see, unless it is empty.
fn variable(command: &Command, name: &str) -> Option<OsString> {
    let given = command
        .get_envs()
        .find(|(key, _)| *key == name)
        .map(|(_, value)| value.map(OsStr::to_owned));
    given.unwrap_or_else(|| env::var_os(name)).filter(|value| !value.is_empty())
}

/// Adds to the program's environment. `folder` holds the library.
pub(super) fn prepare(command: &mut Command, folder: &Path) {
    // An enclosing `exec` has a library of its own, which must give way.
    let preloaded = variable(command, "LD_PRELOAD").unwrap_or_default();
    let others = preloaded.as_bytes().split(|byte| b" :".contains(byte));
    let others = others.filter(|path| !path.is_empty() && !path.ends_with(LIBRARY_NAME.as_bytes()));
    let library = folder.join(LIBRARY_NAME);
    let libraries = Vec::from_iter(others.map(OsStr::from_bytes).chain([library.as_os_str()]));
    command.env("LD_PRELOAD", libraries.join(OsStr::new(":")));

    for (name, flags) in FLAGS {
        let parts = Vec::from_iter(variable(command, name).into_iter().chain([flags.into()]));
        command.env(name, parts.join(OsStr::new(",")));
    }
    // The last mention of an extension counts, so the user can bring one back.
    let overrides = variable(command, "MESA_EXTENSION_OVERRIDE");
    let overrides = Vec::from_iter([HIDDEN_EXTENSIONS.into()].into_iter().chain(overrides));
    command.env("MESA_EXTENSION_OVERRIDE", overrides.join(OsStr::new(" ")));
    for (name, value) in DEFAULTS {
        command.env(name, variable(command, name).unwrap_or(value.into()));
    }
    // Otherwise a program could choose lavapipe, which needs no device.
    if DRIVER_CHOICES.iter().all(|name| variable(command, name).is_none())
        && let Some(manifests) = radv_manifests(command)
    {
        command.env("VK_ICD_FILENAMES", manifests);
    }
}

/// RADV's manifests in the first of the Vulkan loader's folders that has any, as a search path.
fn radv_manifests(command: &Command) -> Option<OsString> {
    let or = |name, default: PathBuf| variable(command, name).unwrap_or(default.into());
    let home = PathBuf::from(variable(command, "HOME").unwrap_or_default());
    let search_paths = [
        or("XDG_CONFIG_HOME", home.join(".config")),
        or("XDG_CONFIG_DIRS", "/etc/xdg".into()),
        "/etc".into(),
        or("XDG_DATA_HOME", home.join(".local/share")),
        or("XDG_DATA_DIRS", "/usr/local/share:/usr/share".into()),
    ];
    search_paths.iter().flat_map(env::split_paths).filter(|folder| folder.is_absolute()).find_map(
        |folder| {
            let entries = folder.join("vulkan/icd.d").read_dir().ok()?.flatten();
            let radv =
                entries.filter(|entry| entry.file_name().as_bytes().starts_with(b"radeon_icd"));
            let mut manifests = Vec::from_iter(radv.map(|entry| entry.path()));
            manifests.sort();
            env::join_paths(manifests).ok().filter(|joined| !joined.is_empty())
        },
    )
}
