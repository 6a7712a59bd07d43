//! Rewrites the GLSL of OpenGL, WebGL and Shadertoy as GLSL that glslang compiles for Vulkan.

use std::collections::{BTreeMap, BTreeSet};

use super::opaque;
use super::tokens::{Token, tokens};
use super::unit::{Line, Unit, Version};

/// Begins every name that rewriting makes. Messages and reflection leave it out.
pub(super) const PREFIX: &str = "qw_";

/// Words that older versions leave free for variables.
#[rustfmt::skip]
const NEWER_KEYWORDS: &[&str] = &[
    "active", "buffer", "centroid", "coherent", "common", "filter", "flat", "partition", "patch",
    "precise", "resource", "restrict", "sample", "sampler", "shared", "smooth", "subroutine",
    "texture", "texture1D", "texture2D", "texture3D", "textureBuffer", "textureCube",
];

/// The declarations that stand in for built-in variables which Vulkan lacks.
const OLD_VARIABLES: [(&str, &str); 4] = [
    ("gl_FragColor", "layout(location = 0) out highp vec4 qw_gl_FragColor;"),
    ("gl_TexCoord", "in highp vec4 qw_gl_TexCoord[8];"),
    ("gl_Color", "in highp vec4 qw_gl_Color;"),
    ("gl_SecondaryColor", "in highp vec4 qw_gl_SecondaryColor;"),
];

/// Shadertoy's uniforms other than the channels, with their types.
const SHADERTOY_UNIFORMS: [(&str, &str); 12] = [
    ("iResolution", "vec3"),
    ("iTime", "float"),
    ("iGlobalTime", "float"),
    ("iTimeDelta", "float"),
    ("iFrameRate", "float"),
    ("iFrame", "int"),
    ("iGlobalFrame", "int"),
    ("iChannelTime", "float[4]"),
    ("iChannelResolution", "vec3[4]"),
    ("iMouse", "vec4"),
    ("iDate", "vec4"),
    ("iSampleRate", "float"),
];

/// Shadertoy counts rows from the bottom. A macro with the built-in's own name would not do, since
/// glslang expands it twice in the argument of another.
const SHADERTOY_MACROS: [&str; 2] = [
    "#define qw_gl_FragCoord vec4(gl_FragCoord.x, iResolution.y - gl_FragCoord.y, gl_FragCoord.zw)",
    "#define qw_dFdy(value) (-dFdy(value))",
];

const SHADERTOY_MAIN: &str = "layout(location = 0) out highp vec4 qw_color; \
    void main() { highp vec4 color; mainImage(color, qw_gl_FragCoord.xy); qw_color = color; }";

/// A way to read a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// As it is.
    Vulkan,
    /// With loose uniforms and the old names. A `main` that calls `mainImage` is read so too.
    OpenGl,
    /// With our `main`.
    Shadertoy,
}

/// What only an error of the compiler can show.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Repairs {
    /// Functions of the file that a newer version has built in.
    pub own_functions: BTreeSet<String>,
    /// The type of each of Shadertoy's channels that is not 2D.
    pub channels: BTreeMap<String, &'static str>,
}

pub(super) struct Translator<'a> {
    unit: &'a Unit,
    tokens: Vec<Token<'a>>,
    words: BTreeSet<&'a str>,
    /// Newer keywords that the file declares as variables.
    own_variables: BTreeSet<&'a str>,
}

impl<'a> Translator<'a> {
    pub(super) fn new(unit: &'a Unit) -> Self {
        let tokens = tokens(unit.lines.iter().map(|line| &line.text[..]));
        let declared = tokens.array_windows().filter(|[before, name, after]| {
            let ends = if name.text.starts_with("texture") { ";,=)[" } else { ";,=)[(" };
            NEWER_KEYWORDS.contains(&name.text)
                && (before.is_word() || before.text == "," && after.text != ")")
                && !name.is_in_directive
                && ends.contains(after.text)
        });
        let own_variables = declared.map(|[_, name, _]| name.text).collect();
        let words = tokens.iter().filter(|token| token.is_word()).map(|word| word.text).collect();
        Self { unit, tokens, words, own_variables }
    }

    /// The dialects that the file may be in, the likeliest first.
    pub(super) fn dialects(&self, is_fragment: bool) -> Vec<Dialect> {
        let has_main = self.has_words(["void", "main"]);
        let is_shadertoy = is_fragment && self.words.contains("mainImage");
        let is_whole = has_main || !is_shadertoy;
        let candidates = [
            (Dialect::Vulkan, is_whole && self.unit.version.is_some_and(Version::suits_vulkan)),
            (Dialect::OpenGl, is_whole),
            (Dialect::Shadertoy, is_shadertoy),
        ];
        candidates
            .into_iter()
            .filter(|candidate| candidate.1)
            .map(|candidate| candidate.0)
            .collect()
    }

    pub(super) fn states_group_size(&self) -> bool {
        self.words.iter().any(|word| word.starts_with("local_size_"))
    }

    fn has_words(&self, words: [&str; 2]) -> bool {
        self.tokens.array_windows().any(|pair: &[Token; 2]| pair.map(|token| token.text) == words)
    }

    /// The lines to compile. `defines` are names with their values.
    pub(super) fn translate(
        &self,
        dialect: Dialect,
        repairs: &Repairs,
        defines: &[(String, String)],
    ) -> Vec<Line> {
        let is_kept = |version: &Version| {
            dialect == Dialect::Vulkan || version.is_es && version.suits_vulkan()
        };
        let kept = self.unit.version.filter(is_kept);
        let mut head = vec![kept.unwrap_or(Version { number: 460, is_es: false }).directive()];
        head.extend(defines.iter().map(|(name, value)| format!("#define {name} {value}")));
        let mut texts = Vec::from_iter(self.unit.lines.iter().map(|line| line.text.clone()));
        if dialect != Dialect::Vulkan {
            head.extend(self.opengl_declarations(dialect));
            head.extend(self.shadertoy_declarations(dialect, repairs));
            self.rewrite(&mut texts, dialect, repairs);
        }
        let ours = |text| Line { text, origin: None };
        let own = texts.into_iter().zip(&self.unit.lines);
        let own = own.map(|(text, line)| Line { text, origin: line.origin.clone() });
        let main = (dialect == Dialect::Shadertoy).then(|| ours(SHADERTOY_MAIN.into()));
        head.into_iter().map(ours).chain(own).chain(main).collect()
    }

    fn opengl_declarations(&self, dialect: Dialect) -> Vec<String> {
        let unstated = match dialect {
            Dialect::Shadertoy => Version { number: 300, is_es: true },
            _ => Version { number: 110, is_es: false },
        };
        let Version { number, is_es } = self.unit.version.unwrap_or(unstated);
        let mut lines = vec![format!("#define qw_VERSION {number}")];
        lines.extend(is_es.then(|| "#define qw_GL_ES 1".to_owned()));
        // The old shadow functions return a vector.
        lines.extend(["texture", "textureProj"].map(|name| {
            format!("#define qw_shadow_{name}(sampler, at) vec4({name}(sampler, at))")
        }));
        let used = OLD_VARIABLES.iter().filter(|(name, _)| self.words.contains(name));
        lines.extend(used.map(|(_, declaration)| (*declaration).to_owned()));
        let indices = self.tokens.array_windows().filter(|[name, _, _]| name.text == "gl_FragData");
        let last = indices.map(|[_, _, index]| index.text.parse().unwrap_or(7u32).min(7)).max();
        lines.extend(last.map(|last| {
            format!("layout(location = 0) out highp vec4 qw_gl_FragData[{}];", last + 1)
        }));
        lines
    }

    fn shadertoy_declarations(&self, dialect: Dialect, repairs: &Repairs) -> Vec<String> {
        if !self.words.contains("mainImage") {
            return Vec::new();
        }
        let is_wrapped = dialect == Dialect::Shadertoy;
        let channels = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"]
            .map(|name| (name, repairs.channels.get(name).copied().unwrap_or("sampler2D")));
        let missing = SHADERTOY_UNIFORMS.into_iter().chain(channels).filter(|(name, _)| {
            (self.words.contains(name) || is_wrapped && *name == "iResolution")
                && !self.declares(name)
        });
        let uniforms = missing.map(|(name, kind)| format!("uniform highp {kind} {name};"));
        let performance =
            (!self.declares("HW_PERFORMANCE")).then_some("#define HW_PERFORMANCE 1".to_owned());
        let macros = SHADERTOY_MACROS.into_iter().filter(|_| is_wrapped).map(String::from);
        uniforms.chain(performance).chain(macros).collect()
    }

    /// Whether the file has a uniform or a macro of this name.
    fn declares(&self, name: &str) -> bool {
        let mut is_in_uniform = false;
        self.has_words(["define", name])
            || self.tokens.iter().any(|token| {
                is_in_uniform = token.text == "uniform" || is_in_uniform && token.text != ";";
                is_in_uniform && token.text == name
            })
    }

    fn rewrite(&self, lines: &mut [String], dialect: Dialect, repairs: &Repairs) {
        let mut edits = BTreeMap::new();
        for (index, token) in self.tokens.iter().enumerate() {
            edits.extend(self.replacement(index, repairs).map(|text| (index, text)));
            match (dialect, token.text) {
                (Dialect::Shadertoy, "for") => edits.extend(self.loop_initialisers(index)),
                (Dialect::Shadertoy, name @ ("gl_FragCoord" | "dFdy")) => {
                    edits.insert(index, format!("{PREFIX}{name}"));
                }
                _ => {}
            }
        }
        edits.extend(opaque::edits(&self.tokens));
        // Later tokens go first, so that the earlier ones keep their offsets.
        for (index, text) in edits.into_iter().rev() {
            let token = self.tokens[index];
            lines[token.line].replace_range(token.start..token.start + token.text.len(), &text);
        }
    }

    fn replacement(&self, index: usize, repairs: &Repairs) -> Option<String> {
        let token = Some(self.tokens[index]).filter(Token::is_word)?;
        let next = self.tokens.get(index + 1);
        let previous = index.checked_sub(1).map_or("", |index| self.tokens[index].text);
        let is_call = next.is_some_and(|next| next.text == "(");
        let is_type_or_qualifier = previous != "define"
            && next.is_some_and(|next| next.is_word() && next.line == token.line);
        let name = token.text;
        let is_own = self.own_variables.contains(name)
            && !is_type_or_qualifier
            && !(is_call && name.starts_with("texture"));
        if is_own
            || repairs.own_functions.contains(name)
            || OLD_VARIABLES.iter().any(|(old, _)| *old == name)
        {
            return Some(format!("{PREFIX}{name}"));
        }
        Some(match name {
            "GL_ES" | "gl_FragData" => format!("{PREFIX}{name}"),
            "__VERSION__" => "qw_VERSION".into(),
            "varying" => "in".into(),
            "gl_FragDepthEXT" => "gl_FragDepth".into(),
            "samplerExternalOES" => "sampler2D".into(),
            // The extensions of ES are built into the newer version.
            "require" if token.is_in_directive && previous == ":" => "enable".into(),
            _ if is_type_or_qualifier => return None,
            _ => newer_texture_function(name)?,
        })
    }

    /// WebGL zeroes a variable at its declaration. The rest are zeroed in the SPIR-V, but only once
    /// in a call, which is not enough for the counter of an inner loop.
    fn loop_initialisers(&self, keyword: usize) -> Vec<(usize, String)> {
        const TYPES: [&str; 6] = ["float", "int", "uint", "vec2", "vec3", "vec4"];
        let kind = self.tokens.get(keyword + 2).filter(|kind| TYPES.contains(&kind.text));
        let Some(kind) = kind.map(|kind| kind.text) else { return Vec::new() };
        let (mut edits, mut depth) = (Vec::new(), 0);
        for ([before, token, after], index) in
            self.tokens[keyword + 2..].array_windows().zip(keyword + 3..)
        {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            if token.text == ";" || token.text == "for" {
                break;
            }
            let starts_declarator = index == keyword + 3 || before.text == ",";
            if depth == 0 && starts_declarator && matches!(after.text, "," | ";") {
                edits.push((index + 1, format!(" = {kind}(0){}", after.text)));
            }
        }
        edits
    }
}

/// `textureLod` for `texture2DLodEXT`, and so on.
fn newer_texture_function(old: &str) -> Option<String> {
    let (prefix, rest) = match old.strip_prefix("shadow") {
        Some(rest) => ("qw_shadow_", rest),
        None => ("", old.strip_prefix("texture")?),
    };
    let shapes = ["2DRect", "2DArray", "1D", "2D", "3D", "Cube"];
    let rest = shapes.iter().find_map(|shape| rest.strip_prefix(shape))?;
    // EXT_shadow_samplers returns a scalar.
    let prefix = if rest.ends_with("EXT") { "" } else { prefix };
    let variant = rest.trim_end_matches("EXT").trim_end_matches("ARB");
    let variants = ["", "Proj", "Lod", "ProjLod", "Grad", "ProjGrad"];
    let known = if prefix.is_empty() { &variants[..] } else { &variants[..2] };
    known.contains(&variant).then(|| format!("{prefix}texture{variant}"))
}
