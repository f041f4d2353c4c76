//! The pages for creating and editing an item.

use askama::Template;
use askama_web::WebTemplate;
use axum::Extension;
use axum::extract::RawQuery;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};

use super::diff::{self, FieldDiff};
use super::fields::Widget;
use super::form::{Control, Sent};
use super::save::{self, Draft, Edit};
use super::{Content, Glossary, Item, Key, Kind, revisions};
use crate::error::{Error, Result};
use crate::projects::{Access, Role};
use crate::web::pages::{OwnErrorPage, query};
use crate::web::{Form, Frame, Here, Path, redirect};
use crate::{builds, environments, folders, starting_texts};

/// The long fields that a form shows at once. Its other sections are folded away until they are wanted.
const EVERYDAY: [&str; 7] =
    ["charter", "text", "steps", "description", "exit_criteria", "exclusions", "items"];

#[derive(Template, WebTemplate)]
#[template(path = "items/form.html")]
pub struct FormPage {
    frame: Frame,
    kind: Kind,
    /// What is being edited, unless it is new.
    item: Option<Item>,
    /// The fields that are not content, as they were sent.
    sent: Sent,
    main: Vec<Control>,
    side: Vec<Control>,
    sections: Vec<Control>,
    builds: Vec<String>,
    environments: Vec<String>,
    folders: Vec<String>,
    /// Markup that stands above the form.
    pub lead: String,
    error: Option<String>,
    /// What someone else saved while this form was open.
    theirs: Vec<FieldDiff>,
    /// The labels of the fields that both changed.
    contested: Vec<&'static str>,
}

impl FormPage {
    pub async fn prefilled(access: &Access, kind: Kind, content: Content) -> Result<Self> {
        Self::new(access, kind, None, &starting_texts::fill(access, kind, content).await?, Sent(vec![])).await
    }

    async fn new(
        access: &Access,
        kind: Kind,
        item: Option<Item>,
        content: &Content,
        sent: Sent,
    ) -> Result<Self> {
        access.require(Role::Tester)?;
        let (mut main, mut side, mut sections) = (vec![], vec![], vec![]);
        let glossary = Glossary::of(access).await?;
        for field in
            kind.spec().shape.fields.iter().filter(|field| field.is_typed() && field.name != "custom")
        {
            let group = match field.widget {
                Widget::Title | Widget::Items(_) => &mut main,
                _ if EVERYDAY.contains(&field.name) => &mut main,
                Widget::Grid => &mut main,
                Widget::Prose | Widget::Table(_) => &mut sections,
                _ => &mut side,
            };
            group.push(Control::new(field, content, &glossary));
        }
        side.extend(
            glossary
                .fields(kind)
                .filter(|field| !field.archived)
                .map(|field| Control::custom(field, content, &glossary)),
        );
        let title = item.as_ref().map_or(format!("New {kind}"), |item| format!("Edit {}", item.key));
        Ok(Self {
            frame: Frame::new(access, &title, &format!("/{}", kind.collection())),
            builds: builds::recent_names(access).await?,
            environments: environments::names(access).await?,
            folders: if kind == Kind::Case { folders::paths(access).await? } else { vec![] },
            lead: String::new(),
            error: None,
            theirs: vec![],
            contested: vec![],
            kind,
            item,
            sent,
            main,
            side,
            sections,
        })
    }

    fn action(&self) -> String {
        let path = self.item.as_ref().map_or(self.kind.path("new"), |item| item.path() + "/edit");
        self.frame.base.clone() + &path
    }

    fn has_written_sections(&self) -> bool {
        self.sections.iter().any(Control::is_filled)
    }

    /// The form again, with the user's text and the reason why it was not saved.
    fn refusing(self, error: Error) -> Result<Response> {
        match error {
            Error::InvalidField { .. } | Error::Invalid(_) | Error::Conflict(_) => {
                let page = Self { error: Some(error.to_string()), ..self }.render()?;
                Ok((Extension(OwnErrorPage(page)), error).into_response())
            }
            other => Err(other),
        }
    }
}

/// The query fills in the form, so that other pages can start an item.
pub async fn new_page(access: Access, kind: Kind, RawQuery(query): RawQuery) -> Result<FormPage> {
    let sent = Sent(form_urlencoded::parse(query.unwrap_or_default().as_bytes()).into_owned().collect());
    let mut content = sent.content(kind);
    if kind == Kind::Run && content.title().is_empty() {
        content.0.insert("title".into(), chrono::Utc::now().format("Run of %-d %b %Y").to_string().into());
    }
    Ok(FormPage { sent, ..FormPage::prefilled(&access, kind, content).await? })
}

pub async fn create(
    access: Access,
    kind: Kind,
    Form(pairs): Form<Vec<(String, String)>>,
) -> Result<Response> {
    let sent = Sent(pairs);
    let content = sent.content(kind);
    let draft = Draft {
        key: Some(sent.one("key").to_owned()),
        verifies: sent.list("verifies"),
        fields: content.0.clone(),
    };
    match save::create(&access, kind, draft).await {
        Ok(item) => Ok(match sent.one("then") {
            "another" => redirect(&format!(
                "{}?{}",
                access.path(&kind.path("new")),
                query([
                    ("folder", sent.one("folder")),
                    ("parent", sent.one("parent")),
                    ("verifies", sent.one("verifies")),
                    ("made", &item.key)
                ])
            )),
            "model" => redirect(&access.path(&(item.path() + "/model"))),
            _ => redirect(&access.path(&item.path())),
        }
        .into_response()),
        Err(error) => FormPage::new(&access, kind, None, &content, sent).await?.refusing(error),
    }
}

pub async fn edit_page(access: Access, kind: Kind, Path(Key { key }): Path<Key>) -> Result<FormPage> {
    let item = super::get(&access, Some(kind), &key).await?;
    item.require_active()?;
    let content = item.content.0.clone();
    FormPage::new(&access, kind, Some(item), &content, Sent(vec![])).await
}

pub async fn update(
    access: Access,
    kind: Kind,
    Path(Key { key }): Path<Key>,
    Form(pairs): Form<Vec<(String, String)>>,
) -> Result<Response> {
    let sent = Sent(pairs);
    let mut mine = sent.content(kind);
    let revision = sent.revision()?;
    let edit = Edit {
        revision,
        editorial: !sent.one("editorial").is_empty(),
        reason: Some(sent.one("reason").into()),
        fields: mine.0.clone(),
    };
    let error = match save::update(&access, kind, &key, edit).await {
        Ok(item) => return Ok(redirect(&access.path(&item.path())).into_response()),
        Err(error) => error,
    };
    let item = super::get(&access, Some(kind), &key).await?;
    if item.revision == revision {
        return FormPage::new(&access, kind, Some(item), &mine, sent).await?.refusing(error);
    }
    let started_from = revisions::content(&access, item.id, revision).await?;
    let theirs = diff::between(kind, &Glossary::of(&access).await?, &started_from, &item.content);
    let contested = take_theirs(kind, &started_from, &item.content, &mut mine);
    let page = FormPage::new(&access, kind, Some(item), &mine, sent).await?;
    Ok((StatusCode::CONFLICT, FormPage { theirs, contested, ..page }).into_response())
}

/// Changes just the fields that were sent, as a button or a board does.
pub async fn update_some(
    access: Access,
    kind: Kind,
    here: Here,
    Path(Key { key }): Path<Key>,
    Form(pairs): Form<Vec<(String, String)>>,
) -> Result<Redirect> {
    let sent = Sent(pairs);
    let edit = Edit {
        revision: sent.revision()?,
        editorial: false,
        reason: Some(sent.one("reason").into()),
        fields: sent.some(kind),
    };
    save::update(&access, kind, &key, edit).await.map(|item| here.back(&access.path(&item.path())))
}

/// Takes the other person's changes into the fields that this user left alone, so that saving
/// again does not undo them. Returns the labels of the fields that both changed.
fn take_theirs(
    kind: Kind,
    started_from: &Content,
    theirs: &Content,
    mine: &mut Content,
) -> Vec<&'static str> {
    let mut contested = vec![];
    for field in started_from.differences(theirs, kind) {
        let typed = mine.0.get(field.name).cloned().unwrap_or_default();
        match Content::tidied(field.widget, typed, field.name) {
            Ok(typed) if typed.as_ref() == started_from.0.get(field.name) => {
                mine.0.insert(field.name.to_owned(), theirs.0.get(field.name).cloned().unwrap_or_default());
            }
            _ => contested.push(field.label),
        }
    }
    contested
}
