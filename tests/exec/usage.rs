//! Options, the environment, and programs that never use the GPU.

use std::fs;

use crate::harness::{Folder, assert_mentions};

#[test]
fn streams_pass_through_and_the_packages_are_named() {
    let folder = Folder::new();
    fs::write(folder.path("input"), "in\n").unwrap();
    let input = fs::File::open(folder.path("input")).unwrap();
    let outcome = folder.run(folder.shell("cat; echo error >&2").stdin(input), 2);
    assert_eq!(outcome.stdout, "in\n");
    assert_mentions(&outcome.stderr, &["error\n", "mesa-vulkan-drivers", "libgl1-mesa-dri"]);
    assert_eq!(outcome.report[0]["verdict"], "inconclusive");
}

#[test]
fn the_users_variables_are_kept() {
    let folder = Folder::new();
    let mut command = folder.shell("echo $RADV_DEBUG $AMD_DEBUG $VK_ICD_FILENAMES $LD_PRELOAD");
    command.envs([
        ("RADV_DEBUG", "info"),
        ("VK_ICD_FILENAMES", "mine.json"),
        ("LD_PRELOAD", "libm.so.6"),
    ]);
    let outcome = folder.run(command.env_remove("AMD_DEBUG"), 2);
    assert!(outcome.stdout.starts_with("info,nodcc,"), "{}", outcome.stdout);
    assert_mentions(&outcome.stdout, &[" nodcc,nohyperz", " mine.json libm.so.6:/"]);
}

#[test]
fn unsupported_extensions_are_hidden_but_the_user_has_the_last_word() {
    let folder = Folder::new();
    let mut command = folder.shell("echo $MESA_EXTENSION_OVERRIDE");
    let outcome = folder.run(command.env("MESA_EXTENSION_OVERRIDE", "+GL_ARB_sparse_texture"), 2);
    assert_mentions(&outcome.stdout, &["-GL_EXT_mesh_shader", " -GL_ARB_sparse_texture "]);
    assert!(outcome.stdout.ends_with(" +GL_ARB_sparse_texture\n"), "{}", outcome.stdout);
}

#[test]
fn of_the_installed_vulkan_drivers_only_radv_is_offered() {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("vulkan/icd.d")).unwrap();
    for name in ["lvp_icd.json", "radeon_icd.json"] {
        fs::write(folder.path("vulkan/icd.d").join(name), "").unwrap();
    }
    let mut command = folder.shell("echo $VK_ICD_FILENAMES");
    for name in ["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "VK_ADD_DRIVER_FILES"] {
        command.env_remove(name);
    }
    let outcome = folder.run(command.env("XDG_CONFIG_HOME", folder.path("")), 2);
    assert_eq!(
        outcome.stdout.trim_end(),
        folder.path("vulkan/icd.d/radeon_icd.json").to_str().unwrap()
    );
}

#[test]
fn a_temporary_folder_that_cannot_be_preloaded_from_is_avoided() {
    let folder = Folder::new();
    fs::create_dir(folder.path("a b")).unwrap();
    let outcome = folder.run(folder.shell("ls /dev/dri").env("TMPDIR", folder.path("a b")), 2);
    assert_eq!(outcome.stdout, "renderD128\n");
}

#[test]
fn bad_usage_starts_nothing_and_leaves_the_report_alone() {
    let folder = Folder::new();
    fs::write(folder.path("old"), "kept").unwrap();
    for (arguments, message) in [
        ("--report old -- ./missing", "cannot run `./missing`"),
        ("--report new -- ./missing", "cannot run `./missing`"),
        ("--report old --target gfx900 -- touch new", "use one of gfx1030, gfx1100, gfx1200"),
        ("--report no/folder -- touch new", "cannot write the report"),
        ("--report old -- ./old", "would overwrite"),
        ("--json -- touch new", "use --report"),
    ] {
        let outcome = folder.run(&mut folder.exec(&Vec::from_iter(arguments.split(' '))), 2);
        assert_mentions(&outcome.stderr, &[message]);
        assert_eq!(fs::read(folder.path("old")).unwrap(), b"kept");
        assert!(!folder.path("new").exists());
    }
}
