//! What `llvm-tblgen --dump-json` says of a back end's instructions.

use std::collections::HashMap;
use std::io::Read;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

/// A back end's instructions and operand types, by name.
pub struct Records {
    records: HashMap<String, Record>,
    /// TableGen gives only a file's name; this has its path.
    paths: HashMap<String, String>,
}

#[derive(Deserialize)]
struct Record {
    #[serde(rename = "!locs", default)]
    places: Vec<String>,
    #[serde(rename = "OutOperandList", default, deserialize_with = "arguments")]
    outputs: Option<Vec<Argument>>,
    #[serde(rename = "InOperandList", default, deserialize_with = "arguments")]
    inputs: Option<Vec<Argument>>,
    #[serde(rename = "MIOperandInfo", default, deserialize_with = "arguments")]
    parts: Option<Vec<Argument>>,
}

/// `type:$name`, or `(type $first, $second):$name`.
struct Argument {
    type_name: String,
    name: String,
    part_names: Vec<String>,
}

impl Records {
    /// The dump of a large back end has gigabytes, so it is read as a stream and little is kept.
    pub fn read(dump: impl Read, paths: HashMap<String, String>) -> serde_json::Result<Self> {
        let records = serde_json::Deserializer::from_reader(dump).deserialize_map(Keep)?;
        Ok(Self { records, paths })
    }

    /// The file and line that give an instruction its name: its `def`, or the outermost `defm`.
    pub(super) fn place(&self, opcode: &str) -> Option<(&str, u32)> {
        let (file, line) = self.records.get(opcode)?.places.last()?.rsplit_once(':')?;
        Some((self.paths.get(file)?, line.parse().ok()?))
    }

    /// One name for each machine operand; an operand type with parts stands for several.
    pub(super) fn operand_names(&self, opcode: &str) -> Vec<String> {
        let lists = self.records.get(opcode).into_iter().flat_map(|record| [&record.outputs, &record.inputs]);
        let mut names = Vec::new();
        for argument in lists.flatten().flatten().filter(|argument| argument.type_name != "variable_ops") {
            match self.records.get(&argument.type_name).and_then(|record| record.parts.as_deref()) {
                Some(parts @ [_, _, ..]) => {
                    names.extend(parts.iter().enumerate().map(|(at, part)| argument.part_name(at, part)))
                }
                _ => names.push(argument.name.clone()),
            }
        }
        names
    }
}

impl Argument {
    fn part_name(&self, position: usize, part: &Argument) -> String {
        match self.part_names.get(position) {
            Some(name) if !name.is_empty() => name.clone(),
            _ if part.name.is_empty() => format!("{}.{position}", self.name),
            _ => format!("{}.{}", self.name, part.name),
        }
    }
}

struct Keep;

impl<'de> Visitor<'de> for Keep {
    type Value = HashMap<String, Record>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("TableGen's records")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut records = HashMap::new();
        while let Some(name) = entries.next_key::<String>()? {
            if name.starts_with('!') {
                entries.next_value::<IgnoredAny>()?;
                continue;
            }
            let record: Record = entries.next_value()?;
            if record.inputs.is_some() || record.parts.is_some() {
                records.insert(name, record);
            }
        }
        Ok(records)
    }
}

/// A dag's arguments are pairs of a value and a name. An unset field is no dag.
fn arguments<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<Argument>>, D::Error> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let argument = |pair: &Value| Argument {
        type_name: text(&pair[0].get("operator").unwrap_or(&pair[0])["def"]),
        name: text(&pair[1]),
        part_names: pair[0]["args"].as_array().into_iter().flatten().map(|part| text(&part[1])).collect(),
    };
    Ok(Value::deserialize(deserializer)?["args"].as_array().map(|pairs| pairs.iter().map(argument).collect()))
}
