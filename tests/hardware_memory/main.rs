//! Memory instructions against the ISA guides and the captures that the errata cite. Every expected
//! value comes from the source that its test names.

mod atomics;
mod buffers;
mod formats;
mod images;
mod intrinsics;
mod lds;
mod scalar;

use quadwave::Target::{Gfx900, Gfx1030, Gfx1100, Gfx1200};
use quadwave::{Options, Report, Scenario, Target, Verdict};

const ALL: &[Target] = &[Gfx900, Gfx1030, Gfx1100, Gfx1200];
const BEFORE_GFX11: &[Target] = &[Gfx900, Gfx1030];
const BEFORE_GFX12: &[Target] = &[Gfx900, Gfx1030, Gfx1100];
const RDNA: &[Target] = &[Gfx1030, Gfx1100, Gfx1200];
const FROM_GFX11: &[Target] = &[Gfx1100, Gfx1200];

const ONE: u32 = 1f32.to_bits();
const HALF: u32 = 0.5f32.to_bits();

/// A shader that runs in one lane, in gfx10's spelling, with `;` between instructions.
///
/// The resource's descriptor is in s0 on, the sampler's in s[8:11] and the resource's address in
/// s[12:13]. `XY` stands for the coordinates in v0 and v1, with the descriptor. Every instruction is
/// waited for.
#[derive(Clone)]
struct Case {
    targets: &'static [Target],
    code: String,
    shader: String,
    resource: String,
    sampler: String,
    vgprs: Vec<u32>,
}

fn on(targets: &'static [Target], code: impl Into<String>) -> Case {
    Case {
        targets,
        code: code.into(),
        shader: String::new(),
        resource: "Buffer(size: 16)".into(),
        sampler: String::new(),
        vgprs: Vec::new(),
    }
}

/// The entries of a map from consecutive registers to their words.
fn registers(first: usize, words: &[u32]) -> String {
    (first..).zip(words).map(|(number, word)| format!("{number}: Words([{word}]), ")).collect()
}

/// One instruction and a wait for it, as `target` spells them.
fn respell(line: &str, target: Target) -> String {
    let is_image = line.contains("XY");
    match target {
        Gfx900 => line.replace("XY", "v[0:1], s[0:7]") + "\ns_waitcnt 0\ns_nop 4\n",
        Gfx1200 => {
            line.replace(", 0 ", ", null ")
                .replace(" glc", " th:TH_ATOMIC_RETURN")
                .replace("XY", "[v0, v1], s[0:7]")
                + if is_image { " dim:SQ_RSRC_IMG_2D" } else { "" }
                + "\ns_waitcnt 0\ns_wait_storecnt 0\n"
        }
        _ => {
            line.replace("XY", "v[0:1], s[0:7]")
                + if is_image { " dim:SQ_RSRC_IMG_2D" } else { "" }
                + "\ns_waitcnt 0\ns_waitcnt_vscnt null, 0\n"
        }
    }
}

impl Case {
    /// Adds fields to the scenario's `shader`.
    fn shader(self, fields: &str) -> Self {
        Self { shader: fields.into(), ..self }
    }

    /// Binds a buffer of these words, with further RON fields.
    fn buffer(self, fields: &str, words: &[u32]) -> Self {
        Self { resource: format!("Buffer(data: {{0: Words({words:?})}}, {fields})"), ..self }
    }

    /// Binds an image of one texel.
    fn image(self, format: &str, words: &[u32]) -> Self {
        let resource =
            format!("Image(size: (1, 1), format: {format}, data: {{0: Words({words:?})}})");
        Self { resource, ..self }
    }

    fn sampler(self, fields: &str) -> Self {
        Self { sampler: fields.into(), ..self }
    }

    /// Sets the initial values of the VGPRs from v0 on.
    fn vgprs(self, words: &[u32]) -> Self {
        Self { vgprs: words.into(), ..self }
    }

    fn check(&self, target: Target, expect: &str) -> Report {
        let Self { shader, resource, sampler, .. } = self;
        let code: String =
            self.code.split(';').map(|line| respell(&format!("{line} "), target)).collect();
        let text = format!(
            r#"(shader: (stage: Compute, code: "{code}s_endpgm", {shader}),
                resources: {{"data": {resource}, "sampler": Sampler({sampler})}},
                sgprs: {{0: Descriptor("data"), 8: Descriptor("sampler"), 12: Address("data")}},
                launch: Wave(exec: 1, vgprs: {{{}}}), expect: [{expect}])"#,
            registers(0, &self.vgprs)
        );
        let mut options = Options::default();
        options.target = Some(target);
        let report = Scenario::parse(&text, &options).and_then(|scenario| scenario.check());
        report.unwrap_or_else(|error| panic!("{target}: {error}"))
    }

    #[track_caller]
    fn ends(&self, verdict: Verdict, expect: &str, message: &str) {
        for &target in self.targets {
            let report = self.check(target, expect);
            let text = report.to_string();
            let is_right = report.verdict() == verdict && text.contains(message);
            assert!(
                is_right,
                "{target}: {}\nwanted {verdict:?} with `{message}`:\n{text}",
                self.code
            );
        }
    }

    /// Asserts that the VGPRs from `first` on hold these words when the shader ends.
    #[track_caller]
    fn gives(&self, first: usize, words: &[u32]) {
        self.ends(Verdict::Pass, &format!("Registers(vgprs: {{{}}})", registers(first, words)), "");
    }

    /// Asserts that the buffer holds these words when the shader ends.
    #[track_caller]
    fn stores(&self, words: &[u32]) {
        let expect = format!(r#"Memory(buffer: "data", data: {{0: Words({words:?})}})"#);
        self.ends(Verdict::Pass, &expect, "");
    }

    #[track_caller]
    fn is_inconclusive(&self, message: &str) {
        self.ends(Verdict::Inconclusive, "", message);
    }

    #[track_caller]
    fn faults(&self, message: &str) {
        self.ends(Verdict::Fail, "", message);
    }
}
