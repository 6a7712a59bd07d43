//! A saved scenario must describe exactly the workload that its trial ran.

use std::path::{Path, PathBuf};

use quadwave_scenario::{Options, Scenario, syntax};
use quadwave_tools::Workload;

use crate::abi::convention::Convention;
use crate::abi::layout::Layout;
use crate::input::generator::InputGenerator;
use crate::request::{Request, SearchBudget};
use crate::trial::harness::{Harness, Implementation};

/// Everything about a workload that can change its results.
fn contents(workload: &Workload) -> String {
    let Workload { jobs, memory, shader_use, settings, .. } = workload;
    let regions = Vec::from_iter(memory.regions());
    format!("{jobs:?} {regions:?} {shader_use:?} {} {}", settings.budget, settings.garbage_seed)
}

/// Checks a few inputs of the first function of `ir`, whose machine code is in `listing`.
fn assert_replays(ir: &Path, listing: &Path) {
    let (text, options) = (std::fs::read_to_string(ir).unwrap(), Options::default());
    let request = Request {
        file: ir,
        text: &text,
        options: &options,
        wanted: None,
        budget: SearchBudget::FULL,
    };
    let shader = quadwave_loader::load_file(listing, &Default::default()).unwrap();
    let (abi, chip, lanes) = (&shader.abi, shader.target.chip(), shader.target.wave_size.lanes());
    let checked = request.with_parsed_file(None, &[], |file, functions| {
        let (function, convention) = (functions[0], Convention::of(functions[0]).unwrap());
        let layout = Layout::candidates(function, convention, abi, chip, false).unwrap().remove(0);
        let generator = InputGenerator::new(file, function, convention, abi, lanes).unwrap();
        let harness = Harness::for_code(file, layout, shader.clone(), None);
        let Implementation::Code(code) = &harness.implementation else { unreachable!() };
        for input in (0..2).map(|number| generator.input(number)) {
            let placed = harness.place(&input)?;
            let saved = syntax::print(&code.scenario(&placed, 1234)).unwrap();
            let replayed = Scenario::parse("<saved>", &saved, &options)?.workload()?;
            let ran = code.workload(ir, &placed, 1234)?;
            assert!(
                contents(&ran) == contents(&replayed),
                "{}\n{:?}\n{:?}",
                ir.display(),
                ran.jobs,
                replayed.jobs
            );
        }
        Ok(())
    });
    checked.unwrap();
}

#[test]
fn the_scenarios_of_the_kept_miscompiles_replay_their_trials() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shaders/miscompiles");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let shaders: Vec<PathBuf> =
        files.filter(|path| path.extension().is_some_and(|end| end == "ll")).collect();
    assert!(shaders.len() >= 20);
    for shader in shaders {
        assert_replays(&shader, &shader.with_extension("s"));
    }
}

#[test]
fn the_scenarios_of_functions_and_kernels_replay_their_trials() {
    let function = [
        "define void @f(ptr addrspace(5) %stack, ptr addrspace(3) %lds, ptr addrspace(1) inreg %out, <40 x i32> %long) {
            store i32 1, ptr addrspace(5) %stack
            store i32 2, ptr addrspace(3) %lds
            store i32 3, ptr addrspace(1) %out
            ret void
        }",
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"
        .type f,@function
        f: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
        s_setpc_b64 s[30:31]",
    ];
    let kernel = [
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, i8 %byte, ptr addrspace(3) %lds) {
            store i8 %byte, ptr addrspace(1) %out
            store i8 %byte, ptr addrspace(3) %lds
            ret void
        }",
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1200\"
        k: s_endpgm
        .amdhsa_kernel k
        .amdhsa_kernarg_size 16
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_next_free_vgpr 1
        .amdhsa_next_free_sgpr 2
        .end_amdhsa_kernel",
    ];
    let folder = tempfile::tempdir().unwrap();
    let [ir, listing] = ["a.ll", "a.s"].map(|name| folder.path().join(name));
    for [ir_text, listing_text] in [function, kernel] {
        std::fs::write(&ir, ir_text).unwrap();
        std::fs::write(&listing, listing_text).unwrap();
        assert_replays(&ir, &listing);
    }
}
