//! Typesets a document that is given as JSON. `paper.typ` reads it as data, so no text in it is ever markup.

use typst::diag::{FileError, FileResult, SourceDiagnostic};
use typst::foundations::{Bytes, Datetime, Duration};
use typst::syntax::{FileId, Source};
use typst::text::{Font, FontBook};
use typst::utils::LazyHash;
use typst::{Library, LibraryExt, World};
use typst_kit::fonts::{self, FontStore};
use typst_layout::PagedDocument;
use typst_pdf::PdfOptions;

/// The PDF, or why there is none.
pub fn typeset(json: String, pictures: Vec<Vec<u8>>) -> Result<Vec<u8>, String> {
    let mut fonts = FontStore::new();
    fonts.extend(fonts::embedded());
    // For the scripts that those lack, such as Chinese and Arabic.
    fonts.extend(fonts::system());
    let world = Paper {
        library: LazyHash::new(Library::default()),
        template: Source::detached(include_str!("paper.typ")),
        data: Bytes::from_string(json),
        pictures: pictures.into_iter().map(Bytes::new).collect(),
        fonts,
    };
    let document: PagedDocument = typst::compile(&world).output.map_err(|errors| describe(&errors))?;
    typst_pdf::pdf(&document, &PdfOptions::default()).map_err(|errors| describe(&errors))
}

fn describe(errors: &[SourceDiagnostic]) -> String {
    errors.iter().map(|error| error.message.as_str()).collect::<Vec<_>>().join("; ")
}

/// All that Typst can see: the template, one file of data, and pictures that are named by their numbers.
struct Paper {
    library: LazyHash<Library>,
    template: Source,
    data: Bytes,
    pictures: Vec<Bytes>,
    fonts: FontStore,
}

impl World for Paper {
    fn library(&self) -> &LazyHash<Library> {
        &self.library
    }

    fn book(&self) -> &LazyHash<FontBook> {
        self.fonts.book()
    }

    fn main(&self) -> FileId {
        self.template.id()
    }

    fn source(&self, id: FileId) -> FileResult<Source> {
        if id == self.main() { Ok(self.template.clone()) } else { Err(FileError::AccessDenied) }
    }

    fn file(&self, id: FileId) -> FileResult<Bytes> {
        let picture = id.vpath().file_stem().and_then(|name| self.pictures.get(name.parse::<usize>().ok()?));
        Ok(picture.unwrap_or(&self.data).clone())
    }

    fn font(&self, index: usize) -> Option<Font> {
        self.fonts.font(index)
    }

    fn today(&self, _: Option<Duration>) -> Option<Datetime> {
        None
    }
}
