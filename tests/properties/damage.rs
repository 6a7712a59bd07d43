//! Damaged files give a result or a message that names them, and never a panic.

use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use quadwave::{Capture, Error, Options, Policy, Scenario, Target};

use crate::capture_file::CaptureFile;

const SPLINTERS: [&str; 16] = [
    "",
    "0",
    "-1",
    "4294967296",
    "99999999999999999999",
    "1e99",
    "0x",
    "(",
    "[",
    "<",
    "\"",
    ",",
    ":",
    "\n",
    "é",
    "%",
];
const TARGETS: [Target; 4] = [Target::Gfx900, Target::Gfx1030, Target::Gfx1100, Target::Gfx1200];

fn files(extensions: &[&str]) -> Vec<Vec<u8>> {
    let folders = [PathBuf::from("shaders")]
        .into_iter()
        .chain(std::env::var_os("MORE_SHADERS").map(PathBuf::from));
    let paths = folders
        .flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name())
        .map(|entry| entry.unwrap().into_path());
    let is_wanted = |path: &PathBuf| {
        path.extension()
            .is_some_and(|extension| extensions.iter().any(|wanted| extension == *wanted))
    };
    paths.filter(is_wanted).map(|path| std::fs::read(path).unwrap()).collect()
}

/// Each edit replaces a few bytes with one of `SPLINTERS`, with any byte, or with another part of
/// the file.
fn damaged(files: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let edit = (any::<[Index; 2]>(), 0..12usize, select(&SPLINTERS[..]), any::<u8>(), 0..3);
    (select(files), prop::collection::vec(edit, 1..4)).prop_map(|(mut bytes, edits)| {
        for (places, length, splinter, byte, kind) in edits {
            let [at, from] = places
                .map(|place| place.index(bytes.len() + 1))
                .map(|start| start..bytes.len().min(start + length));
            match kind {
                0 => drop(bytes.splice(at, splinter.bytes())),
                1 => bytes[at].iter_mut().take(1).for_each(|old| *old = byte),
                _ => drop(bytes.splice(at, bytes[from].to_vec())),
            }
        }
        bytes
    })
}

/// The demo's picture as a file of this kind, and any others.
fn pictures(extension: &str) -> Vec<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let (path, run) =
        (folder.path().join("a").with_extension(extension), demo(None).run().unwrap());
    run.picture(0).unwrap().save(&path).unwrap();
    [vec![std::fs::read(path).unwrap()], files(&[extension])].concat()
}

fn demo(machine: Option<&Path>) -> Scenario {
    let mut options = brief(None);
    options.machine = machine.map(Path::to_owned);
    Scenario::demo(&options).unwrap()
}

fn with_texture(path: &Path) -> Result<quadwave::Run, Error> {
    let text = format!(
        r#"(shader: (code: "s_endpgm"), resources: {{"t": Image(file: {path:?})}}, launch: Wave())"#
    );
    Scenario::parse(&text, &brief(None))?.run()
}

fn survives<T>(bytes: &[u8], name: &str, read: impl Fn(&Path) -> Result<T, Error>) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    if let Err(error) = read(&folder.path().join(name)) {
        assert!(error.to_string().contains(folder.path().to_str().unwrap()), "{error}");
    }
}

/// Gives each launch of a capture to the tools.
fn replay(path: &Path) -> Result<(), Error> {
    let capture = Capture::open(path)?;
    for launch in capture.launches() {
        let mut options = brief(None);
        options.launch = Some(launch.number);
        capture.describe(launch.number)?;
        let scenario = Scenario::of_capture(&capture, &options)?;
        scenario.check().and(scenario.run()).and(scenario.time(&Default::default()))?;
    }
    Ok(())
}

fn brief(target: Option<Target>) -> Options {
    let mut options = Options::default();
    (options.target, options.budget, options.threads) = (target, Some(300), 1.try_into().ok());
    options
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn listings_and_objects(bytes in damaged(files(&["s", "o"]))) {
        survives(&bytes, "a.s", |path| Scenario::open(path, &brief(None)));
    }

    #[test]
    fn raw_code(words in prop::collection::vec(any::<[u8; 4]>(), 1..6), target in select(&TARGETS[..])) {
        survives(words.as_flattened(), "a.bin", |path| quadwave::disassemble(path, &brief(Some(target))).and(Scenario::open(path, &brief(Some(target)))?.check()));
    }

    #[test]
    fn ir(bytes in damaged(files(&["ll"])), policy in select(Policy::all())) {
        survives(&bytes, "a.ll", |path| {
            quadwave::modes(path, &brief(None), &Policy::all())?;
            quadwave::run_policy(path, &brief(None), &policy, &Default::default())
        });
    }

    #[test]
    fn png_and_exr(png in damaged(pictures("png")), exr in damaged(pictures("exr"))) {
        survives(&png, "a.png", with_texture);
        survives(&exr, "a.exr", with_texture);
    }

    #[test]
    fn machine_files(bytes in damaged(vec![Target::Gfx1100.machine_file().into()])) {
        survives(&bytes, "a.ron", |path| demo(Some(path)).time(&Default::default()));
    }

    #[test]
    fn captures_with_a_wrong_checksum(bytes in damaged(files(&["qwc"]))) {
        prop_assume!(!files(&["qwc"]).contains(&bytes));
        survives(&bytes, "a.qwc", |path| Capture::open(path).inspect(|_| panic!("it opens")));
    }

    #[test]
    fn captures_with_a_right_checksum(
        launches in damaged(vec![CaptureFile::sample().launches]),
        index in damaged(vec![CaptureFile::sample().index()]),
    ) {
        survives(&CaptureFile::sample().sealed_with(&index), "a.qwc", replay);
        let file = CaptureFile { launches, ..CaptureFile::sample() };
        survives(&file.sealed_with(&file.index()), "a.qwc", replay);
    }

    #[test]
    fn scenarios(bytes in damaged(files(&["ron"]))) {
        survives(&bytes, "a.ron", |path| Scenario::open(path, &brief(None))?.check());
    }
}
