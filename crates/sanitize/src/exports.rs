//! The rules on the order and flags of a pixel wave's exports.

use quadwave_isa::{Export, Generation};

const DEPTH: u8 = 8;
const DUAL_SOURCE: [u8; 2] = [21, 22];

/// What a wave has exported so far.
#[derive(Default)]
pub(crate) struct ExportLog {
    /// The instruction, target and EXEC of the last export.
    pub last: Option<(usize, u8, u64)>,
    /// A bit for each target that received data.
    targets: u64,
    is_done: bool,
    has_valid_mask: bool,
}

impl ExportLog {
    /// Adds an export, and returns the rule that it breaks.
    pub(crate) fn add(
        &mut self,
        export: &Export,
        instruction: usize,
        exec: u64,
        generation: Generation,
    ) -> Option<&'static str> {
        let (target, has_data, is_modern) =
            (export.target, export.enabled != 0, generation >= Generation::Gfx11);
        let previous = self.last.map(|last| last.1);
        let awaits_partner =
            previous.is_some_and(|it| DUAL_SOURCE.contains(&it)) && self.targets >> 21 & 3 != 3;
        let rules = [
            (self.is_done && export.done, "`done` is set on more than one export"),
            (self.is_done, "this export follows the one with `done`"),
            (
                awaits_partner && !DUAL_SOURCE.contains(&target),
                "this export stands between the two dual-source exports",
            ),
            (
                is_modern && has_data && self.targets >> target & 1 != 0,
                "from gfx11, a target may be exported only once",
            ),
            (
                is_modern && target == DEPTH && self.targets != 0,
                "from gfx11, `mrtz` must be the first export",
            ),
            (
                generation == Generation::Gfx12
                    && has_data
                    && self.last.is_some_and(|last| last.2 != exec),
                "on gfx12, EXEC must be the same at every export",
            ),
        ];
        self.last = Some((instruction, target, exec));
        self.targets |= u64::from(has_data) << target;
        self.is_done |= export.done;
        self.has_valid_mask |= export.valid_mask;
        rules.into_iter().find(|rule| rule.0).map(|rule| rule.1)
    }

    /// The rule that the exports break if the wave ends here.
    pub(crate) fn at_end(
        &self,
        generation: Generation,
        is_dual_source: bool,
    ) -> Option<&'static str> {
        let is_modern = generation >= Generation::Gfx11;
        let pair = if is_modern { self.targets >> 21 & 3 } else { self.targets & 3 };
        let rules = [
            (!self.is_done, "the last export lacks `done`"),
            (!is_modern && !self.has_valid_mask, "before gfx11, one export must have `vm`"),
            (
                (is_modern || is_dual_source) && pair.count_ones() == 1,
                "only one of the two dual-source exports is made",
            ),
        ];
        self.last.and(rules.into_iter().find(|rule| rule.0)).map(|rule| rule.1)
    }
}
