//! The rules on the order and flags of a pixel wave's exports.

use quadwave_isa::Body;
use quadwave_wave::Wave;

use crate::event::Event;
use crate::finding::Violation;
use crate::kinds::FindingKind;
use crate::launch_info::LaunchInfo;
use crate::wave_rule::WaveRule;

/// The export target `mrtz`.
const DEPTH: u8 = 8;
/// The targets `dual_src_blend0` and `dual_src_blend1`. Before gfx11, `mrt0` and `mrt1` serve.
pub(crate) const DUAL_SOURCE: [u8; 2] = [21, 22];

/// What a wave has exported so far.
#[derive(Default)]
pub(crate) struct ExportRule {
    last: Option<LastExport>,
    /// A bit for each target that received data.
    targets: u64,
    is_done: bool,
    has_valid_mask: bool,
}

#[derive(Clone, Copy)]
struct LastExport {
    instruction: usize,
    target: u8,
    exec: u64,
}

/// The first of the rules, each given as whether it is broken and its message, that is broken.
fn first_broken(rules: &[(bool, &'static str)]) -> Option<Violation> {
    let &(_, message) = rules.iter().find(|(is_broken, _)| *is_broken)?;
    Some(Violation::new(FindingKind::BadExport, message))
}

impl WaveRule for ExportRule {
    fn after(&mut self, event: Event) -> Option<Violation> {
        let Body::Export(export) = &event.at.instruction.body else { return None };
        if !event.is_pixel() {
            return None;
        }
        let chip = event.wave.target().chip();
        let (target, has_data, exec) =
            (export.target, export.enabled != 0, event.effects.exec.bits());
        let awaits_partner = self.last.is_some_and(|last| DUAL_SOURCE.contains(&last.target))
            && self.targets >> DUAL_SOURCE[0] & 3 != 3;
        let violation = first_broken(&[
            (self.is_done && export.done, "`done` is set on more than one export"),
            (self.is_done, "this export follows the one with `done`"),
            (
                awaits_partner && !DUAL_SOURCE.contains(&target),
                "this export stands between the two dual-source exports",
            ),
            (
                chip.has_strict_export_order && has_data && self.targets >> target & 1 != 0,
                "from gfx11, a target may be exported only once",
            ),
            (
                chip.has_strict_export_order && target == DEPTH && self.targets != 0,
                "from gfx11, `mrtz` must be the first export",
            ),
            (
                chip.exports_need_same_exec
                    && has_data
                    && self.last.is_some_and(|last| last.exec != exec),
                "on gfx12, EXEC must be the same at every export",
            ),
        ]);
        self.last = Some(LastExport { instruction: event.instruction, target, exec });
        self.targets |= u64::from(has_data) << target;
        self.is_done |= export.done;
        self.has_valid_mask |= export.valid_mask;
        violation
    }

    fn at_end(&self, wave: &Wave, launch_info: &LaunchInfo) -> Option<(usize, Violation)> {
        let chip = wave.target().chip();
        let has_pair_targets = chip.has_dual_source_export_targets;
        let pair =
            if has_pair_targets { self.targets >> DUAL_SOURCE[0] & 3 } else { self.targets & 3 };
        let violation = first_broken(&[
            (!self.is_done, "the last export lacks `done`"),
            (
                chip.has_valid_mask_export && !self.has_valid_mask,
                "before gfx11, one export must have `vm`",
            ),
            (
                (has_pair_targets || launch_info.is_dual_source) && pair.count_ones() == 1,
                "only one of the two dual-source exports is made",
            ),
        ]);
        Some((self.last?.instruction, violation?))
    }
}
