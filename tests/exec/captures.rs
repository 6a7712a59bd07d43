//! Launches are captured, and then replayed with no program.

use std::fs;
use std::process::Command;
use std::sync::atomic::Ordering::SeqCst;

use quadwave_amdgpu::uapi::*;
use serde_json::{Value, json};

use crate::driver::{BASE, Driver, SIZE, call, packet, write_data};
use crate::harness::{Folder, Outcome, assert_mentions, inside_kept};

const ALONE: &str = r#"exec "$@""#;
const CAPTURE: [&str; 2] = ["--capture", "a.qwc"];

/// Each work-item adds one to its word.
const INCREMENT: &str = "v_lshl_add_u32 v1, s2, 5, v0\nv_lshlrev_b32 v2, 2, v1\n\
    global_load_b32 v3, v2, s[0:1]\ns_waitcnt vmcnt(0)\nv_add_nc_u32 v3, 1, v3\nglobal_store_b32 v2, v3, s[0:1]";

impl Folder {
    /// Runs a command other than `exec`, with no environment.
    #[track_caller]
    fn tool(&self, arguments: &str, status: i32) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_quadwave"));
        self.run(command.args(arguments.split(' ')).current_dir(self.path("")).env_clear(), status)
    }

    #[track_caller]
    fn objects(&self, arguments: &str, status: i32) -> Vec<Value> {
        let printed = self.tool(&format!("{arguments} --json"), status).stdout;
        printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The first word that a replay leaves at `BASE`.
    #[track_caller]
    fn first_word(&self, options: &str) -> u32 {
        self.tool(&format!("run a.qwc {options} --save-buffer {BASE:#x}=out"), 0);
        u32::from_le_bytes(*fs::read(self.path("out")).unwrap().first_chunk().unwrap())
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }
}

fn increment(driver: &Driver) {
    driver.run(&driver.dispatch(INCREMENT, BASE, 1)).unwrap();
}

/// Maps the driver's buffer, or with no handle a sparse range, at another address too.
fn map_at(driver: &Driver, handle: u32, address: u32, flags: u32) {
    let (operation, address) = (VA_MAP, address.into());
    let mapping = GemVa { handle, operation, flags, address, size: SIZE, ..GemVa::default() };
    call::<()>(&driver.node, command::GEM_VA, mapping).unwrap();
}

#[test]
fn each_launch_starts_from_what_the_cpu_and_packets_left() {
    let (_, folder) = inside_kept(ALONE, &CAPTURE, 0, || {
        let driver = Driver::open();
        increment(&driver);
        increment(&driver);
        driver.words[0].store(70, SeqCst);
        increment(&driver);
        driver.run(&[write_data(BASE, 900), driver.dispatch(INCREMENT, BASE, 2)].concat()).unwrap();
        assert_eq!(driver.words[0].load(SeqCst), 901);
    });
    assert_eq!(
        [3, 0, 2, 1].map(|launch| folder.first_word(&format!("--launch {launch}"))),
        [901, 1, 71, 2]
    );
    let last = &folder.objects("list a.qwc", 0)[3];
    assert_eq!(
        [&last["launch"], &last["kind"], &last["waves"]],
        [&json!(3), &json!("dispatch"), &json!(2)]
    );
    folder.tool("check a.qwc", 0);
    assert_eq!(folder.objects("time a.qwc", 0).len(), 4);
}

#[test]
fn processes_may_use_the_same_addresses() {
    let (_, folder) = inside_kept(r#"START=10 "$@" && START=20 "$@""#, &CAPTURE, 0, || {
        let driver = Driver::open();
        driver.words[0].store(std::env::var("START").unwrap().parse().unwrap(), SeqCst);
        increment(&driver);
    });
    assert_eq!(["--launch 0", "--launch 1"].map(|launch| folder.first_word(launch)), [11, 21]);
}

#[test]
fn a_range_keeps_its_numbers_and_includes_its_end() {
    let (_, folder) =
        inside_kept(ALONE, &[&CAPTURE[..], &["--launches", "1..2"]].concat(), 0, || {
            let driver = Driver::open();
            (0..4).for_each(|_| increment(&driver));
        });
    let listed = folder.objects("list a.qwc", 0);
    assert_eq!(Vec::from_iter(listed.iter().map(|launch| &launch["launch"])), [1, 2]);
    assert_eq!(folder.first_word("--launch 1"), 2);
    assert_mentions(&folder.tool("run a.qwc --launch 3", 2).stderr, &["no launch 3", "1..2"]);
}

#[test]
fn aliases_and_sparse_and_read_only_ranges_replay_as_such() {
    const STEP: u32 = 0x10_0000;
    let access =
        |steps: u32, instruction| format!("v_mov_b32 v1, {}\n{instruction}\n", steps * STEP);
    let (store, load) = (
        "global_store_b32 v1, v2, s[0:1]",
        "global_load_b32 v3, v1, s[0:1]\ns_waitcnt vmcnt(0)\nv_add_nc_u32 v2, v2, v3",
    );
    let (outcome, folder) = inside_kept(ALONE, &CAPTURE, 1, || {
        let driver = Driver::open();
        map_at(&driver, driver.handle, BASE + STEP, PAGE_WRITEABLE);
        map_at(&driver, driver.handle, BASE + 2 * STEP, 0);
        map_at(&driver, 0, BASE + 3 * STEP, PAGE_PRT);
        let steps = [(1, store), (2, load), (3, store), (3, load), (0, store)];
        let code = String::from_iter(steps.map(|(steps, instruction)| access(steps, instruction)));
        driver.run(&driver.dispatch(&format!("v_mov_b32 v2, 21\n{code}"), BASE, 1)).unwrap();
        assert_eq!(driver.words[0].load(SeqCst), 42);
        driver.run(&driver.dispatch(&access(2, store), BASE, 1)).unwrap();
    });
    assert_eq!(folder.first_word("--launch 0"), 42);
    for text in [outcome.stderr, folder.tool("run a.qwc --launch 1", 1).stdout] {
        assert_mentions(&text, &["write at 0x10200000", "which is read-only"]);
    }
}

#[test]
fn launches_that_fail_replay_to_the_same_failure() {
    let (outcome, folder) =
        inside_kept(ALONE, &[&CAPTURE[..], &["--budget", "500"]].concat(), 1, || {
            let run = |packets: &dyn Fn(&Driver) -> Vec<u32>| {
                let driver = Driver::open();
                driver.run(&packets(&driver)).unwrap();
            };
            run(&|driver| driver.dispatch(INCREMENT, BASE - 0x1000, 1));
            run(&|driver| driver.dispatch("again:\ns_branch again", BASE, 1));
            // A register that nothing defines.
            run(&|driver| [packet(0x76, &[0x3ff, 1]), driver.dispatch("", BASE, 1)].concat());
            run(&|driver| {
                let mut packets = driver.dispatch("", BASE, 1);
                let dispatch = packets.split_off(packets.len() - 5);
                [packets, packet(0x76, &[0x20c, 0x70_0000]), dispatch].concat()
            });
        });
    let causes = [
        (1, "at offset -4096 of the nearest region, `GTT buffer 1`"),
        (3, "budget"),
        (3, "the unknown register 0xbffc"),
        (1, "cannot load the compute shader, at 0x70000000"),
    ];
    for (launch, (status, cause)) in causes.into_iter().enumerate() {
        assert_mentions(&outcome.report[launch].to_string(), &[cause]);
        for tool in ["run", "check", "time"] {
            assert_mentions(
                &folder.tool(&format!("{tool} a.qwc --launch {launch}"), status).stdout,
                &[cause],
            );
        }
    }
    assert_eq!(folder.objects("check a.qwc", 1)[0]["failures"][1]["launch"], 3);
}

#[test]
fn equal_findings_of_several_launches_are_one() {
    let (_, folder) = inside_kept(ALONE, &CAPTURE, 0, || {
        let driver = Driver::open();
        let unwaited = INCREMENT.replace("s_waitcnt vmcnt(0)\n", "");
        (0..3).for_each(|_| driver.run(&driver.dispatch(&unwaited, BASE, 1)).unwrap());
    });
    let findings = &folder.objects("check a.qwc", 1)[0]["findings"];
    assert_eq!([&findings[0]["launches"], &findings[1]], [&json!(3), &Value::Null]);
    let listing = folder.tool("disasm a.qwc --launch 0", 0).stdout;
    let line = findings[0]["location"]["line"].as_u64().unwrap() as usize;
    assert_eq!(listing.lines().nth(line - 1), Some("v_add_nc_u32_e32 v3, 1, v3"));
    folder.write(
        "fix.s",
        &listing.replace("v_add_nc_u32_e32 v3", "s_waitcnt vmcnt(0)\nv_add_nc_u32_e32 v3"),
    );
    folder.tool("check a.qwc --launch 0 --shader fix.s", 0);
}

#[test]
fn an_edited_listing_keeps_its_branches_and_constants() {
    let code = "s_getpc_b64 s[4:5]\nhere:\ns_add_u32 s4, s4, table-here\ns_load_b32 s4, s[4:5], 4\n\
                s_waitcnt lgkmcnt(0)\ns_cmp_eq_u32 s2, 0\ns_cbranch_scc1 kept\ns_mov_b32 s4, 0\nkept:\n\
                v_mov_b32 v1, s4\nv_lshlrev_b32 v0, 2, v0\nglobal_store_b32 v0, v1, s[0:1]\ns_endpgm\n\
                s_code_end\ntable:\n.long 5, 1234";
    let (_, folder) = inside_kept(ALONE, &CAPTURE, 0, || {
        let driver = Driver::open();
        driver.run(&driver.dispatch(code, BASE, 1)).unwrap();
    });
    let listing = folder.tool("disasm a.qwc", 0).stdout;
    folder.write("same.s", &listing);
    assert_eq!(folder.objects("run a.qwc --shader same.s", 0)[0]["same_as_live"], true);
    let edited = listing.replace("s_mov_b32 s4, 0", "s_nop 0\ns_mov_b32 s4, 0");
    folder.write(
        "edit.s",
        &edited.replace("v_mov_b32_e32 v1, s4", "v_add_nc_u32 v200, s4, 1\nv_mov_b32 v1, v200"),
    );
    assert_eq!(folder.first_word("--shader edit.s"), 1235);
    assert_eq!(folder.objects("run a.qwc --shader edit.s", 0)[0]["same_as_live"], false);
}

#[test]
fn an_edit_that_needs_more_than_the_capture_has_is_inconclusive() {
    let (_, folder) = inside_kept(ALONE, &CAPTURE, 0, || {
        let driver = Driver::open();
        map_at(&driver, driver.handle, BASE + 0x10_0000, PAGE_WRITEABLE);
        driver.words[0x3000 / 4].store(7, SeqCst);
        increment(&driver);
    });
    let outcomes = [
        (0x800, 0, "the same bytes"),
        (0x3000, 3, "0x10003000 that the live launch did not"),
        (0x10_0000, 3, "0x10100000 that the live launch did not"),
        (0x20_0000, 1, "outside mapped memory"),
    ];
    for (offset, status, message) in outcomes {
        let load = format!("v_mov_b32 v1, {offset}\nglobal_load_b32 v9, v1, s[0:1]");
        folder.write("edit.s", &format!("{load}\n{INCREMENT}\ns_endpgm"));
        assert_mentions(&folder.tool("run a.qwc --shader edit.s", status).stdout, &[message]);
    }
}

#[test]
fn a_capture_survives_a_program_that_is_killed() {
    let (_, folder) =
        inside_kept(r#""$@"; kill -KILL $$"#, &CAPTURE, 128 + 9, || increment(&Driver::open()));
    assert_eq!(folder.first_word("--launch 0"), 1);
}

#[test]
fn an_earlier_file_stays_if_quadwave_is_killed_or_the_program_cannot_start() {
    let folder = Folder::new();
    folder.write("a.qwc", "earlier");
    folder.run(&mut folder.exec(&[&CAPTURE[..], &["--", "./missing"]].concat()), 2);
    let mut killed = folder.exec(&[&CAPTURE[..], &["--", "sh", "-c", "kill -KILL $PPID"]].concat());
    assert_eq!(killed.output().unwrap().status.code(), None);
    assert_eq!(fs::read(folder.path("a.qwc")).unwrap(), b"earlier");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn a_full_disk_is_reported_and_leaves_the_program_alone() {
    let (outcome, _) =
        inside_kept(ALONE, &["--capture", "/dev/full"], 2, || increment(&Driver::open()));
    assert_mentions(&outcome.stderr, &["/dev/full", "No space left"]);
    assert_eq!(outcome.report[1]["verdict"], "pass");
}

#[test]
fn bad_options_are_refused_before_the_program_starts() {
    let refusals = [
        ("--capture missing/a.qwc", "cannot write"),
        ("--capture a.qwc --report a.qwc", "another output"),
        ("--capture a.qwc --launches 3..2", "FIRST is after LAST"),
        ("--launches 1..2", "--capture"),
        ("--launch 1", "--launches"),
    ];
    let folder = Folder::new();
    for (options, message) in refusals {
        let arguments = Vec::from_iter(options.split(' ').chain(["--", "echo", "started"]));
        let outcome = folder.run(&mut folder.exec(&arguments), 2);
        assert_mentions(&outcome.stderr, &[message]);
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
fn many_launches_take_few_bytes_each() {
    const LAUNCHES: usize = 2000;
    let (_, folder) = inside_kept(ALONE, &CAPTURE, 0, || {
        let driver = Driver::open();
        let packets = driver.dispatch(INCREMENT, BASE, 1);
        let dispatches = packets[packets.len() - 5..].repeat(99);
        (0..LAUNCHES / 100)
            .for_each(|_| driver.run(&[&packets[..], &dispatches].concat()).unwrap());
    });
    assert!(folder.path("a.qwc").metadata().unwrap().len() < 100 * LAUNCHES as u64);
    assert_eq!(folder.first_word("--launch 1499"), 1500);
    folder.tool("check a.qwc --no-sanitize", 0);
}
