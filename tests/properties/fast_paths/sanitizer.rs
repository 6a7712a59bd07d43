//! The sanitizer finds the same when it skips waves that repeat a path.

use proptest::prelude::*;
use quadwave_device::Memory;
use quadwave_isa::WaveSize;
use quadwave_pipeline::{Draw, Launch, Selection, Watch};
use quadwave_sanitize::{Executed, GroupReport, LaunchInfo, ProgramAnalysis, Sanitizer};
use quadwave_wave::{JitPolicy, Settings};

use crate::draws::{decoded, draw, triangles};
use crate::program::program;

/// The findings, and the picture.
fn sanitized(code: &str, draw: &Draw, settings: Settings) -> (Vec<String>, Vec<u8>) {
    let program = decoded(code, WaveSize::W32, settings);
    let launch_info = LaunchInfo {
        is_pixel: true,
        is_guessed: false,
        is_callee: false,
        is_dual_source: false,
        used_words: [0xf; 9],
    };
    let (analysis, mut findings) = (ProgramAnalysis::new(&program, launch_info), Vec::new());
    let executed = Executed::new(&program);
    let collect =
        |report: GroupReport| findings.extend(report.findings.iter().map(|it| format!("{it:?}")));
    let watch = Watch::new(Selection::All, || Sanitizer::new(&analysis, &executed), collect);
    let frame = draw.run(&Launch::new(&program), &Memory::new(0), Some(watch)).unwrap();
    findings.push(format!("{executed:?}"));
    (findings, frame.colors[0].as_ref().unwrap().bytes().to_vec())
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    /// Lines are deleted at random, which leaves registers and masks unset.
    #[test]
    fn familiar_waves_hide_nothing(program in program(), corners in triangles(), deleted: [prop::sample::Index; 2]) {
        let mut code = program.code(32);
        code.retain(|line| !line.contains("store"));
        for line in deleted {
            code.remove(line.index(code.len() - 2));
        }
        let (code, draw) = (code.join("\n"), draw((48, 40), &corners));
        let plain = sanitized(&code, &draw, Settings { fast_paths: false, ..Settings::default() });
        for jit in [JitPolicy::Never, JitPolicy::AtOnce] {
            prop_assert_eq!(&sanitized(&code, &draw, Settings { jit, ..Settings::default() }), &plain, "{}", code);
        }
    }
}
