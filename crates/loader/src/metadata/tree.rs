//! The metadata document, which is YAML in a listing and MessagePack in an ELF file.

use std::collections::BTreeMap;

use serde::Deserialize;

/// Any value. PAL's maps have numbers as keys.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(untagged)]
pub(crate) enum Tree {
    #[default]
    Absent,
    Flag(bool),
    Number(i64),
    Large(u64),
    Text(String),
    List(Vec<Tree>),
    Map(BTreeMap<Tree, Tree>),
    #[serde(deserialize_with = "ignore")]
    Other,
}

fn ignore<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    serde::de::IgnoredAny::deserialize(deserializer).map(drop)
}

impl Tree {
    pub(super) fn get(&self, key: &str) -> &Self {
        self.entries()
            .find(|entry| entry.0.text() == Some(key))
            .map_or(&Self::Absent, |entry| entry.1)
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (&Self, &Self)> {
        (if let Self::Map(map) = self { Some(map) } else { None }).into_iter().flatten()
    }

    pub(super) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// A number, a flag, or a register's number followed by its name.
    pub(super) fn number(&self) -> Option<u32> {
        match self {
            Self::Flag(flag) => Some((*flag).into()),
            Self::Number(number) => Some(*number as u32),
            Self::Text(text) => {
                u32::from_str_radix(text.strip_prefix("0x")?.split(' ').next()?, 16).ok()
            }
            _ => None,
        }
    }

    pub(super) fn extent(&self) -> Option<[u32; 3]> {
        self.items().iter().filter_map(Self::number).collect::<Vec<_>>().try_into().ok()
    }
}
