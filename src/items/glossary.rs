//! What a project's content is read with: its people, and its own fields.

use serde_json::{Map, Value};
use sqlx::PgConnection;

use super::fields::Widget;
use super::{Content, Kind};
use crate::custom_fields::{self, CustomField, FieldType};
use crate::error::{Error, Result};
use crate::projects::{Access, Role};
use crate::text;

pub struct Glossary {
    /// All who are or were members, by name.
    pub people: Vec<Person>,
    fields: Vec<CustomField>,
    me: i32,
}

pub struct Person {
    pub id: i32,
    pub name: String,
    pub email: String,
    /// None once they have left.
    pub role: Option<Role>,
}

impl Person {
    /// As content names them.
    pub fn stored(&self) -> String {
        format!("@{}", self.id)
    }
}

#[derive(Clone, Copy)]
pub enum Spelling {
    Name,
    Email,
}

pub fn person_id(stored: &str) -> Option<i32> {
    stored.strip_prefix('@')?.parse().ok()
}

impl Glossary {
    pub async fn of(access: &Access) -> Result<Self> {
        Self::load(access, &mut *access.connection().await?).await
    }

    /// An administrator is among the people only where they have taken part.
    pub async fn load(access: &Access, db: &mut PgConnection) -> Result<Self> {
        let (project, me) = (access.project_id(), access.user().id);
        let people = sqlx::query_as!(
            Person,
            r#"SELECT id, name, email, CASE WHEN admin THEN 'manager' ELSE role END AS "role: Role"
               FROM users LEFT JOIN members ON (project_id, user_id) = ($1, id)
               WHERE id = ANY(array(SELECT user_id FROM members WHERE project_id = $1
                                    UNION SELECT person_id FROM changes WHERE project_id = $1 AND person_id IS NOT NULL
                                    UNION SELECT user_id FROM changes WHERE project_id = $1 AND number = 1
                                    UNION SELECT $2))
               ORDER BY lower(name), id"#,
            project,
            me
        );
        Ok(Self {
            people: people.fetch_all(&mut *db).await?,
            fields: custom_fields::all(db, project).await?,
            me,
        })
    }

    pub fn members(&self) -> impl Iterator<Item = &Person> {
        self.people.iter().filter(|person| person.role.is_some())
    }

    /// A kind's own fields, archived ones too.
    pub fn fields(&self, kind: Kind) -> impl Iterator<Item = &CustomField> {
        self.fields.iter().filter(move |field| field.kind == kind)
    }

    /// By email, by the stored form, or as `me`.
    pub fn find(&self, given: &str) -> Option<&Person> {
        let given = text::fold(given);
        let id = if given == "me" { Some(self.me) } else { person_id(&given) };
        self.people.iter().find(|person| Some(person.id) == id || person.email == given)
    }

    pub fn member(&self, field: &str, given: &str) -> Result<&Person> {
        let found = self.find(given).filter(|person| person.role.is_some());
        found.ok_or_else(|| {
            Error::field(
                field,
                format!("{} is not the email of a member of this project.", text::quoted(given)),
            )
        })
    }

    pub fn name(&self, id: i32) -> &str {
        self.people.iter().find(|person| person.id == id).map_or("An administrator", |person| &person.name)
    }

    /// The values in `content` that name people, each with its field.
    fn naming<'a>(&self, kind: Kind, content: &'a mut Content) -> Vec<(String, &'a mut Value)> {
        let is_custom_person = |name: &str| {
            self.fields(kind).any(|field| field.name == name && field.field_type == FieldType::User)
        };
        let named = content.0.iter_mut().flat_map(|(name, value)| {
            match (kind.spec().shape.field(name).map(|field| field.widget), value) {
                (Some(Widget::Person), value) => vec![(name.clone(), value)],
                (Some(Widget::Custom), Value::Object(values)) => values
                    .iter_mut()
                    .filter(|(name, _)| is_custom_person(name))
                    .map(|(name, value)| (format!("custom.{name}"), value))
                    .collect(),
                _ => vec![],
            }
        });
        named.collect()
    }

    /// Content as a reader gets it.
    pub fn spell(&self, kind: Kind, mut content: Content, spelling: Spelling) -> Content {
        for (_, value) in self.naming(kind, &mut content) {
            let Some(id) = value.as_str().and_then(person_id) else { continue };
            match (spelling, self.people.iter().find(|person| person.id == id)) {
                (Spelling::Name, _) => *value = self.name(id).into(),
                (Spelling::Email, Some(person)) => *value = person.email.as_str().into(),
                (Spelling::Email, None) => {}
            }
        }
        content
    }

    /// Checks the people and custom values that are not as in `old`, and respells them as they are stored.
    pub fn settle(&self, kind: Kind, content: &mut Content, old: &Content) -> Result<()> {
        let mut values = Map::new();
        for (given, value) in content.custom() {
            let place = format!("custom.{given}");
            let Some(field) = self.fields(kind).find(|field| text::fold(&field.name) == text::fold(given))
            else {
                let known: Vec<&str> = self
                    .fields(kind)
                    .filter(|field| !field.archived)
                    .map(|field| field.name.as_str())
                    .collect();
                return Err(Error::field(
                    place,
                    format!(
                        "There is no such custom field. A {kind} has: {}.",
                        if known.is_empty() { "none".into() } else { known.join(", ") }
                    ),
                ));
            };
            let is_kept = old.custom().any(|kept| kept == (&field.name, value));
            values.extend(
                if is_kept { Some(value.clone()) } else { field.tidied(value.clone(), &place)? }
                    .map(|value| (field.name.clone(), value)),
            );
        }
        content.set("custom", values);
        let mut old = old.clone();
        let kept: Vec<_> = self.naming(kind, &mut old);
        for (field, value) in self.naming(kind, content) {
            let given = value.as_str().unwrap_or_default();
            let stored = self.find(given).map_or(given.to_owned(), Person::stored);
            let is_kept = kept.iter().any(|(name, old)| *name == field && **old == stored);
            *value = if is_kept { stored } else { self.member(&field, given)?.stored() }.into();
        }
        Ok(())
    }
}
