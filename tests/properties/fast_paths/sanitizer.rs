//! The sanitizer finds the same when it skips waves that repeat a path.

use proptest::prelude::*;
use quadwave_isa::WaveSize;
use quadwave_sanitize::{AnalysisCache, LaunchInfo, LaunchSanitizer};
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
    let cache = AnalysisCache::default();
    let mut sanitizer = LaunchSanitizer::new(LaunchInfo::default(), &cache);
    let picture = scene.run(Some(sanitizer.watch()));
    let found = sanitizer.finish(None);
    let mut findings = Vec::from_iter(found.findings.iter().map(|finding| format!("{finding:?}")));
    findings.push(format!("{:?}", found.ran(&scene.loaded.program)));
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
