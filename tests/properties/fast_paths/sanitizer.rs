//! The sanitizer finds the same when it skips waves that repeat a path.

use proptest::prelude::*;
use quadwave_isa::WaveSize;
use quadwave_pipeline::{Selection, Watch};
use quadwave_sanitize::{Executed, GroupReport, LaunchInfo, ProgramAnalysis, Sanitizer};
use quadwave_wave::{JitPolicy, Settings};

use crate::draws::{Scene, triangles};
use crate::program::program;

/// The findings, and the picture.
fn sanitized(
    code: &str,
    corners: &[(f32, f32, f32)],
    settings: Settings,
) -> (Vec<String>, Vec<u8>) {
    let scene = Scene::new(code, WaveSize::W32, settings, (48, 40), corners);
    let program = &scene.loaded.program;
    let launch_info = LaunchInfo {
        is_pixel: true,
        is_guessed: false,
        is_callee: false,
        is_dual_source: false,
        used_words: [0xf; 9],
    };
    let (analysis, mut findings) = (ProgramAnalysis::new(program, launch_info), Vec::new());
    let executed = Executed::new(program);
    let collect = |report: GroupReport| {
        findings.extend(report.findings.iter().map(|finding| format!("{finding:?}")))
    };
    let watch = Watch::new(Selection::All, || Sanitizer::new(&analysis, &executed), collect);
    let picture = scene.run(Some(watch));
    findings.push(format!("{executed:?}"));
    (findings, picture)
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    /// Lines are deleted at random, which leaves registers and masks unset.
    #[test]
    fn skipped_waves_hide_nothing(program in program(), corners in triangles(), deleted: [prop::sample::Index; 2]) {
        let mut code = program.code(32);
        code.retain(|line| !line.contains("store"));
        for line in deleted {
            code.remove(line.index(code.len() - 2));
        }
        let code = code.join("\n");
        let plain = sanitized(&code, &corners, Settings { fast_paths: false, ..Settings::default() });
        for jit in [JitPolicy::Never, JitPolicy::AtOnce] {
            prop_assert_eq!(&sanitized(&code, &corners, Settings { jit, ..Settings::default() }), &plain, "{}", code);
        }
    }
}
