//! The settings with which a campaign's shaders are verified. Those that the user does not fix vary
//! from batch to batch.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use fastrand::Rng;
use quadwave_generate::Dialect;
use quadwave_isa::Chip;
use quadwave_loader::{Build, Cancel};
use quadwave_report::Error;
use quadwave_scenario::Options;

use super::options::{BATCH, FuzzOptions};
use super::triage::Triage;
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

pub(super) struct Campaign<'a> {
    pub options: &'a Options,
    pub how: &'a VerifyOptions,
    pub fuzz: &'a FuzzOptions,
    /// `None` if policies are verified.
    pub compiler: Option<Compiler>,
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
        Ok(Self { options, how, fuzz, compiler, triage: Triage::default(), cancel })
    }

    /// A string that is equal for runs that verify the same shaders with the same settings.
    pub(super) fn identity(&self) -> String {
        let Options { chip: target, wave_size, budget, garbage_seed, .. } = self.options;
        let version = self.compiler.as_ref().map(|compiler| &compiler.version);
        let policies = Vec::from_iter(
            self.how.policies.iter().map(|policy| (policy.to_string(), policy.simd)),
        );
        let fields = serde_json::json!({
            "quadwave": env!("CARGO_PKG_VERSION"), "seed": self.fuzz.seed, "llc": version, "flags": self.how.llc_flags, "policies": policies,
            "target": target.map(|chip| chip.to_string()), "wave_size": wave_size, "budget": budget, "garbage_seed": garbage_seed,
        });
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
        let build = Build::all_of("define amdgpu_ps", &chosen).0.remove(0);
        let chip = build.chip().map_err(Error::usage)?;
        let lanes = build
            .wave_size()
            .filter(|_| chip.has_wave32)
            .unwrap_or(chip.default_wave_size())
            .lanes();
        Ok(vec![(Subject::Build(build), Dialect { chip, lanes, llvm, has_genisa: false }, options)])
    }
}
