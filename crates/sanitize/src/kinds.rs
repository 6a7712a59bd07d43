//! The kinds of finding, one row each. Everything that treats kinds differently asks this table.

/// How a finding affects the verdict, unless the user allows or denies its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// It fails the check.
    Error,
    /// It is printed, and leaves the verdict alone.
    Warning,
}

/// What two findings of one kind must share to be reported as one.
///
/// A finding's *origin* is the other instruction that it blames, such as the load that was not
/// waited for. Its *rule* is the hazard's name or the violation's message.
#[derive(Clone, Copy)]
pub(crate) enum MergeBy {
    /// The instruction at which the finding shows.
    Instruction,
    InstructionAndRule,
    Origin,
    OriginAndRule,
    /// Whichever of the instruction and the origin comes first in the code.
    FirstOfPair,
}

/// The properties of one kind.
pub(crate) struct KindRow {
    /// Used in reports, scenarios and `--allow`, so it must never change.
    name: &'static str,
    severity: Severity,
    /// Merges the findings of the waves of one launch.
    pub merge_waves: MergeBy,
    /// Merges the findings of several launches of one shader, such as its guessed inputs.
    pub merge_launches: MergeBy,
    /// See [`FindingKind::depends_only_on_path`].
    depends_only_on_path: bool,
    /// See [`FindingKind::leaves_results_undefined`].
    leaves_results_undefined: bool,
}

/// Declares [`FindingKind`] with a variant for each row.
macro_rules! finding_kinds {
    ($($(#[$doc:meta])* $variant:ident $row:tt)*) => {
        /// A kind of finding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum FindingKind {
            $($(#[$doc])* $variant,)*
        }

        impl FindingKind {
            /// Every kind, in the table's order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) const fn row(self) -> &'static KindRow {
                match self {
                    $(Self::$variant => &KindRow $row,)*
                }
            }
        }
    };
}

// Add a new kind at the end: `RELEASED_NAMES` takes the first eight.
finding_kinds! {
    /// A result depends on a register or a word of LDS that nothing wrote.
    UndefinedValue {
        name: "undefined-value",
        severity: Severity::Error,
        merge_waves: MergeBy::Instruction,
        merge_launches: MergeBy::Instruction,
        depends_only_on_path: false,
        leaves_results_undefined: true,
    }
    /// A result depends on a value read from a lane that was off when it should have computed it.
    InactiveLaneRead {
        name: "inactive-lane-read",
        severity: Severity::Error,
        merge_waves: MergeBy::Origin,
        merge_launches: MergeBy::Origin,
        depends_only_on_path: false,
        leaves_results_undefined: true,
    }
    /// A helper or discarded lane writes memory.
    HelperSideEffect {
        name: "helper-side-effect",
        severity: Severity::Error,
        merge_waves: MergeBy::Instruction,
        merge_launches: MergeBy::Instruction,
        depends_only_on_path: false,
        leaves_results_undefined: false,
    }
    /// A result depends on a `v_readfirstlane_b32` that ran with EXEC zero.
    EmptyExec {
        name: "empty-exec",
        severity: Severity::Error,
        merge_waves: MergeBy::Origin,
        merge_launches: MergeBy::Origin,
        depends_only_on_path: false,
        leaves_results_undefined: true,
    }
    /// A register is used before a wait covers the operation that holds it.
    MissingWait {
        name: "missing-wait",
        severity: Severity::Error,
        merge_waves: MergeBy::Origin,
        merge_launches: MergeBy::Origin,
        depends_only_on_path: true,
        leaves_results_undefined: false,
    }
    /// Two instructions are closer than the chip allows. No rule was tried on a GPU, so it warns.
    Hazard {
        name: "hazard",
        severity: Severity::Warning,
        merge_waves: MergeBy::OriginAndRule,
        merge_launches: MergeBy::InstructionAndRule,
        depends_only_on_path: true,
        leaves_results_undefined: false,
    }
    /// A pixel wave's exports are in the wrong order, or have the wrong flags.
    BadExport {
        name: "bad-export",
        severity: Severity::Error,
        merge_waves: MergeBy::InstructionAndRule,
        merge_launches: MergeBy::InstructionAndRule,
        depends_only_on_path: true,
        leaves_results_undefined: false,
    }
    /// Two waves access the same bytes, one writes, and nothing orders them.
    Race {
        name: "race",
        severity: Severity::Error,
        merge_waves: MergeBy::FirstOfPair,
        merge_launches: MergeBy::Instruction,
        depends_only_on_path: false,
        leaves_results_undefined: true,
    }
    /// A race of a driver's launch that shaders have on purpose, and that tears no value.
    BenignRace {
        name: "benign-race",
        severity: Severity::Warning,
        merge_waves: MergeBy::FirstOfPair,
        merge_launches: MergeBy::Instruction,
        depends_only_on_path: false,
        leaves_results_undefined: false,
    }
}

impl FindingKind {
    /// The value of the public `FINDING_KINDS`, whose length is part of its type and so cannot grow.
    pub const RELEASED_NAMES: [&str; 8] = {
        let (mut names, mut index) = ([""; 8], 0);
        while index < names.len() {
            names[index] = Self::ALL[index].name();
            index += 1;
        }
        names
    };

    /// The name in reports, scenarios and options.
    pub const fn name(self) -> &'static str {
        self.row().name
    }

    /// The kind with this [name](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    /// The severity where the user neither allows nor denies the kind.
    pub fn default_severity(self) -> Severity {
        self.row().severity
    }

    /// Whether the instructions that ran prove the finding, whatever values led there. Such a
    /// finding is reported even from a guessed input that went on to fault or loop for ever.
    pub fn depends_only_on_path(self) -> bool {
        self.row().depends_only_on_path
    }

    /// Whether the shader's results may be anything after such a finding, so that comparing them
    /// with another listing's must allow for that.
    pub fn leaves_results_undefined(self) -> bool {
        self.row().leaves_results_undefined
    }
}

#[cfg(test)]
mod tests {
    use super::FindingKind;

    #[test]
    fn each_kind_has_its_own_name_and_a_section_in_the_manual() {
        let manual = include_str!("../../../docs/sanitizer.md");
        for &kind in FindingKind::ALL {
            let name = kind.name();
            assert_eq!(FindingKind::from_name(name), Some(kind));
            let is_heading = |line: &str| line.starts_with("## ") && line.contains(name);
            assert!(manual.lines().any(is_heading), "docs/sanitizer.md has no section `{name}`");
        }
    }
}
