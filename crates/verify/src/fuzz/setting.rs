//! What a campaign's shaders are judged with. What the user leaves open varies from batch to batch.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use fastrand::Rng;
use quadwave_generate::Dialect;
use quadwave_isa::{Generation, WaveSize};
use quadwave_loader::{Build, Cancel};
use quadwave_report::Error;
use quadwave_scenario::Options;

use super::triage::Triage;
use super::{BATCH, FuzzOptions};
use crate::unit::Subject;
use crate::verification::VerifyOptions;

/// A batch takes `llc` well under a second.
const LLC_TIMEOUT: Duration = Duration::from_secs(15);
/// After the time limit, how long the batches that are under way have to finish.
const GRACE_PERIOD: Duration = Duration::from_secs(10);
/// Each is as likely as the others.
const LEVELS: [&str; 8] = ["-O0", "-O1", "-O2", "-O2", "-O2", "-O2", "-O3", "-O3"];
const GLOBAL_ISEL: [bool; 6] = [true, false, false, false, false, false];
/// The first release of LLVM that knows each generation.
const KNOWN_SINCE: [u32; 4] = [0, 0, 15, 18];

pub(super) struct Campaign<'a> {
    pub options: &'a Options,
    pub how: &'a VerifyOptions,
    pub fuzz: &'a FuzzOptions,
    /// Where `llc` is, its version and its major number, unless policies are judged.
    pub compiler: Option<(PathBuf, String, u32)>,
    pub triage: Triage,
    /// When to abandon the batches that are under way.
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
        Ok(Self { options, how, fuzz, compiler, triage: Triage::default(), cancel })
    }

    /// Equal for runs that judge the same shaders in the same way.
    pub(super) fn identity(&self) -> String {
        let Options { generation: target, wave_size, budget, garbage_seed, .. } = self.options;
        let version = self.compiler.as_ref().map(|it| &it.1);
        let policies = Vec::from_iter(self.how.policies.iter().map(|it| (it.to_string(), it.simd)));
        let fields = serde_json::json!({
            "quadwave": env!("CARGO_PKG_VERSION"), "seed": self.fuzz.seed, "llc": version, "flags": self.how.llc_flags, "policies": policies,
            "target": target.map(|it| it.to_string()), "wave_size": wave_size, "budget": budget, "garbage_seed": garbage_seed,
        });
        fields.to_string()
    }

    /// For the batch of this shader, each subject with its dialect and its options.
    pub(super) fn subjects(&self, index: u64) -> Result<Vec<(Subject, Dialect, Options)>, Error> {
        let random = &mut Rng::with_seed(Rng::with_seed(self.fuzz.seed).u64(..) ^ (index / BATCH));
        let llvm = self.compiler.as_ref().map_or(u32::MAX, |it| it.2);
        let known = Vec::from_iter(Generation::ALL.into_iter().filter(|&it| {
            llvm >= KNOWN_SINCE[it as usize]
                && (it != Generation::Gfx9 || self.options.wave_size != Some(32))
        }));
        let (generation, lanes) =
            (known[random.u8(..12) as usize % known.len()], 32 << random.u8(..2));
        let generation = self.options.generation.unwrap_or(generation);
        let mut options = Options {
            generation: Some(generation),
            wave_size: self.options.wave_size.or(Some(lanes)),
            entry: None,
            ..self.options.clone()
        };
        if self.compiler.is_none() {
            let simd = self.options.wave_size.filter(|&it| it == 32).unwrap_or(8 << random.u8(..3));
            let of_policy = |policy: &crate::Policy| {
                let policy = policy.clone().with_simd(policy.simd.unwrap_or(simd))?;
                let dialect = Dialect {
                    generation,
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
        // Drivers fall back on the other selector for what this one lacks.
        flags.extend(
            ["-global-isel", "-global-isel-abort=2"]
                .into_iter()
                .filter(|_| is_global && !is_fixed("global-isel"))
                .map(str::to_owned),
        );
        options.generation = options.generation.filter(|_| !is_fixed("mcpu"));
        options.wave_size =
            options.wave_size.filter(|_| !flags.iter().any(|it| it.contains("wavefrontsize")));
        let chosen = quadwave_loader::Options {
            llc_flags: flags,
            llc_timeout: Some(LLC_TIMEOUT),
            cancel: self.cancel.clone(),
            ..options.for_loader()?
        };
        let build = Build::all_of("define amdgpu_ps", &chosen).0.remove(0);
        let generation = build.chip().map_err(Error::usage)?.generation;
        let lanes = if generation == Generation::Gfx9 {
            WaveSize::W64
        } else {
            build.wave_size().unwrap_or(WaveSize::W32)
        }
        .lanes();
        Ok(vec![(
            Subject::Build(build),
            Dialect { generation, lanes, llvm, has_genisa: false },
            options,
        )])
    }
}
