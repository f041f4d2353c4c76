use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::extract::Request;
use axum::response::Redirect;
use axum::routing::{get, post};

use super::undo::{self, Transfer};
use super::{Action, Options, Row, SIZE_LIMIT, Transferred, reading, waiting};
use crate::app::App;
use crate::changes::Why;
use crate::error::{Error, Result};
use crate::formats::items::sheets::Column;
use crate::items::Kind;
use crate::items::form::Sent;
use crate::projects::{Access, Role};
use crate::web::upload::Upload;
use crate::web::{Form, Frame, Path, extract, filters, redirect};

pub fn routes() -> Router<App> {
    let of_kind = |kind: Kind| {
        let path = kind.path("import");
        Router::new()
            .route(
                &path,
                get(move |access| choose(access, kind, None))
                    .post(move |access, request| receive(access, kind, request)),
            )
            .route(
                &format!("{path}/{{file}}"),
                get(move |access, file| preview(access, kind, file, Form(vec![])))
                    .post(move |access, file, form| preview(access, kind, file, form)),
            )
            .route(
                &format!("{path}/{{file}}/apply"),
                post(move |access, file, form| apply(access, kind, file, form)),
            )
    };
    of_kind(Kind::Case).merge(of_kind(Kind::Requirement)).route("/transfers/{id}/undo", post(take_back))
}

fn frame(access: &Access, kind: Kind) -> Frame {
    Frame::new(access, &format!("Import {}", kind.collection()), &format!("/{}", kind.collection()))
}

#[derive(Template, WebTemplate)]
#[template(path = "transfers/choose.html")]
struct ChoosePage {
    frame: Frame,
    kind: Kind,
    done: Option<Transferred>,
    transfers: Vec<Transfer>,
}

async fn choose(access: Access, kind: Kind, done: Option<Transferred>) -> Result<ChoosePage> {
    let mut transfers = undo::list(&access).await?;
    transfers.retain(|transfer| transfer.kind == kind);
    Ok(ChoosePage { frame: frame(&access, kind), kind, done, transfers })
}

async fn receive(access: Access, kind: Kind, request: Request) -> Result<Redirect> {
    access.require(Role::Tester)?;
    let file =
        waiting::keep(&access, Upload::receive(access.app(), request, None, SIZE_LIMIT).await?).await?;
    Ok(redirect(&access.path(&format!("{}/{file}", kind.path("import")))))
}

#[derive(Template, WebTemplate)]
#[template(path = "transfers/preview.html")]
struct PreviewPage {
    frame: Frame,
    kind: Kind,
    file: String,
    filename: String,
    options: Options,
    roles: Vec<(&'static str, &'static str)>,
    /// Why it cannot be imported as it is.
    problem: Option<String>,
    done: Transferred,
}

impl PreviewPage {
    fn rows(&self, action: &Action) -> Vec<&Row> {
        self.done.rows.iter().filter(|row| row.action == *action).collect()
    }

    fn follows(&self, earlier: &super::Earlier) -> bool {
        self.options.version_of == Some(earlier.id)
    }

    fn is_offered(&self, column: &Column) -> bool {
        self.roles.iter().any(|(role, _)| *role == column.role)
    }

    fn is_chosen(&self, column: &Column) -> bool {
        self.options
            .column
            .iter()
            .any(|pair| pair.rsplit_once('=').is_some_and(|(header, _)| header == column.name))
    }
}

/// The form has a header, its role, and the role that was guessed, for each column. Only a person's choices are passed on.
fn options(pairs: Vec<(String, String)>, filename: &str) -> Result<Options> {
    let sent = Sent(pairs);
    let columns = sent.all("header").zip(sent.all("role")).zip(sent.all("guess"));
    let column = columns
        .filter(|((_, role), guess)| role != guess)
        .map(|((header, role), _)| format!("{header}={role}"))
        .collect();
    let flags = ["remember", "archive_missing", "conflicts", "version_of"].map(|name| (name, sent.one(name)));
    Ok(Options { column, filename: Some(filename.into()), ..extract::from_pairs(flags)? })
}

async fn preview(
    access: Access,
    kind: Kind,
    Path((_, file)): Path<(String, String)>,
    Form(pairs): Form<Vec<(String, String)>>,
) -> Result<PreviewPage> {
    let (filename, content) = waiting::find(&access, &file).await?;
    let options = Options { dry_run: true, ..options(pairs, &filename)? };
    let (done, problem) = match super::import(&access, kind, content.clone(), &options).await {
        Ok(done) => (done, None),
        Err(error @ Error::Internal(_)) => return Err(error),
        Err(error) => (
            Transferred {
                columns: reading::columns(&access, kind, content, &options).await?,
                ..Transferred::default()
            },
            Some(error.to_string()),
        ),
    };
    Ok(PreviewPage {
        frame: frame(&access, kind),
        kind,
        file,
        filename,
        options,
        roles: reading::roles(kind),
        problem,
        done,
    })
}

async fn apply(
    access: Access,
    kind: Kind,
    Path((_, file)): Path<(String, String)>,
    Form(pairs): Form<Vec<(String, String)>>,
) -> Result<ChoosePage> {
    let (filename, content) = waiting::find(&access, &file).await?;
    let done = super::import(&access, kind, content, &options(pairs, &filename)?).await?;
    waiting::forget(&access, &file).await?;
    choose(access, kind, Some(done)).await
}

async fn take_back(
    access: Access,
    Path((_, id)): Path<(String, i64)>,
    Form(why): Form<Why>,
) -> Result<Redirect> {
    undo::undo(&access, id, why).await.map(|_| redirect(&access.path("/changes")))
}
