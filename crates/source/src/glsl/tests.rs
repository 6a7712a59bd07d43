use super::*;

/// The unit of the first of these files.
fn unit(files: &[(&str, &str)]) -> Unit {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    Unit::read(&folder.path().join(files[0].0), &[]).unwrap()
}

/// The user's own lines, as the last dialect has them.
fn translated(text: &str) -> String {
    let unit = unit(&[("a.frag", text)]);
    let translator = Translator::new(&unit);
    let dialect = *translator.dialects(true).last().unwrap();
    let lines = translator.translate(dialect, &Repairs::default(), &[]).into_iter();
    Vec::from_iter(lines.filter(|line| line.origin.is_some()).map(|line| line.text)).join("\n")
}

#[test]
fn each_line_remembers_its_file_and_number() {
    let main = "\u{feff}#version 300 es\r\n/* a\r\nb */ one // \\\r\ntwo\r\n#include <b.h>\r\n#include \"c.h\"";
    let unit = unit(&[("a.frag", main), ("b.h", "#pragma once\n#include \"b.h\"\n#line 9\nthree")]);
    let lines = unit.lines.iter().filter(|line| !line.text.trim().is_empty()).map(|line| {
        let (file, number) = line.origin.as_ref().unwrap();
        format!("{}:{number} {}", file.file_name().unwrap().display(), line.text.trim())
    });
    let missing = "a.frag:6 #error cannot find the include \"c.h\"";
    assert_eq!(Vec::from_iter(lines), ["a.frag:3 one", "b.h:4 three", missing]);
    assert_eq!(
        (unit.version.unwrap().directive(), unit.files.len()),
        ("#version 300 es".into(), 2)
    );
}

#[test]
fn the_dialects_follow_from_the_version_and_the_functions() {
    use Dialect::{OpenGl, Shadertoy, Vulkan};
    for (text, dialects) in [
        ("#version 450\nvoid main() {}", &[Vulkan, OpenGl][..]),
        ("#version 300 es\nvoid main() {} // mainImage", &[OpenGl]),
        ("#version 450\nvoid mainImage() {}", &[Shadertoy]),
        ("void mainImage() {} void main() {}", &[OpenGl, Shadertoy]),
    ] {
        assert_eq!(Translator::new(&unit(&[("a.frag", text)])).dialects(true), dialects, "{text}");
    }
}

#[test]
fn old_names_become_new_ones_and_keywords_stay() {
    assert_eq!(
        translated(
            "varying vec2 sample; uniform sampler2D texture; x = texture2DLodEXT(texture, sample);"
        ),
        "in vec2 qw_sample; uniform sampler2D qw_texture; x = textureLod(qw_texture, qw_sample);"
    );
    let newer = "uniform texture2D a; uniform sampler b; layout(std140, shared) buffer C; return texture(d);";
    assert_eq!(translated(newer), newer);
}

#[test]
fn shadertoy_loop_counters_start_at_zero() {
    assert_eq!(
        translated("void mainImage() { for (float i, j = f(a, b, c), k; i, j;); }"),
        "void mainImage() { for (float i = float(0), j = f(a, b, c), k = float(0); i, j;); }"
    );
}

#[test]
fn samplers_leave_the_structs_of_uniforms() {
    let words = |text: &str| Vec::from_iter(translated(text).split_whitespace()).join(" ");
    assert_eq!(
        words("struct L { sampler2D a, b[2]; float c; }; uniform L l[N]; f(l[i[0]].b[1], l[0].c);"),
        "struct L { float c; }; uniform L l[N]; uniform sampler2D l_qw_a[ N ]; \
         uniform sampler2D l_qw_b[ N ][ 2 ]; f(l_qw_b[i[0]][1], l[0].c);"
    );
    assert_eq!(
        words("struct M { lowp samplerCube a; }; uniform M m; f(m.a);"),
        "struct M { int unused; }; uniform lowp samplerCube m_qw_a; f(m_qw_a);"
    );
    assert_eq!(own_name("m_qw_a"), "m.a");
    let cut = "struct M { sampler2D a, b; }; uniform M m[2]; m[1].a";
    (1..cut.len()).for_each(|length| drop(translated(&cut[..length])));
}

#[test]
fn numeric_initialisers_are_read() {
    let text = "uniform vec2 a = vec2(1., -2e1f);\nuniform bool b=true; uniform float c = 2. * PI;";
    let expected = [("a".to_owned(), vec![1.0, -20.0]), ("b".to_owned(), vec![1.0])];
    assert_eq!(initialisers(&unit(&[("a.frag", text)])), expected);
}
