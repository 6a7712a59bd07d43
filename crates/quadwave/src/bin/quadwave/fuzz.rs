//! `quadwave fuzz`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use quadwave::{FuzzOptions, ProgramKind, Summary};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::common::{self, Common};
use crate::judging::Judging;
use crate::output;
use crate::progress::Progress;
use crate::status::{Outcome, Status};

const EXAMPLES: &str = "\
Examples:
  quadwave fuzz --target gfx1030 --count 10000
  quadwave fuzz --llc build/bin/llc --time-limit 8h --shard 3/16 -- -global-isel
  quadwave fuzz --programs function,kernel --known findings --out more
  quadwave fuzz --policy amd,intel-dispatch,intel-vmask

The same command resumes a campaign that was stopped.";

/// Generate shaders, functions and kernels, verify them, and reduce what fails
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// With an index, it decides a shader
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Shaders over all shards [default: 1000, or no end with --time-limit]
    #[arg(long, value_name = "N")]
    count: Option<u64>,
    /// The kinds of program: pixel, function or kernel [default: all]
    #[arg(long, value_name = "KIND", value_parser = program_kind, value_delimiter = ',')]
    programs: Vec<ProgramKind>,
    /// Avoid the faults that these reduced .ll files, or those in this folder, show
    #[arg(long, value_name = "PATH")]
    known: Vec<PathBuf>,
    /// Run part K of N
    #[arg(long, value_name = "K/N", value_parser = shard, default_value = "1/1")]
    shard: (u64, u64),
    /// The folder for findings
    #[arg(short, long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    /// Stop after this long, such as 90, 30s, 10m or 8h
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    /// Do not resume
    #[arg(long)]
    restart: bool,
    #[command(flatten)]
    judging: Judging,
}

fn program_kind(text: &str) -> Result<ProgramKind, &'static str> {
    match text.trim() {
        "pixel" => Ok(ProgramKind::Pixel),
        "function" => Ok(ProgramKind::Function),
        "kernel" => Ok(ProgramKind::Kernel),
        _ => Err("expected pixel, function or kernel"),
    }
}

fn shard(text: &str) -> Result<(u64, u64), &'static str> {
    text.split_once('/')
        .and_then(|(part, all)| part.trim().parse().ok().zip(all.trim().parse().ok()))
        .ok_or("expected K/N, such as 3/16")
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let units = [('s', 1.0), ('m', 60.0), ('h', 3600.0), ('d', 86_400.0)];
    let (number, unit) = units
        .iter()
        .find_map(|&(letter, unit)| Some((text.strip_suffix(letter)?, unit)))
        .unwrap_or((text, 1.0));
    let seconds = number
        .trim()
        .parse::<f64>()
        .ok()
        .and_then(|count| Duration::try_from_secs_f64(count * unit).ok());
    seconds.ok_or("expected a time such as 90, 30s, 10m or 8h")
}

pub(crate) fn run(args: &Args, common: &Common) -> Outcome {
    let mut campaign = FuzzOptions::default();
    campaign.count = args.count.unwrap_or(if args.time_limit.is_some() {
        u32::MAX.into()
    } else {
        campaign.count
    });
    (campaign.seed, campaign.shard, campaign.out) = (args.seed, args.shard, args.out.clone());
    (campaign.time_limit, campaign.restart) = (args.time_limit, args.restart);
    campaign.programs.clone_from(&args.programs);
    let known = args.known.iter().flat_map(|path| common::files_below(path, &["ll"]));
    campaign.known = known.collect::<Result<_, _>>()?;
    for signal in [SIGINT, SIGTERM] {
        // The first signal lets the campaign stop cleanly, and a second ends the process at once.
        signal_hook::flag::register_conditional_default(signal, campaign.stop.clone())?;
        signal_hook::flag::register(signal, campaign.stop.clone())?;
    }
    let (progress, start) = (Progress::of_shaders(), Instant::now());
    let rate = |summary: &Summary| {
        (summary.shaders - summary.resumed) as f64 / start.elapsed().as_secs_f64()
    };
    let mut summary =
        quadwave::fuzz(&common.options(), &args.judging.options()?, &campaign, |summary| {
            let message = format!(
                "{} shaders, {:.0} a second, {} findings",
                summary.shaders,
                rate(summary),
                summary.findings.len()
            );
            let by_time = args
                .time_limit
                .filter(|_| args.count.is_none())
                .map(|limit| (start.elapsed().as_secs(), limit.as_secs()));
            let (done, total) =
                by_time.unwrap_or((summary.shaders, summary.shaders + summary.remaining));
            progress.show(done, total, message);
        })?;
    drop(progress);
    // A shard of a small campaign may have no shaders.
    let had_nothing_to_do = summary.shaders + summary.remaining == 0;
    if args.count.is_none() && args.time_limit.is_some() {
        summary.remaining = 0;
    }
    let status = print(&summary, &args.out, Some(rate(&summary)), common.json)?;
    Ok(if had_nothing_to_do { Status::Pass } else { status })
}

/// A campaign is inconclusive only if no shader had a verdict.
pub(crate) fn print(summary: &Summary, out: &Path, rate: Option<f64>, json: bool) -> Outcome {
    let Summary { shaders, pass, fail, inconclusive, resumed, remaining, .. } = *summary;
    if json {
        let mut object = serde_json::json!(summary);
        object["shaders_per_second"] = rate.into();
        output::print_json(&object)?;
    } else {
        let list = |counts: &std::collections::BTreeMap<String, u64>| {
            Vec::from_iter(counts.iter().map(|(name, count)| format!("{name} {count}"))).join(", ")
        };
        let mut lines = Vec::from_iter(
            summary
                .findings
                .iter()
                .map(|(name, group)| format!("{:6}  {}", group.shaders, out.join(name).display())),
        );
        lines.extend((summary.unreduced > 0).then(|| {
            format!("{:6}  more that looked like these, and were not reduced", summary.unreduced)
        }));
        lines.extend((shaders > 0).then(|| format!("features: {}", list(&summary.features))));
        lines.extend(
            (inconclusive > 0).then(|| format!("inconclusive: {}", list(&summary.reasons))),
        );
        lines.extend((resumed > 0).then(|| {
            format!("an earlier run judged {resumed} of these; --restart judges them again")
        }));
        lines.extend(
            (remaining > 0)
                .then(|| format!("stopped with {remaining} to do; the same command resumes")),
        );
        let rate = rate
            .filter(|_| shaders > resumed)
            .map(|rate| format!(" ({rate:.0} a second)"))
            .unwrap_or_default();
        lines.push(format!(
            "{shaders} shaders{rate}: {pass} passed, {fail} failed, {inconclusive} inconclusive"
        ));
        output::print(&lines.join("\n"))?;
    }
    Ok(match () {
        () if fail > 0 => Status::Fail,
        () if pass == 0 => Status::Inconclusive,
        () => Status::Pass,
    })
}
