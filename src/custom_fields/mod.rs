//! The fields that a project adds to a kind of item.

pub mod api;
pub mod pages;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::PgConnection;
use utoipa::ToSchema;

use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::fields::Widget;
use crate::items::{Content, Kind};
use crate::lists::columns;
use crate::projects::{Access, Role};
use crate::text;

pub const FIELD_LIMIT: usize = 100;
const CHOICE_LIMIT: usize = 500;
const NAME_LIMIT: usize = 60;

#[derive(
    Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type, strum::Display, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FieldType {
    Text,
    Number,
    Date,
    Choice,
    User,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CustomField {
    pub kind: Kind,
    pub name: String,
    #[serde(rename = "type")]
    pub field_type: FieldType,
    /// For the type `choice`, in their order.
    #[serde(default)]
    pub choices: Vec<String>,
    /// Forms no longer offer it, and items keep their values.
    #[serde(default)]
    pub archived: bool,
}

impl CustomField {
    pub fn widget(&self) -> Widget {
        match self.field_type {
            FieldType::Text | FieldType::Choice => Widget::Address,
            FieldType::Number => Widget::Number,
            FieldType::Date => Widget::Date,
            FieldType::User => Widget::Person,
        }
    }

    /// A value as it would be stored, or none if it is empty.
    pub fn tidied(&self, value: Value, place: &str) -> Result<Option<Value>> {
        let Some(value) = Content::tidied(self.widget(), value, place)? else { return Ok(None) };
        let (FieldType::Choice, Some(given)) = (self.field_type, value.as_str()) else {
            return Ok(Some(value));
        };
        match self.choices.iter().find(|choice| text::fold(choice) == text::fold(given)) {
            Some(choice) => Ok(Some(choice.as_str().into())),
            None => Err(Error::field(
                place,
                format!("{} is not one of: {}.", text::quoted(given), self.choices.join(", ")),
            )),
        }
    }
}

/// In the order in which they were added.
pub async fn all(db: &mut PgConnection, project: i32) -> Result<Vec<CustomField>> {
    let fields = sqlx::query_as!(
        CustomField,
        r#"SELECT kind AS "kind: Kind", name, type AS "field_type: FieldType", choices, archived FROM custom_fields WHERE project_id = $1 ORDER BY since, folded_name"#,
        project
    );
    Ok(fields.fetch_all(db).await?)
}

/// Adds a field, or changes the choices of one or archives it. Revisions hold its name and values for good, so
/// neither its name nor its type can change.
pub async fn set(access: &Access, mut field: CustomField) -> Result<CustomField> {
    let mut change = Change::begin(access, Role::Manager).await?;
    field.name = text::required("name", &field.name, NAME_LIMIT)?;
    if !field.name.starts_with(char::is_alphanumeric) || !field.name.chars().all(fits_a_name) {
        return Err(Error::field("name", "Use letters, digits, spaces and hyphens."));
    }
    if columns::is_built_in(field.kind, &field.name) {
        return Err(Error::field("name", format!("Every {} has a field of this name already.", field.kind)));
    }
    let choices = field.choices.iter().map(|choice| text::required("choices", choice, text::NAME_LIMIT));
    field.choices = choices.collect::<Result<_>>()?;
    let mut seen = foldhash::HashSet::default();
    field.choices.retain(|choice| seen.insert(text::fold(choice)));
    if field.choices.is_empty() == (field.field_type == FieldType::Choice)
        || field.choices.len() > CHOICE_LIMIT
        || field.choices.concat().contains(',')
    {
        return Err(Error::field(
            "choices",
            format!(
                "The type choice, and no other, takes from 1 to {CHOICE_LIMIT} choices, without commas in them."
            ),
        ));
    }
    let mut known = all(change.db(), access.project_id()).await?;
    known.retain(|other| other.kind == field.kind);
    match known.iter().find(|other| columns::slug(&other.name) == columns::slug(&field.name)) {
        Some(old) if old.field_type != field.field_type => {
            return Err(Error::field(
                "type",
                format!(
                    "{} has the type {}, which cannot change. Choose another name.",
                    old.name, old.field_type
                ),
            ));
        }
        Some(old) => field.name = old.name.clone(),
        None if known.len() >= FIELD_LIMIT => {
            return Err(Error::field("name", format!("A kind has at most {FIELD_LIMIT} custom fields.")));
        }
        None => {}
    }
    if known.contains(&field) {
        return Ok(field);
    }
    store(&mut change, &field).await?;
    let verb = if field.archived { "Archived" } else { "Set" };
    change
        .commit(Entry::new(
            "project.custom_field",
            format!("{verb} the custom field {} of {}", field.name, field.kind.collection()),
        ))
        .await?;
    Ok(field)
}

pub async fn store(change: &mut Change<'_>, field: &CustomField) -> Result<()> {
    sqlx::query!(
        "INSERT INTO custom_fields VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (project_id, kind, folded_name) DO UPDATE SET choices = $6, archived = $7",
        change.project_id(),
        field.kind as Kind,
        text::fold(&field.name),
        field.name,
        field.field_type as FieldType,
        &field.choices,
        field.archived,
        change.number()
    )
    .execute(change.db())
    .await?;
    change.cover(serde_json::to_vec(field)?);
    Ok(())
}

fn fits_a_name(letter: char) -> bool {
    letter.is_alphanumeric() || " -_".contains(letter)
}

/// The name closest to a column's that a custom field can have.
pub fn nearest_name(kind: Kind, given: &str) -> String {
    let words: Vec<&str> = given
        .split(|letter: char| letter == ' ' || !fits_a_name(letter))
        .filter(|word| !word.is_empty())
        .collect();
    let name = words.join(" ").trim_start_matches(|letter: char| !letter.is_alphanumeric()).to_owned();
    let name = if name.is_empty() || columns::is_built_in(kind, &name) {
        format!("Original {}", text::fold(&name))
    } else {
        name
    };
    name.chars().take(NAME_LIMIT).collect::<String>().trim_end().to_owned()
}
