use crate::{Folder, assert_mentions, white_draw};

fn wave(code: &str) -> String {
    format!(
        "(shader: (code: \"\n{code}\ns_endpgm\"), sgprs: {{0: Words([0, 0])}}, launch: Wave(), budget: 1000)"
    )
}

#[test]
fn gaps_are_inconclusive_and_say_where() {
    let folder = Folder::with(&[
        ("loop.ron", wave("again: s_branch again")),
        ("trap.ron", wave("s_nop 0\ns_trap 2")),
    ]);
    assert_mentions(&folder.run("check loop.ron", 3).stdout, &["loop.ron:2", "1000 instructions"]);
    assert_mentions(&folder.run("run trap.ron", 3).stdout, &["trap.ron:3", "s_trap"]);
}

#[test]
fn open_behaviour_is_inconclusive_only_if_it_decides_a_result() {
    let scenario = |exported| {
        let code = format!(
            "v_mov_b32 v1, 1.0\nv_mov_b32 v1, v0 row_shl:1\nexp mrt0 {exported}, off, off, off done vm\ns_endpgm"
        );
        format!(
            r#"(shader: (target: "gfx1030", code: "{code}"), launch: Wave(exec: 1, vgprs: {{0: Words([1, 2])}}))"#
        )
    };
    let folder = Folder::with(&[("used.ron", scenario("v1")), ("unused.ron", scenario("v0"))]);
    assert_eq!(
        folder.run("check used.ron --json", 3).json()[0]["unknowns"][0]["kind"],
        "open-behaviour"
    );
    folder.run("check unused.ron", 0);
}

#[test]
fn the_worst_status_wins_and_json_has_a_line_for_each() {
    let files = [
        ("a.ron", wave("s_load_b32 s2, s[0:1], 0")),
        ("b.ron", wave("s_trap 2")),
        ("c.ron", wave("")),
    ];
    let folder = Folder::with(&files);
    let reports = folder.run("check . --json", 1).json();
    assert_eq!(
        Vec::from_iter(reports.iter().map(|report| report["verdict"].as_str().unwrap())),
        ["fail", "inconclusive", "pass"]
    );
    assert_eq!(reports[0]["failures"][0]["kind"], "memory-fault");
    folder.run("check b.ron c.ron", 3);
    folder.run("check a.ron missing.ron", 2);
}

#[test]
fn findings_can_be_switched_off_allowed_and_denied() {
    let unset = wave("exp mrt0 v9, off, off, off done");
    let hazard = wave("v_mov_b32 v0, 1.0\nv_rcp_f32 v1, v0\nv_mov_b32 v2, v1");
    let folder = Folder::with(&[("unset.ron", unset), ("hazard.ron", hazard)]);
    assert_eq!(
        folder.run("check unset.ron --json", 1).json()[0]["findings"][0]["kind"],
        "undefined-value"
    );
    folder.run("check unset.ron --no-sanitize", 0);
    folder.run("check unset.ron --allow undefined-value", 0);
    assert_eq!(
        folder.run("check hazard.ron --json", 0).json()[0]["findings"][0]["rule"],
        "transcendental-use"
    );
    folder.run("check hazard.ron --deny hazard", 1);
}

#[test]
fn a_wrong_picture_is_reported_and_can_be_recorded() {
    let folder = Folder::with(&[(
        "a.ron",
        white_draw(r#"expect: [Image(file: "a.f32"), Pixel(at: (1, 1), color: (0, 0, 0, 0))],"#),
    )]);
    let mut floats = [1f32; 64];
    floats[4 * 6] = 0.25;
    std::fs::write(folder.path("a.f32"), bytemuck::cast_slice(&floats)).unwrap();
    let report = folder.run("check a.ron --diff diff.png", 1).stdout;
    assert_mentions(
        &report,
        &["1 of 16 pixels", "(0.25, 1.0, 1.0, 1.0)", "quadwave trace a.ron --why 2,1"],
    );
    assert!(folder.read("diff.png").starts_with(b"\x89PNG"));
    folder.run("check a.ron --record", 0);
    folder.run("check a.ron", 0);
    assert_mentions(
        &String::from_utf8(folder.read("a.ron")).unwrap(),
        &["// white", "color: (1.0, 1.0, 1.0, 1.0)"],
    );
}

#[test]
fn recording_adds_a_first_expectation() {
    let folder = Folder::with(&[
        ("a.ron", white_draw("")),
        ("black.s", "v_mov_b32 v2, 0\nexp mrt0 v2, v2, v2, v2 done\ns_endpgm".into()),
    ]);
    folder.run("check a.ron --record", 0);
    folder.run("check a.ron --shader black.s", 1);
}

#[test]
fn saved_pictures_serve_as_expectations() {
    for name in ["a.png", "a.exr", "a.f32"] {
        let folder =
            Folder::with(&[("a.ron", white_draw(&format!("expect: [Image(file: {name:?})],")))]);
        folder.run(&format!("run a.ron -o {name}"), 0);
        folder.run("check a.ron", 0);
    }
}
