//! The settings with which a campaign's shaders are verified. Those that the user does not fix vary
//! from batch to batch.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use fastrand::Rng;
use quadwave_generate::{Dialect, ProgramKind};
use quadwave_isa::Chip;
use quadwave_loader::{Build, Cancel};
use quadwave_report::Error;
use quadwave_scenario::Options;

use super::options::{BATCH, FuzzOptions};
use super::triage::Triage;
use super::trigger::Trigger;
use crate::policy::Policy;
use crate::subject::Subject;
use crate::verification::VerifyOptions;

/// `llc` counts as hung after this long. A batch normally takes it well under a second.
const LLC_TIMEOUT: Duration = Duration::from_secs(15);
/// How long running batches may continue after the time limit.
const GRACE_PERIOD: Duration = Duration::from_secs(10);
/// Each batch picks one entry of each of these lists at random, so repeats are weights.
const LEVELS: [&str; 8] = ["-O0", "-O1", "-O2", "-O2", "-O2", "-O2", "-O3", "-O3"];
const GLOBAL_ISEL: [bool; 6] = [true, false, false, false, false, false];

/// The `llc` under test.
pub(super) struct Compiler {
    pub path: PathBuf,
    pub version: String,
    pub major: u32,
}

impl Compiler {
    /// The program's name without its folder, which would mean nothing to a report's reader.
    pub(super) fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

pub(super) struct Campaign<'a> {
    pub options: &'a Options,
    pub how: &'a VerifyOptions,
    pub fuzz: &'a FuzzOptions,
    /// `None` if policies are verified.
    pub compiler: Option<Compiler>,
    /// The kinds of program, which take turns from batch to batch.
    kinds: Vec<ProgramKind>,
    /// What the known faults need. No program that has it is run.
    pub known: BTreeSet<Trigger>,
    pub triage: Triage,
    /// Tells running batches when to give up.
    pub cancel: Cancel,
}

impl<'a> Campaign<'a> {
    pub(super) fn new(
        options: &'a Options,
        how: &'a VerifyOptions,
        fuzz: &'a FuzzOptions,
    ) -> Result<Self, Error> {
        if how.baseline_llc.is_some() {
            return Err(Error::usage("a campaign takes no baseline llc"));
        }
        if how.asm.is_some() || options.shader.is_some() {
            return Err(Error::usage("the shaders are generated, so none can be given"));
        }
        let deadline = fuzz
            .time_limit
            .and_then(|limit| Instant::now().checked_add(limit.saturating_add(GRACE_PERIOD)));
        let cancel = Cancel { flag: fuzz.stop.clone(), deadline };
        let chosen =
            quadwave_loader::Options { llc_timeout: Some(LLC_TIMEOUT), ..options.for_loader()? };
        let compiler =
            how.policies.is_empty().then(|| quadwave_loader::llc_version(&chosen)).transpose()?;
        let compiler = compiler.map(|(path, version, major)| Compiler { path, version, major });
        let kinds = kinds(&fuzz.programs, compiler.as_ref())?;
        let known =
            fuzz.known.iter().map(|file| Trigger::of_file(file)).collect::<Result<_, _>>()?;
        let triage = Triage::resuming(&fuzz.out);
        Ok(Self { options, how, fuzz, compiler, kinds, known, triage, cancel })
    }

    /// The kind of program number `index`.
    pub(super) fn kind(&self, index: u64) -> ProgramKind {
        self.kinds[(index / BATCH % self.kinds.len() as u64) as usize]
    }

    /// A string that is equal for runs that verify the same shaders with the same settings.
    pub(super) fn identity(&self) -> String {
        let Options { chip: target, wave_size, budget, garbage_seed, .. } = self.options;
        let version = self.compiler.as_ref().map(|compiler| &compiler.version);
        let policies = Vec::from_iter(
            self.how.policies.iter().map(|policy| (policy.to_string(), policy.simd)),
        );
        let mut fields = serde_json::json!({
            "quadwave": env!("CARGO_PKG_VERSION"), "seed": self.fuzz.seed, "llc": version, "flags": self.how.llc_flags, "policies": policies,
            "target": target.map(|chip| chip.to_string()), "wave_size": wave_size, "budget": budget, "garbage_seed": garbage_seed,
        });
        // These keys are left out by default, so that campaigns that had no such options resume.
        if !self.fuzz.programs.is_empty() {
            fields["programs"] = self.kinds.iter().map(ToString::to_string).collect();
        }
        if !self.known.is_empty() {
            fields["known"] = self.known.iter().map(ToString::to_string).collect();
        }
        fields.to_string()
    }

    /// The subjects for the batch that contains shader `index`, each with its IR dialect and
    /// options.
    pub(super) fn subjects(&self, index: u64) -> Result<Vec<(Subject, Dialect, Options)>, Error> {
        let random = &mut Rng::with_seed(Rng::with_seed(self.fuzz.seed).u64(..) ^ (index / BATCH));
        let llvm = self.compiler.as_ref().map_or(u32::MAX, |compiler| compiler.major);
        let known = Vec::from_iter(Chip::ALL.iter().copied().filter(|chip| {
            llvm >= chip.first_llvm && (chip.has_wave32 || self.options.wave_size != Some(32))
        }));
        let (chip, lanes) = (known[random.u8(..12) as usize % known.len()], 32 << random.u8(..2));
        let chip = self.options.chip.unwrap_or(chip);
        let mut options = Options {
            chip: Some(chip),
            wave_size: self.options.wave_size.or(Some(lanes)),
            entry: None,
            ..self.options.clone()
        };
        if self.compiler.is_none() {
            let simd =
                self.options.wave_size.filter(|&lanes| lanes == 32).unwrap_or(8 << random.u8(..3));
            let of_policy = |policy: &Policy| {
                let policy = policy.clone().with_simd(policy.simd.unwrap_or(simd))?;
                let dialect = Dialect {
                    chip,
                    lanes: policy.lanes(&options)?,
                    llvm,
                    has_genisa: policy.is_intel(),
                };
                Ok((Subject::Policy(policy), dialect, options.clone()))
            };
            return self.how.policies.iter().map(of_policy).collect();
        }

        let mut flags = self.how.llc_flags.clone();
        let is_fixed = |start: &str| {
            self.how.llc_flags.iter().any(|flag| flag.trim_start_matches('-').starts_with(start))
        };
        let (level, is_global) = (
            LEVELS[random.u8(..LEVELS.len() as u8) as usize],
            GLOBAL_ISEL[random.u8(..GLOBAL_ISEL.len() as u8) as usize],
        );
        flags.extend((!is_fixed("O")).then(|| level.to_owned()));
        // As in drivers, GlobalISel falls back to SelectionDAG for what it cannot select.
        flags.extend(
            ["-global-isel", "-global-isel-abort=2"]
                .into_iter()
                .filter(|_| is_global && !is_fixed("global-isel"))
                .map(str::to_owned),
        );
        options.chip = options.chip.filter(|_| !is_fixed("mcpu"));
        options.wave_size =
            options.wave_size.filter(|_| !flags.iter().any(|flag| flag.contains("wavefrontsize")));
        let chosen = quadwave_loader::Options {
            llc_flags: flags,
            llc_timeout: Some(LLC_TIMEOUT),
            cancel: self.cancel.clone(),
            ..options.for_loader()?
        };
        // The text decides only the default triple. HSA's is for kernels, as it refuses `amdgpu_gfx`.
        let text = if self.kind(index) == ProgramKind::Kernel { "" } else { "define amdgpu_ps" };
        let build = Build::all_of(text, &chosen).0.remove(0);
        let chip = build.chip().map_err(Error::usage)?;
        let lanes = build
            .wave_size()
            .filter(|_| chip.has_wave32)
            .unwrap_or(chip.default_wave_size())
            .lanes();
        Ok(vec![(Subject::Build(build), Dialect { chip, lanes, llvm, has_genisa: false }, options)])
    }
}

/// The `wanted` kinds of program or, if none is, all that can be verified.
fn kinds(wanted: &[ProgramKind], compiler: Option<&Compiler>) -> Result<Vec<ProgramKind>, Error> {
    let obstacle = |kind: ProgramKind| match compiler {
        None if kind != ProgramKind::Pixel => {
            Some("a mask policy runs only pixel shaders".to_owned())
        }
        Some(compiler) if compiler.major < kind.first_llvm() => {
            Some(format!("a generated {kind} needs llc {} or newer", kind.first_llvm()))
        }
        _ => None,
    };
    if let Some(cause) = wanted.iter().copied().find_map(obstacle) {
        return Err(Error::usage(cause));
    }
    let all = [ProgramKind::Pixel, ProgramKind::Function, ProgramKind::Kernel].into_iter();
    Ok(all
        .filter(|&kind| wanted.contains(&kind) || wanted.is_empty() && obstacle(kind).is_none())
        .collect())
}
