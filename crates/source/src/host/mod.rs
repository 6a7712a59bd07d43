//! The Vulkan program that gives a [`Plan`] to RADV. It runs as a child, under `exec`.
//!
//! The child is this same executable, whichever that is: the `quadwave` command, or a program that
//! uses the library. A constructor sees [`ARGUMENT`] before `main` begins, and never returns. Thus
//! nothing has to be installed beside the executable, and only the child loads Vulkan.
//!
//! Every `unsafe` block calls Vulkan with objects that this module made on the one device. None is
//! ever destroyed, since the process ends once its work is done.
#![allow(unsafe_code, reason = "Vulkan is a C interface")]

mod commands;
mod device;
mod pipeline;
mod resources;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

use self::device::Gpu;
use self::pipeline::Pipeline;
use self::resources::Resources;
use crate::plan::{ANSWER_FILE, Answer, PLAN_FILE, Plan, Refusal};

/// The last argument but one of the child. The last is the folder with its plan.
const ARGUMENT: &str = "--quadwave-vulkan-host";

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = become_host_if_asked;

/// The command that starts the host on the plan in `folder`.
pub(crate) fn command(folder: &Path) -> io::Result<Command> {
    if !is_in_executable()? {
        return Err(io::Error::other("quadwave must be linked into the executable itself"));
    }
    // If the dynamic linker was named to start this process, as a Mesa with its own libc needs,
    // it is the executable, and its arguments come before ours.
    let all = command_line()?;
    let linker_arguments = all.len().saturating_sub(std::env::args_os().len());
    let mut command = Command::new("/proc/self/exe");
    command.args(all.iter().skip(1).take(linker_arguments)).arg(ARGUMENT).arg(folder);
    Ok(command)
}

/// Whether a new process would run the constructor. It would not if a plug-in holds this code.
fn is_in_executable() -> io::Result<bool> {
    let maps = fs::read_to_string("/proc/self/maps")?;
    let file_of = |address: usize| {
        maps.lines().find_map(|line| {
            let (start, end) = line.split(' ').next()?.split_once('-')?;
            let [start, end] = [start, end].map(|hex| usize::from_str_radix(hex, 16).unwrap_or(0));
            (start..end).contains(&address).then(|| line.split_whitespace().nth(4))?
        })
    };
    unsafe extern "C" {
        safe fn getauxval(key: std::ffi::c_ulong) -> std::ffi::c_ulong;
    }
    const AT_ENTRY: std::ffi::c_ulong = 9;
    // Naming the constructor also keeps the linker from dropping it.
    let own = *std::hint::black_box(&CONSTRUCTOR) as usize;
    Ok(file_of(own) == file_of(getauxval(AT_ENTRY) as usize))
}

fn command_line() -> io::Result<Vec<OsString>> {
    let bytes = fs::read("/proc/self/cmdline")?;
    let words = bytes.strip_suffix(&[0]).unwrap_or(&bytes).split(|&byte| byte == 0);
    Ok(words.map(|word| OsStr::from_bytes(word).to_owned()).collect())
}

extern "C" fn become_host_if_asked() {
    let arguments = command_line().unwrap_or_default();
    let [.., argument, folder] = &arguments[..] else { return };
    // A program with raised privileges must not load drivers or write files for its caller.
    let is_privileged = |executable: fs::Metadata| executable.mode() & 0o6000 != 0;
    if argument != ARGUMENT || fs::metadata("/proc/self/exe").is_ok_and(is_privileged) {
        return;
    }
    let served = serve(Path::new(folder)).inspect_err(|error| eprintln!("{error}"));
    std::process::exit(served.is_err().into());
}

fn serve(folder: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let plan = rmp_serde::from_slice(&fs::read(folder.join(PLAN_FILE))?)?;
    let gpu = Gpu::open();
    let knows_lines = gpu.as_ref().is_ok_and(|gpu| gpu.knows_source_lines);
    let answer = gpu.and_then(|gpu| run(&gpu, &plan));
    fs::write(folder.join(ANSWER_FILE), rmp_serde::to_vec(&answer)?)?;
    // This comes last, so that a failure loses only the lines.
    if knows_lines && answer.is_ok() {
        let _ = print_ir(&plan, "ir").and_then(|()| print_ir(&plan, "nirdebuginfo"));
    }
    Ok(())
}

fn run(gpu: &Gpu, plan: &Plan) -> Result<Answer, Refusal> {
    let set_layouts = resources::set_layouts(gpu, plan)?;
    let resources = Resources::new(gpu, plan, &set_layouts)?;
    commands::submit(gpu, plan, &resources, &Pipeline::new(gpu, plan, &set_layouts)?)?;
    Ok(Answer { driver: gpu.driver.clone(), addresses: resources.addresses })
}

/// Compiles the user's shader again, with one more of RADV's flags, for [`crate::lines`] to read.
fn print_ir(plan: &Plan, flag: &str) -> Result<(), Refusal> {
    const VARIABLE: &str = "RADV_DEBUG";
    let own = std::env::var(VARIABLE).unwrap_or_default();
    // RADV reads it for each new instance. The driver's threads are idle, and we have no others.
    let set = |flags: &str| unsafe { std::env::set_var(VARIABLE, flags) };
    set(&format!("ps,cs,preoptir,{flag},{own}"));
    let gpu = Gpu::open()?;
    set(&own);
    Pipeline::new(&gpu, plan, &resources::set_layouts(&gpu, plan)?).map(drop)
}
