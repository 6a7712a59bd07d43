use quadwave_report::Location;

use super::*;

const BLOCKS: &[u8] = include_bytes!("../../tests/blocks.spv");

fn bind_module(module: &Module, uniforms: &[(&str, &[f64])]) -> Result<Bound, Error> {
    let file = Path::new("blocks.spv");
    let given = |&(name, values): &(&str, &[f64])| Given {
        name: name.into(),
        value: values.to_vec(),
        place: Location::whole_file(file),
    };
    let inputs = Inputs { uniforms: uniforms.iter().map(given).collect(), ..Inputs::default() };
    Unbound { file, module, glsl: None, entry: None, wave_size: None }.bind(&inputs, GUESSES[0])
}

fn bind(uniforms: &[(&str, &[f64])]) -> Result<Bound, Error> {
    bind_module(&Module::parse(BLOCKS).unwrap(), uniforms)
}

fn floats(bound: &Bound, name: &str) -> Vec<f32> {
    let buffer = bound.plan.buffers.iter().find(|buffer| buffer.names[0] == name).unwrap();
    buffer.bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect()
}

#[test]
fn values_land_at_the_offsets_of_the_layout() {
    let rows = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let bound = bind(&[("rows", &rows), ("scene.lights[1].power", &[9.0])]).unwrap();
    let expected = [
        [1.0, 4.0, 0.0, 0.0],
        [2.0, 5.0, 0.0, 0.0],
        [3.0, 6.0, 0.0, 0.0],
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.25, 0.5, 0.75, 0.5],
        [0.25, 0.5, 0.75, 9.0],
    ];
    assert_eq!(floats(&bound, "scene"), expected.as_flattened());
    let is_printed =
        |words: &str| bound.assumed.statements.iter().any(|one| one.starts_with(words));
    assert!(is_printed("scene.columns = 1,0,0,1") && !is_printed("scene.rows"));
}

#[test]
fn specialisation_constants_and_given_values_size_the_arrays() {
    let bound = bind(&[("LIGHTS", &[3.0]), ("results", &[1.0, 2.0])]).unwrap();
    assert_eq!(floats(&bound, "scene").len(), 20 + 3 * 4);
    assert_eq!(floats(&bound, "Results"), [1.0, 2.0]);
}

#[test]
fn mistakes_are_named() {
    for (name, values, words) in [
        ("gian", &[1.0][..], "is no uniform of the shader, which has `LANES`, `LIGHTS`, `stride`"),
        ("lights[2].power", &[1.0], "`scene.lights[0].power`"),
        ("columns", &[1.0], "takes 4 values, not 1"),
        ("gain", &[1.0, 2.0], "takes 1 value, not 2"),
        ("stride", &[-1.0], "cannot hold -1, as it is of type uint"),
        ("LANES", &[2000.0], "from 1 to 1024 invocations"),
        ("LIGHTS", &[2e9], "past the limit of 256 MiB"),
    ] {
        let error = bind(&[(name, values)]).err().unwrap();
        assert!(error.cause().contains(words), "{error}");
    }
}

#[test]
fn only_a_guessed_stride_steers_the_stores() {
    assert!(bind(&[]).unwrap().dependence.shared_stores);
    assert!(!bind(&[("stride", &[1.0])]).unwrap().dependence.shared_stores);
}

#[test]
fn a_module_with_no_names_has_numbered_ones() {
    let mut module = Module::parse(BLOCKS).unwrap();
    module.instructions.retain(|instruction| !instruction.op().is_debug());
    let given = [("set1_binding5.member1", &[5.0; 4][..]), ("constant1", &[1.0])];
    assert_eq!(floats(&bind_module(&module, &given).unwrap(), "set1_binding5")[12..14], [5.0; 2]);
}

#[test]
fn damage_never_panics() {
    let mut refusals = 0;
    for (index, damage) in (0..BLOCKS.len()).step_by(4).zip([0, 0xff, 7].into_iter().cycle()) {
        let mut bytes = BLOCKS.to_vec();
        bytes[index] = damage;
        assert!(Module::parse(&bytes[..index]).is_err());
        let given = [("results", &[0.0][..]), ("pointed.at", &[0.0])];
        let is_bound =
            Module::parse(&bytes).is_ok_and(|module| bind_module(&module, &given).is_ok());
        refusals += usize::from(!is_bound);
    }
    assert!(refusals > 0);
}
