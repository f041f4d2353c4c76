//! Items in the API: their JSON, and their part of its description.

use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::glossary::Spelling;
use super::{Glossary, Item, Kind};
use crate::error::Result;
use crate::projects::Access;
use crate::text;

pub async fn whole(access: &Access, item: Item) -> Result<Value> {
    present(item, &Glossary::of(access).await?, false)
}

/// An item with all its fields, or for a list only the `brief` ones.
pub fn present(item: Item, glossary: &Glossary, brief: bool) -> Result<Value> {
    let (shape, content) =
        (&item.kind.spec().shape, glossary.spell(item.kind, item.content.0, Spelling::Email));
    let mut fields: Map<String, Value> = serde_json::from_value((shape.complete)(content.0.into())?)?;
    fields.retain(|name, _| !brief || shape.field(name).is_some_and(|field| field.widget.is_brief()));
    let mut presented = Value::Object(fields);
    presented["key"] = item.key.into();
    presented["kind"] = json!(item.kind);
    presented["revision"] = item.revision.into();
    presented["archived"] = item.archived.into();
    presented["automated"] = item.automated.into();
    presented["author"] = item.author.into();
    presented["updated_at"] = json!(item.updated_at);
    Ok(presented)
}

/// One handler serves all kinds under `{collection}`. Its description is repeated for each kind,
/// with that kind's schemas in place of the placeholders below.
pub fn spell_out_collections(document: &mut Value) {
    let Value::Object(paths) = document["paths"].take() else { return };
    let (generic, mut paths): (Map<_, _>, Map<_, _>) =
        paths.into_iter().partition(|(path, _)| path.contains("{collection}"));
    for kind in Kind::VARIANTS.iter().copied() {
        let name = text::label(&kind.to_string()).replace(" s", "S");
        for (path, methods) in &generic {
            let described = methods
                .to_string()
                .replace("AnyItem", &name)
                .replace(r#"["items"]"#, &json!([kind.collection()]).to_string());
            paths.insert(
                path.replace("{collection}", kind.collection()),
                serde_json::from_str(&described).unwrap_or_default(),
            );
        }
        for (role, schema) in schemas(kind, &name) {
            document["components"]["schemas"][format!("{name}{role}")] = schema;
        }
    }
    document["paths"] = paths.into();
    if let Some(schemas) = document["components"]["schemas"].as_object_mut() {
        schemas.retain(|name, _| !name.contains("AnyItem"));
    }
}

#[derive(utoipa::ToSchema)]
pub struct AnyItem;
#[derive(utoipa::ToSchema)]
pub struct AnyItemDraft;
#[derive(utoipa::ToSchema)]
pub struct AnyItemEdit;
#[derive(utoipa::ToSchema)]
pub struct AnyItemList;

fn schemas(kind: Kind, name: &str) -> [(&'static str, Value); 4] {
    let with = |more: Value, required: &[&str]| {
        let mut schema = (kind.spec().shape.schema)();
        for (name, property) in more.as_object().into_iter().flatten() {
            schema["properties"][name] = property.clone();
        }
        schema["required"] = json!(required);
        schema
    };
    let typed = |name: &str, description: &str| json!({"type": name, "description": description});
    let stored = json!({
        "key": typed("string", "Unique in the project, whatever the letter case."),
        "kind": {"const": kind},
        "revision": typed("integer", "Counts from 1."),
        "archived": typed("boolean", "Whether it is archived."),
        "automated": typed("boolean", "Whether it is a case that an import created."),
        "author": typed("string", "Who saved this revision."),
        "updated_at": {"type": "string", "format": "date-time"},
    });
    let mut draft = json!({"key": typed("string", "With none, one is generated.")});
    if kind == Kind::Case {
        draft["verifies"] = json!({"type": "array", "items": {"type": "string"}, "description": "Requirements to link it to."});
    }
    let edit = json!({
        "revision": typed("integer", "The revision that this edit started from."),
        "editorial": typed("boolean", "The meaning is unchanged, so evidence stays fresh."),
        "reason": typed("string", "Why, for the audit trail and for summary reports."),
    });
    let list = json!({
        "type": "object",
        "description": "Each item comes without its long fields.",
        "required": ["items", "total", "next"],
        "properties": {
            "items": {"type": "array", "items": {"$ref": format!("#/components/schemas/{name}")}},
            "total": {"type": "integer"},
            "next": {"type": ["string", "null"]},
        },
    });
    [
        ("", with(stored, &["key", "title", "revision"])),
        ("Draft", with(draft, &["title"])),
        ("Edit", with(edit, &["revision"])),
        ("List", list),
    ]
}
