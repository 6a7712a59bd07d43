//! A scenario for a source shader, as it is stored. Every name here is part of the file format.

use std::collections::BTreeMap;
use std::path::PathBuf;

use quadwave_scenario::model::{DataMap, Expectation};
use quadwave_scenario::{is_default, unique_keys};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Scenario {
    pub shader: Shader,
    #[serde(skip_serializing_if = "is_default")]
    pub launch: Option<Launch>,
    #[serde(deserialize_with = "unique_keys", skip_serializing_if = "is_default")]
    pub uniforms: BTreeMap<String, Vec<f64>>,
    #[serde(deserialize_with = "unique_keys", skip_serializing_if = "is_default")]
    pub textures: BTreeMap<String, PathBuf>,
    #[serde(deserialize_with = "unique_keys", skip_serializing_if = "is_default")]
    pub buffers: BTreeMap<String, Buffer>,
    #[serde(skip_serializing_if = "is_default")]
    pub budget: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub garbage_seed: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub expect: Vec<Expectation>,
    #[serde(skip_serializing_if = "is_default")]
    pub allow: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Shader {
    pub file: PathBuf,
    #[serde(skip_serializing_if = "is_default")]
    pub entry: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub wave_size: Option<u32>,
    #[serde(deserialize_with = "unique_keys", skip_serializing_if = "is_default")]
    pub defines: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub include: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Launch {
    Draw {
        size: (u32, u32),
    },
    Dispatch {
        #[serde(default, skip_serializing_if = "is_default")]
        groups: Option<[u32; 3]>,
        #[serde(default, skip_serializing_if = "is_default")]
        size: Option<(u32, u32)>,
    },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Buffer {
    #[serde(deserialize_with = "unique_keys")]
    pub data: DataMap,
}
