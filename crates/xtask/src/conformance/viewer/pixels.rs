//! From a pixel to its lane, and what the page says when it cannot go there.

use anyhow::{Context, Result, ensure};

use super::user::{Use, User};

pub(super) const USES: &[Use] = &[
    ("--pixel", open_on_a_pixel),
    ("overdraw and helpers", click_where_trace_goes),
    ("overlays", see_overlays),
    ("what a page lacks", read_what_is_missing),
    ("a served pixel", open_any_pixel),
];

fn open_on_a_pixel(user: &mut User) -> Result<()> {
    user.view("shaders/demo.ron --pixel 9,5")?;
    user.is_at(1, 0, 23)?;
    user.shows("#pointed", "Pixel 9,5: wave 1, lane 23.")?;
    user.shows("#fragments", "demoted at line 15")?;
    user.press("ArrowLeft")?;
    user.shows("#pointed", "Pixel 8,5: wave 1, lane 22.")?;
    user.shows("#fragments", "discarded")?;
    user.press(".")?;
    user.shows("#pointed", "wave 2, lane")?;

    let zoom = "Number(document.getElementById('picture').dataset.zoom)";
    let fitting = user.evaluate(zoom)?;
    user.click("#zoom-in", "")?;
    ensure!(user.evaluate(zoom)? != fitting, "the picture did not grow");
    user.click("#fit", "")?;
    ensure!(user.evaluate(zoom)? == fitting, "the picture was not reset");
    Ok(())
}

/// The wave that `trace --pixel` picks, and the pixel's lanes in it.
fn traced(user: &User, file: &str, (x, y): (u32, u32)) -> Result<(u64, Vec<u64>)> {
    let trace = user.pages.json(&format!("trace {file} --pixel {x},{y}"))?;
    let pixels = (0..).zip(trace["pixels"].as_array().context("the trace has no pixels")?);
    let lanes = pixels.filter(|(_, pixel)| **pixel == serde_json::json!([x, y]));
    Ok((
        trace["wave"].as_u64().context("the trace has no wave")?,
        lanes.map(|(lane, _)| lane).collect(),
    ))
}

/// Clicks a pixel, which is first brought into view.
fn click_near(user: &mut User, pixel @ (x, y): (u32, u32)) -> Result<()> {
    user.evaluate("location.hash = '#launch=0'")?;
    user.shows("#about", "wave")?;
    user.evaluate(&format!("location.hash = '#wave=0&lane=0&pixel={x},{y}'"))?;
    user.is_in(0, 0)?;
    user.click_pixel(pixel)
}

fn click_where_trace_goes(user: &mut User) -> Result<()> {
    user.view("cases/overdraw.ron")?;
    click_near(user, (175, 22))?;
    let (wave, lanes) = traced(user, "cases/overdraw.ron", (175, 22))?;
    user.is_in(wave, lanes[0])?;
    user.shows("#fragments li", "triangle 1: written")?;

    // Along the edge between two triangles, each pixel is covered in one and a helper in the other.
    let corners = ["-1, -1", "1, -1", "-1, 1", "1, -1", "1, 1", "-1, 1"]
        .map(|at| format!("(position: ({at}, 0, 1))"));
    let launch = format!("Draw(size: (64, 64), vertices: [{}])", corners.join(", "));
    user.pages.save(
        "edge.ron",
        format!("(shader: (code: \"exp mrt0 v0, v0, v0, v0 done\\ns_endpgm\"), launch: {launch})"),
    )?;
    user.view("edge.ron")?;
    for pixel in [(30, 32), (31, 33)] {
        click_near(user, pixel)?;
        let (wave, lanes) = traced(user, "edge.ron", pixel)?;
        user.wait(&format!("document.getElementById('wave').value === '{wave}'"))?;
        user.shows(".row.chosen .picked", "L")?;
        let lane = user.evaluate("Number(document.querySelector('.picked').dataset.lane)")?;
        ensure!(lanes.iter().any(|own| lane == *own), "lane {lane} is not among {lanes:?}");
        user.shows("#fragments", "only a helper")?;
    }
    Ok(())
}

/// The colour on screen in the middle of a pixel.
fn color_at(user: &mut User, (x, y): (u32, u32)) -> Result<serde_json::Value> {
    user.evaluate(&format!(
        "((canvas, {{ zoom, left, top }} = canvas.dataset) => [...canvas.getContext('2d')
            .getImageData(Number(left) + {x}.5 * zoom, Number(top) + {y}.5 * zoom, 1, 1).data]
        )(document.getElementById('picture'))"
    ))
}

fn see_overlays(user: &mut User) -> Result<()> {
    let file = "cases/finding-in-full-wave.ron";
    let (run, report) =
        (user.pages.json(&format!("run {file}"))?, user.pages.json(&format!("check {file}"))?);
    let (counts, finding) = (&run["statistics"], &report["findings"][0]);
    let faulty = serde_json::from_value(finding["pixels"][0].clone())?;
    user.view(&format!("{file}#launch=0&overlay=none"))?;
    let [plain, background] = [color_at(user, faulty)?, color_at(user, (31, 15))?];
    let legends = [
        ("helpers", format!("{} helper lanes", counts["helper_lanes"]), false),
        ("waves", format!("{} pixel waves", counts["waves"]), true),
        ("overdraw", "1 fragment shaded".to_owned(), true),
        ("cycles", "cycles in its waves".to_owned(), true),
        ("findings", "lanes at fault".to_owned(), true),
    ];
    for (overlay, legend, is_painted) in legends {
        user.select("overlay", overlay)?;
        user.shows("#legend", &legend)?;
        ensure!(
            (color_at(user, faulty)? != plain) == is_painted,
            "{overlay} is wrong at {faulty:?}"
        );
        ensure!(color_at(user, (31, 15))? == background, "{overlay} paints the background");
    }
    user.view("cases/overdraw.ron#launch=0&overlay=overdraw")?;
    user.shows("#legend", "2 fragments shaded")
}

/// A draw whose waves run so long that a page holds only some of them.
fn save_slow_draw(user: &User) -> Result<()> {
    let code = "s_mov_b32 s9, 0\nagain:\ns_add_u32 s9, s9, 1\ns_cmp_lt_u32 s9, 7000\ns_cbranch_scc1 again\n\
        exp mrt0 v0, v0, v0, v0 done\ns_endpgm";
    let corners = ["-1, -1", "1, -1", "-1, 1"].map(|at| format!("(position: ({at}, 0, 1))"));
    let launch = format!("Draw(size: (24, 24), vertices: [{}])", corners.join(", "));
    user.pages.save("slow.ron", format!("(shader: (code: {code:?}), launch: {launch})"))
}

fn read_what_is_missing(user: &mut User) -> Result<()> {
    save_slow_draw(user)?;
    user.view("slow.ron")?;
    user.shows("#legend", "held")?;
    user.click_pixel((23, 23))?;
    user.shows("#pointed", "Pixel 23,23: no wave of the draw shades it.")?;
    ensure!(user.texts("#pointed code")?.is_empty(), "the background has a command");
    user.click_pixel((1, 21))?;
    let (wave, lanes) = traced(user, "slow.ron", (1, 21))?;
    user.shows("#pointed", &format!("wave {wave}, lane {}, which is not in this page", lanes[0]))?;
    user.shows("#pointed code", "quadwave view slow.ron --pixel 1,21 -o")?;
    let statements = [
        (format!("wave={wave}"), format!("Wave {wave} is not in this page")),
        ("wave=9999".into(), "There is no wave 9999".into()),
        ("wave=x".into(), "no number for its wave".into()),
        ("launch=3&wave=0".into(), "There is no launch 3".into()),
    ];
    for (address, statement) in statements {
        user.evaluate(&format!("location.hash = '#{address}'"))?;
        user.shows("#notice", &statement)?;
        ensure!(user.texts(".row.chosen")?.is_empty(), "{address} shows another wave");
    }
    Ok(())
}

fn open_any_pixel(user: &mut User) -> Result<()> {
    save_slow_draw(user)?;
    let server = user.pages.serve("slow.ron")?;
    user.open(&format!("{}#launch=0", server.url))?;
    user.click_pixel((1, 21))?;
    user.shows("#fragments", "exports (")?;
    user.click("#pointed a", "wave")?;
    let (wave, lanes) = traced(user, "slow.ron", (1, 21))?;
    user.is_in(wave, lanes[0])?;
    drop(server);
    user.press(",")?;
    user.shows("#notice", "The server has stopped")
}
