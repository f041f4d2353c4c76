//! What is reviewed, at a revision that stays fixed.

use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;

use crate::changes::Change;
use crate::documents::paper::pictures;
use crate::error::{Error, Result};
use crate::items::fields::Widget;
use crate::items::{Content, Item, Kind, store};
use crate::{cases, text};

pub const SUBJECT_LIMIT: usize = 200;
const ARCHIVED: &str = "archived";

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = ReviewSubject)]
pub struct Subject {
    /// An item's key, a file's name, or an outside address.
    pub name: String,
    /// A revision, a file's SHA-256, or what was said of an address.
    pub version: String,
    /// Within the project, unless it is outside.
    pub path: Option<String>,
    /// An item's id and revision.
    pub item: Option<(i32, i32)>,
    /// The sections and steps that a finding can be about.
    pub anchors: Vec<String>,
}

/// Each section and step of an item's content, as its anchor and its Markdown.
pub fn passages(kind: Kind, key: &str, content: &Content) -> Result<Vec<(String, String)>> {
    let mut all = Vec::new();
    for field in kind
        .spec()
        .shape
        .fields
        .iter()
        .filter(|field| field.widget.is_substantive() && content.0.contains_key(field.name))
    {
        match (kind, field.name, field.widget) {
            (Kind::Case, "called_steps", _) => {}
            (Kind::Case, "steps", _) => {
                all.extend(cases::script(&content.typed()?, "").iter().zip(1..).map(|(step, number)| {
                    (
                        format!("{key}: Step {number}"),
                        format!("{}\n\n→ {} {}", step.action, step.expected, cases::limits(step)),
                    )
                }))
            }
            (_, "steps", _) => all.extend(
                content
                    .plain(field)
                    .lines()
                    .zip(1..)
                    .map(|(step, number)| (format!("{key}: Step {number}"), step.into())),
            ),
            (.., Widget::Code | Widget::Grid) => {
                all.push((format!("{key}: {}", field.label), text::as_code_block(&content.plain(field))))
            }
            _ => all.push((format!("{key}: {}", field.label), content.plain(field))),
        }
    }
    Ok(all)
}

impl Subject {
    pub fn is_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.name == self.name)
    }

    /// Its id, if it is an attachment.
    pub fn attachment(&self) -> Option<i32> {
        self.path.as_ref()?.strip_prefix("/attachments/")?.parse().ok()
    }

    fn of_item(item: &Item) -> Result<Self> {
        item.require_active()?;
        Ok(Self {
            name: item.key.clone(),
            version: format!("revision {}", item.revision),
            path: Some(item.path()),
            item: Some((item.id, item.revision)),
            anchors: passages(item.kind, &item.key, &item.content)?
                .into_iter()
                .map(|(anchor, _)| anchor)
                .collect(),
        })
    }
}

pub async fn named(
    change: &mut Change<'_>,
    keys: &[String],
    address: Option<&str>,
    version: Option<&str>,
) -> Result<Vec<Subject>> {
    let (access, mut all) = (change.access(), Vec::<Subject>::new());
    if keys.len() > SUBJECT_LIMIT {
        return Err(too_many());
    }
    for key in keys {
        let subject = Subject::of_item(&store::get(access.project_id(), change.db(), None, key).await?)?;
        all.extend((!subject.is_among(&all)).then_some(subject));
    }
    let address = text::line("address", address.unwrap_or_default(), text::TITLE_LIMIT)?;
    if let Some(id) = pictures::attachment(access, &address) {
        let file = sqlx::query!(
            r#"SELECT name, encode(hash, 'hex') AS "hash!" FROM attachments WHERE project_id = $1 AND id = $2 AND until IS NULL"#,
            access.project_id(),
            id
        );
        let file = file
            .fetch_optional(change.db())
            .await?
            .ok_or_else(|| Error::field("address", format!("There is no attachment {id}.")))?;
        let (version, path) = (format!("SHA-256 {}", file.hash), Some(format!("/attachments/{id}")));
        all.push(Subject { anchors: vec![file.name.clone()], name: file.name, version, path, item: None });
    } else if !address.is_empty() {
        if !reqwest::Url::parse(&address).is_ok_and(|url| ["http", "https"].contains(&url.scheme())) {
            return Err(Error::field("address", "Give an address that starts with http or https."));
        }
        let version = text::name("version", version)?
            .ok_or_else(|| Error::field("version", "Say which version is reviewed, such as a commit."))?;
        all.push(Subject { anchors: vec![address.clone()], name: address, version, path: None, item: None });
    }
    if all.is_empty() { Err(Error::field("keys", "Choose items, or give an address.")) } else { Ok(all) }
}

pub fn too_many() -> Error {
    Error::TooLarge(format!("A review has at most {SUBJECT_LIMIT} subjects."))
}

/// The same subjects, with each item at its newest revision.
pub async fn as_they_are(db: &mut PgConnection, project: i32, subjects: &[Subject]) -> Result<Vec<Subject>> {
    let items = store::load(
        project,
        db,
        &Vec::from_iter(subjects.iter().filter_map(|subject| Some(subject.item?.0))),
    )
    .await?;
    let removed = sqlx::query_scalar!(
        "SELECT id FROM attachments WHERE project_id = $1 AND id = ANY($2) AND until IS NOT NULL",
        project,
        &Vec::from_iter(subjects.iter().filter_map(Subject::attachment))
    )
    .fetch_all(db)
    .await?;
    let renewed = |subject: &Subject| match items
        .iter()
        .find(|item| subject.item.is_some_and(|(id, _)| id == item.id))
    {
        Some(item) if !item.archived => Subject::of_item(item),
        Some(item) => {
            Ok(Subject { version: ARCHIVED.into(), item: Some((item.id, item.revision)), ..subject.clone() })
        }
        None if subject.attachment().is_some_and(|id| removed.contains(&id)) => {
            Ok(Subject { version: ARCHIVED.into(), ..subject.clone() })
        }
        None => Ok(subject.clone()),
    };
    subjects.iter().map(renewed).collect()
}

/// The names of those that are archived, or no longer at these revisions.
pub async fn changed(db: &mut PgConnection, project: i32, subjects: &[Subject]) -> Result<Vec<String>> {
    let now = as_they_are(db, project, subjects).await?;
    Ok(now
        .into_iter()
        .zip(subjects)
        .filter(|(now, then)| now.version != then.version || now.version == ARCHIVED)
        .map(|(now, _)| now.name)
        .collect())
}
