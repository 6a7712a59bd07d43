//! The flags of `llc`, from a file's RUN lines and the options.

use quadwave_isa::{Chip, WaveSize};

use super::run_line::RunLine;
use crate::options::Options;

/// Prefixes of the RUN-line flags that affect code generation. Other flags are dropped, since they
/// could write files or load plug-ins.
#[rustfmt::skip]
const KEPT_FLAGS: &[&str] = &[
    "mtriple", "march", "mcpu", "mattr", "O", "global-isel", "new-reg-bank-select", "amdgpu-",
    "amdhsa-", "denormal-fp-math", "fp-contract", "enable-", "disable-", "structurizecfg-",
    "misched", "regalloc", "sgpr-regalloc", "vgpr-regalloc", "wwm-regalloc", "simplifycfg-",
    "amdgcn-", "stress-regalloc", "stress-sched", "stress-early-ifcvt", "post-RA-scheduler", "pre-RA-sched",
    "early-live-intervals", "regbankselect-", "mem-intrinsic-expand-size", "greedy-", "tailcallopt", "fast-isel",
    "machine-sink-", "tail-dup-", "unroll-threshold", "spec-exec-", "memdep-", "combiner-", "relocation-model",
];

/// The flags with which `llc` makes no machine code.
const NO_CODE_FLAGS: &[&str] = &["stop-", "start-", "run-pass", "passes", "filetype=null"];

/// The flags of one call of `llc`, each as `-name` or `-name=value`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flags(pub Vec<String>);

impl Flags {
    /// The flags of a RUN line, if it runs `llc` to produce assembly.
    pub(crate) fn of_line(line: &RunLine) -> Option<Self> {
        let makes_code = |words: &&Vec<String>| {
            let is_stop = |word: &String| {
                NO_CODE_FLAGS.iter().any(|flag| word.trim_start_matches('-').starts_with(flag))
            };
            words[0] == "llc" && !words.iter().any(|word| word.starts_with('-') && is_stop(word))
        };
        line.llc_commands.iter().find(makes_code).map(|words| Self::of_words(words))
    }

    /// The flags of any RUN line that calls `llc`, even one that expects failure or stops early.
    pub(crate) fn of_any_line(line: &RunLine) -> Option<Self> {
        line.llc_commands.first().map(|words| Self::of_words(words))
    }

    fn of_words(words: &[String]) -> Self {
        let mut flags = Vec::new();
        for (word, next) in words.iter().zip(words.iter().skip(1).map(Some).chain([None])) {
            let name = word.trim_start_matches('-');
            match next {
                Some(value) if matches!(name, "mtriple" | "march" | "mcpu" | "mattr") => {
                    flags.push(format!("-{name}={value}"))
                }
                _ if name.len() < word.len()
                    && KEPT_FLAGS.iter().any(|kept| name.starts_with(kept)) =>
                {
                    flags.push(format!("-{name}"));
                }
                _ => {}
            }
        }
        Self(flags)
    }

    pub(crate) fn value(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .rev()
            .find_map(|flag| flag.trim_start_matches('-').strip_prefix(name)?.strip_prefix('='))
    }

    /// The chip of `-mcpu`, if it is supported.
    pub(crate) fn chip(&self) -> Option<&'static Chip> {
        Chip::named(self.value("mcpu")?).ok()
    }

    /// The wave size that `-mattr` asks for.
    pub(crate) fn wave_size(&self) -> Option<WaveSize> {
        let sizes = [("+wavefrontsize64", WaveSize::W64), ("+wavefrontsize32", WaveSize::W32)];
        let mut features = self.0.iter().flat_map(|flag| flag.split([',', '='])).rev();
        features.find_map(|feature| sizes.iter().find(|size| feature == size.0)).map(|size| size.1)
    }

    /// Applies the options, and adds a triple and a chip if none is named.
    pub(crate) fn completed(mut self, ir: &str, options: &Options) -> Self {
        let name = |flag: &str| flag.trim_start_matches('-').split('=').next().map(str::to_owned);
        let is_replaced = |flag: &String| {
            !flag.starts_with("-mattr")
                && options.llc_flags.iter().any(|given| name(given) == name(flag))
        };
        self.0.retain(|flag| !is_replaced(flag));
        self.0.extend(options.llc_flags.iter().cloned());
        if self.value("mcpu").is_none() {
            self.0.push(format!("-mcpu={}", options.chip.unwrap_or(Chip::DEFAULT)));
        }
        if self.value("mtriple").or(self.value("march")).is_none()
            && !ir.contains("target triple = \"amdgcn")
        {
            let only_kernels = !["ps", "cs", "gfx", "vs", "gs", "hs", "es", "ls"]
                .iter()
                .any(|stage| ir.contains(&format!(" amdgpu_{stage}")));
            self.0
                .push(format!("-mtriple=amdgcn-{}", if only_kernels { "amd-amdhsa" } else { "-" }));
        }
        if let Some(size) =
            options.wave_size.filter(|_| self.chip().is_none_or(|chip| chip.has_wave32))
        {
            let lanes = size.lanes();
            self.0.push(format!("-mattr=-wavefrontsize{},+wavefrontsize{lanes}", 96 - lanes));
        }
        self
    }
}
