//! Keeps derived schemas to the part of JSON Schema that every host reads. (`host-matrix`)

use std::sync::Arc;

use rmcp::handler::server::tool::schema_for_input;
use rmcp::model::{JsonObject, Tool};
use rmcp::schemars::transform::{RecursiveTransform, Transform};
use rmcp::schemars::{JsonSchema, Schema};
use serde_json::Value;

pub fn input_schema<T: JsonSchema + 'static>() -> Arc<JsonObject> {
    schema_for_input::<T>().expect("arguments are a struct, whose schema is an object")
}

pub(super) fn simplify(tool: &mut Tool) {
    for schema in std::iter::once(&mut tool.input_schema).chain(&mut tool.output_schema) {
        let mut simple = Schema::from(JsonObject::clone(schema));
        RecursiveTransform(simplify_one).transform(&mut simple);
        *schema = Arc::new(rmcp::model::object(simple.to_value()));
    }
}

fn simplify_one(schema: &mut Schema) {
    // 2020-12 is the protocol's default, and a draft-07 validator refuses a schema that names it.
    schema.remove("$schema");
    // Only Rust's integer widths appear here, and strict validators do not know them.
    schema.remove("format");
    // An `Option` derives `["string", "null"]`, but some model APIs take one type only.
    if let Some(kind) = schema.get_mut("type")
        && let Some([only, null]) = kind.as_array().map(Vec::as_slice)
        && null == "null"
    {
        *kind = Value::clone(only);
    }
}
